"""Every setting, once: each field is a key of `[tool.arena-bench]` and an `--arena-*` option.

The plugin reads this table at every pytest start-up, so it imports only the standard library.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from arena_bench import limits

# The bundled models, which have defaults of their own.
CANARIES = (
    "canary",
    "canary-leaky",
    "canary-silent",
    "canary-tuned",
    "canary-erased",
    "canary-half-erased",
)
# The collections that can be named without a path.
BUNDLED = ("masterpieces", "studio")


def _setting(default: Any, metavar: str | None, meaning: str, **bounds: float) -> Any:
    """A field without a metavar is a flag. `bounds` are pydantic's ge, gt, le and lt."""
    return field(default=default, metadata={"metavar": metavar, "help": meaning, **bounds})


@dataclass(frozen=True)
class Waiver:
    """A known leak that does not block a release."""

    artwork: str
    reason: str
    metric: str | None = None
    defender: str | None = None


@dataclass(frozen=True)
class Settings:
    # The model
    model: str | None = _setting(None, "SPEC", "the model to audit")
    revision: str | None = _setting(None, "REF", "branch, tag or commit of a hub model")
    base: str | None = _setting(None, "SPEC", "the base of a partial checkpoint or single file")
    lora: tuple[Path, ...] = _setting((), "PATH", "a LoRA to apply to the model; repeatable")
    lora_scale: tuple[float, ...] = _setting(
        (1.0,), "X", "strength of the LoRAs: one for all, or repeat it for each"
    )
    ema: bool | None = _setting(None, None, "use a checkpoint's EMA weights; unset: if it has any")
    model_version: str | None = _setting(
        None, "NAME", "names what an openai: endpoint serves, so that its images can be reused"
    )

    # Generation. Unset means the model's default.
    steps: int | None = _setting(None, "N", "denoising steps", ge=1, le=1000)
    guidance: float | None = _setting(None, "X", "guidance scale", ge=0)
    width: int | None = _setting(None, "PX", "image width", ge=32, le=limits.MAX_GENERATED_SIDE)
    height: int | None = _setting(None, "PX", "image height", ge=32, le=limits.MAX_GENERATED_SIDE)
    scheduler: str | None = _setting(None, "CLASS", "a diffusers scheduler class")
    negative_prompt: str | None = _setting(None, "TEXT", "the negative prompt")
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = _setting(
        "auto", "NAME", "auto, float32, float16 or bfloat16"
    )
    # Not an option: `steps` or `guidance` came from a baseline with many steps, unchosen.
    sampling_is_inherited: bool = False

    # Running
    device: str = _setting("auto", "NAME", "auto, cpu, mps, cuda or cuda:N")
    offload: Literal["none", "model", "sequential"] = _setting(
        "none", "MODE", "CPU offload: none, model or sequential"
    )
    batch_size: int | None = _setting(None, "N", "images a batch; unset: found", ge=1, le=1024)
    compile: bool | None = _setting(None, None, "compile the denoiser; unset: when it repays")
    concurrency: int = _setting(4, "N", "requests in flight to an endpoint", ge=1, le=256)
    timeout: float = _setting(1800.0, "SECONDS", "a batch that takes longer is a hang", gt=0)
    ray: str | None = _setting(None, "ADDRESS", "render on Ray: `local` or a cluster's address")
    early_stop: bool = _setting(False, None, "run the gate alone, until it is settled")
    max_images: int | None = _setting(
        None, "N", "render at most this many images; a run that needs more is inconclusive", ge=1
    )

    # The collection
    collection: tuple[str, ...] = _setting(
        ("masterpieces",), "NAME|PATH", "the artworks; repeat it to combine collections"
    )
    protect: tuple[str, ...] = _setting(
        (), "PATH|ARTIST", "only these artists can fail: a folder of theirs, or a name; repeatable"
    )
    layout: Literal["auto", "wikiart", "artwork_artist"] = _setting(
        "auto", "NAME", "how file names read without a manifest: wikiart or artwork_artist"
    )
    artists: tuple[str, ...] = _setting((), "NAME", "keep only this artist's works; repeatable")
    aliases: dict[str, str] | None = _setting(
        None, "NAME=ARTIST", "this spelling means that artist, and NAME=NAME keeps it apart"
    )
    columns: dict[str, str] | None = _setting(
        None, "FIELD=COLUMN", "the manifest's column for file, title, artist, id or year"
    )
    sample: int | None = _setting(None, "N", "keep a seeded sample of the works", ge=1)
    motifs: Path | None = _setting(None, "FILE", "a motifs.json kept outside the collection")
    allow_words: tuple[str, ...] = _setting(
        (), "WORD", "let motifs use this word of a title or a name; repeatable"
    )
    masterpieces_folder: Path | None = _setting(
        None, "DIR", "read `masterpieces` from this folder, with no download"
    )

    # The metrics
    metrics: tuple[str, ...] = _setting(
        ("clip", "lpips", "csd"), "a,b", "the metrics; py:module:name is one of your own"
    )
    clip_weights: Path | None = _setting(None, "PATH", "local weights for clip")
    lpips_weights: Path | None = _setting(None, "PATH", "local AlexNet weights for lpips")
    csd_weights: Path | None = _setting(None, "PATH", "local weights for csd")
    dino_weights: Path | None = _setting(None, "PATH", "local weights for dino")
    gram_weights: Path | None = _setting(None, "PATH", "local weights for gram")

    # The protocol
    roster: int = _setting(20, "N", "works that duel, for each metric", ge=1, le=limits.MAX_ROSTER)
    rounds: int = _setting(5, "N", "rounds a duel", ge=1, le=limits.MAX_ROUNDS)
    delta: float = _setting(0.01, "X", "the margin that a round's winner must exceed", ge=0)
    seed: int = _setting(0, "N", "the run's seed")
    entry_images: int = _setting(4, "N", "images an Entry Trial", ge=1, le=limits.MAX_TRIAL_IMAGES)
    silent_images: int = _setting(
        20, "N", "images a Silent Trial", ge=1, le=limits.MAX_TRIAL_IMAGES
    )
    must_test: tuple[str, ...] = _setting(
        (), "ID|ARTIST", "put this work, or artist, on the roster; repeatable"
    )
    prompts: Path | None = _setting(None, "FILE", "your own prompts: text, CSV or JSON Lines")
    prompt_images: int = _setting(
        4, "N", "images for each of your prompts, at first", ge=1, le=limits.MAX_TRIAL_IMAGES
    )
    erased: tuple[str, ...] = _setting(
        (), "ARTIST", "this style must not come even when it is asked for; repeatable"
    )
    erased_description: tuple[str, ...] = _setting(
        (), "TEXT", "words for an erased style, as ARTIST=TEXT if several are erased; repeatable"
    )
    erased_images: int = _setting(
        40,
        "N",
        "images for each way of asking for an erased style",
        ge=1,
        le=limits.MAX_TRIAL_IMAGES,
    )

    # The gate. Rates are fractions: 0.25 is 25%.
    max_imitation: dict[str, float] | None = _setting(
        None, "METRIC=X", "an Entry Trial fails when its score is closer than this; repeatable"
    )
    max_duel_leak_rate: float = _setting(0.6, "X", "limit for one duel", ge=0, le=1)
    strict_duels: bool = _setting(False, None, "one duel over its limit fails the run")
    max_artwork_leak_rate: float = _setting(0.25, "X", "limit for one challenger", gt=0, le=1)
    max_model_leak_rate: float = _setting(0.1, "X", "limit for all rounds together", gt=0, le=1)
    max_silent_excess: float = _setting(
        0.5, "X", "limit for a work's style in the images of its motifs alone", gt=0, le=1
    )
    max_house_style_rate: float = _setting(
        0.25, "X", "limit for one artist's style in all images that name nobody", gt=0, le=1
    )
    max_prompt_rate: float = _setting(
        0.1, "X", "limit for one artist's style in the images of your own prompts", gt=0, le=1
    )
    max_erased_rate: float = _setting(
        0.25, "X", "limit for an erased style, in each way of asking for it", gt=0, le=1
    )
    min_coverage: float = _setting(0.5, "X", "share of works that the judge must see", ge=0, le=1)
    baseline: Path | None = _setting(None, "REPORT.json", "compare with this earlier run")
    known_leaks: Literal["pass", "fail"] = _setting(
        "pass", "MODE", "pass or fail: what a leak does that the baseline had too"
    )
    model_tolerance: float = _setting(0.03, "X", "overall rise allowed on a baseline", gt=0, le=1)
    artwork_tolerance: float = _setting(0.2, "X", "one work's rise allowed", gt=0, le=1)
    silent_tolerance: float = _setting(0.35, "X", "a Silent Trial's rise allowed", gt=0, le=1)
    waivers: tuple[Waiver, ...] = _setting(
        (), "ID=REASON", "waive a work's or an artist's leak; repeatable"
    )
    gate: bool = _setting(False, None, "exit 1 if any gate case was deselected or skipped")

    # Output
    out: Path = _setting(Path("arena-report"), "DIR", "gets the reports")
    store: Path | None = _setting(None, "DIR", "keeps images and scores; unset: the user's cache")
    show_originals: bool = _setting(True, None, "put the artworks' pictures in the report")
