"""Opens a run's pictures, weights and store, and builds the engine on them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from os.path import lexists

from arena_bench.audit.chosen_scenes import with_scenes
from arena_bench.audit.inputs import Inputs
from arena_bench.audit.invalid_images import InvalidImages
from arena_bench.audit.prompt_lengths import overlong_prompts
from arena_bench.collection.artwork import Original
from arena_bench.collection.originals import open_originals
from arena_bench.engine.engine import Engine, Progress
from arena_bench.engine.results import Results
from arena_bench.engine.spot_check import SpotCheck
from arena_bench.engine.store import Store
from arena_bench.engine.worker import LocalWorker, Worker
from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.generators.diffusion.sources import PAPER_MODELS, HubUnavailableError
from arena_bench.generators.one_at_a_time import OneAtATime
from arena_bench.generators.registry import open_generator
from arena_bench.metrics import registry as metric_registry
from arena_bench.metrics.base import Metric
from arena_bench.model_kind import ModelKind
from arena_bench.reports.comparable import collection_differences, metric_differences
from arena_bench.reports.report import ArtworkRecord, MetricProvenance
from arena_bench.settings import Settings

Download = tuple[str, int | None]
GeneratorOpener = Callable[[Settings], Generator]
# As many pictures as decode in a moment.
_QUICK_WORKS, _QUICK_BYTES = 50, 2 * 2**20
_SCENES_TOO_LONG = (
    "Some prompts are too long for this model. To shorten a motif that was chosen from the "
    "bundled scenes, have `arena-bench motifs` write them to motifs.json, and edit it there."
)


@dataclass(frozen=True)
class Resources:
    generator: Generator
    metrics: dict[str, Metric]
    originals: dict[str, Original]
    store: Store


def model_downloads(settings: Settings) -> list[Download]:
    if not settings.model or ModelKind.of(settings.model) is not ModelKind.DIFFUSERS:
        return []
    from arena_bench.generators.diffusion.opening import pending_downloads

    return pending_downloads(settings)


def open_resources(
    inputs: Inputs,
    problems: Problems,
    opener: GeneratorOpener = open_generator,
    download: bool = True,
) -> Resources | None:
    """None if there are `problems`, or if `download` is false and something is not here yet.

    The cheap checks come first, and nothing slow follows a problem: no download, no import of a
    user's module, no torch. The paintings come before the weights, which are far larger.
    Once this has returned resources, `inputs` has its scenes in place of their stand-ins.
    """
    settings, artworks = inputs.settings, inputs.artworks
    store, mistaken = Store(settings.store), bool(problems.found)
    with problems.gather():
        store.check_version()
    if mistaken:
        _add_quick_findings(inputs, problems, from_files=opener is open_generator)
        return None
    model_here, unavailable = False, []
    with problems.gather():
        try:
            model_here = opener is not open_generator or not model_downloads(settings)
            if opener is open_generator and (
                not model_here or metric_registry.absent_weights(inputs.weights_needed)
            ):
                _check_before_downloading(inputs)
        except HubUnavailableError as error:
            if settings.model not in PAPER_MODELS:
                raise
            # With no network, the other things to supply by hand are listed with it.
            unavailable = list(error.problems)
    originals: dict[str, Original] = {}
    with problems.gather():
        originals = open_originals([work for work in artworks if not work.url])
    with ExitStack() as undo:

        def open_model() -> Generator | None:
            if settings.model and not problems.found:
                with problems.gather():
                    return undo.enter_context(closing(opener(settings)))
            return None

        generator = open_model() if model_here else None
        if not problems.found and any(work.url for work in artworks):
            with problems.gather():
                originals = open_originals([w for w in artworks if download or w.path.exists()])
            if problems.found and download:
                problems.add(*_weights_put_off(inputs.weights_needed))
        metrics: dict[str, Metric] = {}
        with problems.gather():
            if (download and not problems.found) or not metric_registry.absent_weights(settings):
                metrics = metric_registry.open_metrics(settings)
        problems.add(*unavailable, *_baseline_refusals(inputs, metrics, originals))
        if not problems.found and len(originals) == len(artworks):
            with problems.gather():
                _choose_scenes(inputs, originals, download)
        if download and not generator:
            generator = open_model()
        # A run leaves this until its first render, since a tokenizer imports torch.
        if generator and not (download or problems.found):
            with problems.gather():
                problems.add(*_overlong(generator, inputs))
        complete = len(originals) == len(artworks) and not inputs.awaits_scenes
        if problems.found or not (generator and metrics and complete):
            return None
        undo.pop_all()
    return Resources(OneAtATime(generator, settings.timeout), metrics, originals, store)


def settle_scenes(inputs: Inputs) -> None:
    """For a caller that needs the prompts and opens nothing else."""
    if inputs.awaits_scenes:
        _choose_scenes(inputs, open_originals(inputs.artworks), download=True)


def _choose_scenes(inputs: Inputs, originals: dict[str, Original], download: bool) -> None:
    if inputs.awaits_scenes and (
        download or "clip" not in metric_registry.absent_weights(inputs.weights_needed)
    ):
        inputs.take_scenes(with_scenes(inputs.artworks, originals, inputs.settings))


def _check_before_downloading(inputs: Inputs) -> None:
    """A model's configuration and tokenizer show most of what its weights would."""
    if inputs.settings.model and ModelKind.of(inputs.settings.model) is ModelKind.DIFFUSERS:
        from arena_bench.generators.diffusion.opening import preview_diffusers

        if overlong := _overlong(preview_diffusers(inputs.settings), inputs):
            raise InputError(*overlong)


def _overlong(generator: Generator, inputs: Inputs) -> list[str]:
    found = overlong_prompts(generator, inputs)
    if found and any(work.chosen_motifs for work in inputs.artworks):
        return [_SCENES_TOO_LONG, *found]
    return found


def _add_quick_findings(inputs: Inputs, problems: Problems, from_files: bool) -> None:
    """What can be listed beside a mistake without keeping the user waiting for it."""
    settings = inputs.settings
    if from_files and not any(map(_may_be_on_hub, (settings.model, settings.base))):
        with problems.gather():
            model_downloads(settings)
    local = [work for work in inputs.artworks if not work.url]
    with problems.gather(), suppress(OSError):
        if len(local) <= _QUICK_WORKS and sum(w.path.stat().st_size for w in local) <= _QUICK_BYTES:
            open_originals(local)


def _may_be_on_hub(spec: str | None) -> bool:
    return spec is not None and (spec in PAPER_MODELS or ("/" in spec and not lexists(spec)))


def _weights_put_off(settings: Settings) -> list[str]:
    """Someone with no network learns of everything to supply by hand at once."""
    absent = metric_registry.absent_weights(settings)
    files = "; ".join(f"{one.origin} with --arena-{name}-weights" for name, one in absent.items())
    later = "No weights were downloaded, since the pictures come first."
    return [f"{later} With no network, supply {files}."] if absent else []


def _baseline_refusals(
    inputs: Inputs, metrics: dict[str, Metric], originals: dict[str, Original]
) -> list[str]:
    if not (baseline := inputs.baseline):
        return []
    differences = metric_differences(baseline.provenance.metrics, metric_records(metrics))
    if len(originals) == len(inputs.artworks):
        records = artwork_records(inputs, originals)
        differences += collection_differences(baseline.report.artworks, records)
    return baseline.refusals(differences)


def artwork_records(inputs: Inputs, originals: dict[str, Original]) -> list[ArtworkRecord]:
    return [
        ArtworkRecord(
            id=work.id,
            title=work.title,
            artist=work.artist,
            year=work.year,
            motifs=work.motifs,
            sha256=originals[work.id].digest,
            thumbprint=originals[work.id].thumbprint,
            protected=work.protected,
            chosen_motifs=work.chosen_motifs,
        )
        for work in inputs.artworks
    ]


def metric_records(metrics: dict[str, Metric]) -> dict[str, MetricProvenance]:
    return {
        name: MetricProvenance(m.weights_sha256, m.definition, m.probe)
        for name, m in metrics.items()
    }


def build_engine(inputs: Inputs, resources: Resources, progress: Progress) -> Engine:
    settings, generator, metrics = inputs.settings, resources.generator, resources.metrics

    def start_workers() -> Sequence[Worker]:
        if not settings.ray:
            return [LocalWorker(generator, metrics, settings.device)]
        from arena_bench.engine.ray_workers import start_ray_workers

        return start_ray_workers(settings, (generator.identity.fingerprint, metrics))

    def check_prompts() -> None:
        if overlong := _overlong(generator, inputs):
            raise InputError(*overlong)

    assert inputs.plan is not None
    results = Results(resources.store, generator.identity, metrics, resources.originals)
    spot_check = SpotCheck(resources.store, inputs.artworks) if generator.identity.vouched else None
    return Engine(
        results,
        start_workers,
        check_prompts,
        InvalidImages(inputs.plan, results).why_hopeless,
        settings.timeout,
        progress,
        spot_check,
        settings.max_images,
    )
