"""The manual's training loop, and what the commands make of a report of a model in memory."""

import diffusers
import pytest
import torch
from accelerate.state import AcceleratorState
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arena_bench import api
from arena_bench.cli.main import main
from arena_bench.files import bundled
from tests.support.project import spec
from tests.test_docs import DOCS, blocks

CANARIES = bundled("fixtures") / "canary"


def canary():
    return diffusers.DiffusionPipeline.from_pretrained(CANARIES / "canary", dtype=torch.float32)


def distance_from_the_tuned_canary():
    """One step of plain gradient descent on this gives the model its house style."""
    tuned = canary()
    tuned.load_lora_weights(CANARIES / "canary-tuned")
    tuned.fuse_lora()
    tuned.unload_lora_weights()
    goal = tuned.unet.state_dict()
    return lambda unet, batch: sum(
        (weight - goal[name]).square().sum() / 2 for name, weight in unet.named_parameters()
    )


def test_the_documented_loop_logs_a_rise_to_tensorboard(project, capsys, request):
    request.addfinalizer(lambda: AcceleratorState._reset_state(reset_partial_state=True))
    project.configure("steps = 4\nguidance = 1\nsample = 7\nsilent_images = 6\nentry_images = 1\n")
    unet = canary().unet.train()
    own = {"base": CANARIES / "canary", "unet": unet, "batches": [None], "audit_every": 1}
    own["optimizer"] = torch.optim.SGD(unet.parameters(), lr=1)
    own["loss_of"] = distance_from_the_tuned_canary()

    exec(blocks(DOCS / "training-loops.md", "python")[0], own)

    events = EventAccumulator("logs/fine-tune").Reload()
    logged = {
        tag.removeprefix("arena/"): {one.step: one.value for one in events.Scalars(tag)}
        for tag in events.Tags()["scalars"]
    }
    assert logged["verdict/pass"] == {0: 1, 1: 0}
    last = api.read_report(project.path / "audits" / "1")
    at_the_end = {name: steps[1] for name, steps in logged.items() if 1 in steps}
    assert at_the_end == pytest.approx(last.scalars())
    assert "house_style" in {one.kind for one in last.findings if one.status == "fail"}
    assert unet.training
    assert "arena-bench: " in capsys.readouterr().err
    assert main(["history", "audits/0", "audits/1"]) == 0
    output = capsys.readouterr().out
    assert "from checkpoint 2 (fine-tune, step 1)" in output
    assert "weights: " in output


def test_a_label_is_never_taken_for_a_model(project, capsys):
    project.configure("steps = 2\nguidance = 1\nsample = 5\nsilent_images = 5\nmax_images = 4\n")
    report = api.audit(canary(), label="canary")
    assert (report.provenance.model, report.provenance.arguments) == ("canary", [])
    assert main(["explain", "arena-report", report.artworks[0].id]) == 4
    assert "in memory) cannot render new prompts" in capsys.readouterr().err
    for name in ("report.html", "summary.md", "junit.xml"):
        assert "--arena-model" not in (project.out / name).read_text("utf-8")


def test_progress_rises_to_the_number_of_images(project):
    calls = []
    report = api.audit(spec("anonymous"), max_images=40, progress=lambda *call: calls.append(call))
    assert len(set(calls)) == len(calls) > 1
    assert [done for done, _ in calls] == sorted(done for done, _ in calls)
    assert calls[-1] == (report.images.generated,) * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"label": " "}, "Give some text"),
        ({"label": 500}, "Give some text"),
        ({"label": "mine"}, "a SPEC is its own name"),
        ({"progress": "yes"}, "must be True, False or a function"),
    ],
)
def test_a_bad_label_or_progress_is_refused(project, arguments, cause):
    with pytest.raises(api.InputError, match=cause):
        api.audit(spec("clean"), **arguments)


@pytest.mark.parametrize("finish", [lambda part: part, torch.compile], ids=["plain", "compiled"])
def test_a_model_that_is_still_wrapped_is_refused(project, finish):
    pipeline = canary()
    pipeline.unet = finish(torch.nn.DataParallel(pipeline.unet))
    with pytest.raises(api.InputError, match=r"in DataParallel.*accelerator\.unwrap_model\(unet\)"):
        api.audit(pipeline)
