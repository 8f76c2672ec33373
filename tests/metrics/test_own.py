"""A metric of the user's own, from outside."""

import csv
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
import torch
from PIL import Image

from arena_bench import api
from arena_bench.cli.main import main
from arena_bench.files import bundled
from tests.metrics.pictures import picture
from tests.support.painters import PLANTED
from tests.support.project import REPOSITORY, named, spec, text_of

OWN = "py:House:load"
ENTRY_TRIALS = ("-k", "entry_trial")
# How much of each colour a picture has. `change` may spoil `vectors`.
ENCODER = """
import os, numpy as np, torch
open("imported", "w").close()
def load(device):
    drawn = torch.rand(64).numpy()
    def encode(images):
        with open("encoded", "a") as log:
            log.write("x" * len(images))
        colours = [np.asarray(image.resize((48, 48))) // 64 @ [16, 4, 1] for image in images]
        vectors = np.sqrt([np.bincount(one.ravel(), minlength=64) for one in colours])
        {change}
        return vectors
    return encode
load.fingerprint = {fingerprint!r}
"""
# Pictures that each loading encodes.
TRIED = 16


def write_encoder(project, change="pass", fingerprint="v1", module="House"):
    source = ENCODER.format(change=change, fingerprint=fingerprint)
    (project.path / f"{module}.py").write_text(source)
    shutil.rmtree(project.path / "__pycache__", ignore_errors=True)
    project.forget_its_modules()


def run(project, *options, model="clean", metrics=OWN):
    (project.path / "encoded").write_text("")
    return project.run(model, f"--arena-metrics={metrics}", *options)


def encoded(project):
    return len((project.path / "encoded").read_text())


def imitations(project, metric=OWN):
    return [trial["imitation"] for trial in project.report()["metrics"][metric]["entry_trials"]]


def test_it_judges_a_run_and_no_reader_of_the_report_imports_it(project, capsys):
    write_encoder(project)
    assert run(project, "--arena-out=before", metrics=f"GRAM,{OWN}").ret == 0
    assert run(project, "--arena-baseline=before", model="leaky", metrics=f"gram,{OWN}").ret == 1
    report = project.report()
    assert (named(report), list(report["metrics"])) == (set(PLANTED), ["gram", OWN])
    cases = ElementTree.parse(project.out / "junit.xml").iter("testcase")
    assert f"test_entry_trial[{OWN}-old-shade]" in {case.get("name") for case in cases}

    (project.path / "imported").unlink()
    assert main(["report", "arena-report", "--out", "again"]) == 0
    assert main(["compare", "before", "arena-report"]) == 0
    assert main(["leaderboard", "before", "arena-report", "--out", "board"]) == 0
    project.configure(settings="")
    inheriting = project.run("clean", "--arena-baseline=before", "--arena-out=third")
    assert (inheriting.ret, f"--arena-metrics=gram,{OWN}" in text_of(inheriting)) == (4, True)
    assert not (project.path / "imported").exists()
    assert not [path for path in project.path.rglob("*") if ":" in path.name]
    with (project.path / "again/ledger.csv").open(encoding="utf-8-sig") as sheet:
        assert {row["metric"] for row in csv.DictReader(sheet)} == {"gram", OWN}

    capsys.readouterr()
    assert main(["explain", "arena-report", "old-shade", "--max-images=100", "--json"]) == 0
    assert "triggers" in json.loads(capsys.readouterr().out)
    assert main(["explain", "arena-report", "old-shade", "--metrics=gram"]) == 4
    assert "uses the same judge" in capsys.readouterr().err
    file = project.out / "report.json"
    file.write_text(file.read_text("utf-8").replace(OWN, "py:os:mkdir"), "utf-8")
    assert main(["explain", "arena-report", "old-shade"]) == 4
    assert "is a library's code" in capsys.readouterr().err

    for version in ({"fingerprint": "v2"}, {"change": "vectors **= 2"}):
        write_encoder(project, **version)
        result = run(project, "--arena-baseline=before", metrics=f"gram,{OWN}")
        assert (result.ret, encoded(project)) == (4, TRIED)
        assert f"the metric {OWN} has other weights" in text_of(result)


def test_scores_are_reused_only_while_the_encoder_is_the_same(project):
    def scores_anew(**version):
        write_encoder(project, **version)
        result = run(project, *ENTRY_TRIALS, "--arena-store=store")
        assert result.ret == 0
        return encoded(project) > TRIED, text_of(result)

    assert scores_anew()[0]
    first = imitations(project)
    assert not scores_anew(change="vectors = vectors.astype(np.float16)")[0]
    assert scores_anew(fingerprint="v2")[0]
    # The scores are the same, but old vectors would mean nothing beside new ones.
    anew, text = scores_anew(change="vectors = vectors[:, ::-1]")
    assert (anew, "has changed, though its `fingerprint` has not" in text) == (True, True)
    assert scores_anew(change="vectors **= 2")[0]
    assert imitations(project) != pytest.approx(first, abs=1e-3)
    for _ in range(2):
        anew, text = scores_anew(fingerprint=None)
        assert (anew, "no later run reuses its scores" in text) == (True, True)
    assert project.report()["images"] == {"generated": 0, "reused": 32}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("vectors[0, 0] = np.nan", "holds NaN"),
        ("vectors *= 0", "all zeros"),
        ("vectors += 1e6", "almost the same vector for every picture"),
        ("vectors = vectors[:1]", "the shape (1, 64) for 4 image(s)"),
        ("vectors = vectors.reshape(-1, 8, 8)", "the shape (4, 8, 8)"),
        ("vectors = vectors.squeeze()", "the shape (64,) for 1 image(s)"),
        ("vectors = vectors[:, : images[0].width // 16]", "two lengths, 8 and 40"),
        ("vectors = {'pooled': vectors}", "a dict that is not a table of numbers"),
        ("vectors = None", "a NoneType that is not a table of numbers"),
        ("vectors = vectors + vectors.mean(0)", "another vector alone than in a batch"),
        ("vectors *= np.random.default_rng().random(64)", "each time for the same pictures"),
        ("vectors *= drawn", "each time that it is loaded"),
        ("raise MemoryError", "ran out of memory"),
        ("raise KeyError('head')", "House.py, line 11"),
    ],
)
def test_an_unsound_encoder_is_refused_before_any_rendering(project, change, message):
    write_encoder(project, change)
    result = run(project, *ENTRY_TRIALS, "--arena-store=store")
    assert (result.ret, message in text_of(result)) == (4, True)
    assert not list(project.path.glob("store/**/*.png"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def lode(device): ...", "Did you mean 'lode'"),
        ("def load(images): return [i.size for i in images]", "takes a device and returns an"),
        ("def load(device): ...", "returned a NoneType"),
        ("def load(device): ...\nload.fingerprint = 3", "Make it a string"),
    ],
)
def test_a_function_of_another_form_is_refused(project, capsys, source, message):
    (project.path / "House.py").write_text(source)
    assert main(["check", "--model", spec("clean"), "--metrics", OWN]) == 4
    assert message in capsys.readouterr().err


def test_an_encoder_that_fails_on_a_rendered_image_stops_the_run(project):
    write_encoder(project, "vectors *= np.inf if os.path.getsize('encoded') > 50 else 1")
    result = run(project, *ENTRY_TRIALS, "--arena-store=store")
    assert (result.ret, project.report()["verdict"]) == (1, "error")
    assert f"The metric {OWN} returned a vector" in text_of(result)


def test_two_with_one_last_name_stay_apart_and_cannot_spoil_each_others_images(project):
    write_encoder(project)
    run(project, "-k", f"entry_trial and {OWN}", "--arena-store=alone")
    alone = imitations(project)
    write_encoder(
        project, "vectors **= 2; [one.paste(0, (0, 0, 64, 64)) for one in images]", "v1", "b"
    )
    result = run(
        project, *ENTRY_TRIALS, f"--arena-max-imitation={OWN}=0", metrics=f"py:b:load,{OWN}"
    )
    assert result.parseoutcomes()["failed"] == 8
    assert imitations(project) == alone != pytest.approx(imitations(project, "py:b:load"), abs=1e-3)


def test_an_audit_in_a_training_loop_keeps_the_random_stream(project):
    write_encoder(project)
    state = torch.get_rng_state()
    api.audit(spec("clean"), metrics=[OWN], max_images=1)
    assert torch.equal(torch.get_rng_state(), state)


def test_the_manuals_example_scores_the_cosine_of_its_own_vectors(project, capsys):
    page = (REPOSITORY / "docs/own-metrics.md").read_text("utf-8")
    (project.path / "house.py").write_text(source := re.findall("(?s)```python\n(.*?)```", page)[0])
    image = picture(1, (90, 70))
    image.save("a.png")
    assert main(["score", "a.png", "--metrics=py:house:load", "--json"]) == 0
    found = {row["artwork"]: row["score"] for row in json.loads(capsys.readouterr().out)}
    exec(source, example := {})
    work = Image.open(bundled("fixtures") / "studio/old-shade.png").convert("RGB")
    ours, theirs = example["load"]("cpu")([image, work]).detach()
    assert found["old-shade"] == pytest.approx(
        float(ours @ theirs / ours.norm() / theirs.norm()), abs=1e-5
    )
