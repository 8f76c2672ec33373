"""What the name of an adapter's tensor says: its part of the pipeline, its layer and its role."""

import re
from collections.abc import Collection

# PEFT may put the adapter's own name before the last word, as in `lora_A.default.weight`.
_NAMED = r"(\.\w+)?"
_LORA = r"[._]lora(_linear_layer)?[._]"
_ROLES = {
    "down": rf"(\.lora_A{_NAMED}|{_LORA}down|(?<=_lora\d)\.down)\.weight",
    "up": rf"(\.lora_B{_NAMED}|{_LORA}up|(?<=_lora\d)\.up)\.weight",
    "up_bias": rf"\.(lora_B{_NAMED}|lora_up)\.bias",
    "mid": r"\.lora_mid\.weight",
    "alpha": r"\.alpha",
    "magnitude": rf"\.lora_magnitude_vector{_NAMED}(\.weight)?",
    "weight_change": r"\.(diff|w_norm)",
    "bias_change": r"\.(diff_b|b_norm)",
    **{f"hada_w{n}{half}": rf"\.hada_w{n}{half}" for n in "12" for half in ("_a", "_b")},
    **{f"lokr_w{n}{half}": rf"\.lokr_w{n}{half}" for n in "12" for half in ("", "_a", "_b")},
}
_ROLE = re.compile("(" + "|".join(f"(?P<{role}>{end})" for role, end in _ROLES.items()) + ")$")
# The role of a tensor that stands in for the model's own.
REPLACEMENT = "replacement"

_OTHER_FORMATS = {
    "dora_scale": "a DoRA in kohya's format",
    r"hada_t\d|lokr_t\d": "a LyCORIS adapter with Tucker factors",
    r"\.b?oft_": "an OFT adapter",
    r"\.ia3_l|\.on_input": "an IA3 adapter",
    r"\.[ab][12]\.weight": "a GLoRA",
    "lora_embedding_": "a PEFT adapter of embeddings",
}

_DENOISER = r"(model\.)?diffusion_model\.|unet\.|lora_(unet|transformer)_|lycoris_(unet_)?"
# A kind of text encoder, and its place among a pipeline's of that kind.
_ENCODERS = {
    r"text_encoders\.clip_l\.transformer\.": ("CLIP", 0),
    r"text_encoders\.clip_g\.transformer\.": ("CLIP", 1),
    r"text_encoders\.t5xxl\.transformer\.|lora_te3_": ("T5", 0),
}
PEFT_PREFIX = "base_model.model."


def layer_and_role(key: str) -> tuple[str, str]:
    """For a replacement, the tensor's whole name stands in for the layer's."""
    if match := _ROLE.search(key):
        return key[: match.start()], next(role for role in _ROLES if match[role])
    return key, REPLACEMENT


def other_format(keys: Collection[str]) -> tuple[str, str] | None:
    """An adapter format that is not applied, and a tensor that shows it."""
    for pattern, name in _OTHER_FORMATS.items():
        if shown := min(filter(re.compile(pattern).search, keys), default=None):
            return name, shown
    return None


def is_adapter(keys: Collection[str]) -> bool:
    roles = {layer_and_role(key)[1] for key in keys} - {REPLACEMENT, "alpha"}
    return bool(roles or other_format(keys))


def part_and_path(name: str, classes: dict[str, str], denoiser: str) -> tuple[str | None, str]:
    """The part that a name's prefix means, or None if it has none, and the rest of the name.

    `classes` has the class name of each of the pipeline's models.
    """
    name = name.replace(PEFT_PREFIX, "", 1)
    head, _, rest = name.partition(".")
    if head in classes:
        return head, rest
    for pattern, (kind, place) in _ENCODERS.items():
        if match := re.match(pattern, name):
            alike = sorted(part for part in classes if classes[part].startswith(kind))
            return alike[place] if place < len(alike) else kind, name[match.end() :]
    if match := re.match(r"lora_te([12]?)_", name):
        return "text_encoder_2" if match[1] == "2" else "text_encoder", name[match.end() :]
    if match := re.match(_DENOISER, name):
        return denoiser, name[match.end() :]
    return None, name


def spelling_of(path: str) -> str:
    """The same for all the ways in which trainers and library versions write one tensor's path."""
    flat = "_" + path.replace(".", "_")
    flat = re.sub(
        r"_(processor|base_layer|modules_to_save|_orig_mod)(?=_)|^_(module_)?text_model|^_module",
        "",
        flat,
    )
    flat = re.sub(r"_self_attn_to_(q|k|v|out)_", r"_self_attn_\1_proj_", flat)
    return flat.replace("_to_out_0_", "_to_out_")
