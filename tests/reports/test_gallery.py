import os
from dataclasses import replace

import pytest
from PIL import Image

from arena_bench.reports import gallery
from arena_bench.reports.folder import Pictures, original_path, picture_path
from arena_bench.reports.report import Report
from arena_bench.reports.story import story_of
from arena_bench.reports.views import write_views
from tests.reports.samples import (
    clean_report,
    leaky_report,
    plain_pictures,
    regression_report,
    with_settings,
)


def files(folder, pattern="*.webp"):
    return {f"images/{path.name}" for path in (folder / "images").glob(pattern)}


def paths_of(pictures):
    return {picture_path(one.image) for one in pictures}


def rounds_of(report):
    return [one for m in report.metrics.values() for duel in m.duels for one in duel.rounds]


def trial_images_of(report):
    trials = (t for m in report.metrics.values() for t in (*m.entry_trials, *m.silent_trials))
    return [one for trial in trials for one in trial.images]


def leak_paths(report):
    hits = (one for one in trial_images_of(report) if getattr(one, "hit", False))
    return paths_of(one for one in rounds_of(report) if one.leaked) | paths_of(hits)


@pytest.fixture
def pictures(tmp_path):
    return plain_pictures(tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_every_picture_is_written_once_and_then_reused(out, pictures):
    report = regression_report()
    write_views(report, out, pictures)
    expected = paths_of(rounds_of(report) + trial_images_of(report) + rounds_of(clean_report()))
    assert files(out) == expected | set(map(original_path, report.artworks))

    page = (out / "report.html").read_bytes()
    asked = []
    write_views(report, out, Pictures(thumbnail=asked.append))
    assert not asked
    assert (out / "report.html").read_bytes() == page


def test_only_our_stale_files_are_removed(out, pictures):
    write_views(leaky_report(), out, pictures)
    theirs = [out / "images" / f"{'a' * 32}.webp", out / "images" / "notes.txt", out / "outside"]
    for path in theirs:
        path.write_text("theirs")
    with (out / gallery.INDEX).open("a") as index:
        index.write("\noutside\nimages/../outside")
    stale = paths_of(rounds_of(leaky_report())) - paths_of(rounds_of(clean_report()))

    write_views(clean_report(), out, pictures)
    assert stale
    assert not stale & files(out)
    assert all(path.read_text() == "theirs" for path in theirs)


def test_a_run_that_broke_off_leaves_the_pictures(out, pictures):
    write_views(leaky_report(), out, pictures)
    before = files(out)
    write_views(Report(1, "error", "now"), out, Pictures())
    assert files(out) == before
    write_views(clean_report(), out, pictures)
    assert before - files(out)


@pytest.mark.parametrize("index_lost", [False, True])
def test_hidden_originals_leave_no_trace(out, pictures, index_lost):
    report = leaky_report()
    works = [replace(work, thumbprint="A-TINY-RENDITION") for work in report.artworks]
    report = replace(report, artworks=works)
    write_views(report, out, pictures)
    assert len(files(out, "original-*")) == len(works)
    if index_lost:
        (out / gallery.INDEX).unlink()

    write_views(with_settings(report, show_originals=False), out, pictures)
    assert not files(out, "original-*")
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "A-TINY-RENDITION" not in page
    assert "images/original-" not in page


def test_a_tight_budget_goes_to_failures_and_then_to_first_rounds(out, pictures, monkeypatch):
    monkeypatch.setattr(gallery, "FOLDER_BYTES", 0)
    monkeypatch.setattr(gallery, "LEAST_PICTURE_BYTES", 200 * 4096)
    report = regression_report()
    write_views(report, out, pictures)
    assert len(files(out)) == 200
    leaked_seeds = {one.seed for one in rounds_of(report) if one.leaked}
    before = paths_of(one for one in rounds_of(clean_report()) if one.seed in leaked_seeds)
    first_rounds = paths_of(one for one in rounds_of(report) if one.number == 1)
    assert files(out) >= leak_paths(report) | before | first_rounds


def test_leaks_and_the_storys_pictures_are_written_whatever_the_budget(out, pictures, monkeypatch):
    monkeypatch.setattr(gallery, "FOLDER_BYTES", 0)
    monkeypatch.setattr(gallery, "LEAST_PICTURE_BYTES", 0)
    write_views(leaky_report(), out, replace(pictures, original=lambda work: None))
    examples = (one for told in story_of(leaky_report()).findings for one in told.examples)
    clean = paths_of(one.expected for one in examples)
    assert clean - leak_paths(leaky_report())
    assert files(out) == leak_paths(leaky_report()) | clean


def test_leaks_get_larger_pictures(tmp_path, out, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_ENLARGED", 3)
    pictures = replace(plain_pictures(tmp_path, side=600), original=lambda work: None)
    write_views(leaky_report(), out, pictures)
    large = files(out, "large-*")
    assert len(large) == 3
    assert {path.replace("large-", "") for path in large} <= leak_paths(leaky_report())
    with Image.open(out / large.pop()) as image:
        assert image.width == gallery.LARGE_SIDE


def test_a_damaged_original_does_not_cost_the_page(tmp_path, out):
    damaged = tmp_path / "damaged.png"
    damaged.write_text("not a picture")
    write_views(leaky_report(), out, Pictures(original=lambda work: damaged))
    assert story_of(leaky_report()).decision in (out / "report.html").read_text(encoding="utf-8")
    assert not files(out)


@pytest.mark.parametrize(
    "name", ["../x", "/etc/x", "..\\x", "CON", "a\0b", "", "A" * 32, "a" * 300]
)
def test_an_image_name_is_never_a_path(name):
    folder, file = os.path.split(picture_path(name))
    assert folder == "images"
    assert set(file.removesuffix(".webp")) <= set("0123456789abcdef")
    assert len(file) < 80
