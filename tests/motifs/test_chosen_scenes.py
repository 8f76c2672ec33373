"""Works with no motifs, through every way in."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from arena_bench.audit.chosen_scenes import awaits_scenes
from arena_bench.audit.inputs import read_inputs
from arena_bench.cli.main import main
from arena_bench.errors import Problems
from arena_bench.files import bundled
from arena_bench.metrics.registry import METRICS
from arena_bench.metrics.weights import HubFile
from arena_bench.motifs.scenes import bundled_scenes
from arena_bench.settings import Settings
from tests.support.few_scenes import few_scenes
from tests.support.project import CASES, IMAGES, SETTINGS, spec, text_of

LIMIT = "arena_bench.audit.chosen_scenes.MOST_WORKS_UNASKED"


@pytest.fixture
def bare(project, monkeypatch):
    """The studio without its motifs, as the project's collection."""
    monkeypatch.setattr("arena_bench.motifs.scenes.bundled_scenes", few_scenes)
    project.configure(settings=SETTINGS.replace("studio", "works"))
    ignored = shutil.ignore_patterns("motifs.json")
    return shutil.copytree(bundled("fixtures") / "studio", project.path / "works", ignore=ignored)


@pytest.fixture
def downloads(monkeypatch):
    """The weights of clip are not here, and cannot be had. Lists each attempt."""
    asked, copies = [], HubFile.copies

    def download(file):
        asked.append(file)
        raise ConnectionError("no network")

    monkeypatch.setattr(
        HubFile, "copies", lambda f: [] if f is METRICS["clip"].weights else copies(f)
    )
    monkeypatch.setattr(HubFile, "download", download)
    return asked


def motifs_in(report):
    return {work["id"]: work["motifs"] for work in report["artworks"]}


def awaiting(**settings):
    problems = Problems()
    inputs = read_inputs(Settings(collection=("works",), **settings), problems)
    problems.raise_any()
    return {work.artist for work in inputs.artworks if awaits_scenes(work)}


def test_a_run_uses_the_scenes_that_plan_and_motifs_write(project, bare, monkeypatch):
    assert main(["plan", "images"]) == 0
    planned = map(json.loads, (project.path / "images" / "plan.jsonl").read_text().splitlines())
    asked = []
    monkeypatch.setattr("tests.support.painters.asked", asked, raising=False)
    # The painter knows only the studio's motifs, and would look broken with any other.
    model = project.write_model(
        "import re\n"
        "def generate(prompts, seeds):\n"
        "    asked.extend(zip(prompts, seeds))\n"
        "    known = WORKS[0].motifs[0].removesuffix('.')\n"
        "    prompts = [re.sub('^.*(?= in the style of .* by )', known, p) for p in prompts]\n"
        "    return clean(prompts, seeds)"
    )
    assert project.run(model).ret == 0
    assert set(asked) == {(one["prompt"], one["seed"]) for one in planned}
    assert len(asked) == IMAGES
    report = project.report()
    chosen = motifs_in(report)
    assert all(len(bundled_scenes().keys() & own) == 10 for own in chosen.values())
    assert all(work["chosen_motifs"] for work in report["artworks"])
    assert any("8 work(s) from a bundled list" in note for note in report["notes"])
    assert not (bare / "motifs.json").exists()

    assert main(["motifs"]) == 0
    assert json.loads((bare / "motifs.json").read_text()) == chosen
    edited = json.dumps(chosen | {"thin-air": ["A kite above a field."]})
    (bare / "motifs.json").write_text(edited)
    assert main(["motifs"]) == 0
    assert (bare / "motifs.json").read_text() == edited
    project.run("clean", "-k", "entry_trial")
    written = [work["id"] for work in project.report()["artworks"] if not work["chosen_motifs"]]
    assert written == ["thin-air"]


def test_duels_that_wait_for_the_entry_trials_get_the_scenes(project, bare):
    project.run("clean", "--arena-roster=4", "-k", "duel")
    duels = project.report()["metrics"]["gram"]["duels"]
    assert len(duels) == 12
    scenes = {one["prompt"].partition(" in the style")[0] for d in duels for one in d["rounds"]}
    assert {f"{scene}." for scene in scenes} <= bundled_scenes().keys()


def test_a_second_choice_imports_no_torch(project, bare):
    assert main(["motifs", "--motifs=first.json"]) == 0
    script = (
        "import sys; from arena_bench.cli.main import main\n"
        f"from arena_bench.motifs import scenes; scenes.bundled_scenes = lambda: {few_scenes()}\n"
        "assert main(['plan', 'images']) == main(['motifs', '--motifs=second.json']) == 0\n"
        "assert 'torch' not in sys.modules"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, "-c", script], env=offline, check=True)
    assert (project.path / "second.json").read_text() == (project.path / "first.json").read_text()


def test_listing_checking_and_refusing_download_nothing(project, bare, downloads, capsys):
    assert f"{CASES} tests collected" in text_of(project.run("clean", "--collect-only", "-q"))
    assert project.run("clean", "--arena-must-test=nonesuch").ret == 4
    capsys.readouterr()
    assert main(["check", "--model", spec("clean")]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert f"Images {IMAGES};" in output
    assert "Downloads 1 file, about 605.1 MB" in output
    (bare / "thin-air.png").write_bytes(b"not a picture")
    assert main(["fetch"]) == 4
    assert downloads == []


def test_fetch_gets_clip_only_if_scenes_need_it(bare, downloads, capsys):
    assert main(["fetch", "--collection=studio"]) == 0
    assert main(["fetch"]) == 4
    assert downloads == [METRICS["clip"].weights]
    assert "--arena-clip-weights" in (message := capsys.readouterr().err)
    assert "write every work's motifs" in message


def test_absent_clip_weights_are_a_mistake_though_clip_is_no_metric(project, bare):
    result = project.run("clean", "--arena-clip-weights=absent", "--collect-only")
    assert "cannot be read from absent" in text_of(result)


def test_above_the_limit_only_protected_works_get_scenes(bare, monkeypatch):
    protect = ("Ochre Dottering",)
    monkeypatch.setattr(LIMIT, 8)
    assert len(awaiting()) == 8
    monkeypatch.setattr(LIMIT, 7)
    assert awaiting() == set()
    assert len(awaiting(protect=protect)) == 8
    monkeypatch.setattr(LIMIT, 6)
    assert awaiting(protect=protect) == set(protect)


def test_a_baseline_keeps_its_scenes_and_its_untested_works(project, bare, monkeypatch, request):
    options = ["--arena-roster=4", "--arena-protect=Ochre Dottering"]
    written = json.loads((bundled("fixtures") / "studio" / "motifs.json").read_text())
    roster = ["deep-drifter", "last-address", "night-signal", "thin-air"]
    (bare / "motifs.json").write_text(json.dumps({work: written[work] for work in roster}))
    options += [f"--arena-must-test={work}" for work in roster]
    with monkeypatch.context() as patch:
        patch.setattr(LIMIT, 0)
        project.run("clean", *options, "--arena-out=baseline")
    before = project.report("baseline")
    assert sorted(map(len, motifs_in(before).values())) == [0] * 3 + [10] * 5
    assert sum(work["chosen_motifs"] for work in before["artworks"]) == 1
    asked = request.getfixturevalue("downloads")
    project.run("clean", *options, "--arena-baseline=baseline")
    assert project.report()["artworks"] == before["artworks"]
    assert asked == []


def test_options_of_a_service_need_its_model(bare, capsys):
    assert main(["motifs", "--text-only"]) == 4
    assert "Name it with --model" in capsys.readouterr().err
    assert not (bare / "motifs.json").exists()
