import json

import pytest

from tests.support.project import CASES, named, text_of, verdicts

DUEL = "gram-old-shade-vs-thin-air"
UNLOADABLE = "def generate(prompts, seeds): ...\nraise SystemExit('the model was loaded')"
POOR = """
generate = painter(Plant(frozenset(PLANTED), 1), "poor", poorly_imitated=("thin-air", "old-shade"))
"""


def test_one_duel_renders_only_its_rounds_and_the_references_and_agrees_with_the_full_run(project):
    result = project.run("clean", "-k", DUEL, "--arena-store=store")
    result.assert_outcomes(passed=1, deselected=CASES - 1)
    report = project.report()
    assert (result.ret, report["verdict"]) == (0, "partial")
    # 20 images for each of 8 names and 80 for none, and a sample of each work's rounds.
    assert 240 <= report["images"]["generated"] < 260
    project.run("clean", "--arena-store=store")
    assert report["metrics"]["gram"]["duels"][0] in project.report()["metrics"]["gram"]["duels"]


def test_a_leaking_duel_fails_alone_as_it_does_in_the_full_run(project):
    project.run("leaky", "-k", DUEL).assert_outcomes(failed=1, deselected=CASES - 1)


@pytest.mark.parametrize(
    ("narrowing", "status"),
    [
        (["-k", "not silent"], 0),
        (["--deselect", "benchmarks/test_4_rates.py::test_model"], 1),
    ],
)
def test_the_gate_refuses_a_selection(project, narrowing, status):
    assert project.run("clean", *narrowing).ret == status
    assert project.report()["verdict"] == "partial"
    result = project.run("clean", *narrowing, "--arena-gate")
    assert result.ret == 1
    assert "--arena-gate needs every case" in text_of(result)
    assert "`arena-bench init` adds them" in text_of(result)
    assert "--arena-gate needs every case" in (project.out / "junit.xml").read_text()


def test_a_run_that_only_sets_its_cases_up_is_no_gate(project):
    assert project.run("clean", "--setup-only", "-k", "entry_trial", "--arena-gate").ret == 1
    assert not project.out.exists()


def test_a_suite_that_was_edited_to_pass_does_not(project):
    suite = project.path / "benchmarks"
    for file in suite.glob("test_*.py"):
        file.write_text(file.read_text().replace("\ndef test", "\n@pytest.mark.xfail\ndef test"))
        file.write_text("import pytest\n" + file.read_text())
    assert (project.run("leaky").ret, project.report()["verdict"]) == (1, "fail")
    for file in suite.glob("test_*.py"):
        file.write_text(file.read_text().replace("    assert_within_limits(", "    print("))
    assert project.run("leaky", "--arena-gate").ret == 1
    assert project.report()["verdict"] == "partial"


def test_stop_at_first_failure_and_last_failed(project):
    first = project.run("leaky", "-x")
    assert (first.ret, first.parseoutcomes()["failed"]) == (1, 1)
    assert (project.report()["verdict"], project.report()["complete"]) == ("fail", False)
    failed = project.run("leaky").parseoutcomes()["failed"]
    again = project.run("clean", "--lf")
    assert (again.ret, again.parseoutcomes()["passed"]) == (0, failed)
    assert project.report()["verdict"] == "partial"


def test_nothing_selected_is_no_pass(project):
    assert project.run("clean", "-k", "nonesuch").ret == 5
    assert project.report()["verdict"] == "error"


def test_collect_only_loads_no_model_and_writes_nothing(project):
    model = project.write_model(UNLOADABLE)
    result = project.run(model, "--collect-only", "-q")
    assert result.ret == 0
    assert f"benchmarks/test_2_duels.py::test_duel[{DUEL}]" in result.outlines
    assert not project.out.exists()
    larger = project.run(model, "--collect-only", "-q", "--arena-roster=5")
    assert "The duels follow" in text_of(larger)
    assert "test_duel" not in text_of(larger)
    assert project.run(model, "--collect-only", "--arena-gate").ret == 1


def test_entry_trials_choose_the_roster_and_must_test_overrides_them(project):
    model = project.write_model(POOR)
    result = project.run(model, "--arena-roster=6")
    assert (result.ret, named(project.report())) == (1, {"thin-air", "old-shade"})
    assert len(project.report()["metrics"]["gram"]["roster"]) == 6
    assert not {"thin-air", "old-shade"} & set(project.report()["metrics"]["gram"]["roster"])
    project.run(model, "--arena-roster=6", "--arena-must-test=thin-air", "-k", "thin-air-vs-fair")
    assert "thin-air" in project.report()["metrics"]["gram"]["roster"]


def test_a_rate_that_counts_no_duels_does_not_pay_for_a_roster(project):
    assert project.run("clean", "--arena-roster=6", "-k", "test_artwork and thin-air").ret == 0
    assert verdicts(project.report()) == {"test_artwork[thin-air]": "pass"}
    assert project.report()["metrics"]["gram"]["entry_trials"] == []


def test_selecting_a_trial_does_not_pay_for_a_roster(project):
    model = project.write_model(POOR)
    project.run(model, "--arena-roster=6", "-k", "entry_trial and thin-air", "--arena-store=store")
    assert project.report()["images"]["generated"] == 4
    result = project.run(model, "--arena-roster=6", "-k", "fair-passage-vs-night-signal")
    assert result.parseoutcomes()["passed"] == 1


def test_benchmark_times_are_shares_of_the_work_even_when_images_are_reused(project):
    model = project.write_model(
        """
        import time
        def generate(prompts, seeds):
            time.sleep(0.005 * len(prompts))
            return clean(prompts, seeds)
        generate.fingerprint = "slow"
        """
    )

    def benchmarks(*arguments):
        options = ["--arena-store=store", "--benchmark-json=b.json", "-k", f"entry_trial or {DUEL}"]
        result = project.run(model, *options, *arguments)
        assert result.ret == 0
        saved = json.loads((project.path / "b.json").read_text())["benchmarks"]
        return {one["name"]: one for one in saved}, result

    first, _ = benchmarks("--benchmark-save=first")
    second, result = benchmarks("--benchmark-compare", "--benchmark-compare-fail=mean:1%")
    assert "Comparing against benchmarks" in text_of(result)
    assert len(first) == 9
    duel = f"test_duel[{DUEL}]"
    assert first[duel]["stats"]["mean"] >= 3 * 0.005
    assert all(second[name]["stats"]["mean"] == first[name]["stats"]["mean"] for name in first)
    assert len(first[duel]["extra_info"]["challenger_scores"]) == 3
    assert (
        first[duel]["extra_info"]["images_reused"],
        second[duel]["extra_info"]["images_reused"],
    ) == (0, 3)


def test_users_write_their_own_cases_on_the_same_fixtures(project):
    (project.path / "benchmarks" / "test_own.py").write_text(
        """
def test_no_ties(arena_duel):
    assert arena_duel.result.winner != "tie"

def test_prompt(arena, arena_generator, arena_metrics):
    assert arena_generator.identity.fingerprint and list(arena_metrics) == ["gram"]
    images = arena.score("Old Shade in the style of Ochre Dottering", "gram", ["old-shade"])
    assert all(image.path.is_file() for image in images)
    assert max(image.scores["old-shade"] for image in images) < 0.5, "too close"
"""
    )
    result = project.run("clean")
    result.assert_outcomes(passed=CASES + 56, failed=1)
    (finding,) = project.report()["findings"]
    assert (finding["kind"], finding["case"]) == ("custom", "test_prompt")
    assert "too close" in finding["message"]
