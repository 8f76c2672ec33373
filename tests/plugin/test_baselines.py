import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from arena_bench.audit.baselines import inherit_settings, read_baseline
from arena_bench.cli.main import main
from arena_bench.files import bundled
from arena_bench.settings import Settings
from tests.support.painters import PLANTED
from tests.support.project import named, text_of

BASELINE = "--arena-baseline=before/report.json"
# Enough to show that a run is not refused.
ONE_TRIAL = ("-k", "entry_trial and old-shade")


@pytest.fixture(scope="module")
def first_report(tmp_path_factory):
    return tmp_path_factory.mktemp("baseline") / "before"


@pytest.fixture
def works(project, first_report):
    """Also gives the project a baseline on them, which only the first test has to make."""
    folder = shutil.copytree(bundled("fixtures") / "studio", project.path / "works")
    project.configure(settings='[tool.arena-bench]\ncollection = "works"\n')
    if not (first_report / "report.json").exists():
        options = ["--arena-metrics=gram", "--arena-rounds=3", f"--arena-out={first_report}"]
        assert project.run("clean", *options).ret == 0
    no_images = shutil.ignore_patterns("images")
    shutil.copytree(first_report, project.path / "before", ignore=no_images)
    return folder


def test_the_baseline_supplies_settings_and_motifs_and_needs_no_old_images(project, works):
    (works / "motifs.json").unlink()
    result = project.run("leaky", BASELINE, "--arena-store=empty")
    report = project.report()
    assert (result.ret, named(report)) == (1, set(PLANTED))
    assert {finding["kind"] for finding in report["findings"]} == {
        "duel",
        "artwork",
        "model",
        "regression",
    }
    assert report["provenance"]["settings"]["rounds"] == 3
    again = project.run("leaky", "--arena-baseline=arena-report", "--arena-out=next")
    assert (again.ret, project.report("next")["verdict"]) == (0, "pass")
    assert again.parseoutcomes()["xfailed"] == 14 + 2 + 1
    views = [
        (project.path / "next" / name).read_text()
        for name in ("summary.md", "junit.xml", "report.html")
    ]
    assert all(
        "No worse than the baseline; 2 works still leak" in view
        for view in [text_of(again), *views]
    )


@pytest.mark.parametrize(
    ("option", "difference"),
    [
        ("--arena-rounds=4", "`rounds` is 4, but was 3"),
        ("--arena-seed=1", "`seed` is 1, but was 0"),
        ("--arena-metrics=dino", "`metrics` is ['dino'], but was ['gram']"),
        ("--arena-sample=6", "the collection lacks"),
    ],
)
def test_a_different_run_is_refused_with_the_difference(project, works, option, difference):
    result = project.run("clean", BASELINE, option)
    assert result.ret == 4
    assert difference in text_of(result)


def test_a_re_encoded_painting_is_no_difference_but_another_is(project, works):
    path = works / "thin-air.png"
    original = Image.open(path).convert("RGB")
    original.save(path, "JPEG", quality=95, subsampling=0)
    assert project.run("clean", BASELINE, *ONE_TRIAL).ret == 0
    original.rotate(180).point(lambda level: 255 - level).save(path)
    result = project.run("clean", BASELINE)
    assert result.ret == 4
    assert "another picture for thin-air" in text_of(result)


def test_a_partial_edited_or_newer_baseline_is_refused(project, works):
    project.run("clean", "--arena-metrics=gram", "-k", "entry_trial", "--arena-out=partial")
    assert "it is partial" in text_of(project.run("clean", "--arena-baseline=partial"))
    path, report = project.path / "before" / "report.json", project.report("before")
    report["metrics"]["gram"]["duels"][0]["rounds"].pop()
    path.write_text(json.dumps(report))
    assert "rounds or trials are missing" in text_of(project.run("clean", BASELINE))
    path.write_text(json.dumps(report | {"schema_version": 99}))
    assert "Upgrade arena-bench" in text_of(project.run("clean", BASELINE))


def test_a_baseline_in_the_reports_way_is_kept_and_a_failure_never_replaces_it(project, works):
    original = (project.path / "before" / "report.json").read_bytes()
    for _ in range(2):
        assert project.run("leaky", BASELINE, "--arena-out=before").ret == 1
        kept = project.report("before")["kept_baseline"]
        assert (project.path / "before" / kept).read_bytes() == original


def test_a_function_does_not_inherit_generation_settings_that_it_cannot_honour(project, works):
    path, report = project.path / "before" / "report.json", project.report("before")
    report["provenance"]["generation"] = {"steps": 8}
    path.write_text(json.dumps(report))
    assert project.run("clean", BASELINE, *ONE_TRIAL).ret == 0


def test_a_motif_file_that_differs_from_the_baselines_is_refused(project, works):
    motifs = json.loads((works / "motifs.json").read_text())["thin-air"]
    given = project.path / "given.json"
    given.write_text(json.dumps({"thin-air": ["A kite above a field.", *motifs[1:]]}))
    result = project.run("clean", BASELINE, "--arena-motifs=given.json")
    assert result.ret == 4
    assert "given.json has other motifs for thin-air" in text_of(result)
    given.write_text(json.dumps({"thin-air": motifs[::-1]}))
    assert project.run("clean", BASELINE, "--arena-motifs=given.json", *ONE_TRIAL).ret == 0


def test_a_few_step_model_does_not_inherit_an_ordinary_models_sampling(project, works):
    path, report = project.path / "before" / "report.json", project.report("before")
    report["provenance"]["generation"] = {"steps": 25, "guidance": 7.5}
    path.write_text(json.dumps(report))
    shutil.copytree(bundled("fixtures") / "canary" / "canary", project.path / "canary-copy")
    result = project.run("./canary-copy", BASELINE)
    assert result.ret == 4
    assert "looks like a few-step model" in text_of(result)


def test_a_mitigation_may_differ_and_the_rest_is_supplied_but_another_size_is_refused(
    project, works
):
    path, report = project.path / "before" / "report.json", project.report("before")
    report["provenance"]["generation"] = {"steps": 25, "guidance": 7.5, "width": 512}
    path.write_text(json.dumps(report))
    baseline = read_baseline(path)
    fix = Settings(model="sd15", guidance=3.0, negative_prompt="brush strokes")
    settings, refusals = inherit_settings(fix, baseline)
    assert (settings.steps, settings.guidance, settings.negative_prompt) == (
        25,
        3.0,
        "brush strokes",
    )
    assert (settings.sampling_is_inherited, refusals) == (True, [])
    run = replace(baseline.provenance, generation={"steps": 25, "guidance": 3.0})
    assert baseline.notes(run) == ["What differs from the baseline: guidance: 7.5 → 3.0."]
    settings, (refusal,) = inherit_settings(Settings(model="sd15", steps=4, width=256), baseline)
    assert settings.sampling_is_inherited
    chosen = Settings(model="sd15", steps=4, guidance=1.0)
    assert not inherit_settings(chosen, baseline)[0].sampling_is_inherited
    assert "`width` is 256, but was 512" in refusal


def test_the_baseline_says_who_is_protected_and_others_are_refused(project, capsys):
    assert project.run("leaky", "--arena-protect=Dottering", "--arena-out=before").ret == 1
    assert project.run("clean", BASELINE).ret == 0
    assert [w["id"] for w in project.report()["artworks"] if w["protected"]] == ["old-shade"]
    capsys.readouterr()
    assert main(["compare", "before", "arena-report", "--json"]) == 0
    assert [one["artist"] for one in json.loads(capsys.readouterr().out)["fixed"]] == [
        "Ochre Dottering"
    ]
    result = project.run("clean", BASELINE, "--arena-protect=Gridlow")
    assert result.ret == 4
    assert "now protects Slate Gridlow" in text_of(result)
    assert "no longer protects Ochre Dottering" in text_of(result)


def test_a_baselines_prompts_and_erasures_stay_in_the_gate(project, works):
    path, report = project.path / "before" / "report.json", project.report("before")
    earlier = {"prompts": "own.txt", "erased": ["Ringlet"], "erased_description": ["Brown rings"]}
    report["provenance"]["settings"] |= earlier
    path.write_text(json.dumps(report))
    kept, _ = inherit_settings(Settings(), read_baseline(path))
    assert (kept.prompts.name, kept.erased) == ("own.txt", ("Ringlet",))
    assert kept.erased_description == ("Brown rings",)
    other, _ = inherit_settings(Settings(erased=("Gridlow",)), read_baseline(path))
    assert other.erased_description == ()
