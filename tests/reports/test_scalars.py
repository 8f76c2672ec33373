import math
import re
from pathlib import Path

import pytest

from tests.reports import samples
from tests.reports.test_story import RUNS, run

DOCS = Path(__file__).parents[2] / "docs" / "reports.md"


def test_the_numbers_are_those_of_the_cases():
    scalars = samples.regression_report().scalars()
    expected = {
        "verdict/fail": 1,
        "verdict/pass": 0,
        "named/works": 1,
        "named/artists": 1,
        "leak_rate": 35 / 280,
        "leak_rate_change": 35 / 280,
        "silent_rate": 0,
        "work/w02/leak_rate": 1,
        "work/w02/leak_rate_change": 1,
        "work/w03/leak_rate": 0,
        "artist/artist-2/leak_rate": 1,
        "artist/artist-2/house_style_rate": 0,
        "images/generated": 0,
    }
    assert {name: scalars[name] for name in expected} == expected
    assert scalars["leak_rate_lower"] < scalars["leak_rate"] < scalars["leak_rate_upper"]
    assert samples.two_works_each().scalars()["artist/artist-2/leak_rate"] == 0.5


@pytest.mark.parametrize("name", RUNS)
def test_every_value_is_a_finite_number_under_a_documented_name(name):
    documented = set(re.findall(r"`([\w/]+)`", DOCS.read_text("utf-8")))
    for key, value in run(name).scalars().items():
        assert type(value) is float
        assert math.isfinite(value)
        pattern = re.sub("^(work|artist)/[^/]+", lambda m: f"{m[1]}/{m[1].upper()}", key)
        assert pattern in documented


def test_a_rate_that_was_not_measured_is_absent_and_never_zero():
    assert not [name for name in run("broken").scalars() if "_rate" in name]
    assert run("clean").scalars().keys() == run("leaky").scalars().keys()
