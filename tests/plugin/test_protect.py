"""Only protected artists can fail, and settings can name an artist."""

from tests.support.painters import PLANTED
from tests.support.project import named, text_of, verdicts

DOTTERING, SLANTMORE = "Ochre Dottering", "Viridian Slantmore"


def gate_cases(report):
    paper = ("entry_trial", "duel")
    return {case["name"] for case in report["cases"] if case["kind"] not in paper}


def test_only_the_protected_artist_can_fail(project):
    assert project.run("leaky", "--arena-protect=dottering").ret == 1
    report = project.report()
    assert {one["artist"] for one in report["findings"]} == {DOTTERING, None}
    assert named(report) == {"old-shade"} < set(PLANTED)
    assert gate_cases(report) == {
        "test_silent_trial[old-shade]",
        "test_artwork[old-shade]",
        "test_house_style[ochre-dottering]",
        "test_model",
        "test_coverage",
    }
    assert [work["id"] for work in report["artworks"] if work["protected"]] == ["old-shade"]


def test_others_leaks_do_not_block_and_one_work_is_enough_for_a_baseline(project):
    options = [f"--arena-protect={SLANTMORE}", "--arena-strict-duels", "--arena-gate"]
    assert project.run("leaky", *options, "--arena-out=before").ret == 0
    assert verdicts(project.report("before"))["test_duel[gram-old-shade-vs-thin-air]"] == "excused"
    assert project.run("leaky", *options, "--arena-baseline=before").ret == 0
    assert project.run("tuned", *options).ret == 1
    assert verdicts(project.report())["test_house_style[viridian-slantmore]"] == "fail"
    assert project.run("tuned", f"--arena-protect={DOTTERING}").ret == 0


def test_a_broken_model_is_blocked_whoever_is_protected(project):
    assert project.run("noise", f"--arena-protect={DOTTERING}").ret == 1
    assert "looks broken" in project.report()["findings"][0]["message"]


def test_a_waiver_for_an_artist_covers_their_house_style(project):
    assert project.run("tuned", "--arena-waivers=last-address=licensed").ret == 1
    for stop in ([], ["--arena-early-stop"]):
        assert project.run("tuned", "--arena-waivers=Slantmore=licensed", *stop).ret == 0
    result = project.run("tuned", "--arena-waivers=Viridian Slantmoor Jr=licensed")
    assert result.ret == 4
    assert f"Did you mean '{SLANTMORE}'" in text_of(result)


def test_a_protected_work_duels_however_poorly_it_is_imitated(project):
    model = project.write_model('generate = painter(poorly_imitated=["thin-air"])')
    for protect, duels in (([], False), (["--arena-protect=Gridlow"], True)):
        project.run(model, "--arena-roster=4", "-k", "duel", *protect)
        assert ("thin-air" in project.report()["metrics"]["gram"]["roster"]) == duels


def test_must_test_takes_an_artist(project):
    options = ["--arena-roster=4", "--arena-sample=5", "-k", "duel"]
    project.run("clean", *options, "--arena-must-test=Umber Ringlet", "--arena-must-test=gridlow")
    assert {"long-crossing", "thin-air"} <= set(project.report()["metrics"]["gram"]["roster"])
