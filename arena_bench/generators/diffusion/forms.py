"""Resolves each form of a model: a pipeline, a single file, a training checkpoint, a LoRA."""

import math
import re
from pathlib import Path

from arena_bench.errors import InputError, Problems
from arena_bench.generators.diffusion import layout, weight_files
from arena_bench.generators.diffusion.checkpoint import Checkpoint
from arena_bench.generators.diffusion.families import family_of
from arena_bench.generators.diffusion.layout import INDEX, Part
from arena_bench.generators.diffusion.sources import PICKLE_SUFFIXES, Source, is_on_hub, locate
from arena_bench.generators.diffusion.weight_files import LORA_NAME, WeightFile
from arena_bench.settings import CANARIES, Settings

_VARIANT_OF = {"float32": None, "float16": "fp16", "bfloat16": "bf16"}
# What accelerate and DeepSpeed keep in order to resume, and earlier checkpoints.
_TRAINER_STATE = re.compile(
    r"optimizer|scheduler|scaler|random_states|sampler|dl_state|custom_checkpoint"
    r"|pytorch_model/|checkpoint-|\."
)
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


def resolve(settings: Settings) -> Checkpoint:
    """Reads indexes and headers only: no weights are downloaded."""
    spec = settings.model
    if not spec:
        raise InputError("No model was named. Give one with --model.")
    if not math.isfinite(settings.lora_scale):
        raise InputError(f"lora_scale must be a finite number, not {settings.lora_scale}.")
    model = locate(spec, settings.revision)
    if isinstance(model, Path):
        checkpoint = _from_file(weight_files.read_header(model), settings)
    elif INDEX in model.files:
        if settings.revision and not is_on_hub(spec):
            raise _needless_revision(spec)
        checkpoint = _from_index(model)
        if LORA_NAME in model.files and not settings.lora:
            checkpoint.notes.append(f"The model's {LORA_NAME} is not applied: `lora` is unset.")
    else:
        checkpoint = _from_training(model, settings)
    if settings.ema and not checkpoint.ema:
        raise InputError(f"`ema` is set, but {spec} has no EMA weights. Unset it.")
    problems = Problems()
    for name, component in checkpoint.components.items():
        with problems.gather():
            if name in checkpoint.parts:
                continue
            if component.has_weights and name not in checkpoint.in_single_file:
                variants = _variants(checkpoint.base, checkpoint.class_name, settings)
                checkpoint.parts[name] = layout.model_part(checkpoint.base, name, variants)
            else:
                checkpoint.parts[name] = layout.text_part(checkpoint.base, name)
    with problems.gather():
        if settings.lora:
            # The scale is then this LoRA's, and a checkpoint's own stays as it was trained.
            checkpoint.loras = [(lora, 1.0) for lora, _ in checkpoint.loras]
            _add_lora(checkpoint, weight_files.find_lora(settings.lora), settings)
    problems.raise_any()
    if checkpoint.ema:
        checkpoint.notes.append("The checkpoint's EMA weights are audited.")
    checkpoint.notes += [
        f"The LoRA {lora.names[0]} is applied at scale {scale:g}."
        for lora, scale in checkpoint.loras
    ]
    return checkpoint


def _variants(source: Source, class_name: str, settings: Settings) -> list[str | None]:
    """From the hub, the smallest download that loses nothing on a GPU. On disk, the plain files:
    a variant beside them may be left from before the training."""
    dtype = family_of(class_name).half if settings.dtype == "auto" else settings.dtype
    fitting = _VARIANT_OF[dtype]
    return [fitting if source.from_hub else None, None, fitting, "fp16", "bf16"]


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
    base = locate(spec, revision)
    if isinstance(base, Path) or INDEX not in base.files:
        raise InputError(f"The base {spec} has no {INDEX}. Name a pipeline folder or a hub id.")
    return _from_index(base)


def _needless_revision(spec: str) -> InputError:
    return InputError(f"`revision` is for hub models, and {spec} is on this machine. Remove it.")


def _add_lora(checkpoint: Checkpoint, path: Path, settings: Settings) -> None:
    part = Part(Source(path.parent), "", (path.name,))
    checkpoint.loras.append((part, float(settings.lora_scale)))


def _from_file(file: WeightFile, settings: Settings) -> Checkpoint:
    if file.lora_layers:
        checkpoint = _from_base(f"{file.path} is a LoRA", settings)
        _add_lora(checkpoint, file.path, settings)
        return checkpoint
    what = f"{file.path} is not a complete SD 1.x or SDXL checkpoint: it is bare weights"
    checkpoint = _from_base(what, settings, file.usual_base)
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


def _from_training(source: Source, settings: Settings) -> Checkpoint:
    """A checkpoint-N folder: the trained parts, which stand in for the base's."""
    weights = [
        name
        for name in source.files
        if name.endswith((".safetensors", *PICKLE_SUFFIXES))
        if not _TRAINER_STATE.match(name)
        if not (LORA_NAME in source.files and _RAW_STATE.fullmatch(name))
    ]
    folders = sorted({name.rpartition("/")[0] for name in weights} - {""})
    loose = [name for name in weights if "/" not in name and name != LORA_NAME]
    is_one_model = bool(loose) and "config.json" in source.files
    if not is_one_model and (loose or not weights):
        raise _not_a_checkpoint(source, loose)
    usual = CANARIES[0] if settings.model in CANARIES else None
    checkpoint = _from_base(f"{source.label} is a partial checkpoint", settings, usual)
    checkpoint.notes += source.notes
    chosen = {folder.removesuffix("_ema"): folder for folder in folders}
    if settings.ema is False:
        chosen = {folder: folder for folder in folders if not folder.endswith("_ema")}
    if is_one_model:
        chosen[checkpoint.denoiser or "unet"] = ""
    if LORA_NAME in weights:
        checkpoint.loras.append((Part(source, "", (LORA_NAME,)), float(settings.lora_scale)))
    elif not chosen:
        raise InputError(f"{source.label} has only EMA weights, and `ema` is off. Unset it.")
    variants = _variants(source, checkpoint.class_name, settings)
    for name, folder in chosen.items():
        if name not in checkpoint.components:
            raise InputError(
                f"{source.label} has weights in {folder}/, but {checkpoint.base.label} has no "
                f"{name}. Name the model that it was trained from with --arena-base."
            )
        checkpoint.parts[name] = layout.model_part(source, folder, variants)
        _check_fit(checkpoint.parts[name], checkpoint.base, name)
        checkpoint.ema |= folder.endswith("_ema")
    # A tokenizer that gained words, or another scheduler, belongs to the trained model too.
    for name, component in checkpoint.components.items():
        if not component.has_weights and source.names_in(name):
            checkpoint.parts[name] = layout.text_part(source, name)
    return checkpoint


def _check_fit(part: Part, base: Source, name: str) -> None:
    if f"{name}/config.json" not in base.files:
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
