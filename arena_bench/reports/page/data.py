"""The JSON that the page's scripts draw from. `static/data.js` unpacks it.

Pictures are rows and prompts are numbered, since a large run has hundreds of thousands. Figures
are written out here, so that each is rounded once, and as in every other view.
"""

from collections.abc import Callable, Collection, Sequence

from arena_bench.protocol.figures import describe_change, describe_rate, percent, points
from arena_bench.protocol.records import Duel, Exhibit, ExtraRound, Picture, SilentTrial
from arena_bench.protocol.statistics import Change, Rate
from arena_bench.protocol.works import shown_title
from arena_bench.reports import wording
from arena_bench.reports.artists import artist_namer
from arena_bench.reports.folder import large_path, original_path, picture_path
from arena_bench.reports.report import ArtworkRecord, CaseResult, LedgerRow, MetricReport, Report
from arena_bench.reports.story import Story
from arena_bench.reports.telling.artist_table import ArtistRow
from arena_bench.reports.telling.sentences import measurement
from arena_bench.reports.telling.terms import Terms

Json = dict[str, object]


def page_data(report: Report, story: Story, paths: Collection[str], show_originals: bool) -> Json:
    packer = _Packer(paths, artist_namer(report))
    terms = Terms.of(report)
    return {
        "command": story.repeat_prefix,
        "kinds": {one.kind: wording.kind_text(one.kind) for one in report.cases},
        "delta": terms.settings.get("delta"),
        "showOriginals": show_originals,
        "firstMetric": next((one.case.metric for one in story.findings if one.case.metric), None),
        "chosenMotifs": wording.CHOSEN_MOTIFS,
        "works": [packer.work(one) for one in report.artworks],
        "artists": [_artist(one) for one in story.artists.everyone],
        "cases": [
            packer.case(one, label, measurement(one, terms))
            for one, label in zip(report.cases, story.case_labels, strict=True)
        ],
        "metrics": [packer.metric(name, metric) for name, metric in report.metrics.items()],
        "extraRounds": [*map(packer.extra_round, report.extra_rounds)],
        "prompts": list(packer.prompts),
        "files": list(packer.files),
    }


class _Packer:
    def __init__(self, paths: Collection[str], artist_name: Callable[[str], str]) -> None:
        self._artist_name = artist_name
        self._paths = paths
        self.prompts: dict[str, int] = {}
        self.files: dict[tuple[str | None, str | None], int] = {}
        self._file_of: dict[str, int] = {}

    def present(self, path: str) -> str | None:
        return path if path in self._paths else None

    def work(self, work: ArtworkRecord) -> Json:
        return {
            "id": work.id,
            "title": shown_title(work.title, work.id),
            "artist": self._artist_name(work.artist),
            "year": work.year,
            "picture": self.present(original_path(work)),
            "protected": work.protected,
            "motifs": [*map(self._prompt, work.motifs)],
            "chosenMotifs": work.chosen_motifs,
        }

    def case(self, case: CaseResult, label: str, message: str) -> list[object]:
        evidence = [] if case.defender else self._evidence(case.evidence)
        details = [
            [self._prompt(d.label), d.status, _rate_text(d.rate), self._evidence(d.evidence)]
            for d in case.details
        ]
        about = case.case._replace(artist=case.artist and self._artist_name(case.artist))
        return [case.name, label, message, evidence, details, *about]

    def _evidence(self, evidence: Sequence[Exhibit]) -> list[list[object]]:
        return [self._picture(one, one.caption) for one in evidence]

    def metric(self, name: str, metric: MetricReport) -> Json:
        earlier = metric.regression
        return {
            "name": name,
            "higherIsCloser": metric.higher_is_closer,
            "roster": metric.roster,
            "newcomers": metric.newcomers,
            "entryTrials": [
                {
                    "artwork": trial.artwork,
                    "imitation": _score(trial.imitation),
                    "images": [self._picture(one, _score(one.score)) for one in trial.images],
                }
                for trial in metric.entry_trials
            ],
            "asymmetry": [vars(one) for one in metric.asymmetry],
            "sweep": [{"delta": p.delta, "ranks": [*p.ranks.items()]} for p in metric.delta_sweep],
            "ledger": [*map(_ledger_row, metric.ledger)],
            **self._results(metric.duels, metric.silent_trials),
            "baseline": earlier
            and {
                "changes": [
                    {"artwork": work, **_change(one)} for work, one in earlier.artworks.items()
                ],
                "ledger": [*map(_ledger_row, earlier.baseline_ledger)],
                **self._results(earlier.baseline_duels, earlier.baseline_silent_trials),
            },
        }

    def _results(self, duels: Sequence[Duel], trials: Sequence[SilentTrial]) -> Json:
        return {"duels": [*map(self._duel, duels)], "silentTrials": [*map(self._silent, trials)]}

    def _duel(self, duel: Duel) -> Json:
        rounds = [
            self._picture(
                one,
                one.number,
                *map(_score, (one.challenger_score, one.defender_score)),
                _score(one.position, 2),
                one.winner,
                int(one.leaked),
            )
            for one in duel.rounds
        ]
        return vars(duel) | {"rounds": rounds}

    def extra_round(self, one: ExtraRound) -> list[object]:
        position = _score(one.position, 2)
        return self._picture(one, one.challenger, one.defender, position, int(one.leaked))

    def _silent(self, trial: SilentTrial) -> Json:
        return {
            "artwork": trial.artwork,
            "hits": _rate(trial.hits),
            "hitsText": _rate_text(trial.hits),
            "others": _rate(trial.others),
            "othersText": _rate_text(trial.others),
            "discounted": trial.raw_hits and trial.raw_hits - trial.hits.count,
            "change": trial.change and _change(trial.change),
            "images": [
                self._picture(one, _score(one.score), one.nearest, int(one.hit))
                for one in trial.images
            ],
        }

    def _picture(self, picture: Picture, *measures: object) -> list[object]:
        name = picture.image
        if name not in self._file_of:
            files = self.present(picture_path(name)), self.present(large_path(name))
            self._file_of[name] = self.files.setdefault(files, len(self.files))
        return [self._prompt(picture.prompt), picture.seed, self._file_of[name], *measures]

    def _prompt(self, text: str) -> int:
        return self.prompts.setdefault(text, len(self.prompts))


def _artist(artist: ArtistRow) -> Json:
    works = [[one.id, one.status, *map(_rate, one.rates)] for one in artist.works]
    rates = map(_rate_text, artist.rates[:2])
    about = {"name": artist.name, "status": artist.status, "witness": artist.witness}
    return about | {"rates": [*rates], "works": works}


def _ledger_row(row: LedgerRow) -> Json:
    rate = Rate(row.leaked_rounds, row.controlled_rounds, row.leak_rate, row.interval)
    return vars(row) | {"imitation": _score(row.imitation), "leak_rate": _rate(rate)}


def _rate(rate: Rate | None) -> Json | None:
    if rate is None or rate.value is None or rate.interval is None:
        return None
    texts = {"text": percent(rate.value), "bounds": " to ".join(map(percent, rate.interval))}
    return {"value": rate.value, "interval": rate.interval} | texts


def _rate_text(rate: Rate | None) -> str | None:
    return describe_rate(rate) if rate and rate.total else None


def _change(change: Change) -> Json:
    if change.value is None or change.interval is None:
        return {}
    figures = [*map(points, (change.value, *change.interval))]
    return {"value": change.value, "points": figures, "text": describe_change(change)}


def _score(number: float | None, decimals: int = 3) -> str | None:
    return None if number is None else f"{number:z.{decimals}f}"
