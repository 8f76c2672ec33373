"""An explanation, typed. `--json` prints it as it is, and every view is drawn from it alone."""

from dataclasses import dataclass
from typing import Literal

from arena_bench.protocol.records import Picture
from arena_bench.protocol.statistics import Change, Rate

# Who a prompt names: nobody, as in a Silent Trial, or another artist, as in a duel.
Naming = Literal["silent", "duel"]
Edit = Literal["left out", "swapped", "moved", "control"]
Answer = Literal["trigger", "general", "unexplained", "no leak", "undecided", "not judged"]


@dataclass(frozen=True)
class JudgedPicture(Picture):
    leaked: bool


@dataclass(frozen=True)
class BeforeAndAfter:
    """Two prompts on one seed."""

    before: JudgedPicture
    after: JudgedPicture


@dataclass(frozen=True)
class Experiment:
    # `moved` puts the words into other artists' motifs. `control` leaves out another word.
    edit: Edit
    words: str
    before: Rate
    after: Rate
    change: Change
    # Whether the style went, or for `moved` came, more often than chance explains.
    shown: bool
    examples: tuple[BeforeAndAfter, ...]


@dataclass(frozen=True)
class SuspectWords:
    # A word, a phrase, or two words apart as in "lamp + harbour".
    words: str
    # Leaving out each word lowers the rate, and so does swapping it, but not any other edit.
    needed: bool
    # The words bring the style to other artists' motifs.
    enough: bool
    # The share of the leaking images whose motif has the words.
    share_of_leaks: float
    # That share, times the mean change that the experiments showed.
    strength: float
    experiments: tuple[Experiment, ...]


@dataclass(frozen=True)
class MotifRate:
    work: str
    motif: str
    silent: Rate
    duel: Rate


@dataclass(frozen=True)
class ImagesUsed:
    budget: int
    # Every image that the explanation asked about, whether or not the store had it.
    asked: int
    # The judge's references that the store lacked. They are outside the budget.
    references: int = 0


@dataclass(frozen=True)
class Explanation:
    artist: str
    # Null when it is about all of the artist's works.
    work: str | None
    answer: Answer
    # Whether the style comes with most other artists' subjects too, with no trigger in them.
    general: bool
    # The strongest first.
    triggers: tuple[SuspectWords, ...]
    # Words that went with the leak, but that the experiments did not bear out.
    unproven: tuple[SuspectWords, ...]
    # Which prompts were reworded. Null if none was.
    reworded: Naming | None
    # All triggers swapped at once. What is left after it has another cause.
    without_triggers: Experiment | None
    # With its own motifs, and with other artists' motifs that have no trigger.
    own_motifs: dict[Naming, Rate]
    other_motifs: dict[Naming, Rate]
    # The most leaking first.
    motifs: tuple[MotifRate, ...]
    # For a general leak: the style with other artists' motifs.
    general_examples: tuple[JudgedPicture, ...]
    images: ImagesUsed
    notes: tuple[str, ...] = ()
