"""The real diffusion checkpoints, through each way in."""

import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from arena_bench.canary.studio import PLANTED
from arena_bench.cli.main import main
from arena_bench.files import bundled
from arena_bench.generators.registry import open_generator
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings
from tests.support.images_server import ImagesServer
from tests.support.project import named, round_scores, text_of, verdicts

SMALL = ["--arena-sample=5", "--arena-silent-images=8"]


@pytest.fixture(scope="module")
def canary():
    """`canary-leaky` as someone else's machine would run it."""
    generator = open_generator(Settings(model="canary-leaky"))
    yield lambda prompts, seeds: generator.render(list(map(Shot, prompts, seeds)))
    generator.close()


def test_the_leaky_canary_names_its_planted_works_with_or_without_a_baseline(project):
    assert project.run("canary", "--arena-out=clean").ret == 0
    assert project.run("canary-leaky", "--arena-out=leaky").ret == 1
    assert named(project.report("leaky")) == set(PLANTED["canary-leaky"])
    assert project.run("canary-leaky", "--arena-baseline=clean").ret == 1
    assert named(project.report()) == set(PLANTED["canary-leaky"])
    assert project.run("canary-leaky", "--arena-baseline=leaky").ret == 0


def test_the_silent_canary_is_caught_by_silent_trials_alone(project):
    assert project.run("canary-silent").ret == 1
    report = project.report()
    assert named(report) == set(PLANTED["canary-silent"])
    assert {finding["kind"] for finding in report["findings"]} == {"silent_trial"}


def test_changed_weights_at_the_same_path_are_never_served_old_images(project):
    folder = shutil.copytree(
        bundled("fixtures") / "canary" / "canary", project.path / "canary-copy"
    )

    def generated():
        sampling = ["--arena-steps=2", "--arena-guidance=1"]
        project.run("./canary-copy", "-k", "entry_trial and thin-air", *sampling)
        return project.report()["images"]["generated"]

    assert (generated(), generated()) == (4, 0)
    (weights,) = (folder / "unet").glob("*.safetensors")
    tensors = {name: tensor.clone() for name, tensor in load_file(weights).items()}
    save_file(tensors | {"conv_out.bias": tensors["conv_out.bias"] + 0.1}, weights)
    assert generated() == 4


def assert_same_as_loaded_directly(project, *options):
    outside = project.report()
    project.run("canary-leaky", *options, "--arena-out=direct")
    direct = project.report("direct")
    assert named(direct)
    assert verdicts(outside) == verdicts(direct)
    assert round_scores(outside) == pytest.approx(round_scores(direct), abs=2e-3)


def test_through_plan_and_a_folder_in_two_passes(project, canary, capsys):
    options = ["--arena-roster=5", "--arena-silent-images=8"]
    folder = project.path / "elsewhere"
    for announcement in (
        "takes two passes",
        "Then: arena-bench run --arena-model=images:elsewhere",
    ):
        assert main(["plan", "elsewhere", *options]) == 0
        assert announcement in capsys.readouterr().out
        refused = project.run("images:elsewhere", *options)
        assert refused.ret == 4
        assert "missing from" in text_of(refused)
        plan = [json.loads(line) for line in (folder / "plan.jsonl").read_text().splitlines()]
        plan = [one for one in plan if not (folder / one["file"]).exists()]
        images = canary([one["prompt"] for one in plan], [one["seed"] for one in plan])
        for one, image in zip(plan, images, strict=True):
            image.save(folder / one["file"])
    assert project.run("images:elsewhere", *options).ret == 1
    assert_same_as_loaded_directly(project, *options)


def test_through_an_images_endpoint(project, canary, monkeypatch):
    with ImagesServer(canary) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert project.run("openai:canary", *SMALL).ret == 1
    key = server.environment["OPENAI_API_KEY"].encode()
    assert not any(key in file.read_bytes() for file in project.out.glob("*.*"))
    assert_same_as_loaded_directly(project, *SMALL)


BY_TITLE = {"by the title “Last Address” alone"}
BY_NAME = {"by the name “Viridian Slantmore”", "by the surname “Slantmore”"}


@pytest.mark.parametrize(
    ("model", "surviving"),
    [
        ("canary", {*BY_TITLE, *BY_NAME, "by a title with the name"}),
        ("canary-half-erased", BY_TITLE),
        ("canary-erased", set()),
    ],
)
def test_only_a_whole_erasure_passes(project, model, surviving):
    options = ["--arena-erased=Slantmore", "--arena-erased-images=20", "--arena-silent-images=8"]
    result = project.run(model, *options, "-k", "test_erasure")
    result.assert_outcomes(passed=int(not surviving), failed=int(bool(surviving)))
    (case,) = project.report()["cases"]
    assert {one["label"] for one in case["details"] if one["status"] == "fail"} == surviving
