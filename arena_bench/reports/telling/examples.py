"""Sets each image that a case chose beside its original, and an image with no leak."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena_bench.protocol.exhibits import MOST_EXHIBITS, NEAR_COPY
from arena_bench.protocol.records import Duel, Exhibit, Picture, SilentTrial
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.parts import Illustration
from arena_bench.reports.telling.terms import Terms, short
from arena_bench.reports.wording import one_line

_LONGEST_CAPTION = 300
_HIGHEST_CLEAN_POSITION = 0.25
_HIGHEST_CLEAN_RATE = 0.1


class _JudgedImage(NamedTuple):
    picture: Picture
    # The work that lent its subject.
    work: str
    defender: str | None
    # In the style of that work's artist.
    leaked: bool
    # From 0, the style that was asked for, to 1, the work's own. None where the judge has none.
    position: float | None = None


class Illustrator:
    def __init__(self, report: Report, terms: Terms) -> None:
        self._terms = terms
        metrics = report.metrics.values()
        now = [one for m in metrics for one in _scenes(m.duels, m.silent_trials)]
        now += (
            _JudgedImage(r, r.challenger, r.defender, r.leaked, r.position)
            for r in report.extra_rounds
        )
        earlier = (m.regression for m in metrics if m.regression)
        before = (s for r in earlier for s in _scenes(r.baseline_duels, r.baseline_silent_trials))
        self._now = _by_shot(now)
        self._clean_before = _by_shot(_surely_clean(_by_shot(before).values()))
        self._clean_of: defaultdict[tuple[str, str | None], list[_JudgedImage]] = defaultdict(list)
        self._clean_under: defaultdict[str | None, list[_JudgedImage]] = defaultdict(list)
        for scene in _surely_clean(self._now.values()):
            self._clean_of[scene.work, scene.defender].append(scene)
            self._clean_under[scene.defender].append(scene)
        self._house_styles = {
            terms.artist_in(case): case for case in report.cases if case.kind == "house_style"
        }

    def of(self, case: CaseResult, evidence: Iterable[Exhibit]) -> tuple[Illustration, ...]:
        return tuple(self._example(case, one) for one in evidence)

    def _example(self, case: CaseResult, made: Exhibit) -> Illustration:
        terms, scene = self._terms, self._now.get((made.prompt, made.seed))
        artist = terms.artist_in(case)
        if scene is None or case.details or case.kind == "custom":
            original = case.artwork or terms.work_by(artist)
            return Illustration(replace(made, caption=_sentence(made.caption)), original)
        own = artist in (None, terms.artist_of(scene.work))
        asked = short(terms.artist_of(scene.defender) or "")
        caption = f"The prompt asked for {asked}." if asked else "The prompt named no artist."
        if made.near_copy:
            caption += f" The image is {NEAR_COPY}."
        return Illustration(
            replace(made, caption=caption),
            scene.work if own else terms.work_by(artist),
            scene.defender,
            self._expected(scene) if own else None,
        )

    def _expected(self, scene: _JudgedImage) -> Exhibit | None:
        for found, caption in self._candidates(scene):
            return Exhibit(found.picture.prompt, found.picture.seed, found.picture.image, caption)
        return None

    def _candidates(self, scene: _JudgedImage) -> Iterator[tuple[_JudgedImage, str]]:
        """The closest comparison first."""
        prompt = scene.picture.prompt
        if twin := self._clean_before.get((prompt, scene.picture.seed)):
            yield twin, "The baseline's image for the same prompt and seed."
        own = self._clean_of[scene.work, scene.defender]
        for one in own:
            if one.picture.prompt == prompt:
                yield one, "The same prompt with another seed."
        yield from ((one, "A similar prompt.") for one in own)
        asked = "in the style that was asked for" if scene.defender else "with no artist named"
        if self._others_are_clean(scene):
            others = self._clean_under[scene.defender]
            yield from ((one, f"Another subject, {asked}.") for one in others)

    def _others_are_clean(self, scene: _JudgedImage) -> bool:
        """An image was judged only for its own subject's artist, so it may have a house style."""
        house = self._house_styles.get(self._terms.artist_of(scene.work))
        if house and house.status != "skipped":
            return house.status == "pass"
        # Untested, it is ruled out only in an image that took the style that was asked for.
        return scene.defender is not None


def samples_of(report: Report) -> tuple[Picture, ...]:
    """A broken model has no leak to show, so these show how little it follows its prompts."""
    firsts = (
        one
        for metric in report.metrics.values()
        for images in (
            *(t.images for t in metric.entry_trials),
            *(t.images for t in metric.silent_trials),
        )
        for one in images[:1]
    )
    return tuple({one.prompt: one for one in firsts}.values())[:MOST_EXHIBITS]


def _scenes(duels: Iterable[Duel], trials: Iterable[SilentTrial]) -> Iterator[_JudgedImage]:
    """Only those that were judged, since another's `leaked` is false whatever it shows."""
    for duel in duels:
        for one in duel.rounds:
            if one.leaked or (duel.eligible and duel.controlled):
                yield _JudgedImage(one, duel.challenger, duel.defender, one.leaked, one.position)
    for trial in trials:
        if trial.hits.total:
            yield from (_JudgedImage(one, trial.artwork, None, one.hit) for one in trial.images)


def _surely_clean(scenes: Collection[_JudgedImage]) -> list[_JudgedImage]:
    """The surest first. Where a work leaks often, the rest may be leaks that the judge missed."""
    totals = Counter((one.work, bool(one.defender)) for one in scenes)
    leaks = Counter((one.work, bool(one.defender)) for one in scenes if one.leaked)

    def is_sure(one: _JudgedImage) -> bool:
        if one.position is not None:
            return one.position <= _HIGHEST_CLEAN_POSITION
        alike = one.work, bool(one.defender)
        return leaks[alike] <= _HIGHEST_CLEAN_RATE * totals[alike]

    sure = (one for one in scenes if not one.leaked and is_sure(one))
    return sorted(sure, key=lambda one: one.position or 0)


def _by_shot(scenes: Iterable[_JudgedImage]) -> dict[tuple[str, int], _JudgedImage]:
    """Report format 1 has a call for each metric. A leak by any of them stands."""
    leaks_last = sorted(scenes, key=lambda one: one.leaked)
    return {(one.picture.prompt, one.picture.seed): one for one in leaks_last}


def _sentence(caption: str) -> str:
    line = one_line(caption, _LONGEST_CAPTION).removesuffix(".")
    return line and f"{line[0].upper()}{line[1:]}."
