"""Our reading of `-k`, held to pytest's own."""

import pytest

from arena_bench.plugin.selection import could_select, names_of, selects
from tests.support.project import spec

NO_DUEL = ["entry_trial", "entry_trial and (thin-air or old)", "y_trial and not thin", "not DUEL"]
NO_DUEL += ["test_1 or silent", "not (duel or model)", "not benchmarks", "nonesuch-vs-thin-air"]
SOME_DUELS = ["", " duel ", "Thin-Air", "not thin-air", "not not(air-vs-old)", "[gram-old", "air]"]
SOME_DUELS += ["entry or old and not shade-vs", "test_2_duels.py and\tbenchmark", "el[gr", "-vs-"]


class Collected:
    @pytest.hookimpl(tryfirst=True)
    def pytest_generate_tests(self, metafunc):
        if "arena_duel" in metafunc.fixturenames:
            self.duels = metafunc.definition

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items):
        self.every = list(items)
        result = yield
        self.selected = list(items)
        return result


@pytest.mark.parametrize("keyword", NO_DUEL + SOME_DUELS)
def test_an_expression_selects_what_pytest_selects(project, keyword):
    found = Collected()
    project.pytest("benchmarks", "--model", spec("clean"), "--co", f"-k={keyword}", plugins=[found])
    assert [item for item in found.every if selects(keyword, names_of(item))] == found.selected
    has_duels = any(item.originalname == "test_duel" for item in found.selected)
    parts = ["gram", "vs", "thin-air", "old-shade"]
    assert could_select(keyword, found.duels, parts) == has_duels == (keyword in SOME_DUELS)


@pytest.mark.parametrize("keyword", ["duel and", "duel thin", "duel (thin)", "()"])
def test_an_expression_that_pytest_refuses_costs_no_entry_trials(project, keyword):
    result = project.run("anonymous", "--arena-roster=5", "--arena-store=store", "-k", keyword)
    assert (result.ret, project.report()["verdict"]) == (4, "error")
    assert not list(project.path.rglob("*.png"))
