"""Real paintings and real metrics. The generator is a stand-in, not a model."""

import csv
import json
import shutil

import pytest

from arena_bench.cli.main import main
from arena_bench.files import bundled
from tests.support.paintings_model import PLANTED
from tests.support.project import named

MOTIFS = json.loads((bundled("fixtures") / "masterpieces" / "motifs.json").read_text("utf-8"))


@pytest.fixture
def paintings(test_data, monkeypatch):
    monkeypatch.setenv("ARENA_TEST_DATA", str(test_data))
    return test_data / "paintings"


def test_a_full_tournament_by_a_distance_and_a_similarity(project, paintings, test_data):
    project.configure(
        settings=f"""[tool.arena-bench]
        masterpieces_folder = '{paintings}'
        lpips_weights = '{test_data}/oracle/lpips/alexnet-features.safetensors'
        metrics = "lpips,gram"
        sample = 6
        must_test = ["{PLANTED[0]}"]
        rounds = 3
        entry_images = 1
        silent_images = 10
        """
    )
    result = project.run("py:tests.support.paintings_model:leaky")
    report = project.report()
    assert (result.ret, report["complete"]) == (1, True)
    assert all(len(metric["duels"]) == 30 for metric in report["metrics"].values())
    assert PLANTED[0] in named(report)
    assert named(report) <= set(PLANTED)


def painted_by_seed(prompts, seeds):
    from tests.metrics.pictures import picture

    return [picture(seed) for seed in seeds]


painted_by_seed.fingerprint = "by seed"


def test_every_layout_gives_the_same_images_and_scores(project, paintings):
    with (paintings / "collection.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["commons_file"]][:24:4]
    motifs = {work: MOTIFS[work] for work in (row["file"].removesuffix(".jpg") for row in rows)}
    (project.path / "motifs.json").write_text(json.dumps(motifs))

    def lay_out(name, place=lambda row: row["file"], manifest=None):
        for row in rows:
            (project.path / name / place(row)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(paintings / row["file"], project.path / name / place(row))
        if manifest:
            (project.path / name / manifest[0]).write_text(manifest[1], "utf-8")
        return f"--arena-collection={name}"

    def title_first(row):
        return "_".join(reversed(row["file"].removesuffix(".jpg").split("_"))) + ".jpg"

    table = "File;Title;Artist\r\n" + "".join(
        "{file};{title};{artist}\r\n".format(**r) for r in rows
    )
    lines = (
        json.dumps({"file_name": r["file"], "title": r["title"], "artist": r["artist"]})
        for r in rows
    )
    layouts = [
        [lay_out("sheet", manifest=("collection.csv", table))],
        [lay_out("hub", manifest=("metadata.jsonl", "\n".join(lines)))],
        [lay_out("wiki", lambda row: f"Style/{row['file']}"), "--arena-layout=wikiart"],
        [lay_out("paper", title_first), "--arena-layout=artwork_artist"],
    ]
    project.configure("entry_images = 1\n")
    results = []
    for number, layout in enumerate(layouts):
        options = *layout, "--arena-motifs=motifs.json"
        assert main(["plan", f"plan{number}", *options]) == 0
        plan = (project.path / f"plan{number}" / "plan.jsonl").read_text("utf-8").splitlines()
        # File names lose capitals and punctuation, so prompts are compared by their letters.
        shots = {
            (one["seed"], "".join(filter(str.isalnum, one["prompt"].lower())))
            for one in map(json.loads, plan)
        }
        project.run(f"py:{__name__}:painted_by_seed", *options, "-k", "entry_trial")
        trials = project.report()["metrics"]["gram"]["entry_trials"]
        results.append((shots, {one["artwork"]: round(one["imitation"], 4) for one in trials}))
    shots, scores = results[0]
    assert len(shots) > 30 * 3
    assert scores.keys() == motifs.keys()
    assert all(result == results[0] for result in results)
