import os
import re
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import matplotlib
import pytest

from arena_bench.reports.page.charts import Axis, Dot, line_chart
from tests.reports import samples, verdicts

NAMES = ("$5 and $\\nonsense{", "_hidden", "</svg><b>&amp;", "神奈川沖浪裏 🌊", "#000001")


def chart():
    lines = {name: [(0, place), (1, None), (2, 0)] for place, name in enumerate(NAMES)}
    dots = [Dot(1, place, name, marked=place == 1) for place, name in enumerate(NAMES)]
    with warnings.catch_warnings(action="error"):
        return line_chart(Axis("x"), Axis("y"), lines, dots)


@pytest.mark.parametrize("scores", [[0.9], [0.9, 0.9], [0.99999, 0.999995, 1], [-100, 0, 1e-300]])
def test_any_scores_are_drawn_in_order_within_the_frame(scores):
    with warnings.catch_warnings(action="error"):
        svg = line_chart(Axis("x"), Axis("y"), {}, [Dot(score, 1, "a work") for score in scores])
    places = [float(one.get("x")) for one in ElementTree.fromstring(svg).iterfind(".//use[title]")]
    assert len(places) == len(scores)
    assert [0, *places, 400] == sorted([0, *places, 400])


def test_names_stay_text_and_every_colour_follows_the_page():
    svg = ElementTree.fromstring(chart())
    assert tuple(one.text for one in svg.iter("text"))[-len(NAMES) :] == NAMES
    assert tuple(one.text for one in svg.iter("title")) == NAMES
    assert (svg.get("aria-label"), svg.find(".//style")) == ("y by x", None)
    assert not [one for one in svg.iter() if re.search("#[0-9a-f]{6}", one.get("style", ""))]


def test_the_users_own_style_neither_changes_a_chart_nor_is_changed():
    plain = chart()
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "pink", "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert chart() == plain
        assert repr(matplotlib.rcParams.copy()) == repr(before)


def test_a_redraw_loads_no_torch_no_pyplot_and_matplotlib_only_for_a_chart(tmp_path):
    script = """
import sys
from arena_bench.cli.main import main
assert main(["report", sys.argv[1]]) == 0 and "matplotlib" not in sys.modules
assert main(["report", sys.argv[2]]) == 0 and "matplotlib" in sys.modules
assert not {"torch", "matplotlib.pyplot"} & sys.modules.keys()
"""
    reports = (verdicts.stopped_early(), verdicts.inconclusive())
    folders = [samples.saved(one, tmp_path / str(n)) for n, one in enumerate(reports)]
    # As a notebook passes it on, to an environment that lacks it.
    notebook = os.environ | {"MPLBACKEND": "a-backend-that-is-not-installed"}
    subprocess.run([sys.executable, "-c", script, *folders], env=notebook, check=True)
