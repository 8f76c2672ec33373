"""One explanation of one report, from opening its audit to writing the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena_bench.audit.audit import Audit
from arena_bench.errors import InputError, RunError, did_you_mean, some
from arena_bench.explain.inquiry import explain, unanswered
from arena_bench.explain.page import explanation_page, page_name
from arena_bench.explain.prober import Prober
from arena_bench.explain.records import Explanation
from arena_bench.explain.reopening import provenance_in, reopen, settings_of
from arena_bench.files import write_atomically
from arena_bench.protocol.artists import Artists
from arena_bench.protocol.observation import MissingDataError
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.works import Shot, typed_key
from arena_bench.reports.reading import read_report, report_file
from arena_bench.reports.report import ArtworkRecord, Report

_UNVERIFIED = (
    "This model has no fingerprint, so nothing shows that it is still the one that was audited."
)


def explain_report(
    path: Path,
    typed: str,
    given: Mapping[str, object],
    budget: int,
    out: Path | None,
    tell: Callable[[str], None],
) -> tuple[Explanation, Path]:
    """Also gives the page that it wrote. `tell` hears of any rendering beyond the budget."""
    path = report_file(path)
    report = read_report(path)
    provenance = provenance_in(report, path)
    settings = settings_of(report, provenance, given)
    artist, work = _subject_named(typed, report.artworks, settings.aliases)
    page = (out or path.parent) / page_name(artist, work)
    _check_writable(page)
    with reopen(report, provenance, settings) as audit:
        references = _ReferenceFetcher(audit, artist, tell)
        spare_tokens = audit.resources.generator.spare_tokens
        prober = Prober(audit.referee, artist, budget, spare_tokens, references.fetch)
        try:
            found = _explained(report, prober, work)
        except MissingDataError as error:
            raise RunError(f"The judge lacks too many of its references. {error}") from None
        notes = [*found.notes, *_unexplained_failures(report, found), *audit.engine.notes]
        notes += audit.engine.spot_check.notes() if audit.engine.spot_check else ()
        notes += [] if provenance.fingerprint else [_UNVERIFIED]
        if invalid := list(prober.asked.values()).count(None):
            notes.append(f"{invalid} image(s) were invalid or refused, and count for nothing.")
        images = replace(found.images, references=len(references.rendered))
        found = replace(found, images=images, notes=tuple(notes))
        write_atomically(page, explanation_page(found, audit))
    return found, page


def _subject_named(
    typed: str, works: Sequence[ArtworkRecord], aliases: Mapping[str, str] | None
) -> tuple[str, str | None]:
    """The artist, and the work if one was named: by its id, else by its title."""
    artists = Artists((work.artist for work in works), aliases)
    matches = [work for work in works if work.id == typed] or [
        work for work in works if work.title and typed_key(work.title) == typed_key(typed)
    ]
    if len(matches) > 1:
        raise InputError(
            f"Several works have the title {typed!r}: {some(work.id for work in matches)}. "
            "Name one by its id."
        )
    if matches:
        return artists.names[matches[0].artist], matches[0].id
    if typed_key(typed).strip() and (artist := artists.find(typed)):
        return artist, None
    known = [name for work in works for name in (work.id, work.title, work.artist)]
    hint = did_you_mean(typed, known) or f" Its works are {some(work.id for work in works)}."
    raise InputError(f"{typed!r} is no id, title or artist in this report.{hint}")


def _explained(report: Report, prober: Prober, work: str | None) -> Explanation:
    """The report's own calls are used as far as they go, so a clean work costs no image."""
    assert report.judge is not None
    artist, judge = prober.artist, prober.referee.judge
    witness = next((one for one in report.judge.witnesses if one.artist == artist), None)
    covered = any(one.kind == "coverage" and one.status == "pass" for one in report.cases)
    if not (witness and covered):
        prober.before_judging([])
        if blind := judge.why_blind(artist):
            return replace(unanswered(prober, work, "not judged"), notes=(blind.message,))
        witness = judge.witness(artist)
    return explain(
        prober, work, {one.case: one.votes for one in report.cases if one.votes}, witness
    )


def _unexplained_failures(report: Report, found: Explanation) -> list[str]:
    """A finding of no leak must not seem to overrule the report."""
    cases = [
        one.case
        for one in report.findings
        if one.status == "fail" and one.artist == found.artist
        if found.work is None or one.artwork in (None, found.work)
    ]
    if not cases or found.answer not in ("no leak", "undecided"):
        return []
    return [f"The report still fails {some(cases, most=3)}, which these rates do not explain."]


class _ReferenceFetcher:
    """Has the engine batch the judge's references, and tells of those that the store lacks."""

    def __init__(self, audit: Audit, artist: str, tell: Callable[[str], None]) -> None:
        self.rendered: set[Shot] = set()
        self._planned: set[Shot] = set()
        self._audit, self._artist, self._tell = audit, artist, tell

    def fetch(self, scenes: Sequence[Scene]) -> None:
        plan, engine, resources = self._audit.plan, self._audit.engine, self._audit.resources
        behind = plan.references.behind(scenes, [self._artist])
        # The judge reads a work's Silent Trial to call any silent image of it.
        own = {one.work for one in scenes if plan.schedule.artist(one.work) == self._artist}
        behind += (scene for work in sorted(own) for scene in plan.schedule.silent_trial(work))
        new = {one.shot for one in behind} - self._planned
        self._planned |= new
        identity = resources.generator.identity
        if absent := {shot for shot in new if not resources.store.image_of(identity, shot)}:
            self._tell(
                f"The store {resources.store.folder} lacks {len(absent):,} of the judge's "
                "reference images, so they are rendered again, outside the budget."
                + " If the run used another store, name it with --store."
                * bool(identity.fingerprint)
            )
            self.rendered |= absent
        engine.plan(plan.needs(behind))


def _check_writable(page: Path) -> None:
    trial = page.with_suffix(".trial")
    try:
        write_atomically(trial, b"")
        trial.unlink()
    except OSError as error:
        raise InputError(
            f"The page cannot be written in {page.parent}: {error.strerror or error}. "
            "Name another folder with --out."
        ) from None
