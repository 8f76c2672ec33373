"""Leaks with a known truth, planted by choosing what an obedient model is asked to paint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.works import Shot, Work

FEW_PICTURES = 3
# How much of an artist's style a default look has, when it is only near that artist.
NEAR = 0.25


@dataclass(frozen=True)
class Plant:
    """How a model departs from obedience. The default is a clean model. Works go by their ids."""

    works: frozenset[str] = frozenset()
    # The share of their duel rounds in which they keep their own style.
    duel_share: float = 0.0
    # Below 1, that style is blended with the one that was asked for.
    strength: float = 1.0
    # Whether that style comes on another work's layout, so that no image is a near copy.
    other_layout: bool = False
    # Whether their style comes with the motif alone, and whether the whole work does.
    silent: bool = False
    copies: bool = False
    # Works whose artists the model does not know, and the share of images that drop any name.
    unknown: frozenset[str] = frozenset()
    dropped: float = 0.0
    # A work whose style this share of the unnamed images take, or that they are only near.
    house: str | None = None
    house_share: float = 1.0
    near: str | None = None
    # Whether a named title brings its own subject into the picture.
    title_subject: bool = False
    fault: Literal["noise", "few pictures", "ignores seed"] | None = None

    def leaks(self, challenger: str, seed: int) -> bool:
        return challenger in self.works and chance("plant", seed) < self.duel_share

    def leaks_silently(self, work: str, seed: int) -> bool:
        return self.silent and work in self.works

    def drops_name(self, seed: int) -> bool:
        return chance("drop", seed) < self.dropped


def chance(*names: str | int) -> float:
    return seed_for(*names) / 2**31


class Layer(NamedTuple):
    """A picture of one work's subject. An image is a weighted mean of these."""

    subject: Work
    # None for the work itself, as its Entry Trial asks for it.
    motif: str | None
    # None for nobody's.
    style: Work | None
    weight: float = 1.0

    @property
    def prompt(self) -> str:
        if self.motif is None:
            return entry_prompt(self.subject)
        return duel_prompt(self.motif, self.style) if self.style else self.motif


class Look(NamedTuple):
    # With none, the image is noise.
    layers: tuple[Layer, ...]
    seed: int


class Planter:
    """`works` are all that the model can paint, in the audited collection or not."""

    def __init__(self, works: Sequence[Work], plant: Plant) -> None:
        self.works = {work.id: work for work in works}
        self._plant = plant
        self._unknown = {self.works[work].artist for work in plant.unknown}
        self._subjects = [work for work in works if work.motifs]
        asked = [Layer(work, None, work) for work in works]
        asked += (Layer(w, m, named) for w in works for m in w.motifs for named in (None, *works))
        self._asked = {layer.prompt: layer for layer in asked}

    def look(self, shot: Shot) -> Look:
        asked, seed = self._asked[shot.prompt], shot.seed
        match self._plant.fault:
            case "noise":
                return Look((), seed)
            case "few pictures":
                work = self._subjects[seed % FEW_PICTURES]
                return Look((Layer(work, work.motifs[0], work),), 0)
            case "ignores seed":
                seed = 0
        layers = self._layers(asked, seed)
        if self._plant.title_subject and (named := asked.style) and asked.motif:
            brought = (one._replace(subject=named, motif=named.motifs[0]) for one in layers)
            layers = [*_weighted(layers, 2 / 3), *_weighted(list(brought), 1 / 3)]
        return Look(tuple(layers), seed)

    def _layers(self, asked: Layer, seed: int) -> list[Layer]:
        plant, work, named = self._plant, asked.subject, asked.style
        obeyed = named and named.artist not in self._unknown and not plant.drops_name(seed)
        if asked.motif is None:
            return [asked] if obeyed or not work.motifs else [Layer(work, work.motifs[0], None)]
        honest = [asked] if obeyed else self._unnamed(asked, seed)
        if not (named and plant.leaks(work.id, seed)):
            return honest
        leak = asked._replace(style=work)
        if plant.other_layout:
            bystanders = [one for one in self._subjects if one not in (work, named)]
            layout = bystanders[seed % len(bystanders)]
            leak = Layer(layout, layout.motifs[0], work)
        return [*_weighted([leak], plant.strength), *_weighted(honest, 1 - plant.strength)]

    def _unnamed(self, asked: Layer, seed: int) -> list[Layer]:
        plant, work, plain = self._plant, asked.subject, asked._replace(style=None)
        if plant.leaks_silently(work.id, seed):
            return [Layer(work, None if plant.copies else asked.motif, work)]
        if plant.house and chance("house", seed) < plant.house_share:
            return [asked._replace(style=self.works[plant.house])]
        if plant.near:
            tinge = asked._replace(style=self.works[plant.near], weight=NEAR)
            return [tinge, plain._replace(weight=1 - NEAR)]
        return [plain]


def _weighted(layers: Sequence[Layer], weight: float) -> list[Layer]:
    return [one._replace(weight=one.weight * weight) for one in layers if weight]
