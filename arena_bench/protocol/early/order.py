"""The order in which a case's images are drawn. It is fixed before any is seen."""

from collections.abc import Iterable
from itertools import islice

from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.turns import grouped


def in_drawing_order(plan: Plan, scenes: Iterable[Scene]) -> list[Scene]:
    """Any first part has each work in its due share, and its defenders and motifs in turn.

    The judge's references are the first images in this order, so they count for the cases too.
    """
    places = {}
    for work, own in grouped(scenes, lambda scene: scene.work).items():
        for place, scene in enumerate(_of_one_work(plan, work, own)):
            places[scene] = (place + 0.5) / len(own), plan.references.turn_of[work]
    return sorted(places, key=places.__getitem__)


def _of_one_work(plan: Plan, work: str, scenes: list[Scene]) -> list[Scene]:
    if scenes[0].defender is None:
        return scenes
    spread = islice(plan.references.spread(work), len(scenes))
    turns = {scene: turn for turn, scene in enumerate(spread)}
    return sorted(scenes, key=lambda scene: (turns.get(scene, len(scenes)), scene.shot.seed))
