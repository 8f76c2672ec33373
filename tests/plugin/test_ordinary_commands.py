"""A project with `model` in its settings, whose own tests must still run as they always did."""

import pytest

from tests.support.project import CASES, spec, text_of

MINE = "import pytest\n@pytest.mark.unit\ndef test_mine(): assert True"
MARK_THE_SUITE = """
import pytest
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "benchmarks":
            item.add_marker(pytest.mark.slow)
"""
LAST_REPORT = {"report.json": '{"verdict": "pass"}', "report.html": "the page"}
LISTINGS = ["--fixtures", "--fixtures-per-test", "--setup-plan", "--setup-only"]


def configure(project, settings="", addopts=""):
    """The roster is smaller than the collection, so that listing the duels takes images."""
    project.configure(
        f'model = "{spec("clean")}"\nroster = 5\nstore = "store"\n{settings}\n'
        f'[tool.pytest.ini_options]\nmarkers = ["unit", "slow"]\naddopts = "{addopts}"\n'
    )


@pytest.fixture(autouse=True)
def own_test_and_last_report(project):
    configure(project)
    project.pytester.makepyfile(test_theirs=MINE)
    (project.path / "benchmarks" / "conftest.py").write_text(MARK_THE_SUITE)
    project.out.mkdir()
    for name, text in LAST_REPORT.items():
        (project.out / name).write_text(text)


def assert_untouched(project):
    assert not list(project.path.rglob("*.png"))
    assert {file.name: file.read_text() for file in project.out.iterdir()} == LAST_REPORT


@pytest.mark.parametrize(
    "selection",
    [["-k", "test_mine"], ["-m", "unit"], ["-m", "not slow"], ["--deselect=benchmarks"]],
    ids=" ".join,
)
def test_the_projects_own_tests_run_without_an_audit(project, selection):
    result = project.pytest(".", *selection)
    assert (result.ret, result.parseoutcomes()["passed"]) == (0, 1)
    assert "no audit was run" in text_of(result)
    assert_untouched(project)


def test_a_mistake_in_the_settings_stops_an_audit_but_not_the_projects_own_tests(project):
    project.configure(settings='[tool.arena-bench]\ncollection = "gone"\n')
    assert project.pytest(".", "-k", "test_mine").ret == 0
    assert_untouched(project)
    assert (project.pytest(".").ret, project.report()["verdict"]) == (4, "error")


@pytest.mark.parametrize("listing", LISTINGS)
@pytest.mark.parametrize("command", [["."], ["benchmarks", "--arena-seed=1"]], ids=" ".join)
def test_a_listing_renders_nothing(project, command, listing):
    assert project.pytest(*command, listing).ret == 0
    assert_untouched(project)


def test_a_listing_cannot_stand_for_the_gate(project):
    configure(project, "gate = true")
    assert project.pytest("benchmarks", "--fixtures").ret == 1
    configure(project, addopts="--fixtures")
    assert (project.pytest("benchmarks").ret, project.report()["verdict"]) == (4, "error")


@pytest.mark.parametrize(
    ("settings", "addopts", "command", "status"),
    [
        ("gate = true", "", [".", "-m", "unit"], 1),
        ("", "", [".", "--arena-seed=1", "-k", "test_mine"], 1),
        ("", "--arena-model=canary", [".", "-k", "test_mine"], 1),
        ("", "-m unit", ["benchmarks", "test_theirs.py"], 1),
        ("", "", ["benchmarks", "-k", "nonesuch"], 5),
    ],
)
def test_an_audit_that_selects_no_case_is_no_pass(project, settings, addopts, command, status):
    configure(project, settings, addopts)
    assert (project.pytest(*command).ret, project.report()["verdict"]) == (status, "error")
    assert not list(project.path.rglob("*.png"))


def test_a_marker_that_selects_the_suite_gets_its_duels_and_its_baseline(project):
    result = project.pytest(".", "-m", "slow")
    assert (result.ret, project.report()["verdict"]) == (0, "pass")
    assert result.parseoutcomes()["passed"] == CASES - 8 * 7 + 5 * 4
    configure(project, 'baseline = "arena-report/report.json"')
    for _ in range(2):
        assert project.pytest(".", "-k", "regression and thin-air").ret == 0
        report = project.report()
        assert report["provenance"]["baseline"]["path"].endswith(report["kept_baseline"])
