"""Whatever settings and baselines hold, the answer is a result or a named error."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_bench import limits
from arena_bench.audit.baselines import inherit_settings, read_baseline
from arena_bench.errors import InputError
from arena_bench.options import FIELDS
from arena_bench.reports.reading import read_report, report_json
from arena_bench.reports.wording import named_works
from arena_bench.settings import Settings
from arena_bench.settings_reader import checked_value, read_settings
from tests.support.simulation import World, make_works, report_of

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner, max_size=3)
    ),
    max_leaves=5,
)
WORLD = World(make_works(5))
SMALL = {"rounds": 5, "silent_images": 6, "entry_images": 1}
BASELINE = report_json(report_of(WORLD, **SMALL))


def named_error(read):
    try:
        return read()
    except InputError as error:
        return str(error)


@settings(max_examples=400)
@given(st.sampled_from(list(FIELDS)), values)
def test_any_value_of_any_setting(name, value):
    answer = named_error(lambda: read_settings({name: value}, None))
    if isinstance(answer, str):
        assert name.replace("_", "-") in answer
    else:
        assert getattr(answer, name) == checked_value(name, value)


@given(
    st.sampled_from([b"", b"[tool.arena-bench]\n", b"tool = ", b"[tool]\narena-bench = "]),
    st.binary(max_size=20) | values.map(lambda v: json.dumps(v).encode()),
)
def test_any_project_file(tmp_path, start, rest):
    (tmp_path / "pyproject.toml").write_bytes(start + rest)
    answer = named_error(lambda: read_settings({}, tmp_path / "pyproject.toml"))
    assert isinstance(answer, Settings) or "pyproject.toml" in answer


@pytest.mark.parametrize(
    "text",
    [
        '[tool.arena-bench]\nmetrics = ["gram", "dino"]\nmax_model_leak_rate = 0.05\n',
        '\ufeff[tool.arena_bench]\r\nMetrics = "Gram, DINO"\r\nmax-model-leak-rate = "0.05"\r\n',
        '[ArenaBench]\nmetrics = "gram,dino"\nmax_model_leak_rate = 5e-2\n',
    ],
)
def test_settings_as_people_type_them(tmp_path, text):
    (tmp_path / "pyproject.toml").write_text(text, "utf-8")
    read = read_settings({}, tmp_path / "pyproject.toml")
    assert (read.metrics, read.max_model_leak_rate) == (("gram", "dino"), 0.05)


@settings(max_examples=80)
@given(st.data())
def test_any_damage_to_a_baseline(tmp_path, data):
    report = node = json.loads(BASELINE)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    if data.draw(st.booleans()):
        del node[key]
    else:
        node[key] = data.draw(values)
    (tmp_path / "report.json").write_text(json.dumps(report))
    with suppress(InputError):
        baseline = read_baseline(tmp_path)
        inherit_settings(Settings(), baseline)
        assert named_works(report_of(WORLD, baseline.report, **SMALL)) == []


@given(st.integers(0, len(BASELINE) - 1))
def test_a_baseline_cut_short_anywhere(tmp_path, length):
    (tmp_path / "report.json").write_bytes(BASELINE[:length])
    with pytest.raises(InputError, match=r"report\.json cannot be read"):
        read_baseline(tmp_path)


def test_an_oversized_report_is_refused_unread(tmp_path):
    with (tmp_path / "report.json").open("wb") as file:
        file.truncate(limits.MAX_REPORT_BYTES + 1)
    with pytest.raises(InputError, match="the limit for a report"):
        read_report(tmp_path)
