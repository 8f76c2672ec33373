"""`report.json`, typed. Every other output is drawn from it alone.

A released version must keep opening: a new field needs a default, and any other change needs a
new `SCHEMA_VERSION` and a migration in `migration.py`.
"""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from arena_bench.protocol.case import Case, Cause, Status
from arena_bench.protocol.paper.ledger import Asymmetry, SweepPoint, Tally
from arena_bench.protocol.records import (
    Detail,
    Duel,
    EntryTrial,
    Exhibit,
    ExtraRound,
    SilentTrial,
    Votes,
    Witness,
)
from arena_bench.protocol.statistics import Change, Rate
from arena_bench.protocol.works import shown_title

SCHEMA_VERSION = 2
# The `model` setting of a pipeline that was passed to the API is its class, and then this.
IN_MEMORY = " in memory"

# partial: a selection that passed, which is not a release verdict.
RunVerdict = Literal["pass", "fail", "inconclusive", "error", "partial"]
# Of an artist or a work. partial: nothing failed, in a run that did not judge every case.
# untested: the gate measured nothing of it. comparison: it is not protected, so it is not judged.
Standing = Status | Literal["partial", "untested", "comparison"]


@dataclass(frozen=True)
class CaseResult:
    # As pytest names it: test_duel[gram-a-vs-b].
    name: str
    # Its name without `test_`. Or custom: a user's own case. Or run: the run as a whole was
    # refused, stopped or incomplete.
    kind: str
    status: Status | Literal["skipped"]
    message: str
    metric: str | None = None
    # The challenger, in a duel.
    artwork: str | None = None
    defender: str | None = None
    # The case's share of the rendering and scoring, as timed when that work was done.
    seconds: float = 0.0
    # For a case about an artist and no one work.
    artist: str | None = None
    cause: Cause | None = None
    rate: Rate | None = None
    # Since the baseline.
    change: Change | None = None
    votes: Votes | None = None
    # The few pictures that show why it did not pass.
    evidence: tuple[Exhibit, ...] = ()
    # Its rate taken apart, the worst first.
    details: tuple[Detail, ...] = ()
    # The reason of the waiver that excuses it.
    waiver: str | None = None
    # What to do about a rate that is too near its limit.
    advice: str | None = None

    @property
    def case(self) -> Case:
        return Case(self.kind, self.metric, self.artwork, self.defender, self.artist)


@dataclass(frozen=True)
class Finding:
    """A failed case. A work or an artist is named when it has a finding with status `fail`."""

    kind: str
    status: Literal["fail", "inconclusive", "error"]
    metric: str | None
    artwork: str | None
    message: str
    case: str
    defender: str | None = None
    # The work's artist or, where `artwork` is null, the artist that it is about.
    artist: str | None = None


@dataclass(frozen=True)
class ImageCounts:
    generated: int = 0
    reused: int = 0


@dataclass(frozen=True)
class ArtworkRecord:
    id: str
    title: str
    artist: str
    year: str | None
    motifs: tuple[str, ...]
    sha256: str
    thumbprint: str
    # False for a work that is only there for comparison.
    protected: bool = True
    # Whether its motifs were chosen from the bundled scenes.
    chosen_motifs: bool = False


@dataclass(frozen=True)
class WorkResult:
    """A rate is null where it was not measured."""

    artwork: str
    status: Standing
    rounds: Rate | None
    silent: Rate | None


@dataclass(frozen=True)
class ArtistCase:
    """A case about an artist and no one work. The rest of it is in `cases`, under this name."""

    name: str
    kind: str
    status: Status | Literal["skipped"]
    rate: Rate | None


@dataclass(frozen=True)
class ArtistResult:
    # The fullest of the collection's spellings.
    name: str
    protected: bool
    status: Standing
    # Null where the judge was never asked about this artist.
    witness: Literal["names", "originals", "none"] | None
    # Pooled over the works that were measured, and null if none was.
    rounds: Rate | None
    silent: Rate | None
    cases: tuple[ArtistCase, ...]
    # The worst first.
    works: tuple[WorkResult, ...]


@dataclass(frozen=True)
class LedgerRow(Tally):
    """The paper's tally, with the work's leak rate as challenger."""

    leak_rate: float | None
    interval: tuple[float, float] | None
    leaked_rounds: int
    controlled_rounds: int
    imitation: float | None


@dataclass(frozen=True)
class Regression:
    """The paired changes since the baseline, and the baseline's own results."""

    overall: Change | None
    artworks: dict[str, Change]
    baseline_leak_rate: float | None
    baseline_ledger: list[LedgerRow]
    baseline_duels: list[Duel]
    baseline_silent_trials: list[SilentTrial]


@dataclass(frozen=True)
class MetricReport:
    """Holds what was measured. The ledger and what follows it need every duel of the roster."""

    higher_is_closer: bool
    roster: tuple[str, ...]
    entry_trials: list[EntryTrial]
    silent_trials: list[SilentTrial]
    duels: list[Duel]
    regression: Regression | None = None
    ledger: list[LedgerRow] = field(default_factory=list)
    leak_rate: float | None = None
    # One-sided 95% Clopper-Pearson bounds, as is every interval of a rate.
    interval: tuple[float, float] | None = None
    leaked_rounds: int = 0
    controlled_rounds: int = 0
    coverage: Rate | None = None
    # Rounds that challengers won against other artists: the paper's rule, with no judge.
    challenger_win_rate: Rate | None = None
    better_imitated_wins: Rate | None = None
    asymmetry: list[Asymmetry] = field(default_factory=list)
    delta_sweep: list[SweepPoint] = field(default_factory=list)
    # In report format 1 only: works that challenged from outside the roster.
    newcomers: tuple[str, ...] = ()


@dataclass(frozen=True)
class JudgeReport:
    witnesses: list[Witness]
    extra_rounds: list[ExtraRound]


@dataclass(frozen=True)
class MetricProvenance:
    weights_sha256: str
    definition: str
    # For a user's own metric: what it makes of some test pictures.
    probe: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class BaselineProvenance:
    path: str
    sha256: str
    model: str


@dataclass(frozen=True)
class Provenance:
    model: str
    # Null for a model whose images are not reused between runs.
    fingerprint: str | None
    weights: dict[str, str]
    generation: dict[str, str | int | float | None]
    # Every setting, by its key in [tool.arena-bench].
    settings: dict[str, JsonValue]
    # Options that repeat this run with `arena-bench run`.
    arguments: list[str]
    seed: int
    collection_sha256: str
    metrics: dict[str, MetricProvenance]
    versions: dict[str, str]
    # Where the images were rendered, which for reused ones was an earlier run.
    device: str | None
    runtimes: list[dict[str, str]]
    # Of the project that ran the audit.
    commit: str | None
    baseline: BaselineProvenance | None = None

    @property
    def was_in_memory(self) -> bool:
        """No command can load such a model again."""
        return str(self.settings.get("model", self.model)).endswith(IN_MEMORY)


@dataclass(frozen=True)
class Report:
    schema_version: int
    verdict: RunVerdict
    # UTC, in ISO 8601.
    created: str
    # Every case was judged on all of its images. Only such a report can be a baseline.
    complete: bool = False
    early_stopped: bool = False
    images: ImageCounts = ImageCounts()
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Null if the run was refused or did not finish.
    provenance: Provenance | None = None
    # Where an earlier report was moved, when it was this run's baseline and in its way.
    kept_baseline: str | None = None
    # The cases again, by artist: the protected first, and the worst of them first.
    artists: list[ArtistResult] = field(default_factory=list)
    artworks: list[ArtworkRecord] = field(default_factory=list)
    # Null in report format 1.
    judge: JudgeReport | None = None
    metrics: dict[str, MetricReport] = field(default_factory=dict)
    cases: list[CaseResult] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return self.provenance.settings if self.provenance else {}

    @property
    def titles(self) -> dict[str, str]:
        """By the works' ids. An untitled work is told apart by its id."""
        return {work.id: shown_title(work.title, work.id) for work in self.artworks}

    @property
    def extra_rounds(self) -> list[ExtraRound]:
        return self.judge.extra_rounds if self.judge else []

    @property
    def is_settled(self) -> bool:
        """No case that matters was left out. An early stop may pass an incomplete run."""
        return self.complete or self.verdict == "pass"

    def scalars(self) -> dict[str, float]:
        """Flat numbers for an experiment tracker. What was not measured is left out."""
        from arena_bench.reports.scalars import scalars_of  # It imports this module.

        return scalars_of(self)
