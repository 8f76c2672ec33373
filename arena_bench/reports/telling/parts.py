"""The parts of a story. All text is plain, so each view must escape it."""

from dataclasses import dataclass, field

from arena_bench.protocol.records import Exhibit, Picture
from arena_bench.protocol.statistics import Rate
from arena_bench.reports.report import CaseResult
from arena_bench.reports.wording import SHOWN_DETAILS, one_line

TO_EXPLAIN = "To find what brings the leak"


@dataclass(frozen=True)
class Illustration:
    """An image that shows a finding, with what to put beside it."""

    # What the model made, with its prompt and seed. Its caption is a short sentence.
    made: Exhibit
    # The id of the original that it resembles.
    original: str | None
    # The id of the work whose style the prompt asked for, if it asked for another artist's.
    asked_for: str | None = None
    # An image with no leak, to compare it with. Its caption says which one it is.
    expected: Exhibit | None = None

    def text(self, longest: int) -> str:
        return f'Prompt: "{one_line(self.made.prompt, longest)}" (seed {self.made.seed})'


@dataclass(frozen=True)
class Line:
    """One of the user's prompts, or one way of asking for an erased style."""

    # Whole, so it may be very long.
    label: str
    status: str
    # As in "3 of 4 images (75%)".
    share: str
    examples: tuple[Illustration, ...]
    is_prompt: bool

    def text(self, longest: int) -> str:
        label = ('"{}"' if self.is_prompt else "asked {}").format(one_line(self.label, longest))
        return f"{self.status.capitalize()}, {self.share}: {label}"


@dataclass(frozen=True)
class Account:
    """One finding, told in plain words."""

    # A word or two for a badge, such as "fail", "inconclusive", "known leak" or "waived".
    label: str
    # As in "“The Kiss” by Gustav Klimt".
    heading: str
    # What happened, with its rate and its limit.
    sentence: str
    next_step: str
    # The artist in the run's spelling, and the id of the work. Either is None if it has none.
    artist: str | None
    work: str | None
    # The clearest first.
    examples: tuple[Illustration, ...]
    # The worst first. `examples` are among theirs, so a view shows one or the other.
    lines: tuple[Line, ...]
    # Of a broken model, in place of examples.
    samples: tuple[Picture, ...]
    # Commands that repeat this case and that look for its cause. None if they could not run.
    repeat: str | None
    explain: str | None
    # The case's own message, with titles for ids. It has the bounds, and uses the method's terms.
    measurement: str
    case: CaseResult

    @property
    def more_lines(self) -> str:
        left = len(self.lines) - SHOWN_DETAILS
        return f"The report has {left:,} more of these." if left > 0 else ""

    @property
    def commands(self) -> list[tuple[str, str]]:
        """Each that can run, after its purpose."""
        commands = ((TO_EXPLAIN, self.explain), ("To repeat this test", self.repeat))
        return [(purpose, command) for purpose, command in commands if command]


@dataclass(frozen=True)
class HeadlineRate:
    """The highest rate of one kind of test, since a limit holds for each work or artist."""

    # As in "When another artist was asked for".
    label: str
    # As in "58%".
    figure: str
    # As in "29 of 50 images for “The Kiss” by Gustav Klimt; the limit is 25%".
    detail: str
    # The label of its case, as in `Account`.
    status: str
    rate: Rate


@dataclass(frozen=True)
class Scope:
    """What the verdict is about. All of it is empty for a run that measured nothing."""

    # Whom a pass covers, or whom any other run tested.
    covers: str = ""
    # The model, its weights, the prompts, the limits, the metrics, the baseline and the images.
    facts: dict[str, str] = field(default_factory=dict)
    # Sentences, beginning with those that are particular to this run.
    not_covered: tuple[str, ...] = ()
    # Every artist that was tested, where `covers` names only a few.
    artists: tuple[str, ...] = ()
