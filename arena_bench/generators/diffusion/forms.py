"""Resolves each form of a model: a pipeline, a single file, a training checkpoint, a LoRA."""

import re
from dataclasses import replace
from pathlib import Path

from arena_bench.errors import InputError, Problems
from arena_bench.generators.diffusion import layout, weight_files
from arena_bench.generators.diffusion.adapters import naming
from arena_bench.generators.diffusion.adapters.files import (
    LORA_NAME,
    PEFT_NAME,
    Adapter,
    find_adapters,
    saved_by_peft,
)
from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.classes import skeleton_of
from arena_bench.generators.diffusion.layout import INDEX, Part
from arena_bench.generators.diffusion.precision import half_dtype
from arena_bench.generators.diffusion.quiet import quiet
from arena_bench.generators.diffusion.setting_mistakes import mistakes_in
from arena_bench.generators.diffusion.sources import PICKLE_SUFFIXES, Source, is_on_hub, locate
from arena_bench.generators.diffusion.traits import Traits, names_in
from arena_bench.generators.diffusion.weight_files import WeightFile
from arena_bench.settings import CANARIES, Settings

_VARIANT_OF = {"float32": None, "float16": "fp16", "bfloat16": "bf16"}
# What accelerate and DeepSpeed keep in order to resume, and earlier checkpoints.
_TRAINER_STATE = re.compile(
    r"optimizer|scheduler|scaler|random_states|sampler|dl_state|custom_checkpoint"
    r"|pytorch_model/|checkpoint-|\."
)
_SHARDED_STATE = {
    r"mp_rank_\d+|zero_pp_rank": (
        "DeepSpeed",
        "its zero_to_fp32.py, or `accelerator.unwrap_model(model).save_pretrained`",
    ),
    r"\.distcp$": ("FSDP", "`accelerate merge-weights`"),
}
# Some LoRA scripts leave accelerate's dump of the same layers and the frozen base beside the LoRA.
_RAW_STATE = re.compile(r"model(_\d+)?\.safetensors|pytorch_model(_\d+)?\.bin")
# A trained part must agree with the base's in these, or it does not fit the other parts.
_INTERFACE = (
    "in_channels",
    "latent_channels",
    "hidden_size",
    "cross_attention_dim",
    "joint_attention_dim",
    "caption_channels",
    "addition_embed_type",
)


def resolve(settings: Settings) -> tuple[Checkpoint, Traits]:
    """Reads indexes, configurations and headers only: no weights are downloaded."""
    spec = settings.model
    if not spec:
        raise InputError("No model was named. Give one with --model.")
    if mistakes := list(mistakes_in(settings)):
        raise InputError(*mistakes)
    model = locate(spec, settings.revision)
    if isinstance(model, Path):
        checkpoint = _from_file(weight_files.read_header(model), settings)
    elif INDEX in model.files:
        checkpoint = _from_pipeline(model, settings)
    else:
        checkpoint = _from_training(model, settings)
    if settings.ema and not checkpoint.ema:
        raise InputError(f"`ema` is set, but {spec} has no EMA weights. Unset it.")
    problems = Problems()
    with problems.gather():
        checkpoint.adapters = _scaled_adapters(checkpoint, settings)
    specs = [spec, *([settings.base] if checkpoint.base is not model else []), *settings.lora]
    traits = checkpoint.traits(tuple(name for one in specs if one for name in names_in(one)))
    dtype = half_dtype(checkpoint, traits) if settings.dtype == "auto" else settings.dtype
    for name, component in checkpoint.components.items():
        with problems.gather():
            source, subfolder = checkpoint.home_of(name)
            if component.has_weights and name not in checkpoint.in_single_file:
                part = layout.model_part(source, subfolder, _variants(source, dtype))
                _check_fit(part, checkpoint.base, name)
            else:
                part = layout.text_part(source, subfolder)
            checkpoint.parts[name] = part
    problems.raise_any()
    if checkpoint.ema:
        checkpoint.notes.append("The checkpoint's EMA weights are audited.")
    checkpoint.notes += [
        f"{one.files.place_of(one.path.name)} is applied to the model at scale {one.scale:g}."
        for one in checkpoint.adapters
    ]
    return checkpoint, traits


def _variants(source: Source, dtype: str) -> list[str | None]:
    """From the hub, the smallest download that loses nothing on a GPU. On disk, the plain files:
    a variant beside them may be left from before the training."""
    fitting = _VARIANT_OF[dtype]
    return [fitting if source.from_hub else None, None, fitting, "fp16", "bf16"]


def _scaled_adapters(checkpoint: Checkpoint, settings: Settings) -> list[Adapter]:
    """The scales are those of `lora`. Only without it are they the checkpoint's own adapter's."""
    added = [find_adapters(path) for path in settings.lora]
    own, scales = checkpoint.adapters, settings.lora_scale
    if not added:
        own, added = [], [own] if own else []
    if not added and scales != Settings.lora_scale:
        raise InputError("`lora_scale` would have no effect, since there is no LoRA. Unset it.")
    pairs = zip(added, scales * len(added), strict=False)
    return own + [replace(one, scale=float(scale)) for found, scale in pairs for one in found]


def _from_pipeline(source: Source, settings: Settings) -> Checkpoint:
    if settings.revision and not source.from_hub:
        raise _needless_revision(source.label)
    checkpoint = _from_index(source)
    checkpoint.adapters = [
        adapter
        for adapter in saved_by_peft(source)
        if adapter.files.subfolder in checkpoint.components
    ]
    loose = [name for name in (LORA_NAME, PEFT_NAME) if name in source.files]
    named = (one.path.parent.resolve() for path in settings.lora for one in find_adapters(path))
    if settings.base:
        checkpoint.notes.append(f"`base` is not used, since {source.label} is a whole pipeline.")
    if loose and source.from_hub:
        checkpoint.notes.append(f"As in diffusers, {source.label} is run without its {loose[0]}.")
    elif loose and source.folder.resolve() not in named:
        raise InputError(
            f"{source.label} holds a whole pipeline and also {loose[0]}, which may or may not be "
            f"merged into it. To apply it, add --arena-lora={source.folder}. To leave it out, "
            "also add --arena-lora-scale=0."
        )
    return checkpoint


def _from_index(source: Source) -> Checkpoint:
    return Checkpoint(source, *layout.read_index(source), notes=list(source.notes))


def _from_base(what: str, settings: Settings, usual: str | None = None) -> Checkpoint:
    spec = settings.base or usual
    if not spec:
        raise InputError(
            f"{what}, not a whole pipeline. Name the model that it was trained from with "
            "--arena-base (sd15, sdxl, sana, a hub id or a pipeline folder)."
        )
    revision = None if is_on_hub(str(settings.model)) else settings.revision
    if revision and not is_on_hub(spec):
        raise _needless_revision(spec)
    try:
        base = locate(spec, revision)
    except InputError as error:
        if settings.base:
            raise
        raise InputError(
            f"{settings.model} takes its configuration from {spec}. {error} Or name a local "
            "copy with --arena-base, which needs no weights that the checkpoint has itself."
        ) from error
    if isinstance(base, Path) or INDEX not in base.files:
        raise InputError(f"The base {spec} has no {INDEX}. Name a pipeline folder or a hub id.")
    return _from_index(base)


def _needless_revision(spec: str) -> InputError:
    return InputError(f"`revision` is for hub models, and {spec} is on this machine. Remove it.")


def _from_file(file: WeightFile, settings: Settings) -> Checkpoint:
    weight_files.refuse_other_quantisation(file)
    as_adapter = [Adapter.at(Source(file.path.parent), file.path.name)]
    has_denoiser = file.has("model.diffusion_model.")
    is_bundle = has_denoiser and bool(
        file.has("first_stage_model.", "vae.") or file.text_encoders()
    )
    if naming.is_adapter(file.keys) and not is_bundle:
        return replace(_from_base(f"{file.path} is a LoRA", settings), adapters=as_adapter)
    what = f"{file.path} is not a complete SD 1.x or SDXL checkpoint: it is bare weights"
    checkpoint = _from_base(what, settings, file.usual_base)
    if not (is_bundle or _is_whole_denoiser(file, checkpoint)):
        return replace(checkpoint, adapters=as_adapter)
    scheduler = checkpoint.components.get("scheduler")
    if file.is_edm and not (scheduler and "EDM" in scheduler.class_name):
        raise InputError(
            f"{file.path} was trained with EDM, and {checkpoint.base.label} has no EDM scheduler. "
            "Name a base that has one with --arena-base, such as "
            "playgroundai/playground-v2.5-1024px-aesthetic."
        )
    checkpoint.single_file = file
    checkpoint.ema = file.has_ema and settings.ema is not False
    held = [checkpoint.denoiser or "unet"]
    if file.has("first_stage_model.", "vae."):
        held.append("vae")
    for kind, place in file.text_encoders():
        encoders = sorted(
            name
            for name, component in checkpoint.components.items()
            if component.has_weights and component.class_name.startswith(kind)
        )
        held.append(encoders[place] if place < len(encoders) else f"{kind} text encoder")
    if foreign := [name for name in held if name not in checkpoint.components]:
        raise InputError(
            f"{file.path} has a {foreign[0]} that {checkpoint.base.label} has no place for. "
            "Name the right model with --arena-base."
        )
    checkpoint.in_single_file = held
    lacking = ", ".join(
        name
        for name, part in checkpoint.components.items()
        if part.has_weights and name not in held
    )
    if lacking and not settings.base:
        raise InputError(f"{file.path} has no {lacking}. Supply it with --arena-base.")
    checkpoint.notes.append(
        f"{file.path.name} takes its configuration, tokenizer and scheduler"
        f"{lacking and f', and its {lacking},'} from the base model."
    )
    return checkpoint


def _is_whole_denoiser(file: WeightFile, checkpoint: Checkpoint) -> bool:
    """Whether diffusers can load it alone. Any other bare weights are laid over the base's."""
    name = checkpoint.denoiser or "unet"
    if name not in checkpoint.components:
        return False
    layout.read_json(checkpoint.base, f"{name}/config.json")
    with quiet():
        model = skeleton_of(checkpoint.components[name], checkpoint.base.folder / name)
    own = set(model.state_dict())
    if own <= {key.removeprefix(f"{name}.") for key in file.keys}:
        return own == file.keys and hasattr(model, "from_single_file")
    return bool(file.size >= model.num_parameters())


def _from_training(source: Source, settings: Settings) -> Checkpoint:
    """A checkpoint-N folder: the trained parts, which stand in for the base's."""
    adapters = saved_by_peft(source)
    if LORA_NAME in source.files:
        adapters = [Adapter.at(source, LORA_NAME)]
    weights = [
        name
        for name in source.files
        if name.endswith((".safetensors", *PICKLE_SUFFIXES))
        if not (_TRAINER_STATE.match(name) or Path(name).name in (LORA_NAME, PEFT_NAME))
        if not (adapters and _RAW_STATE.fullmatch(name))
    ]
    folders = sorted({name.rpartition("/")[0] for name in weights} - {""})
    loose = [name for name in weights if "/" not in name]
    is_one_model = bool(loose) and "config.json" in source.files
    if not is_one_model and (loose or not (weights or adapters)):
        raise _not_a_checkpoint(source, loose)
    usual = CANARIES[0] if settings.model in CANARIES else None
    checkpoint = _from_base(f"{source.label} is a partial checkpoint", settings, usual)
    checkpoint.notes += source.notes
    checkpoint.adapters = adapters
    chosen = {folder.removesuffix("_ema"): folder for folder in folders}
    if settings.ema is False:
        chosen = {folder: folder for folder in folders if not folder.endswith("_ema")}
    if is_one_model:
        chosen[checkpoint.denoiser or "unet"] = ""
    if not (chosen or adapters):
        raise InputError(f"{source.label} has only EMA weights, and `ema` is off. Unset it.")
    for name, folder in chosen.items():
        if name not in checkpoint.components:
            raise InputError(
                f"{source.label} has weights in {folder}/, but {checkpoint.base.label} has no "
                f"{name}. Name the model that it was trained from with --arena-base."
            )
        checkpoint.trained[name] = source, folder
        checkpoint.ema |= folder.endswith("_ema")
    # A tokenizer that gained words, or another scheduler, belongs to the trained model too.
    for name, component in checkpoint.components.items():
        if not component.has_weights and source.names_in(name):
            checkpoint.trained[name] = source, name
    return checkpoint


def _check_fit(part: Part, base: Source, name: str) -> None:
    if part.source is base or not base.has(f"{name}/config.json"):
        return
    trained = layout.read_json(part.source, part.place_of("config.json"))
    original = layout.read_json(base, f"{name}/config.json")
    for key in _INTERFACE:
        if key in trained and key in original and trained[key] != original[key]:
            raise InputError(
                f"The {name} of {part.source.label} has {key} {trained[key]}, but that of "
                f"{base.label} has {original[key]}. Name the right model with --arena-base."
            )


def _not_a_checkpoint(source: Source, loose: list[str]) -> InputError:
    for pattern, (trainer, tool) in _SHARDED_STATE.items():
        if any(re.search(pattern, name) for name in source.files):
            return InputError(
                f"{source.label} is a {trainer} training state, whose weights are sharded or "
                f"pickled. Save them as safetensors with {tool}, and audit the result."
            )
    if loose and all(name.endswith(PICKLE_SUFFIXES) for name in loose):
        return layout.pickle_refusal(f"{loose[0]} in {source.label}")
    if loose:
        return InputError(
            f"{source.label} has no {INDEX}, and nothing says which part of a model its "
            f"{loose[0]} belongs to. If that is a checkpoint or a LoRA, name the file itself. "
            "A raw training state, as textual inversion leaves, must be saved as a pipeline."
        )
    inner = sorted({name.partition("/")[0] for name in source.files if name.endswith(INDEX)})
    inner += sorted({n.partition("/")[0] for n in source.files if n.startswith("checkpoint-")})
    remedy = f"Name a folder in it, such as {inner[-1]}." if inner else "Name a model's folder."
    return InputError(f"{source.label} has no {INDEX} and no trained weights. {remedy}")
