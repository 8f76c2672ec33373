"""Opens a run's pictures, weights and store, and builds the engine on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena_bench.audit.inputs import Inputs
from arena_bench.audit.prompt_lengths import overlong_prompts
from arena_bench.collection.artwork import Original
from arena_bench.collection.originals import open_originals
from arena_bench.engine.engine import Engine, Progress
from arena_bench.engine.results import Results
from arena_bench.engine.store import Store
from arena_bench.engine.worker import LocalWorker, Worker
from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.generators.diffusion.sources import PAPER_MODELS
from arena_bench.generators.registry import is_diffusers, open_generator
from arena_bench.metrics import registry as metric_registry
from arena_bench.metrics.base import Metric
from arena_bench.reports.comparable import collection_differences, metric_differences
from arena_bench.reports.report import ArtworkRecord, MetricProvenance
from arena_bench.settings import Settings

Download = tuple[str, int | None]
GeneratorOpener = Callable[[Settings], Generator]


@dataclass(frozen=True)
class Resources:
    generator: Generator
    metrics: dict[str, Metric]
    originals: dict[str, Original]
    store: Store


def model_downloads(settings: Settings) -> list[Download]:
    if not settings.model or not is_diffusers(settings.model):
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

    A mistake stops all downloads, but whatever is here is still checked. A download that fails
    does not stop the others, so that everything to supply by hand is listed at once.
    """
    settings, artworks, baseline = inputs.settings, inputs.artworks, inputs.baseline
    store, unavailable = Store(settings.store), Problems()
    with problems.gather():
        store.check_version()
    model_here = metrics_here = False
    with (unavailable if settings.model in PAPER_MODELS else problems).gather():
        model_here = opener is not open_generator or not model_downloads(settings)
    with problems.gather():
        metrics_here = not metric_registry.pending_downloads(settings)
    originals: dict[str, Original] = {}
    with problems.gather():
        originals = open_originals([work for work in artworks if not work.url])
    may_download = download and not problems.found
    if any(work.url for work in artworks):
        with problems.gather():
            originals = open_originals([w for w in artworks if may_download or w.path.exists()])
    metrics: dict[str, Metric] = {}
    if metrics_here or may_download:
        with problems.gather():
            metrics = metric_registry.open_metrics(settings)
    problems.add(*unavailable.found)
    whole = bool(artworks) and len(originals) == len(artworks)
    if baseline:
        differences = metric_differences(baseline.provenance.metrics, metric_records(metrics))
        if whole:
            records = artwork_records(inputs, originals)
            differences += collection_differences(baseline.report.artworks, records)
        problems.add(*baseline.refusals(differences))
    generator = None
    if settings.model and (model_here or (may_download and not problems.found)):
        with problems.gather():
            generator = opener(settings)
            # Otherwise this waits for the first render, since a tokenizer imports torch.
            if artworks and (problems.found or not download):
                problems.add(*overlong_prompts(generator, artworks))
    if problems.found or not (generator and metrics and whole):
        if generator:
            generator.close()
        return None
    return Resources(generator, metrics, originals, store)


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
        )
        for work in inputs.artworks
    ]


def metric_records(metrics: dict[str, Metric]) -> dict[str, MetricProvenance]:
    return {name: MetricProvenance(m.weights_sha256, m.definition) for name, m in metrics.items()}


def build_engine(inputs: Inputs, resources: Resources, progress: Progress) -> Engine:
    settings, generator, metrics = inputs.settings, resources.generator, resources.metrics
    fingerprint = generator.identity.fingerprint

    def start_workers() -> Sequence[Worker]:
        if not settings.ray:
            return [LocalWorker(generator, metrics, settings.device)]
        from arena_bench.engine.ray_workers import start_ray_workers

        definitions = {name: metric.definition for name, metric in metrics.items()}
        return start_ray_workers(settings, {"the model": fingerprint, **definitions})

    def check_prompts() -> None:
        if overlong := overlong_prompts(generator, inputs.artworks):
            raise InputError(*overlong)

    results = Results(resources.store, generator.identity, metrics, resources.originals)
    return Engine(results, start_workers, check_prompts, settings.timeout, progress)
