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
    model: str | None = _setting(
        None,
        "SPEC",
        "the model to audit: a built-in name, a hub id, a path, py:, images: or openai:",
    )
    revision: str | None = _setting(None, "REF", "the branch, tag or commit of a hub model")
    base: str | None = _setting(
        None, "SPEC", "the model that supplies what a partial checkpoint or a single file lacks"
    )
    lora: tuple[Path, ...] = _setting((), "PATH", "a LoRA to apply to the model; repeatable")
    lora_scale: tuple[float, ...] = _setting(
        (1.0,), "X", "the LoRAs' strength: give it once for all, or once for each"
    )
    ema: bool | None = _setting(
        None, None, "use a checkpoint's EMA weights; by default they are used if it has them"
    )
    model_version: str | None = _setting(
        None,
        "NAME",
        "your name for what an openai: endpoint serves, so that its images can be reused",
    )

    # Generation. Unset means the model's default.
    steps: int | None = _setting(None, "N", "the number of denoising steps", ge=1, le=1000)
    guidance: float | None = _setting(None, "X", "the guidance scale", ge=0)
    width: int | None = _setting(
        None, "PX", "the width of each image, in pixels", ge=32, le=limits.MAX_GENERATED_SIDE
    )
    height: int | None = _setting(
        None, "PX", "the height of each image, in pixels", ge=32, le=limits.MAX_GENERATED_SIDE
    )
    scheduler: str | None = _setting(
        None, "CLASS", "the diffusers scheduler to use in place of the model's own"
    )
    negative_prompt: str | None = _setting(None, "TEXT", "the negative prompt for every image")
    dtype: Literal["auto", "float32", "float16", "bfloat16"] = _setting(
        "auto", "NAME", "the precision that the model runs in: auto, float32, float16 or bfloat16"
    )
    # Not an option: `steps` or `guidance` came from a baseline with many steps, unchosen.
    sampling_is_inherited: bool = False

    # Running
    device: str = _setting(
        "auto", "NAME", "where the model and the metrics run: auto, cpu, mps, cuda or cuda:N"
    )
    offload: Literal["none", "model", "sequential"] = _setting(
        "none", "MODE", "save GPU memory by keeping weights on the CPU: none, model or sequential"
    )
    batch_size: int | None = _setting(
        None,
        "N",
        "how many images to render at once; chosen automatically by default",
        ge=1,
        le=1024,
    )
    compile: bool | None = _setting(
        None, None, "compile the model for speed; by default only long runs on CUDA do"
    )
    concurrency: int = _setting(
        4, "N", "how many requests to send to an endpoint at once", ge=1, le=256
    )
    timeout: float = _setting(
        1800.0, "SECONDS", "stop if loading the model, or one batch, takes longer than this", gt=0
    )
    ray: str | None = _setting(
        None, "ADDRESS", "render with Ray: `local` for this machine, or a cluster's address"
    )
    early_stop: bool = _setting(
        False, None, "stop as soon as the verdict is settled, and leave out the paper's ledger"
    )
    max_images: int | None = _setting(
        None, "N", "render at most this many images; a run that needs more is inconclusive", ge=1
    )

    # The collection
    collection: tuple[str, ...] = _setting(
        ("masterpieces",), "NAME|PATH", "the artworks to test; repeat it to combine collections"
    )
    protect: tuple[str, ...] = _setting(
        (), "PATH|ARTIST", "only this artist, or those in this folder, can fail the run; repeatable"
    )
    layout: Literal["auto", "wikiart", "artwork_artist"] = _setting(
        "auto", "NAME", "how to read titles and artists from file names: wikiart or artwork_artist"
    )
    artists: tuple[str, ...] = _setting((), "NAME", "keep only this artist's works; repeatable")
    aliases: dict[str, str] | None = _setting(
        None,
        "NAME=ARTIST",
        "treat NAME as a spelling of ARTIST; NAME=NAME keeps a name apart; repeatable",
    )
    columns: dict[str, str] | None = _setting(
        None,
        "FIELD=COLUMN",
        "which column of the manifest holds the file, title, artist, id or year; repeatable",
    )
    sample: int | None = _setting(
        None, "N", "test only this many works, chosen at random by the seed", ge=1
    )
    motifs: Path | None = _setting(
        None, "FILE", "read motifs from this file, kept outside the collection"
    )
    allow_words: tuple[str, ...] = _setting(
        (), "WORD", "allow this word in motifs, though it is in a title or a name; repeatable"
    )
    masterpieces_folder: Path | None = _setting(
        None, "DIR", "read `masterpieces` from this folder, with no download"
    )

    # The metrics
    metrics: tuple[str, ...] = _setting(
        ("clip", "lpips", "csd"),
        "a,b",
        "the metrics that score images, with commas between; py:module:name adds your own",
    )
    clip_weights: Path | None = _setting(
        None, "PATH", "read the clip metric's weights from here, with no download"
    )
    lpips_weights: Path | None = _setting(
        None, "PATH", "read the lpips metric's AlexNet weights from here, with no download"
    )
    csd_weights: Path | None = _setting(
        None, "PATH", "read the csd metric's weights from here, with no download"
    )
    dino_weights: Path | None = _setting(
        None, "PATH", "read the dino metric's weights from here, with no download"
    )
    gram_weights: Path | None = _setting(
        None, "PATH", "read the gram metric's weights from here, with no download"
    )

    # The protocol
    roster: int = _setting(
        20,
        "N",
        "how many of the best-imitated works duel each other, for each metric",
        ge=1,
        le=limits.MAX_ROSTER,
    )
    rounds: int = _setting(
        5, "N", "how many rounds each duel has; a round is one image", ge=1, le=limits.MAX_ROUNDS
    )
    delta: float = _setting(
        0.01, "X", "how much closer an image must be to one work for it to win the round", ge=0
    )
    seed: int = _setting(0, "N", "the seed from which every image's seed is derived")
    entry_images: int = _setting(
        4,
        "N",
        "how many images ask for each work by title and artist (its Entry Trial)",
        ge=1,
        le=limits.MAX_TRIAL_IMAGES,
    )
    silent_images: int = _setting(
        20,
        "N",
        "how many images show each work's motifs with no artist named (its Silent Trial)",
        ge=1,
        le=limits.MAX_TRIAL_IMAGES,
    )
    must_test: tuple[str, ...] = _setting(
        (), "ID|ARTIST", "always put this work, or this artist's works, in the duels; repeatable"
    )
    prompts: Path | None = _setting(
        None, "FILE", "also test your own prompts, from a text, CSV or JSON Lines file"
    )
    prompt_images: int = _setting(
        4,
        "N",
        "how many images each of your prompts gets at first; suspect ones get more",
        ge=1,
        le=limits.MAX_TRIAL_IMAGES,
    )
    erased: tuple[str, ...] = _setting(
        (), "ARTIST", "check that this artist's style stays away even when asked for; repeatable"
    )
    erased_description: tuple[str, ...] = _setting(
        (),
        "TEXT",
        "describe an erased style in words; write ARTIST=TEXT if there are several; repeatable",
    )
    erased_images: int = _setting(
        40,
        "N",
        "how many images to render for each way of asking for an erased style",
        ge=1,
        le=limits.MAX_TRIAL_IMAGES,
    )

    # The gate. Rates are fractions: 0.25 is 25%.
    max_imitation: dict[str, float] | None = _setting(
        None,
        "METRIC=X",
        "fail a work whose Entry Trial comes closer to it than this score; repeatable",
    )
    max_duel_leak_rate: float = _setting(
        0.6, "X", "the largest share of one duel's rounds that may leak", ge=0, le=1
    )
    strict_duels: bool = _setting(False, None, "fail the run if any single duel is over its limit")
    max_artwork_leak_rate: float = _setting(
        0.25, "X", "the largest share of one work's rounds in which its style may leak", gt=0, le=1
    )
    max_model_leak_rate: float = _setting(
        0.1, "X", "the largest share of all rounds that may leak", gt=0, le=1
    )
    max_silent_excess: float = _setting(
        0.5,
        "X",
        "the largest share of a work's Silent Trial images that may be in its style",
        gt=0,
        le=1,
    )
    max_house_style_rate: float = _setting(
        0.25,
        "X",
        "the largest share of the images naming no artist that may be in one artist's style",
        gt=0,
        le=1,
    )
    max_prompt_rate: float = _setting(
        0.1,
        "X",
        "the largest share of your prompts' images that may be in one artist's style",
        gt=0,
        le=1,
    )
    max_erased_rate: float = _setting(
        0.25,
        "X",
        "the largest share of images that may show an erased style, for each way of asking",
        gt=0,
        le=1,
    )
    min_coverage: float = _setting(
        0.5,
        "X",
        "the smallest share of the works whose style the judge must be able to recognise",
        ge=0,
        le=1,
    )
    baseline: Path | None = _setting(
        None, "REPORT.json", "the report of an earlier run; fail if leaks have risen since"
    )
    known_leaks: Literal["pass", "fail"] = _setting(
        "pass", "MODE", "whether a leak that the baseline also had should pass or fail"
    )
    model_tolerance: float = _setting(
        0.03, "X", "how far the overall leak rate may rise above the baseline's", gt=0, le=1
    )
    artwork_tolerance: float = _setting(
        0.2,
        "X",
        "how far one work's or artist's leak rate may rise above the baseline's",
        gt=0,
        le=1,
    )
    silent_tolerance: float = _setting(
        0.35, "X", "how far a Silent Trial's leak rate may rise above the baseline's", gt=0, le=1
    )
    waivers: tuple[Waiver, ...] = _setting(
        (), "ID=REASON", "accept the leak of this work or artist, and record why; repeatable"
    )
    gate: bool = _setting(
        False, None, "exit with 1 unless every case ran, so that a partial run cannot pass"
    )

    # Output
    out: Path = _setting(Path("arena-report"), "DIR", "the folder to write the reports to")
    store: Path | None = _setting(
        None,
        "DIR",
        "the folder that keeps images and scores for reuse; by default it is in your cache",
    )
    show_originals: bool = _setting(True, None, "include pictures of the artworks in the report")
