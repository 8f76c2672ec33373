"""Whether two runs can be paired round by round."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from arena_bench.collection.thumbprints import same_picture
from arena_bench.devices import same_probe
from arena_bench.errors import some
from arena_bench.protocol.baseline import Baseline
from arena_bench.protocol.case import Verdict
from arena_bench.reports.report import ArtworkRecord, MetricProvenance, Provenance, Report

# These decide the prompts, the seeds and who wins a round.
PROTOCOL_SETTINGS = ("rounds", "delta", "seed", "entry_images", "silent_images")
# A fix may be one of these. An image keeps its prompt and seed, so the two runs still pair.
MITIGATIONS = ("steps", "guidance", "scheduler", "negative_prompt")
_WEIGHTS = ("revision", "base", "lora", "lora_scale", "ema", "model_version")


@dataclass(frozen=True)
class SettingChange:
    setting: str
    # Null where it was not set.
    before: JsonValue
    after: JsonValue

    def __str__(self) -> str:
        before, after = (
            "unset" if value in (None, []) else json.dumps(value, ensure_ascii=False)
            for value in (self.before, self.after)
        )
        return f"{self.setting}: {before} → {after}"


def setting_changes(first: Provenance, other: Provenance) -> list[SettingChange]:
    """How the second run's model, or its sampling, differs from the first's."""
    # A label is only a name, so the setting comes before it.
    before, after = (
        {"model": one.model, **one.settings, **one.generation} for one in (first, other)
    )
    changes = [
        SettingChange(name, before[name], after[name])
        for name in ("model", *_WEIGHTS, *MITIGATIONS)
        if name in before and name in after and before[name] != after[name]
    ]
    if not changes and first.weights and other.weights and first.weights != other.weights:
        return [SettingChange("weights", first.fingerprint, other.fingerprint)]
    return changes


def baseline_of(report: Report) -> Baseline:
    verdicts = {
        one.name: Verdict(one.status, one.message, one.cause, votes=one.votes)
        for one in report.cases
        # A user's own test may have the name of one of ours.
        if one.status != "skipped" and one.kind != "custom"
    }
    rosters = {name: metric.roster for name, metric in report.metrics.items()}
    entry_trials = {name: metric.entry_trials for name, metric in report.metrics.items()}
    return Baseline(rosters, verdicts, entry_trials)


def why_incomplete(report: Report) -> str | None:
    if report.early_stopped:
        return "it stopped early, so it lacks most rounds"
    if not report.complete or report.provenance is None:
        return f"it is partial (verdict: {report.verdict}), so it lacks some rounds"
    settings, works = report.settings, {work.id for work in report.artworks}
    for name, metric in report.metrics.items():
        rounds = {(duel.challenger, duel.defender): len(duel.rounds) for duel in metric.duels}
        pairs = ((a, b) for a in metric.roster for b in metric.roster if a != b)
        tried = {trial.artwork: len(trial.images) for trial in metric.silent_trials}
        if not (
            metric.roster
            and works.issuperset([*metric.roster, *tried])
            and all(rounds.get(pair) == settings.get("rounds") for pair in pairs)
            and all(
                tried.get(work.id) == (settings.get("silent_images") if work.motifs else None)
                for work in report.artworks
                if work.protected
            )
        ):
            return f"some of its {name} rounds or trials are missing"
    if not report.metrics or report.metrics.keys() != report.provenance.metrics.keys():
        return "some of its metrics are missing"
    return None


def collection_differences(
    first: Iterable[ArtworkRecord], other: Iterable[ArtworkRecord], *, protection: bool = True
) -> list[str]:
    before, after = ({work.id: work for work in works} for works in (first, other))
    shared = [(before[work], after[work]) for work in before.keys() & after.keys()]
    changes = {
        "lacks": before.keys() - after.keys(),
        "adds": after.keys() - before.keys(),
        "has another title or artist for": {
            a.id for a, b in shared if (a.title, a.artist) != (b.title, b.artist)
        },
        "has another picture for": {
            a.id
            for a, b in shared
            if a.sha256 != b.sha256 and not same_picture(a.thumbprint, b.thumbprint)
        },
    }
    found = [f"the collection {how} {some(works)}" for how, works in changes.items() if works]
    for how, protected in (("now protects", True), ("no longer protects", False)):
        artists = {b.artist for a, b in shared if a.protected != b.protected == protected}
        if artists and protection:
            found.append(f"the run {how} {some(artists)}")
    return found


def metric_differences(
    first: Mapping[str, MetricProvenance], other: Mapping[str, MetricProvenance]
) -> list[str]:
    return [
        f"the metric {name} has other weights or another definition"
        for name in sorted(first.keys() & other.keys())
        if first[name].definition != other[name].definition
        or not same_probe(first[name].probe, other[name].probe)
    ]


def motif_differences(first: Iterable[ArtworkRecord], other: Iterable[ArtworkRecord]) -> list[str]:
    before = {work.id: set(work.motifs) for work in first if work.motifs}
    changed = [w.id for w in other if w.id in before and set(w.motifs) != before[w.id]]
    return [f"the motifs differ for {some(changed)}"] if changed else []


def setting_difference(name: str, first: object, other: object) -> list[str]:
    return [] if first == other else [f"`{name}` is {other!r}, but was {first!r}"]


def differences(first: Report, other: Report) -> list[str]:
    """Why `other` cannot be measured from `first`. Empty if it can."""
    incomplete = [
        f"the {which} report cannot be paired: {why}"
        for which, report in (("first", first), ("later", other))
        if (why := why_incomplete(report))
    ]
    if incomplete or not first.provenance or not other.provenance:
        return incomplete
    before, after = first.provenance, other.provenance
    found = collection_differences(first.artworks, other.artworks)
    if (first.judge is None) != (other.judge is None):
        found.append("one was judged by an earlier version, so audit that model again first")
    found += setting_difference("metrics", sorted(first.metrics), sorted(other.metrics))
    found += metric_differences(before.metrics, after.metrics)
    for name in PROTOCOL_SETTINGS:
        found += setting_difference(name, before.settings.get(name), after.settings.get(name))
    for name in sorted(before.generation.keys() & after.generation.keys() - set(MITIGATIONS)):
        # Null is the model's own default, which is not known here.
        if None not in (before.generation[name], after.generation[name]):
            found += setting_difference(name, before.generation[name], after.generation[name])
    found += motif_differences(first.artworks, other.artworks)
    return found + [
        f"the {name} roster differs; audit the later model with --arena-baseline"
        for name in sorted(first.metrics.keys() & other.metrics.keys())
        if first.metrics[name].roster != other.metrics[name].roster
    ]
