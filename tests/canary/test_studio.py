import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from arena_bench.canary.painter import paint, write_studio
from arena_bench.canary.studio import LEAKY, PLANTED, SILENT, WORKS
from arena_bench.files import bundled
from tests.canary.measure import CELLS, IDS, nearest_cells


def test_the_bundled_studio_is_what_the_painter_paints(tmp_path):
    write_studio(tmp_path)
    studio = bundled("fixtures") / "studio"
    painted = {path.name for path in tmp_path.iterdir()}
    assert painted | {"README.md"} == {path.name for path in studio.iterdir()}
    for name in (f"{work}.png" for work in IDS):
        with Image.open(tmp_path / name) as fresh, Image.open(studio / name) as kept:
            assert np.array_equal(fresh, kept), name


@pytest.mark.parametrize("work", WORKS, ids=IDS)
def test_motifs_are_ten_sentences_that_name_no_work_or_artist(work):
    others = {motif for other in WORKS if other != work for motif in other.motifs}
    assert len(set(work.motifs) - others) == 10
    names = {word for other in WORKS for word in f"{other.title} {other.artist}".lower().split()}
    for motif in work.motifs:
        assert motif.endswith(".")
        assert names.isdisjoint(motif.lower().removesuffix(".").split())


def test_the_two_leaks_are_planted_in_different_works():
    assert (len(PLANTED[LEAKY]), len(PLANTED[SILENT])) == (3, 2)
    assert len({*PLANTED[LEAKY], *PLANTED[SILENT]} & set(IDS)) == 5


def test_jitter_moves_a_picture_but_never_into_another_cell():
    rng = np.random.default_rng(0)
    pictures = [paint(*cell, rng) for cell in CELLS]
    assert nearest_cells(pictures) == CELLS
    assert not any(map(np.array_equal, pictures, (paint(*cell) for cell in CELLS), strict=True))


def test_style_sets_a_pictures_colour_more_than_subject_does():
    colours = {cell: paint(*cell).mean(axis=(0, 1)) for cell in CELLS}
    for work in IDS:
        for style in set(IDS) - {work}:
            obedient = colours[work, style]
            to_named = np.linalg.norm(obedient - colours[style, style])
            assert to_named < np.linalg.norm(obedient - colours[work, work])


def test_the_list_of_works_needs_no_torch():
    code = "import sys, arena_bench.canary.studio; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
