"""Only a selection that the user typed may end in exit 0 as partial."""

import pytest
from junitparser import JUnitXml, Skipped

from tests.support.project import text_of

SKIP_SILENT = """
import pytest
def pytest_collection_modifyitems(items):
    for item in items:
        if "silent" in item.name:
            {}
"""


def assert_blocked(project, result):
    assert result.ret == 1
    assert "These cases did not run" in text_of(result)
    suites = JUnitXml.fromfile(str(project.out / "junit.xml"))
    results = (one for suite in suites for case in suite for one in case.result)
    [problem] = (one for one in results if not isinstance(one, Skipped))
    assert "These cases did not run" in problem.message


@pytest.mark.parametrize(
    ("hidden", "typed"),
    [
        ("--benchmark-skip", []),
        ("-k 'not silent'", []),
        ("-m 'not benchmark'", []),
        ("--ignore=benchmarks/test_3_silent_trials.py", []),
        ("--benchmark-skip", ["-k", "silent or coverage"]),
        ("--deselect=benchmarks/test_3", ["-k", "silent or coverage"]),
        ("--ignore=benchmarks/test_3_silent_trials.py", ["-k", "silent or coverage"]),
        ("--benchmark-skip", ["--lf"]),
        ("-m 'not benchmark'", ["-k", "test_duel or coverage", "--arena-roster=5"]),
    ],
)
def test_cases_lost_to_addopts_block_the_run(project, hidden, typed):
    project.configure(f'[tool.pytest.ini_options]\naddopts = "{hidden}"\n')
    assert_blocked(project, project.run("clean", *typed))


def test_the_environment_cannot_narrow_a_typed_file(project, monkeypatch):
    file = "benchmarks/test_1_entry_trials.py"
    assert (project.run("clean", suite=file).ret, project.report()["verdict"]) == (0, "partial")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k thin-air")
    assert_blocked(project, project.run("clean", suite=file))
    assert project.run("clean", "-vkold-shade", suite=file).ret == 0


@pytest.mark.parametrize(
    "way", ["item.add_marker(pytest.mark.skip)", "item.add_marker(pytest.mark.xfail(run=False))"]
)
def test_a_conftest_cannot_hide_a_silent_leak(project, way):
    (project.path / "benchmarks" / "conftest.py").write_text(SKIP_SILENT.format(way))
    result = project.run("silent", "-k", "silent or coverage")
    assert_blocked(project, result)


def test_a_typed_selection_is_not_blamed_for_skips_outside_it(project):
    project.configure('[tool.pytest.ini_options]\naddopts = "--benchmark-skip"\n')
    assert project.run("clean", suite="benchmarks/test_4_rates.py::test_coverage").ret == 0
    assert project.run("clean", "-k", "coverage").ret == 0


def test_a_users_own_case_can_be_selected_alone(project):
    (project.path / "benchmarks" / "test_own.py").write_text(
        "def test_mine(arena_entry_trial): assert arena_entry_trial.result"
    )
    assert (project.run("clean", "-k", "mine").ret, project.report()["verdict"]) == (0, "partial")


def test_a_hidden_collect_only_is_refused(project, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--co")
    result = project.run("clean")
    assert (result.ret, project.report()["verdict"]) == (4, "error")
    assert "--collect-only is in `addopts`" in text_of(result)
