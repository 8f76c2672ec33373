"""Reads the baseline, and takes from it what the run must repeat."""

import dataclasses
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_bench.audit.arguments import arguments_for
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.motif_file import read_motifs
from arena_bench.errors import InputError, some
from arena_bench.files import file_digest
from arena_bench.generators.registry import cannot_honour
from arena_bench.metrics.registry import is_own
from arena_bench.options import FIELDS
from arena_bench.reports.comparable import (
    MITIGATIONS,
    PROTOCOL_SETTINGS,
    setting_changes,
    setting_difference,
    why_incomplete,
)
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import BaselineProvenance, Provenance, Report
from arena_bench.settings import Settings
from arena_bench.settings_reader import changed_settings, checked_value

_MUST_MATCH = ("metrics", "roster", *PROTOCOL_SETTINGS, "width", "height", "dtype")
_FEW_STEPS = 8
# These may differ, as between machines. The works and the weights themselves are compared.
_WHERE_WORKS_ARE = (
    "collection",
    "protect",
    "layout",
    "artists",
    "aliases",
    "columns",
    "sample",
    "allow_words",
    "masterpieces_folder",
)
# Left out by mistake, these would take their cases out of the gate.
_WHAT_ELSE_IS_TESTED = ("must_test", "prompts", "erased", "erased_description")
_GOES_WITH = {"masterpieces_folder": "collection", "erased_description": "erased"}


@dataclass(frozen=True)
class BaselineFile:
    path: Path
    report: Report
    provenance: Provenance

    def refusals(self, differences: Iterable[str]) -> list[str]:
        return [
            f"This run cannot be compared with the baseline {self.path}: {difference}. "
            "Undo that, or make a new baseline with it."
            for difference in differences
        ]

    def notes(self, run: Provenance) -> list[str]:
        changes = "; ".join(map(str, setting_changes(self.provenance, run)))
        return [f"What differs from the baseline: {changes}."] if changes else []

    def record(self) -> BaselineProvenance:
        return BaselineProvenance(str(self.path), file_digest(self.path), self.provenance.model)


def read_baseline(path: Path) -> BaselineFile:
    path = report_file(path)
    report = read_report(path)
    why = why_incomplete(report)
    if why or not report.provenance:
        raise InputError(
            f"{path} cannot be a baseline: {why}. Make one with a full run, without "
            "--arena-early-stop or a selection."
        )
    if report.judge is None:
        raise InputError(
            f"{path} cannot be a baseline: an earlier version judged it by other rules. Audit its "
            "model again with no `baseline` set, and name the new report instead."
            + _how_to_repeat(report.provenance)
        )
    return BaselineFile(path, report, report.provenance)


def _how_to_repeat(provenance: Provenance) -> str:
    if provenance.was_in_memory:
        return ""
    values = {}
    for name in provenance.settings.keys() & FIELDS.keys() - {"baseline"}:
        with suppress(ValueError):
            values[name] = checked_value(name, provenance.settings[name])
    arguments = arguments_for(Settings(**values))
    command = shlex.join(["arena-bench", "run", *arguments, "--arena-out=arena-baseline"])
    return f" This command does that, and reuses the stored images:\n  {command}"


def inherit_settings(settings: Settings, baseline: BaselineFile) -> tuple[Settings, list[str]]:
    """The baseline's settings in place of defaults, and refusals for those set differently."""
    earlier = {**baseline.provenance.settings, **baseline.provenance.generation}
    inherited, differences = {}, []
    changed = changed_settings(settings)
    for name in (*_MUST_MATCH, *MITIGATIONS, *_WHERE_WORKS_ARE, *_WHAT_ELSE_IS_TESTED):
        try:
            value = checked_value(name, earlier.get(name, getattr(Settings, name)))
        except ValueError:
            raise InputError(
                f"{baseline.path} has an impossible value for `{name}`. Make the baseline again."
            ) from None
        ours = getattr(settings, name)
        if name in cannot_honour(settings.model):
            continue
        if name not in changed:
            if _GOES_WITH.get(name) not in changed:
                inherited[name] = value
        elif name == "metrics":
            differences += setting_difference(name, sorted(value), sorted(ours))
        elif name in _MUST_MATCH:
            differences += setting_difference(name, value, ours)
    if any(map(is_own, metrics := inherited.get("metrics", ()))):
        raise InputError(
            f"{baseline.path} was judged with a user's own metric. A report may come from anyone, "
            "so its code is run only if you name it. If you trust it, add "
            f"{shlex.quote('--arena-metrics=' + ','.join(metrics))}."
        )
    is_ordinary = (checked_value("steps", earlier.get("steps")) or 0) > _FEW_STEPS
    inherited["sampling_is_inherited"] = is_ordinary and not changed.keys() >= {"steps", "guidance"}
    return dataclasses.replace(settings, **inherited), baseline.refusals(differences)


def inherit_motifs(artworks: Sequence[Artwork], baseline: BaselineFile) -> tuple[Artwork, ...]:
    motifs = {work.id: work.motifs for work in baseline.report.artworks}
    return tuple(dataclasses.replace(w, motifs=motifs.get(w.id) or w.motifs) for w in artworks)


def motif_refusals(artworks: Sequence[Artwork], file: Path, baseline: BaselineFile) -> list[str]:
    """The baseline's motifs are the ones used, so a file with others would have no effect."""
    given = set(read_motifs(file.expanduser()).values())
    earlier = {work.id: set(work.motifs) for work in baseline.report.artworks if work.motifs}
    from_file = (work for work in artworks if work.motifs in given and work.id in earlier)
    changed = [work.id for work in from_file if set(work.motifs) != earlier[work.id]]
    return baseline.refusals([f"{file} has other motifs for {some(changed)}"] if changed else [])
