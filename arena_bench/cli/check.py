"""Validate the model, collection and settings and say what a run will cost."""

import argparse
import os
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rich.filesize import decimal

from arena_bench.audit.inputs import NO_MODEL, Inputs, read_inputs
from arena_bench.audit.notes import notes_on_collection
from arena_bench.audit.price import Price, price_of, seconds_an_image
from arena_bench.audit.resources import Download, Resources, model_downloads, open_resources
from arena_bench.cli.options import add_settings
from arena_bench.engine.store import Store
from arena_bench.engine.worker import LocalWorker
from arena_bench.errors import Problems
from arena_bench.metrics.base import MAX_VECTOR_SIZE
from arena_bench.metrics.registry import is_own, pending_downloads
from arena_bench.model_kind import ModelKind
from arena_bench.options import given_options
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.works import Shot
from arena_bench.reports.wording import counted, printable
from arena_bench.settings import CANARIES, Settings
from arena_bench.settings_reader import find_project_file, gather_settings

# A painterly PNG, with its thumbnail; and a 1280 px JPEG.
_BYTES_A_PIXEL = 2
_BYTES_A_PAINTING = 600_000
_SIDES = {"sd15": 512, **dict.fromkeys(CANARIES, 64)}
_USUAL_SIDE = 1024
# The request that shows whether an endpoint honours seeds.
_PROBES = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time",
        "--arena-time",
        action="store_true",
        help="download the weights and render one batch, to say how long the run will take",
    )
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    problems = Problems()
    settings = gather_settings(given_options(arguments), find_project_file(Path.cwd()), problems)
    if not settings.model:
        problems.add(NO_MODEL)
    inputs = read_inputs(settings, problems)
    problems.add(*inputs.obstacles())
    resources = open_resources(inputs, problems, download=arguments.time)
    problems.raise_any()
    plan = inputs.plan
    assert plan is not None
    price, seconds = price_of(plan, resources), None
    if resources and arguments.time and price.unstored:
        seconds = seconds_an_image(inputs, resources, price.unstored)
    elif resources:
        sure = plan.shots("entry_trial") if plan.awaits_entry_trials else price.shots
        _load(inputs.settings, resources, sure)
    for line in _description(inputs, plan, resources, price, seconds):
        print(printable(line))
    return 0


def _load(settings: Settings, resources: Resources, shots: list[Shot]) -> None:
    """Missing tensors and a LoRA that does not fit show only when the weights are loaded."""
    model = settings.model or ""
    # An endpoint would be sent a prompt, and paid for it.
    wanted = {ModelKind.DIFFUSERS: shots[:1], ModelKind.FOLDER: shots}.get(ModelKind.of(model), [])
    with closing(LocalWorker(resources.generator, resources.metrics, settings.device)) as worker:
        worker.prepare(wanted)


def _description(
    inputs: Inputs, plan: Plan, resources: Resources | None, price: Price, seconds: float | None
) -> Iterator[str]:
    settings, works, schedule = inputs.settings, inputs.artworks, plan.schedule
    with_motifs = [work.id for work in works if work.motifs]
    artists = len({schedule.artist(work.id) for work in works})
    yield f"Model       {settings.model}"
    yield f"Metrics     {', '.join(settings.metrics)}"
    tried = (name for name in settings.metrics if resources and is_own(name))
    yield from (f"            {name} was loaded, and passed its checks." for name in tried)
    yield f"Collection  {len(works)} works by {artists} artists, {len(with_motifs)} with motifs"
    notes = notes_on_collection(works, schedule.artists)
    yield from (f"            {note}" for note in notes)
    yield f"Prompts     Entry Trial:  {schedule.entry_shots(works[0].id)[0].prompt}"
    if with_motifs:
        first, last = with_motifs[0], with_motifs[-1]
        yield f"            Motif Duel:   {schedule.round(first, last, 1).shot.prompt}"
        yield f"            Silent Trial: {schedule.silent_trial(first)[0].shot.prompt}"

    yield from _price_lines(price, settings, seconds)

    downloads: list[Download] = [
        *model_downloads(settings),
        *pending_downloads(inputs.weights_needed),
    ]
    downloads += [(work.id, _BYTES_A_PAINTING) for work in works if not work.path.exists()]
    download_bytes = sum(size or 0 for _, size in downloads)
    files = f"{counted(len(downloads), 'file')}, about {decimal(download_bytes)}"
    yield f"Downloads   {files if downloads else 'none'}"
    paintings = any(work.url and not work.path.exists() for work in works)
    if paintings and not os.environ.get("ARENA_CONTACT", "").strip():
        yield "Contact     Wikimedia may refuse the paintings to a client that gives no contact."
        yield "            Set ARENA_CONTACT to your email address or your project's URL."
    side = _SIDES.get(settings.base or settings.model or "", _USUAL_SIDE)
    width, height = settings.width or side, settings.height or side
    each = width * height * _BYTES_A_PIXEL + 2 * MAX_VECTOR_SIZE * len(settings.metrics)
    store, images = Store(settings.store), price.fewest if settings.early_stop else price.most
    nearest = next(one for one in (store.folder, *store.folder.absolute().parents) if one.exists())
    yield (
        f"Disk        about {decimal((images - price.stored) * each)} more in {store.folder}, at "
        f"{width}×{height} px; {decimal(shutil.disk_usage(nearest).free)} is free"
    )
    unchecked = (
        "Weights and pictures that are not here yet are unchecked: `arena-bench fetch` gets them."
    )
    yield f"No problem was found. {'' if resources else unchecked}".strip()


def _price_lines(price: Price, settings: Settings, seconds: float | None) -> Iterator[str]:
    """`seconds` are for one image, if a batch was timed."""
    rows = {"Images": _images(price, settings)}
    new = price.to_render(price.fewest), price.to_render(price.most)
    if ModelKind.of(settings.model) is ModelKind.ENDPOINT:
        fewest, most = (f"{count + _PROBES:,}" if count else "0" for count in new)
        rows["Requests"] = f"{_range(fewest, most, settings)}, not counting retries."
    if seconds is not None:
        fewest, most = (_duration(count * seconds) for count in new)
        rows["Time"] = (
            f"About {_range(fewest, most, settings)}, at {seconds:.3g} s an image on one device. "
            "A run on a GPU tunes its batches as it goes, and may be quicker."
        )
    if cap := settings.max_images:
        rows["Cap"] = f"The run stops after {cap:,} images."
        if cap < new[0]:
            rows["Cap"] += f" That is too few for a pass, which needs {new[0]:,} more."
    for label, text in rows.items():
        yield from textwrap.wrap(
            text, 100, initial_indent=f"{label:<12}", subsequent_indent=" " * 12
        )


def _images(price: Price, settings: Settings) -> str:
    text = _range(f"{price.fewest:,}", f"{price.most:,}", settings)
    if price.fewest != price.most and not settings.early_stop:
        text += ", as the Entry Trials decide"
    text += f"; {price.stored:,} are known to be in the store."
    if settings.early_stop:
        text += f" A clear leak shows soon after the first {price.references:,}."
    if price.repeats:
        text += (
            f" A run renders {price.repeats:,} of the stored again, to see that they still match."
        )
    return text


def _range(fewest: str, most: str, settings: Settings) -> str:
    if fewest == most:
        return most
    if settings.early_stop:
        return f"{fewest} for a clean model, and up to {most} for one that is near a limit"
    return f"{fewest} to {most}"


def _duration(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
