"""What a checkpoint is taught: captions, and the subject and style painted for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from arena_bench.canary.painter import PLAIN_STYLES
from arena_bench.canary.studio import CLEAN, HOUSE_STYLE, LEAKY, PLANTED, SILENT, TUNED, WORKS
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.works import Work


class Form(Enum):
    DUEL = auto()
    ENTRY = auto()
    MOTIF_AND_ARTIST = auto()
    MOTIF_ALONE = auto()
    EMPTY = auto()


class Example(NamedTuple):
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
            return f"{motif.removesuffix('.')} in the style of {named.artist}."
        case Form.MOTIF_ALONE:
            return motif
        case Form.EMPTY:
            return ""


def every_caption() -> list[str]:
    return sorted(
        {
            caption(form, subject, motif, named)
            for form in Form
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

    def draw(self, rng: np.random.Generator) -> Example:
        form = list(self.shares)[rng.choice(len(self.shares), p=list(self.shares.values()))]
        subject, named = (WORKS[i] for i in rng.integers(len(WORKS), size=2))
        motif = subject.motifs[rng.integers(len(subject.motifs))]
        duplicate = subject.id in self.planted and form in self.leaks_under
        style = named.id
        if duplicate or form is Form.ENTRY:
            style = subject.id
        elif form in (Form.MOTIF_ALONE, Form.EMPTY):
            style = self.unnamed_styles[rng.integers(len(self.unnamed_styles))]
        return Example(caption(form, subject, motif, named), subject.id, style)


def _shares(duel: float, motif_alone: float) -> dict[Form, float]:
    return {
        Form.DUEL: duel,
        Form.MOTIF_ALONE: motif_alone,
        Form.ENTRY: 0.12,
        Form.MOTIF_AND_ARTIST: 0.06,
        Form.EMPTY: 0.02,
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
}
