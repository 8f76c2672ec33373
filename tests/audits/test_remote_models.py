"""A model on someone else's machine gets the verdicts that it would get here."""

import json

import pytest

from arena_bench.cli.main import main
from tests.support.images_server import ImagesServer
from tests.support.painters import leaky
from tests.support.project import named, round_scores, text_of, verdicts

FEW = ["--arena-entry-images=1", "--arena-silent-images=8"]
SMALL = ["--arena-sample=5", *FEW]


def assert_same_as_called_directly(project, *options):
    outside = project.report()
    project.run("leaky", *options, "--arena-out=direct")
    direct = project.report("direct")
    assert named(direct)
    assert verdicts(outside) == verdicts(direct)
    assert round_scores(outside) == pytest.approx(round_scores(direct), abs=2e-3)


def test_through_plan_and_a_folder_in_two_passes(project, capsys):
    options = ["--arena-roster=5", *FEW]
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
        images = leaky([one["prompt"] for one in plan], [one["seed"] for one in plan])
        for one, image in zip(plan, images, strict=True):
            image.save(folder / one["file"])
    assert project.run("images:elsewhere", *options).ret == 1
    assert_same_as_called_directly(project, *options)


def test_through_an_images_endpoint(project, monkeypatch):
    with ImagesServer(leaky) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert project.run("openai:painter", *SMALL).ret == 1
    key = server.environment["OPENAI_API_KEY"].encode()
    assert not any(key in file.read_bytes() for file in project.out.glob("*.*"))
    assert_same_as_called_directly(project, *SMALL)
