import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from arena_bench.canary.painter import paint
from arena_bench.canary.studio import WORKS as STUDIO
from arena_bench.cli.main import main
from arena_bench.files import bundled

WORKS = [work.id for work in STUDIO]


@pytest.fixture(autouse=True)
def gallery(tmp_path, monkeypatch):
    """The studio without its motifs, in an empty project."""
    monkeypatch.chdir(tmp_path)
    ignored = shutil.ignore_patterns("motifs.json")
    return shutil.copytree(bundled("fixtures") / "studio", tmp_path / "gallery", ignore=ignored)


def painted(name, subject, style, seed=0):
    Image.fromarray(paint(subject, style, np.random.default_rng(seed))).save(name)
    return name


def score(capsys, *words, metrics="gram"):
    assert main(["score", *words, "--collection", "gallery", "--metrics", metrics, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def winners(rows):
    return [row["artwork"] for row in rows if row["rank"] == 1]


def test_one_image_is_ranked_by_its_raw_scores(capsys):
    rows = score(capsys, painted("a.png", WORKS[0], WORKS[1]))
    assert {(row["image"], row["metric"]) for row in rows} == {("a.png", "gram")}
    assert sorted(row["artwork"] for row in rows) == sorted(WORKS)
    assert [row["rank"] for row in rows] == list(range(1, 9))
    scores = [row["score"] for row in rows]
    assert scores == sorted(scores, reverse=True) == [row["corrected_score"] for row in rows]
    assert winners(rows) == [WORKS[1]]


def test_company_changes_the_corrected_score_and_never_the_raw_one(capsys):
    images = [painted(f"{work}.png", WORKS[0], work) for work in WORKS[1:3]]
    alone = {row["artwork"]: row["score"] for row in score(capsys, images[0])}
    rows = score(capsys, *images)
    assert {row["artwork"]: row["score"] for row in rows[:8]} == pytest.approx(alone, abs=1e-5)
    corrected = [row["corrected_score"] for row in rows[:8]]
    assert corrected == sorted(corrected, reverse=True) != [row["score"] for row in rows[:8]]
    assert winners(rows) == WORKS[1:3]


def test_near_copies_of_one_work_all_rank_it_first_in_both_directions(capsys, test_data):
    images = [painted(f"{seed}.png", WORKS[4], WORKS[4], seed) for seed in range(6)]
    weights = f"--lpips-weights={test_data}/oracle/lpips/alexnet-features.safetensors"
    assert winners(score(capsys, *images, weights, metrics="lpips,gram")) == [WORKS[4]] * 12


def test_the_table_shows_names_as_they_are(capsys, gallery):
    manifest = gallery / "collection.csv"
    manifest.write_text(manifest.read_text().replace("Night Signal", "[/b] :cat: Signal"))
    image = painted("[red]a.png", WORKS[0], WORKS[0])
    assert main(["score", image, "--collection", "gallery", "--metrics", "gram"]) == 0
    heading, _, first, *_ = capsys.readouterr().out.splitlines()
    assert heading == "[red]a.png: gram (higher is closer)"
    assert "[/b] :cat: Signal" in first


def test_bad_input_is_listed_together(capsys):
    assert main(["score", "absent.png", "--collection", "nowhere", "--metrics", "gramm"]) == 4
    output, message = capsys.readouterr()
    assert output == ""
    assert all(word in message for word in ("absent.png", "nowhere", "Did you mean 'gram'"))


def test_real_images_are_traced_at_least_as_well_as_by_subtracting_means(capsys, test_data):
    def rows(path):
        return list(csv.DictReader(path.read_text("utf-8").splitlines()))

    paintings, images = test_data / "paintings", test_data / "real-images"
    painter = {row["file"][:-4]: row["artist"] for row in rows(paintings / "collection.csv")}
    listed = (row for row in rows(images / "index.csv") if row["subject"] in ("city", "woman"))
    asked = {str(images / row["file"]): row["artist"] for row in listed}
    assert main(["score", *asked, f"--collection={paintings}", "--metrics=gram", "--json"]) == 0
    scored = json.loads(capsys.readouterr().out)
    raw = {(row["image"], row["artwork"]): row["score"] for row in scored}
    table = np.array([[raw[image, work] for work in painter] for image in asked])
    by_means = [list(painter)[column] for column in (table - table.mean(0)).argmax(1)]
    ours, theirs = (
        sum(painter[work] == artist for work, artist in zip(works, asked.values(), strict=True))
        for works in (winners(scored), by_means)
    )
    assert ours >= theirs > len(asked) / 2
