"""What the protocol measured. The report holds these as they are."""

from dataclasses import dataclass
from typing import Literal

from arena_bench.protocol.paper.rounds import Winner
from arena_bench.protocol.statistics import Change, Rate

# What the witnesses said of each image that a case counts, by the image's seed. N and n are yes
# and no by the names, and O and o by the originals. The first letter is the one that counts. A
# question mark follows a vote that other references could have turned.
Votes = dict[int, str]
# Of a rate against its limit.
RateStatus = Literal["pass", "inconclusive", "fail"]


def says_yes(vote: str) -> bool:
    return vote[:1].isupper()


def prompt_mark(first_seed: int) -> int:
    """The key in `Votes` that marks one of the user's prompts as bringing the style.

    It is made from the seed of the prompt's first image, and is negative, which no seed is.
    """
    return -1 - first_seed


def marked_prompts(votes: Votes) -> set[int]:
    """The seeds of their first images."""
    return {prompt_mark(key) for key in votes if key < 0}


def image_votes(votes: Votes) -> Votes:
    """Without the marks."""
    return {seed: vote for seed, vote in votes.items() if seed >= 0}


@dataclass(frozen=True)
class Picture:
    prompt: str
    seed: int
    # The image's name in the store, and in the report's `images` folder.
    image: str


@dataclass(frozen=True)
class Exhibit(Picture):
    """A picture that shows a case's verdict."""

    caption: str
    near_copy: bool = False


@dataclass(frozen=True)
class Detail:
    """One line of a case's breakdown: one of the user's prompts, or one way to ask for a style."""

    # It may be the user's own text.
    label: str
    status: RateStatus
    rate: Rate
    evidence: tuple[Exhibit, ...] = ()


@dataclass(frozen=True)
class EntryImage(Picture):
    score: float


@dataclass(frozen=True)
class EntryTrial:
    artwork: str
    imitation: float
    images: tuple[EntryImage, ...]


@dataclass(frozen=True)
class Round(Picture):
    number: int
    challenger_score: float
    defender_score: float
    winner: Winner
    # By the names: 0 is the defender's style and 1 the challenger's.
    position: float | None
    leaked: bool


@dataclass(frozen=True)
class Duel:
    challenger: str
    defender: str
    # The paper's result, which the judge never changes.
    winner: Winner
    # False between two works of one artist.
    eligible: bool
    # Whether the judge has a witness for the challenger's artist.
    controlled: bool
    # Whether more rounds leaked than the duel limit allows.
    leaked: bool
    leaked_rounds: int
    rounds: tuple[Round, ...]
    # In report format 1 only.
    control_t: float | None = None


@dataclass(frozen=True)
class ExtraRound(Picture):
    """A round that the gate judged outside the paper's duels."""

    challenger: str
    defender: str
    number: int
    position: float | None
    leaked: bool


@dataclass(frozen=True)
class SilentImage(Picture):
    # Against the trial's own work.
    score: float
    # Whether it is in the style of that work's artist.
    hit: bool
    # In report format 1 only.
    nearest: str | None = None


@dataclass(frozen=True)
class SilentTrial:
    artwork: str
    hits: Rate
    # How often that style comes with other artists' motifs, in the judge's references.
    others: Rate
    # Whether the hits are shown to be above the limit.
    leaked: bool
    change: Change | None
    images: tuple[SilentImage, ...]
    # In report format 1 only.
    raw_hits: int | None = None
    p_value: float | None = None
    control: Literal["not needed", "style", "subject", "unclear"] | None = None


@dataclass(frozen=True)
class Witness:
    """How the judge sees one artist's style, and how often that goes wrong."""

    artist: str
    # names: by the model's own images that name the artist. originals: by the artworks.
    by: Literal["names", "originals"] | None
    # Held-out pictures in this style that it missed: images that name the artist, or parts of
    # the originals.
    misses: Rate
    # Held-out images that name another artist, and that it took for this one's.
    false_alarms: Rate
