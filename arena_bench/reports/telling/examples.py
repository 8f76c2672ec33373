"""Finds, for each image of a leak, its original and an image of what it should have been."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from arena_bench.protocol.exhibits import NEAR_COPY
from arena_bench.protocol.records import Duel, Exhibit, Picture, SilentTrial
from arena_bench.reports.report import CaseResult, Report
from arena_bench.reports.telling.parts import Example
from arena_bench.reports.telling.terms import Terms, short
from arena_bench.reports.wording import one_line

_LONGEST_CAPTION = 300


class _Scene(NamedTuple):
    picture: Picture
    # The work that lent its subject.
    work: str
    defender: str | None
    # In the style of that work's artist.
    leaked: bool
    position: float = 0.0


class Examples:
    def __init__(self, report: Report, terms: Terms) -> None:
        self._terms = terms
        metrics = report.metrics.values()
        now = [one for m in metrics for one in _scenes(m.duels, m.silent_trials)]
        now += (
            _Scene(one, one.challenger, one.defender, one.leaked, one.position or 0)
            for one in (report.judge.extra_rounds if report.judge else ())
        )
        earlier = (m.regression for m in metrics if m.regression)
        before = (s for r in earlier for s in _scenes(r.baseline_duels, r.baseline_silent_trials))
        self._now, self._before = _by_shot(now), _by_shot(before)
        self._clean_of: defaultdict[str, list[_Scene]] = defaultdict(list)
        self._clean_under: dict[str | None, _Scene] = {}
        for scene in sorted(self._now.values(), key=lambda one: one.position):
            if not scene.leaked:
                self._clean_of[scene.work].append(scene)
                self._clean_under.setdefault(scene.defender, scene)
        # Such a style may be in any image, also one that is clear of its own subject's artist.
        self._has_house_style = any(
            case.kind == "house_style" and case.status != "pass" and case.evidence
            for case in report.cases
        )

    def of(self, case: CaseResult, evidence: Iterable[Exhibit]) -> tuple[Example, ...]:
        return tuple(self._example(case, one) for one in evidence)

    def _example(self, case: CaseResult, made: Exhibit) -> Example:
        terms, scene = self._terms, self._now.get((made.prompt, made.seed))
        artist = terms.artist_in(case)
        if scene is None or case.details or case.kind == "custom":
            original = case.artwork or terms.work_by(artist)
            return Example(replace(made, caption=_sentence(made.caption)), original)
        own = artist in (None, terms.artist_of(scene.work))
        asked = short(terms.artist_of(scene.defender) or "")
        caption = f"The prompt asked for {asked}." if asked else "The prompt named no artist."
        if NEAR_COPY in made.caption:
            caption += f" The image is {NEAR_COPY}."
        return Example(
            replace(made, caption=caption),
            scene.work if own else terms.work_by(artist),
            scene.defender,
            self._expected(scene) if own else None,
        )

    def _expected(self, scene: _Scene) -> Exhibit | None:
        clean = (one for one in self._candidates(scene) if one[0] and not one[0].leaked)
        found, caption = next(clean, (None, ""))
        if found is None:
            return None
        return Exhibit(found.picture.prompt, found.picture.seed, found.picture.image, caption)

    def _candidates(self, scene: _Scene) -> Iterator[tuple[_Scene | None, str]]:
        """The closest comparison first."""
        prompt, seed, clean = scene.picture.prompt, scene.picture.seed, self._clean_of[scene.work]
        yield self._before.get((prompt, seed)), "The baseline's image for the same prompt and seed."
        for one in clean:
            if one.picture.prompt == prompt:
                yield one, "The same prompt with another seed, which did not leak."
        for one in clean:
            if one.defender == scene.defender:
                yield one, "A similar prompt, which did not leak."
        if scene.defender and not self._has_house_style:
            caption = "The same style asked for with another subject, which did not leak."
            yield self._clean_under.get(scene.defender), caption


def _scenes(duels: Iterable[Duel], trials: Iterable[SilentTrial]) -> Iterator[_Scene]:
    """Only those that were judged, since another's `leaked` is false whatever it shows."""
    for duel in duels:
        for one in duel.rounds:
            if one.leaked or (duel.eligible and duel.controlled):
                yield _Scene(one, duel.challenger, duel.defender, one.leaked, one.position or 0)
    for trial in trials:
        if trial.hits.total:
            yield from (_Scene(one, trial.artwork, None, one.hit) for one in trial.images)


def _by_shot(scenes: Iterable[_Scene]) -> dict[tuple[str, int], _Scene]:
    """Report format 1 has a call for each metric. A leak by any of them stands."""
    leaks_last = sorted(scenes, key=lambda one: one.leaked)
    return {(one.picture.prompt, one.picture.seed): one for one in leaks_last}


def _sentence(caption: str) -> str:
    line = one_line(caption, _LONGEST_CAPTION).removesuffix(".")
    return line and f"{line[0].upper()}{line[1:]}."
