"""How much room a prompt leaves in a pipeline's tokenizers."""

from collections.abc import Sequence
from inspect import getmodule
from typing import Any

from arena_bench.generators.diffusion.families import Family
from arena_bench.generators.diffusion.introspection import defaults_of

# A tokenizer without a limit reports an enormous one.
_NO_LIMIT = 100_000


def spare_tokens(
    pipeline_class: Any, family: Family, tokenizers: Sequence[Any], prompts: Sequence[str]
) -> list[int] | None:
    """The least room in any tokenizer, with each prompt as the pipeline would hand it over."""
    if not prompts:
        return []
    defaults = defaults_of(pipeline_class.__call__)
    if hasattr(pipeline_class, "_text_preprocessing"):
        prompts = [prompt.lower().strip() for prompt in prompts]
    instruction = "\n".join(defaults.get("complex_human_instruction") or ())
    texts = [instruction + prompt for prompt in prompts]
    spare = []
    for reader in tokenizers:
        # A processor, as FLUX.2 has, holds its tokenizer.
        tokenizer = getattr(reader, "tokenizer", reader)
        limit = tokenizer.model_max_length
        if not type(tokenizer).__name__.startswith("CLIP"):
            limit = defaults.get("max_sequence_length") or limit
        if instruction:
            limit += len(tokenizer.encode(instruction)) - 2
        if family.chats:
            limit -= _template_tokens(pipeline_class, reader, tokenizer)
        if limit < _NO_LIMIT:
            spare.append([limit - len(ids) for ids in tokenizer(texts, verbose=False).input_ids])
    return [min(counts) for counts in zip(*spare, strict=True)] or None


def _template_tokens(pipeline_class: Any, reader: Any, tokenizer: Any) -> int:
    """What the chat template adds to a prompt. FLUX.2 has a system message of its own."""
    own = getattr(getmodule(pipeline_class), "format_input", None)
    messages = own(["a"])[0] if own else [{"role": "user", "content": "a"}]
    text = reader.apply_chat_template(messages, tokenize=False)
    return len(tokenizer.encode(text)) - len(tokenizer.encode("a"))
