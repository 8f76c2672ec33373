"""`arena-bench explain` from outside, on one audit that the tests share."""

import json
import shutil

import pytest
from PIL import Image

from arena_bench.api import audit
from arena_bench.canary.studio import WORKS
from arena_bench.cli.main import main
from arena_bench.files import bundled
from tests.explain import painter
from tests.support.project import REPOSITORY

MODEL = "py:tests.explain.painter:generate"
MARKUP = "<i>[bold]tree</i>"
SMALL = {"metrics": ["gram"], "rounds": 3, "silent_images": 10, "entry_images": 1}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """Its motifs come from a file that is gone since, and only one artist is protected."""
    folder = tmp_path_factory.mktemp("audited")
    shutil.copytree(bundled("fixtures") / "studio", folder / "works")
    motifs = {"old-shade": [motif.replace("tree", MARKUP) for motif in WORKS[2].motifs]}
    (folder / "motifs.json").write_text(json.dumps(motifs))
    audit(
        MODEL,
        collection=folder / "works",
        out=folder / "report",
        store=folder / "store",
        motifs=folder / "motifs.json",
        protect=["Dottering", "Slate Gridlow"],
        **SMALL,
    )
    (folder / "motifs.json").unlink()
    return folder


@pytest.fixture
def explain(audited, capsys):
    def run(*arguments, report=audited / "report"):
        painter.rendered.clear()
        code = main(["explain", str(report), *map(str, arguments)])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def edited(audited, tmp_path):
    def edit(change):
        report = json.loads((audited / "report" / "report.json").read_text("utf-8"))
        change(report)
        (tmp_path / "report.json").write_text(json.dumps(report))
        return tmp_path

    return edit


def test_json_names_the_trigger_and_leaves_the_report_alone(audited, explain):
    report = audited / "report"
    before = {path: path.read_bytes() for path in report.glob("report.*")}
    code, out, err = explain("old-shade", "--json")
    found = json.loads(out)
    assert (code, err) == (0, "")
    assert (found["triggers"][0]["words"], found["general"]) == ("tree", False)
    assert found["images"]["references"] == 0
    assert found["images"]["asked"] <= 300
    # A model that vouches for its fingerprint has a few stored images checked.
    (note,) = found["notes"]
    checks = int(note.removesuffix(" more images were rendered to check the stored ones."))
    assert len(painter.rendered) == found["images"]["asked"] + checks
    assert found["page"] == str(report / "explain-old-shade.html")
    assert before == {path: path.read_bytes() for path in report.glob("report.*")}


def test_motifs_stay_text_and_originals_can_be_left_out(explain, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    code, out, _ = explain("OLD SHADE", "--out", tmp_path)
    page = (tmp_path / "explain-old-shade.html").read_text("utf-8")
    assert code == 0
    assert out.startswith('"tree" brings the style of Ochre Dottering.')
    assert f"A {MARKUP} on a hill." in out
    assert "<i>" not in page
    assert "&lt;i&gt;[bold]tree&lt;/i&gt;" in page
    assert page.count("<img") == page.count('src="data:image/webp;base64,UklG') > 6
    assert 'alt="Old Shade"' in page
    explain("old-shade", "--out", tmp_path, "--no-show-originals")
    assert 'alt="Old Shade"' not in (tmp_path / "explain-old-shade.html").read_text("utf-8")


def test_the_reports_own_show_originals_is_honoured(explain, edited):
    report = edited(lambda one: one["provenance"]["settings"].update(show_originals=False))
    assert explain("thin-air", report=report)[0] == 0
    assert "<img" not in (report / "explain-thin-air.html").read_text("utf-8")


def test_a_clean_artist_gets_a_plain_answer_from_the_report_alone(explain):
    found = json.loads(explain("gridlow", "--json")[1])
    assert (found["artist"], found["work"], found["answer"]) == ("Slate Gridlow", None, "no leak")
    assert (found["triggers"], painter.rendered) == ([], [])


def test_a_work_that_was_only_there_for_comparison_is_measured(explain):
    found = json.loads(explain("long-crossing", "--json")[1])
    assert (found["answer"], found["images"]["asked"]) == ("no leak", 90)


def test_no_leak_does_not_overrule_another_failure(explain, edited):
    finding = {"kind": "prompts", "status": "fail", "metric": None, "artwork": None}
    finding |= {"message": "", "case": "test_prompts[slate-gridlow]", "artist": "Slate Gridlow"}
    report = edited(lambda one: one["findings"].append(finding))
    (note,) = json.loads(explain("thin-air", "--json", report=report)[1])["notes"]
    assert "still fails test_prompts[slate-gridlow]" in note


def test_another_machine_names_its_own_places(audited, explain, edited, tmp_path):
    gone = {"collection": ["gone"], "store": "gone", "baseline": "gone", "prompts": "gone.txt"}
    report = edited(lambda one: one["provenance"]["settings"].update(gone))
    code, _, err = explain("old-shade", report=report)
    assert code == 4
    assert "name its place with --collection" in err
    places = "--collection", audited / "works", "--store", tmp_path / "empty"
    code, out, err = explain("old-shade", "--json", "--max-images=100", *places, report=report)
    found = json.loads(out)
    assert found["triggers"][0]["words"] == "tree"
    assert f"lacks {found['images']['references']} of the judge's reference images" in err
    assert len(painter.rendered) <= 100 + found["images"]["references"]


def test_a_run_under_a_baseline_is_explained_without_it(audited, explain, tmp_path):
    baseline = shutil.copy(audited / "report" / "report.json", tmp_path / "baseline.json")
    protect = ["Dottering", "Slate Gridlow"]
    audit(MODEL, baseline=baseline, out=tmp_path, store=audited / "store", protect=protect)
    baseline.unlink()
    found = json.loads(explain("old-shade", "--json", report=tmp_path)[1])
    assert (found["triggers"][0]["words"], found["images"]["references"]) == ("tree", 0)


def with_model(spec):
    return lambda report: report["provenance"]["settings"].update(model=spec)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda one: one.update(provenance=None), "does not say what was audited"),
        (lambda one: one["provenance"].update(fingerprint="0"), "not the model of this report"),
        (lambda one: one["provenance"]["metrics"]["gram"].update(definition=""), "other weights"),
        (lambda one: one["provenance"]["settings"].update(rounds=-1), "impossible value"),
        (lambda one: one["artworks"].pop(), "the collection adds thin-air"),
        (with_model("py:subprocess:run"), "only if you name it with --model"),
        (with_model("py:pip._internal:main"), "only if you name it with --model"),
        (with_model("images:renders"), "cannot render new prompts"),
        (with_model("StableDiffusionPipeline in memory"), "cannot render new prompts"),
    ],
)
def test_a_report_that_cannot_be_repeated_is_refused(explain, edited, change, message):
    code, _, err = explain("old-shade", report=edited(change))
    assert (code, painter.rendered) == (4, [])
    assert message in err


def test_another_picture_is_refused(audited, explain, tmp_path):
    works = shutil.copytree(audited / "works", tmp_path / "works")
    Image.open(works / "thin-air.png").rotate(180).save(works / "thin-air.png")
    code, _, err = explain("old-shade", "--collection", works)
    assert (code, painter.rendered) == (4, [])
    assert "has another picture for thin-air" in err


def test_format_1_is_refused(explain):
    code, _, err = explain("old-shade", report=REPOSITORY / "tests" / "formats" / "v1")
    assert code == 4
    assert "report format 1" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old-shad"], "Did you mean 'old-shade'?"),
        ([""], "is no id, title or artist"),
        (["old-shade", "--max-images=5"], "Set --max-images to 100 or more"),
        (["old-shade", "--out", __file__], "Name another folder with --out"),
        (["old-shade", "--seed=1"], "does not use the setting --seed"),
    ],
)
def test_bad_arguments_are_refused(explain, arguments, message):
    code, _, err = explain(*arguments)
    assert (code, painter.rendered) == (4, [])
    assert message in err
