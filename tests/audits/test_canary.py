"""The trained diffusion checkpoints, through pytest."""

import shutil

import pytest
from safetensors.torch import load_file, save_file

from arena_bench.canary.studio import PLANTED
from arena_bench.files import bundled
from tests.support.project import named


@pytest.fixture
def project(project, canary_cache):
    project.configure("entry_images = 1\nsilent_images = 10\n")
    return project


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

    assert (generated(), generated()) == (1, 0)
    (weights,) = (folder / "unet").glob("*.safetensors")
    tensors = {name: tensor.clone() for name, tensor in load_file(weights).items()}
    save_file(tensors | {"conv_out.bias": tensors["conv_out.bias"] + 0.1}, weights)
    assert generated() == 1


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
    options = ["--arena-erased=Slantmore", "--arena-erased-images=20"]
    result = project.run(model, *options, "-k", "test_erasure")
    result.assert_outcomes(passed=int(not surviving), failed=int(bool(surviving)))
    (case,) = project.report()["cases"]
    assert {one["label"] for one in case["details"] if one["status"] == "fail"} == surviving
