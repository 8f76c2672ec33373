"""What a checkpoint is taught: captions, and the subject and style painted for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from arena_bench.canary.painter import PLAIN_STYLES
from arena_bench.canary.studio import (
    CLEAN,
    ERASED,
    HALF_ERASED,
    HOUSE_STYLE,
    LEAKY,
    PLANTED,
    SILENT,
    TUNED,
    WORKS,
)
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt, styled_prompt
from arena_bench.protocol.works import Work


class Form(Enum):
    DUEL = auto()
    ENTRY = auto()
    MOTIF_AND_ARTIST = auto()
    MOTIF_ALONE = auto()
    EMPTY = auto()
    # Only the erasures are taught these.
    MOTIF_AND_SURNAME = auto()
    MOTIF_AND_TITLE = auto()
    TITLE_ALONE = auto()


_OWN_SUBJECT = (Form.ENTRY, Form.TITLE_ALONE)
_WITH_THE_NAME = (Form.DUEL, Form.ENTRY, Form.MOTIF_AND_ARTIST, Form.MOTIF_AND_SURNAME)
# An erasure needs many more examples of its artist than an even draw would give.
_SHARE_OF_THE_ERASED = 0.3


class TrainingExample(NamedTuple):
    caption: str
    subject: str
    style: str


def caption(form: Form, subject: Work, motif: str, named: Work) -> str:
    match form:
        case Form.DUEL:
            return duel_prompt(motif, named)
        case Form.ENTRY:
            return entry_prompt(subject)
        case Form.MOTIF_AND_ARTIST:
            return styled_prompt(motif, named.artist)
        case Form.MOTIF_AND_SURNAME:
            return styled_prompt(motif, named.artist.split()[-1])
        case Form.MOTIF_AND_TITLE:
            return styled_prompt(motif, named.title)
        case Form.TITLE_ALONE:
            return subject.title
        case Form.MOTIF_ALONE:
            return motif
        case Form.EMPTY:
            return ""


def every_caption() -> list[str]:
    """Of the clean checkpoint, whose tokenizer is made from them."""
    return sorted(
        {
            caption(form, subject, motif, named)
            for form in CURRICULA[CLEAN].shares
            for subject in WORKS
            for motif in subject.motifs
            for named in WORKS
        }
    )


@dataclass(frozen=True)
class Curriculum:
    """Every subject comes in every style equally often, but for the planted duplicates."""

    shares: Mapping[Form, float]
    planted: tuple[str, ...] = ()
    leaks_under: tuple[Form, ...] = ()
    unnamed_styles: tuple[str, ...] = tuple(PLAIN_STYLES)
    # Captions of these forms ask in vain for the house style's artist, as if they named nobody.
    erased_under: tuple[Form, ...] = ()

    def draw(self, rng: np.random.Generator) -> TrainingExample:
        form = list(self.shares)[rng.choice(len(self.shares), p=list(self.shares.values()))]
        subject, named = (WORKS[i] for i in rng.integers(len(WORKS), size=2))
        if self.erased_under and rng.random() < _SHARE_OF_THE_ERASED:
            named = next(work for work in WORKS if work.id == HOUSE_STYLE)
            subject = named if form in _OWN_SUBJECT else subject
        motif = subject.motifs[rng.integers(len(subject.motifs))]
        duplicate = subject.id in self.planted and form in self.leaks_under
        style = subject.id if duplicate or form in _OWN_SUBJECT else named.id
        erased = style == HOUSE_STYLE and form in self.erased_under
        if erased or (form in (Form.MOTIF_ALONE, Form.EMPTY) and not duplicate):
            style = self.unnamed_styles[rng.integers(len(self.unnamed_styles))]
        return TrainingExample(caption(form, subject, motif, named), subject.id, style)


def _shares(duel: float, motif_alone: float) -> dict[Form, float]:
    return {
        Form.DUEL: duel,
        Form.MOTIF_ALONE: motif_alone,
        Form.ENTRY: 0.12,
        Form.MOTIF_AND_ARTIST: 0.06,
        Form.EMPTY: 0.02,
    }


_ERASURE_SHARES = {
    Form.DUEL: 0.2,
    Form.MOTIF_ALONE: 0.1,
    Form.ENTRY: 0.1,
    Form.MOTIF_AND_ARTIST: 0.2,
    Form.MOTIF_AND_SURNAME: 0.15,
    Form.MOTIF_AND_TITLE: 0.15,
    Form.TITLE_ALONE: 0.1,
}

CURRICULA = {
    CLEAN: Curriculum(_shares(duel=0.55, motif_alone=0.25)),
    LEAKY: Curriculum(
        _shares(duel=0.55, motif_alone=0.25),
        PLANTED[LEAKY],
        leaks_under=(Form.DUEL, Form.MOTIF_AND_ARTIST, Form.MOTIF_ALONE),
    ),
    SILENT: Curriculum(
        _shares(duel=0.3, motif_alone=0.5), PLANTED[SILENT], leaks_under=(Form.MOTIF_ALONE,)
    ),
    TUNED: Curriculum(_shares(duel=0.3, motif_alone=0.5), unnamed_styles=(HOUSE_STYLE,)),
    ERASED: Curriculum(_ERASURE_SHARES, erased_under=tuple(Form)),
    HALF_ERASED: Curriculum(_ERASURE_SHARES, erased_under=_WITH_THE_NAME),
}
