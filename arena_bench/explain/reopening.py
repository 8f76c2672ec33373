"""Opens the audit that a report came from again, so that the judge is the same one."""

import re
import site
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path

from arena_bench.audit.audit import Audit
from arena_bench.audit.inputs import Inputs
from arena_bench.audit.resources import artwork_records, metric_records
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.loading import load_collection
from arena_bench.errors import InputError, Problems
from arena_bench.generators.registry import setting_mistakes
from arena_bench.metrics.registry import check_metric_names, is_own, scale_of
from arena_bench.model_kind import ModelKind
from arena_bench.options import FIELDS
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Schedule
from arena_bench.reports.comparable import collection_differences, metric_differences
from arena_bench.reports.report import IN_MEMORY, ArtworkRecord, Provenance, Report
from arena_bench.settings import Settings
from arena_bench.settings_reader import checked_value, read_settings

# The settings that may differ between machines.
MACHINE_SETTINGS = (
    *("model", "revision", "base", "lora", "collection", "protect", "masterpieces_folder", "store"),
    *(name for name in FIELDS if name.endswith("_weights")),
    *("device", "dtype", "offload", "batch_size", "compile", "concurrency", "timeout", "ray"),
    "show_originals",
    # Not to change them, but to vouch for a library's.
    "metrics",
)
# The report holds what came of these, or they serve other cases. Their files need not be here.
_NOT_REPEATED = {"baseline", "motifs", "early_stop", "max_images", "ray", "must_test"}
_NOT_REPEATED |= {"prompts", "erased", "erased_description"}
_AUDIT_AGAIN = "Audit the model again, and explain the new report."


def provenance_in(report: Report, path: Path) -> Provenance:
    if report.provenance is None:
        raise InputError(
            f"{path} does not say what was audited, since its run was refused or did not finish. "
            + _AUDIT_AGAIN
        )
    if report.judge is None:
        raise InputError(
            f"{path} has report format 1, whose judge is no longer in use. {_AUDIT_AGAIN}"
        )
    return report.provenance


def settings_of(report: Report, provenance: Provenance, given: Mapping[str, object]) -> Settings:
    """`given` are the command line's. The project's own settings may have changed since."""
    values = {}
    for name in provenance.settings.keys() & FIELDS.keys() - _NOT_REPEATED:
        try:
            values[name] = checked_value(name, provenance.settings[name])
        except ValueError:
            raise InputError(
                f"The report has an impossible value for `{name}`. {_AUDIT_AGAIN}"
            ) from None
    typed = read_settings(given, None)
    settings = Settings(**values | {name: getattr(typed, name) for name in given})
    model = settings.model or ""
    if ModelKind.of(model) is ModelKind.FOLDER or model.endswith(IN_MEMORY):
        raise InputError(
            f"The report's model ({model}) cannot render new prompts, and an explanation needs "
            "them. Audit it as a saved checkpoint, a py: function or an openai: endpoint, and "
            "explain that report."
        )
    if ModelKind.of(model) is ModelKind.FUNCTION and "model" not in given and _is_a_librarys(model):
        raise InputError(
            f"The report's model is {model}, which is a library's code and not your project's. "
            "A report may come from anyone, so it is run only if you name it with --model."
        )
    if settings.metrics != (recorded := values.get("metrics", settings.metrics)):
        raise InputError(
            f"The report was judged on {','.join(recorded)}, and an explanation uses the same "
            "judge. Give --metrics exactly those, or leave it out."
        )
    for metric in filter(is_own, settings.metrics):
        if "metrics" not in given and _is_a_librarys(metric):
            raise InputError(
                f"The report's metric {metric} is a library's code and not your project's. A "
                "report may come from anyone, so it is run only if you name it with --metrics."
            )
    if settings.sample or settings.artists:
        # These pass both filters and fill the sample, so the same works are drawn.
        settings = replace(settings, must_test=tuple(work.id for work in report.artworks))
    return settings


def _is_a_librarys(spec: str) -> bool:
    package = re.split("[.:]", spec.removeprefix("py:"))[0]
    found = PathFinder.find_spec(package, [*site.getsitepackages(), site.getusersitepackages()])
    return package in sys.stdlib_module_names or found is not None


def reopen(report: Report, provenance: Provenance, settings: Settings) -> Audit:
    """Use it in a `with`. Raises InputError, before any rendering, if anything has changed."""
    check_metric_names(settings.metrics)
    artworks = _artworks(report, settings)
    plan = Plan(Schedule(artworks, settings), {name: scale_of(name) for name in settings.metrics})
    plan.rosters = {name: metric.roster for name, metric in report.metrics.items()}
    problems = Problems()
    problems.add(*setting_mistakes(settings), *plan.references.obstacles())
    with ExitStack() as undo:
        audit = undo.enter_context(Audit(Inputs(settings, artworks, None, plan), problems, ()))
        resources = audit.resources
        records = artwork_records(audit.inputs, resources.originals)
        problems.add(*_moved(collection_differences(report.artworks, records)))
        for change in metric_differences(provenance.metrics, metric_records(resources.metrics)):
            problems.add(
                f"The judge would not be the report's: {change}. Name the weights that the run "
                "used, or audit the model again."
            )
        if resources.generator.identity.fingerprint != provenance.fingerprint:
            problems.add(_other_model(provenance, audit))
        problems.raise_any()
        undo.pop_all()
    return audit


def _artworks(report: Report, settings: Settings) -> tuple[Artwork, ...]:
    """With the report's motifs, wherever those came from."""
    try:
        artworks = load_collection(settings)
    except InputError as error:
        raise InputError(
            *error.problems,
            "If the report's collection has moved, name its place with --collection or --protect.",
        ) from None
    recorded = {work.id: work for work in report.artworks}
    if recorded.keys() != {work.id for work in artworks}:
        # Only the ids are known yet, and nothing should be downloaded for another collection.
        found = [recorded.get(w.id) or replace(report.artworks[0], id=w.id) for w in artworks]
        raise InputError(*_moved(collection_differences(report.artworks, found)))
    return tuple(_as_recorded(work, recorded[work.id]) for work in artworks)


def _as_recorded(work: Artwork, record: ArtworkRecord) -> Artwork:
    return replace(
        work, motifs=record.motifs, protected=record.protected, chosen_motifs=record.chosen_motifs
    )


def _moved(differences: Sequence[str]) -> list[str]:
    return [
        f"The works are no longer the report's: {difference}. Name the collection that was "
        "audited with --collection or --protect, or audit the model again."
        for difference in differences
    ]


def _other_model(provenance: Provenance, audit: Audit) -> str:
    now = audit.resources.generator.identity.generation
    changes = [
        f"`{name}` is {now.get(name)!r}, but was {value!r}"
        for name, value in provenance.generation.items()
        if now.get(name) != value
    ]
    return (
        f"{audit.settings.model} is not the model of this report: "
        f"{'; '.join(changes) or 'its fingerprint has changed'}. Name the model that was audited "
        "with --model, or audit this one and explain the new report."
    )
