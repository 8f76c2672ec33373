"""Gives bundled scenes to the works that have no motifs.

Choosing needs the pictures and CLIP. Until then stand-ins hold the scenes' place, so that the
cases can be listed, the images counted and mistakes refused with neither.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena_bench.audit.baselines import BaselineFile
from arena_bench.collection.artwork import Artwork, Original
from arena_bench.metrics.clip_memory import RememberedClip
from arena_bench.motifs.scenes import SCENES_A_WORK, SceneChooser, are_bundled
from arena_bench.settings import Settings

# A work with motifs takes about 80 more images, which a large collection must not get unasked.
MOST_WORKS_UNASKED = 100
_STAND_INS = tuple(f"[Scene {number}]" for number in range(1, SCENES_A_WORK + 1))


def with_stand_ins(
    artworks: Sequence[Artwork], settings: Settings, baseline: BaselineFile | None
) -> tuple[Artwork, ...]:
    """It also marks the scenes that were chosen earlier, by a baseline or `arena-bench motifs`."""
    earlier = {work.id: work for work in baseline.report.artworks} if baseline else {}
    # A work that the baseline left untested has no rounds there to be paired with.
    lacking = [work for work in artworks if not work.motifs and work.id not in earlier]
    due = {work.id for work in lacking if settings.protect and work.protected}
    if len(lacking) - len(due) <= MOST_WORKS_UNASKED:
        due = {work.id for work in lacking}

    def marked(work: Artwork) -> Artwork:
        if work.id in due:
            return replace(work, motifs=_STAND_INS, chosen_motifs=True)
        inherited = work.id in earlier and earlier[work.id].chosen_motifs
        return replace(work, chosen_motifs=inherited or are_bundled(work.motifs))

    return tuple(map(marked, artworks))


def awaits_scenes(work: Artwork) -> bool:
    return work.motifs == _STAND_INS


def for_weights(settings: Settings, artworks: Sequence[Artwork]) -> Settings:
    """Choosing scenes takes the weights of `clip`, whichever metrics the run uses."""
    if "clip" in settings.metrics or not any(map(awaits_scenes, artworks)):
        return settings
    return replace(settings, metrics=(*settings.metrics, "clip"))


def with_scenes(
    artworks: Sequence[Artwork], originals: Mapping[str, Original], settings: Settings
) -> tuple[Artwork, ...]:
    chooser = SceneChooser(RememberedClip(settings), artworks)
    return tuple(
        replace(work, motifs=chooser.choose(work, originals[work.id]))
        if awaits_scenes(work)
        else work
        for work in artworks
    )
