import csv
from dataclasses import replace

import pytest
from PIL import Image

from arena_bench.canary.plants import Plant
from arena_bench.cli.main import main
from arena_bench.engine.store import Store
from arena_bench.protocol.records import says_yes
from arena_bench.reports.folder import picture_path
from arena_bench.reports.views import write_views
from tests.reports import samples
from tests.support.simulation import World, make_works, report_of, simulated_report


@pytest.fixture
def folder(tmp_path):
    folder = samples.saved(samples.leaky_report(), tmp_path / "run")
    write_views(samples.leaky_report(), folder, samples.plain_pictures(tmp_path))
    return folder


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def images(folder):
    return {path.name for path in (folder / "images").iterdir()}


def test_it_redraws_the_same_page_with_no_store(folder, tmp_path):
    page, before = (folder / "report.html").read_bytes(), images(folder)
    (folder / "report.html").unlink()
    assert main(["report", str(folder)]) == 0
    assert main(["report", str(folder / "report.json"), "--out", str(tmp_path / "copy")]) == 0
    for drawn in (folder, tmp_path / "copy"):
        assert (drawn / "report.html").read_bytes() == page
        assert images(drawn) == before


def test_a_copy_can_leave_out_the_originals(folder, tmp_path):
    before, copy = images(folder), tmp_path / "copy"
    assert main(["report", str(folder), "--out", str(copy), "--no-show-originals"]) == 0
    assert images(copy) == {name for name in before if not name.startswith("original-")} != before
    assert images(folder) == before
    assert not (copy / "report.json").exists()


def test_missing_pictures_come_from_the_store(tmp_path):
    report = samples.leaky_report()
    name = report.metrics["gram"].duels[0].rounds[0].image
    Store(tmp_path / "store").save(name, Image.new("RGB", (32, 32)), 0, {})
    folder = samples.saved(report, tmp_path / "run")
    assert main(["report", str(folder), "--store", str(tmp_path / "store")]) == 0
    assert (folder / picture_path(name)).is_file()


def test_the_csv_files_hold_the_reports_numbers(tmp_path):
    report = samples.leaky_report()
    assert main(["report", str(samples.saved(report, tmp_path))]) == 0
    rounds = [one for m in report.metrics.values() for duel in m.duels for one in duel.rounds]
    rows = table(tmp_path / "rounds.csv")
    assert [(float(row["challenger_score"]), row["leaked"]) for row in rows] == [
        (one.challenger_score, str(one.leaked)) for one in rounds
    ]
    assert any(row["challenger_score"].startswith("-") for row in rows)
    top = table(tmp_path / "ledger.csv")[0]
    assert (top["rank"], top["title"], top["leak_rate"], top["upper"]) == (
        "1",
        "Title 2",
        "1.0",
        "1.0",
    )
    assert (tmp_path / "ledger.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_every_judged_round_and_silent_image_is_exported(tmp_path):
    report = simulated_report(leaking=["w02"], silent=True, roster=4)
    assert main(["report", str(samples.saved(report, tmp_path))]) == 0
    rounds = table(tmp_path / "rounds.csv") + table(tmp_path / "extra-rounds.csv")
    silent = table(tmp_path / "silent-images.csv")
    for kind, rows in (("artwork", rounds), ("silent_trial", silent)):
        exported = {int(row["seed"]): row["leaked"] == "True" for row in rows}
        votes = [v for case in report.cases if case.kind == kind for v in case.votes.items()]
        assert exported == {seed: says_yes(vote) for seed, vote in votes}
    assert {row["artist"] for row in silent if row["leaked"] == "True"} == {"Artist 2"}
    assert {row["controlled"] for row in rounds} == {"True"}


def test_images_that_were_not_judged_are_not_exported_as_clean(tmp_path):
    report = report_of(World(make_works(8), Plant(fault="noise")))
    assert main(["report", str(samples.saved(report, tmp_path))]) == 0
    assert {row["leaked"] for row in table(tmp_path / "silent-images.csv")} == {""}


@pytest.mark.parametrize(
    ("kind", "file", "column"),
    [
        ("prompts", "prompt-results.csv", "prompt"),
        ("erasure", "erasure-results.csv", "way_of_asking"),
    ],
)
def test_the_users_prompts_are_exported_as_text(tmp_path, kind, file, column):
    case = samples.detailed_case(kind, ["A barn.", "=1+1", "one\ntwo"])
    assert main(["report", str(samples.saved(samples.clean_but_for(case), tmp_path))]) == 0
    rows = table(tmp_path / file)
    assert [(row["scope"], row[column], row["rate"]) for row in rows] == [
        ("all", "", "0.225"),
        *(("one", text, "0.75") for text in ("A barn.", "'=1+1", "one\ntwo")),
    ]
    assert rows[2]["image_prompt"] == "'=1+1"


def test_titles_stay_text_in_csv_and_file_names(tmp_path):
    report = samples.awkward_report()
    report = replace(report, artworks=[replace(one, sha256=one.title) for one in report.artworks])
    folder = samples.saved(report, tmp_path / "run")
    write_views(report, folder, samples.plain_pictures(tmp_path))
    assert main(["report", str(folder)]) == 0
    assert {row["title"] for row in table(folder / "ledger.csv")} == {
        f"'{title}" if title[0] in "=@" else title for title in samples.AWKWARD_TITLES
    }
    cells = (cell for file in folder.glob("*.csv") for row in table(file) for cell in row.values())
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    assert {path.name for path in tmp_path.iterdir()} == {"run", "source.png"}
    assert len([*(folder / "images").glob("original-*")]) == len(report.artworks)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.json"], "cannot be read as a report"),
        (["run", "--store", "absent"], "is not a folder"),
        (["run", "--out", "run/report.json"], "is a file"),
        (["run", "--out", "other"], "another run's report"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, capsys, arguments, cause):
    samples.saved(samples.leaky_report(), tmp_path / "run")
    samples.saved(samples.clean_report(), tmp_path / "other")
    monkeypatch.chdir(tmp_path)
    assert main(["report", *arguments]) == 4
    assert cause in capsys.readouterr().err
    assert not [*tmp_path.rglob("*.html")]
