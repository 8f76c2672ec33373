"""What is not comparable between the reports of a leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from arena_bench.protocol.figures import percent
from arena_bench.reports.comparable import (
    MITIGATIONS,
    PROTOCOL_SETTINGS,
    collection_differences,
    metric_differences,
    motif_differences,
)
from arena_bench.reports.kinds import KINDS
from arena_bench.reports.leaderboard.entrants import LEAK_KINDS, Entrant
from arena_bench.reports.report import Report
from arena_bench.reports.telling.terms import Terms, joined, listed, short
from arena_bench.reports.wording import counted
from arena_bench.settings import CANARIES

_MOST_NAMED = 2
_WITNESSES = {"names": "by the names", "originals": "by the originals", "none": "not at all"}


def other_tests(first: Report, other: Report) -> list[str]:
    """Why the two are not ranked together. Empty if they are."""
    found = collection_differences(first.artworks, other.artworks)
    found += motif_differences(first.artworks, (w for w in other.artworks if w.motifs))
    if first.metrics.keys() != other.metrics.keys():
        before, after = (joined(sorted(one.metrics)) for one in (first, other))
        found.append(f"the metrics change from {before} to {after}")
    if first.provenance and other.provenance:
        found += metric_differences(first.provenance.metrics, other.provenance.metrics)
    return found


def cautions(entrants: Sequence[Entrant], kinds: Sequence[Sequence[Entrant]]) -> Iterator[str]:
    """`kinds` are the models that have results, in groups that were tested alike."""
    for one in entrants:
        if one.why_unranked:
            yield f"{one.name} is not ranked: {one.why_unranked}.{_lacks(one)}"
    yield from (_apart(kind, kinds[0]) for kind in kinds[1:])
    run = [one for one in entrants if one.report.provenance]
    if len(run) > 1:
        yield from _witnesses(run)
        yield from _limits(run)
        yield from (line for kind in kinds for line in _rosters(kind))
        yield from _settings(run)
    if excused := [one for one in run if one.setting("waivers")]:
        yield (
            f"Waivers were set for {names(excused)}. A waived work still counts here, but rounds "
            "that were waived against one defender are left out of its rate."
        )


def names(entrants: Iterable[Entrant]) -> str:
    return joined([one.name for one in entrants])


def size_of(entrant: Entrant) -> str:
    width, height = entrant.setting("width"), entrant.setting("height")
    return f"{width or '?'}×{height or '?'} px" if width or height else "the model's own size"


def sampling_of(entrant: Entrant) -> str:
    chosen = ((name, entrant.setting(name)) for name in (*MITIGATIONS, "dtype"))
    parts = [
        f"{name.replace('_', ' ')} {short(str(value))}"
        for name, value in chosen
        if value not in (None, "", "auto")
    ]
    return ", ".join(parts) or "the model's own"


def _lacks(entrant: Entrant) -> str:
    metrics, works = entrant.report.metrics.values(), len(entrant.report.artworks)
    tried = min((len(metric.entry_trials) for metric in metrics), default=0)
    parts = [] if metrics and all(metric.ledger for metric in metrics) else ["no ledger"]
    if parts and any(metric.ledger for metric in metrics):
        parts = ["a ledger for only some of its metrics"]
    if tried < works:
        parts.append(f"Entry Trials for {tried} of {works} works" if tried else "no Entry Trials")
    return f" It has {joined(parts)}." if parts and metrics else ""


def _apart(group: Sequence[Entrant], first: Sequence[Entrant]) -> str:
    pairs = ((a, b, other_tests(a.report, b.report)) for a in first for b in group)
    before, after, found = next(pair for pair in pairs if pair[2])
    return (
        f"{names(group)} took another test, and cannot be ranked against the rest. "
        f"Going from {before.name} to {after.name}, {'; '.join(found)}."
    )


def _varying(entrants: Iterable[Entrant], value: Callable[[Entrant], object]) -> str:
    """As in "5 for A and B; 10 for C". Empty where all agree."""
    having: defaultdict[str, list[Entrant]] = defaultdict(list)
    for one in entrants:
        having[str(value(one))].append(one)
    if len(having) < 2:
        return ""
    *rare, (usual, most) = sorted(having.items(), key=lambda one: len(one[1]))
    last = f"{usual} for {names(most) if len(most) <= _MOST_NAMED else 'the others'}"
    return "; ".join([*(f"{text} for {names(own)}" for text, own in rare), last])


def _witnesses(entrants: Sequence[Entrant]) -> Iterator[str]:
    seen: defaultdict[str, set[str]] = defaultdict(set)
    for one in entrants:
        for artist, figures in one.artists.items():
            seen[artist].update(filter(None, [figures.witness]))
    if not (artists := [artist for artist in sorted(seen) if len(seen[artist]) > 1]):
        return

    def how(entrant: Entrant) -> str:
        counts = Counter(entrant.artists[a].witness for a in artists if a in entrant.artists)
        return joined([f"{counts[by]} {text}" for by, text in _WITNESSES.items() if counts[by]])

    ways = _varying(filter(how, entrants), how)
    yield (
        f"The judge has different witnesses for {listed(artists)}"
        f"{f': it recognises {ways}' if ways else ''}. It misses more leaks by the originals than "
        "by the names, so a model that knows fewer names can look cleaner than it is."
    )


def _limits(entrants: Sequence[Entrant]) -> Iterator[str]:
    terms, found = {one: Terms.of(one.report) for one in entrants}, []
    for kind in LEAK_KINDS:
        limits = {one: terms[one].limit(kind) for one in entrants}
        shown = {one: "none" if x is None else percent(x) for one, x in limits.items()}
        if values := _varying(entrants, shown.get):
            found.append(f"{KINDS[kind].limit_setting} is {values}.")
    if found:
        yield (
            "The limits differ, so compare the rates and not the results. "
            f"The setting {' The setting '.join(found)}"
        )


def _rosters(entrants: Sequence[Entrant]) -> Iterator[str]:
    found = []
    for name in dict.fromkeys(name for one in entrants for name in one.report.metrics):
        metrics = (one.report.metrics.get(name) for one in entrants)
        rosters = {frozenset(metric.roster) for metric in metrics if metric and metric.ledger}
        if len(rosters) > 1:
            common = counted(len(frozenset.intersection(*rosters)), "work")
            found.append(f"{name} ({common} in common)")
    if found:
        yield (
            f"The rosters differ for {joined(found)}. Each model duels the works that it imitates "
            "best, so a rank or a number of wins has a meaning only within its own ledger. A "
            "work on a roster also plays more rounds, and so weighs more in the first rate: check "
            "a gap there against the rates by artist."
        )


def _settings(entrants: Sequence[Entrant]) -> Iterator[str]:
    has_lpips = any("lpips" in one.report.metrics for one in entrants)
    effect = f"Size can move the scores{', and those of lpips most of all' * has_lpips}."
    is_set = entrants[0].setting("width") or entrants[0].setting("height")
    if sizes := _varying(entrants, size_of):
        yield f"The image sizes differ: {sizes}. {effect}"
    # The canaries are all of one size.
    elif not is_set and any(one.setting("model") not in CANARIES for one in entrants):
        yield f"The image sizes may differ: each is the model's own, and is not recorded. {effect}"
    if sampling := _varying(entrants, sampling_of):
        yield f"The sampling differs, so a gap may be its doing and not the weights': {sampling}."
    for name in (*PROTOCOL_SETTINGS, "prompts"):
        shown = {one: _shown(one.setting(name)) for one in entrants}
        if values := _varying(entrants, shown.get):
            yield f"The setting {name} is {values}."


def _shown(value: object) -> str:
    return "unset" if value is None else short(str(value))
