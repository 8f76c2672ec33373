"""The JSON that the page's scripts draw from. `static/data.js` unpacks it.

Pictures are rows and prompts are numbered, since a large run has hundreds of thousands.
"""

from collections.abc import Callable, Collection, Sequence

from arena_bench.protocol.figures import describe_change, describe_rate
from arena_bench.protocol.records import Duel, Exhibit, Picture, SilentTrial
from arena_bench.protocol.statistics import Change, Rate
from arena_bench.protocol.works import shown_title
from arena_bench.reports import wording
from arena_bench.reports.artists import artist_namer, artists_of
from arena_bench.reports.pictures import large_path, original_path, picture_path
from arena_bench.reports.report import ArtistResult, ArtworkRecord, CaseResult, MetricReport, Report

Json = dict[str, object]
# Stands for a case's name in the command that repeats it. The shell needs no quotes around it.
_ANY_CASE = "CASE"
_DECIMALS = 4


def page_data(report: Report, paths: Collection[str], show_originals: bool) -> Json:
    packer = _Packer(paths, artist_namer(report))
    settings = report.provenance.settings if report.provenance else {}
    return {
        "command": wording.reproduce_command(report, _ANY_CASE).removesuffix(_ANY_CASE),
        "delta": settings.get("delta"),
        "showOriginals": show_originals,
        "firstMetric": next((one.metric for one in wording.reasons(report) if one.metric), None),
        "chosenMotifs": wording.CHOSEN_MOTIFS,
        "works": [packer.work(one) for one in report.artworks],
        "artists": [_artist(one) for one in artists_of(report)],
        "cases": [packer.case(one) for one in report.cases],
        "metrics": [packer.metric(name, metric) for name, metric in report.metrics.items()],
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

    def case(self, case: CaseResult) -> list[object]:
        evidence = [] if case.defender else self._evidence(case.evidence)
        details = [
            [self._prompt(d.label), d.status, describe_rate(d.rate), self._evidence(d.evidence)]
            for d in case.details
        ]
        about = case.case._replace(artist=case.artist and self._artist_name(case.artist))
        return [case.name, case.status, case.message, evidence, details, *about]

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
                    "imitation": _short(trial.imitation),
                    "images": [self._picture(one, _short(one.score)) for one in trial.images],
                }
                for trial in metric.entry_trials
            ],
            "asymmetry": [vars(one) for one in metric.asymmetry],
            "sweep": [{"delta": p.delta, "ranks": [*p.ranks.items()]} for p in metric.delta_sweep],
            "ledger": [vars(row) for row in metric.ledger],
            **self._results(metric.duels, metric.silent_trials),
            "baseline": earlier
            and {
                "changes": [
                    {"artwork": work, **_change(one)} for work, one in earlier.artworks.items()
                ],
                "ledger": [vars(row) for row in earlier.baseline_ledger],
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
                *map(_short, (one.challenger_score, one.defender_score, one.position)),
                one.winner,
                int(one.leaked),
            )
            for one in duel.rounds
        ]
        return vars(duel) | {"control_t": _short(duel.control_t), "rounds": rounds}

    def _silent(self, trial: SilentTrial) -> Json:
        return {
            "artwork": trial.artwork,
            "hits": vars(trial.hits),
            "hitsText": describe_rate(trial.hits),
            "others": trial.others.value,
            "othersText": describe_rate(trial.others),
            "discounted": trial.raw_hits and trial.raw_hits - trial.hits.count,
            "change": trial.change and _change(trial.change),
            "images": [
                self._picture(one, _short(one.score), one.nearest, int(one.hit))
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


def _artist(artist: ArtistResult) -> Json:
    works = [
        [one.artwork, one.status, _rate(one.rounds), _rate(one.silent)] for one in artist.works
    ]
    rates = (rate and describe_rate(rate) for rate in (artist.rounds, artist.silent))
    about = {"name": artist.name, "status": artist.status, "witness": artist.witness}
    return about | {"rates": [*rates], "works": works}


def _rate(rate: Rate | None) -> list[float | None] | None:
    return [*map(_short, (rate.value, *rate.interval))] if rate and rate.interval else None


def _change(change: Change) -> Json:
    return vars(change) | {"text": describe_change(change)}


def _short(number: float | None) -> float | None:
    return None if number is None else round(number, _DECIMALS)
