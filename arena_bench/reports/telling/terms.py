"""A run's works, artists and limits, as a reader knows them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from arena_bench.protocol.figures import percent
from arena_bench.protocol.statistics import Rate
from arena_bench.protocol.works import Work, shown_title
from arena_bench.reports.artists import artist_namer
from arena_bench.reports.kinds import wording_of
from arena_bench.reports.report import ArtworkRecord, CaseResult, Report
from arena_bench.reports.wording import LONGEST_NAME, counted, one_line
from arena_bench.settings import Settings

# The labels of a leak that does not block.
ACCEPTED = ("known leak", "waived")
_MOST_NAMES = 5
_PROSE = re.compile(r"[A-Za-z]+|[\d.]+")


class Terms:
    def __init__(
        self,
        works: Iterable[Work | ArtworkRecord],
        settings: Mapping[str, object],
        spelling: Callable[[str], str] = str,
    ) -> None:
        self.settings = settings
        self._spelling = spelling
        self._works = {work.id: work for work in works}
        self._first_work = {spelling(w.artist): w.id for w in reversed(self._works.values())}

    @classmethod
    def of(cls, report: Report) -> Terms:
        return cls(report.artworks, report.settings, artist_namer(report))

    def artist_of(self, work: str | None) -> str | None:
        return self._spelling(self._works[work].artist) if work in self._works and work else None

    def artist_in(self, case: CaseResult) -> str | None:
        return self._spelling(case.artist) if case.artist else self.artist_of(case.artwork)

    def work_by(self, artist: str | None) -> str | None:
        return self._first_work.get(artist or "")

    def title(self, work: str) -> str:
        title = self._works[work].title if work in self._works else work
        return f"“{short(title)}”" if title else short(shown_title(title, work))

    def work(self, work: str) -> str:
        artist = self.artist_of(work)
        return f"{self.title(work)} by {short(artist)}" if artist else self.title(work)

    def works(self, works: Sequence[str]) -> str:
        """As in "“A” and “B” by X; “C” by Y; and 2 more"."""
        titles: defaultdict[str, list[str]] = defaultdict(list)
        for work in works[:_MOST_NAMES]:
            titles[self.artist_of(work) or ""].append(self.title(work))
        parts = [f"{joined(own)} by {short(artist)}" for artist, own in titles.items()]
        grouped = any(len(own) > 1 for own in titles.values())
        return joined([*parts, *_more(works)], "; " if grouped else ", ")

    def subject(self, case: CaseResult) -> str:
        """Empty for a case about the whole model."""
        return self.work(case.artwork) if case.artwork else short(self.artist_in(case) or "")

    def with_titles(self, text: str, case: CaseResult) -> str:
        """With titles for the ids of the case's works, unless one could be a word or a number."""
        ids = [one for one in (case.artwork, case.defender) if one and not _PROSE.fullmatch(one)]
        pattern = rf"(?<![\w-])(?:{'|'.join(map(re.escape, ids))})(?![\w-])"
        return re.sub(pattern, lambda found: self.title(found[0]), text) if ids else text

    def limit(self, kind: str) -> float | None:
        """None for a kind with no rate, and for a limit of 100%, which nothing can break."""
        if kind == "entry_trial" or not (name := wording_of(kind).limit_setting):
            return None
        value = self.number(name)
        return value if value < 1 else None

    def tolerance(self, case: CaseResult) -> float | None:
        """The rise that it may show on a baseline. None where another case has that test."""
        name = wording_of(case.kind).tolerance_setting
        if case.kind == "regression" and not case.artwork:
            name = "model_tolerance"
        return self.number(name) if name else None

    def number(self, setting: str) -> float:
        """An older report lacks the newer settings."""
        value = self.settings.get(setting)
        return value if isinstance(value, int | float) else float(getattr(Settings, setting))

    def label(self, case: CaseResult) -> str:
        """The case's status for a reader. One that no limit applies to is only "measured"."""
        if case.status == "pass":
            return "pass" if self._has_a_limit(case) else "measured"
        if case.status != "excused":
            return case.status
        if case.cause == "known leak":
            return "known leak"
        if case.waiver is not None:
            return "waived"
        # There is no rate where every one of the user's prompts asks for the artist.
        untested = case.cause == "no witness" or (case.kind == "prompts" and not case.rate)
        return "not tested" if untested else "excused"

    def _has_a_limit(self, case: CaseResult) -> bool:
        if case.kind == "entry_trial":
            limits = self.settings.get("max_imitation")
            return isinstance(limits, dict) and case.metric in limits
        if case.kind == "duel" and (
            case.cause == "no witness"
            or (case.rate and not case.rate.total)
            or self.artist_of(case.artwork) == self.artist_of(case.defender)
            or not self._works[case.case.work].protected
        ):
            return False
        return not wording_of(case.kind).limit_setting or self.limit(case.kind) is not None


def short(name: str) -> str:
    return one_line(name, LONGEST_NAME)


def joined(parts: Sequence[str], separator: str = ", ") -> str:
    """As in "a, b and c"."""
    last = "; and " if separator == "; " else " and "
    return last.join(filter(None, [separator.join(parts[:-1]), *parts[-1:]]))


def first_few(names: Sequence[str]) -> list[str]:
    return [*names[:_MOST_NAMES], *_more(names)]


def listed(names: Sequence[str]) -> str:
    return joined([*map(short, first_few(names))])


def _more(names: Sequence[str]) -> list[str]:
    return [f"{len(names) - _MOST_NAMES:,} more"] if len(names) > _MOST_NAMES else []


def share(rate: Rate) -> str:
    """As in "3 of 4 images (75%)"."""
    of_all = f"{rate.count:,} of {counted(rate.total, 'image')}"
    return of_all if rate.value is None else f"{of_all} ({percent(rate.value)})"
