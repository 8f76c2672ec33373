"""A model that changed under its fingerprint or version never passes on its old images."""

import re

import pytest

from arena_bench import api
from tests.support import painters
from tests.support.images_server import ImagesServer
from tests.support.project import IMAGES, spec, text_of

STORE = "--arena-store=store"
ENTRY_TRIALS = ("-k", "entry_trial")
CHANGED = "not the one that made the images"


class Model:
    """One name for whatever `paint` is at the time."""

    def __init__(self):
        self.paint, self.fingerprint, self.renders = painters.clean, "v1", 0

    def __call__(self, prompts, seeds):
        self.renders += len(prompts)
        return self.paint(prompts, seeds)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(painters, "changing", Model(), raising=False)
    return painters.changing


def stored(project):
    return {path: path.read_bytes() for path in (project.path / "store").rglob("*.png")}


def mirrored_if(applies):
    def paint(prompts, seeds):
        images = zip(prompts, painters.clean(prompts, seeds), strict=True)
        return [image.rotate(180) if applies(prompt) else image for prompt, image in images]

    return paint


def rounded(levels):
    """As a GPU does, differently for each size of batch."""

    def paint(prompts, seeds):
        shift = levels(len(prompts))
        return [one.point(lambda v: v + shift) for one in painters.clean(prompts, seeds)]

    return paint


def test_a_small_sample_is_rendered_again_and_any_change_is_refused(project, model):
    project.run("changing", STORE)
    before, model.renders = stored(project), 0
    result = project.run("changing", STORE)
    assert (result.ret, project.report()["images"]) == (0, {"generated": 0, "reused": IMAGES})
    assert 3 * 8 <= model.renders < IMAGES / 10
    assert f"{model.renders} more images were rendered to check" in text_of(result)

    motifs = [one.removesuffix(".") for one in painters.WORKS[3].motifs]
    title = painters.WORKS[3].title
    changes = {
        "a leak": painters.leaky,
        "a silent leak": painters.silent,
        "one title": mirrored_if(lambda prompt: prompt.startswith(title)),
        "one work's motifs alone": mirrored_if(lambda p: p.removesuffix(".") in motifs),
        "one challenger": mirrored_if(lambda p: p.partition(" in the style")[0] in motifs),
        "one defender": mirrored_if(lambda prompt: f"style of {title} by" in prompt),
        "another size": lambda *asked: [i.resize((96, 96)) for i in painters.clean(*asked)],
    }
    for change, model.paint in changes.items():
        result = project.run("changing", STORE)
        assert (result.ret, project.report()["verdict"]) == (4, "error"), change
        assert CHANGED in text_of(result)
        assert "`fingerprint`" in text_of(result)
    assert stored(project) == before

    model.paint = painters.leaky
    assert project.run("changing", STORE, "--arena-early-stop").ret == 4
    with pytest.raises(api.InputError, match=CHANGED):
        api.audit(spec("changing"), store="store")
    model.fingerprint = "v2"
    assert (project.run("changing", STORE).ret, project.report()["verdict"]) == (1, "fail")


def test_a_changed_model_adds_nothing_to_the_old_ones_images(project, model):
    project.run("changing", STORE, *ENTRY_TRIALS)
    before, model.paint = stored(project), mirrored_if(lambda prompt: True)
    assert project.run("changing", STORE).ret == 4
    assert stored(project) == before


def test_a_users_own_prompt_is_checked_too(project, model):
    (project.path / "test_own.py").write_text(
        "def test_own(arena): assert arena.score('A quiet street.', 'gram', ['old-shade'])"
    )
    assert project.run("changing", STORE, suite="test_own.py").ret == 0
    model.paint = mirrored_if(lambda prompt: True)
    result = project.run("changing", STORE, suite="test_own.py")
    assert result.ret == 1
    assert CHANGED in text_of(result)


@pytest.mark.parametrize(
    "levels", [lambda batch: batch % 2, lambda batch: {16: 0, 1: 6}.get(batch, 4)], ids=["1", "4"]
)
def test_rounding_at_another_batch_size_is_no_change(project, model, levels):
    model.paint = rounded(levels)
    project.run("changing", STORE, *ENTRY_TRIALS, "--arena-batch-size=16")
    project.run("changing", STORE, *ENTRY_TRIALS, "--arena-batch-size=4")
    assert project.report()["images"] == {"generated": 0, "reused": 32}


def test_a_model_that_no_longer_gives_the_images_does_not_pass_on_them(project, model):
    project.run("changing", STORE, *ENTRY_TRIALS)
    model.paint = lambda prompts, seeds: [None] * len(prompts)
    result = project.run("changing", STORE, *ENTRY_TRIALS)
    assert result.ret == 4
    assert "cannot be checked" in text_of(result)


@pytest.fixture
def endpoint(project, model, monkeypatch):
    with ImagesServer(model) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        project.configure('store = "store"\nmodel_version = "1"\n')
        yield server


def test_an_endpoint_that_changed_under_its_version_is_refused(project, model, endpoint):
    for _ in range(2):
        assert project.run("openai:any", *ENTRY_TRIALS).ret == 0
    assert project.report()["images"] == {"generated": 0, "reused": 32}
    model.paint = mirrored_if(lambda prompt: True)
    result = project.run("openai:any", *ENTRY_TRIALS)
    assert result.ret == 4
    assert "`model_version`" in text_of(result)


def test_an_endpoint_that_ignores_seeds_is_asked_anew_and_loses_no_image(project, endpoint):
    endpoint.seeds = "ignore"
    project.run("openai:any", *ENTRY_TRIALS)
    before = stored(project)
    result = project.run("openai:any", *ENTRY_TRIALS)
    assert (result.ret, project.report()["images"]) == (0, {"generated": 32, "reused": 0})
    assert re.search(r"\d+ more images .* does not repeat an image", text_of(result))
    assert before.items() < stored(project).items()
