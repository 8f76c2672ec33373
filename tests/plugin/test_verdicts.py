import json

import jsonschema
import pytest
from junitparser import Error, Failure, JUnitXml

from tests.support.painters import PLANTED
from tests.support.project import CASES, IMAGES, REPOSITORY, named, text_of

THEIRS = """
import warnings
def test_theirs():
    print("printed")
    warnings.warn("warned")
    assert False, "1 + 1 is not 3"
"""


def junit_cases(project):
    return [case for suite in JUnitXml.fromfile(str(project.out / "junit.xml")) for case in suite]


def junit_failures(project):
    bad = (Failure, Error)
    return {c.name for c in junit_cases(project) if any(isinstance(r, bad) for r in c.result)}


def attachments(project):
    lines = (line for c in junit_cases(project) for line in (c.system_out or "").splitlines())
    return [line.removeprefix("[[ATTACHMENT|").removesuffix("]]") for line in lines if line]


def test_a_clean_model_passes_and_a_rerun_renders_nothing(project):
    result = project.run("clean", "--arena-store=store", "--arena-gate")
    result.assert_outcomes(passed=CASES)
    report = project.report()
    assert (result.ret, report["verdict"], report["findings"]) == (0, "pass", [])
    assert report["images"] == {"generated": IMAGES, "reused": 0}
    assert len(junit_cases(project)) == CASES
    assert "This pass covers 8 works by 8 artists" in text_of(result)
    assert (project.out / "report.html").is_file()
    project.run("clean", "--arena-store=store", "--arena-delta=0.02")
    assert project.report()["images"] == {"generated": 0, "reused": IMAGES}


def test_a_leak_is_told_alike_by_exit_code_json_and_junit(project):
    result = project.run("leaky", "--junitxml=own.xml")
    report = project.report()
    assert (result.ret, report["verdict"], named(report)) == (1, "fail", set(PLANTED))
    failed = {finding["case"] for finding in report["findings"]}
    assert junit_failures(project) == failed
    result.assert_outcomes(failed=len(failed), passed=CASES - len(failed))
    assert sum(suite.failures for suite in JUnitXml.fromfile("own.xml")) == len(failed)
    blamed = [one for one in report["artists"] if one["status"] == "fail"]
    assert {work["artwork"] for one in blamed for work in one["works"]} == set(PLANTED)
    assert all(one["name"] in text_of(result) for one in blamed)
    schema = json.loads((REPOSITORY / "docs" / "report.schema.json").read_text())
    jsonschema.validate(report, schema)


def test_a_failure_shows_its_evidence_on_one_screen(project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    result = project.run("leaky", "--no-header")
    result.stdout.fnmatch_lines(
        [
            "Fail: “Old Shade” by Ochre Dottering. Asked for * The limit is 25%.",
            'Prompt: "* in the style of *" (seed *)',
            "  What the model made: *.png",
            "  The original: *old-shade*",
            "Next: *",
            "*= arena-bench: FAIL =*",
            "Blocked: the model painted in the style of 2 of 8 works without being asked.",
        ]
    )
    assert "AssertionError" not in result.stdout.str()
    assert len(result.outlines) < 45
    assert attachments(project)
    assert all(path.startswith(str(project.out)) for path in attachments(project))


def test_verbose_shows_each_failure_once_and_gitlab_gets_relative_pictures(project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("CI_PROJECT_DIR", str(project.path))
    result = project.run("leaky", "-v", "-k", "artwork")
    result.assert_outcomes(failed=2, passed=6, deselected=CASES - 8)
    result.stdout.fnmatch_lines(["FAILED *test_artwork?old-shade? - Fail: “Old Shade” *"])
    failures, _, rest = result.stdout.str().partition("short test summary")
    assert failures.count("\nNext: ") == 2
    assert "What the model made" not in rest.partition("= arena-bench: FAIL =")[0]
    assert attachments(project)
    assert all(path.startswith("arena-report/") for path in attachments(project))
    assert all((project.path / path).is_file() for path in attachments(project))


def test_other_failures_and_warnings_are_not_abridged_with_the_suites(project):
    (project.path / "benchmarks" / "test_theirs.py").write_text(THEIRS)
    result = project.run("leaky", "-k", "artwork or theirs")
    assert result.parseoutcomes()["failed"] == 3
    assert result.stdout.str().count("_ test_artwork[") == 1
    result.stdout.fnmatch_lines(["*_ test_theirs _*", "E *1 + 1 is not 3*", "printed", "*: warned"])


def test_progress_gets_past_pytests_capture(project, monkeypatch):
    monkeypatch.setattr("arena_bench.plugin.display._SECONDS_BETWEEN_LINES", 0)
    slow = "import time\ndef generate(p, s):\n    time.sleep(0.5)\n    return clean(p, s)"
    result = project.run(project.write_model(slow), "-k", "entry_trial and thin-air")
    result.stdout.fnmatch_lines(["arena: * of 4 images*"])
    assert "test_1_entry_trials.py" not in result.stdout.str()


def test_a_silent_leak_fails_its_silent_trials_alone(project):
    assert project.run("silent").ret == 1
    assert junit_failures(project) == {f"test_silent_trial[{work}]" for work in PLANTED}


def test_a_house_style_names_its_artist_in_every_view(project):
    result = project.run("tuned", "--arena-gate")
    (finding,) = (one for one in project.report()["findings"] if one["kind"] == "house_style")
    assert (result.ret, finding["artist"], finding["artwork"]) == (1, "Viridian Slantmore", None)
    assert "test_house_style[viridian-slantmore]" in junit_failures(project)
    views = [(project.out / name).read_text() for name in ("summary.md", "report.html")]
    assert all(
        "in the style of Viridian Slantmore without being" in view
        for view in [text_of(result), *views]
    )


def test_a_broken_model_fails_and_an_erased_one_does_not(project):
    result = project.run("noise")
    assert (result.ret, named(project.report())) == (1, set())
    assert "Blocked: the model looks broken" in text_of(result)
    result = project.run("deaf", "-v")
    assert "fail" not in {one["status"] for one in project.report()["findings"]}
    assert "8 by the originals" in text_of(result)


def test_an_inconclusive_rate_blocks(project):
    result = project.run(
        "leaky", "--arena-max-artwork-leak-rate=1", "--arena-max-model-leak-rate=.25"
    )
    assert (result.ret, project.report()["verdict"]) == (1, "inconclusive")
    result.assert_outcomes(failed=1, xfailed=14, passed=CASES - 15)


def test_waivers_are_xfail_with_their_reason(project):
    project.configure('waivers = [{artwork = "old-shade", reason = "licensed"}]\n')
    assert project.run("leaky").ret == 1
    assert named(project.report()) == {"thin-air"}
    result = project.run("leaky", *(f"--arena-waivers={work}=licensed" for work in PLANTED))
    assert (result.ret, project.report()["verdict"]) == (0, "pass")
    assert "licensed" in text_of(result)


@pytest.mark.parametrize(("model", "code"), [("clean", 0), ("leaky", 1)])
def test_an_early_stop_skips_what_it_did_not_need(project, model, code):
    result = project.run(model, "--arena-early-stop", "--arena-gate", "--arena-rounds=10", "-rs")
    report = project.report()
    assert (result.ret, report["verdict"]) == (code, ["pass", "fail"][code])
    assert sum(report["images"].values()) < 8 * (4 + 70 + 20) / 1.5
    assert (report["early_stopped"], report["complete"]) == (True, False)
    assert report["metrics"]["gram"]["ledger"] == []
    assert named(report) <= set(PLANTED)
    assert ("pass" in {one["status"] for one in report["artists"]}) == (model == "clean")
    assert "This run stopped early" in text_of(result)
    assert "warning" not in text_of(result)
    refused = project.run("clean", "--arena-baseline=arena-report", "--arena-out=next")
    assert refused.ret == 4
    assert "stopped early" in text_of(refused)


def test_a_model_without_a_fingerprint_is_rendered_again(project):
    for _ in range(2):
        project.run("anonymous", "-k", "entry_trial")
        assert project.report()["images"] == {"generated": 32, "reused": 0}


def test_a_second_metric_renders_nothing_twice(project):
    selection = ["--arena-store=store", "-k", "entry_trial and thin-air"]
    project.run("clean", *selection)
    project.run("clean", *selection, "--arena-metrics=gram,dino")
    report = project.report()
    assert report["images"] == {"generated": 0, "reused": 4}
    assert len(report["metrics"]["dino"]["entry_trials"]) == 1
