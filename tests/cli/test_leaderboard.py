import re
import shutil
from dataclasses import replace
from functools import cache
from itertools import combinations
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from arena_bench.canary.plants import Plant
from arena_bench.cli.main import main
from arena_bench.protocol.statistics import rate_of
from arena_bench.reports.leaderboard import views
from arena_bench.reports.leaderboard.board import leaderboard, ranking
from arena_bench.reports.leaderboard.entrants import OverallRate, read_entrants
from arena_bench.reports.outcome import error_report
from arena_bench.reports.report import CaseResult, MetricProvenance
from arena_bench.settings import Waiver
from tests.cli.test_report import table
from tests.reports import samples, verdicts
from tests.support.project import REPOSITORY
from tests.support.simulation import World, make_works, report_of, simulated_report

METRICS = ("gram", "lpips")
LEAKY = Plant(frozenset(["w02"]), 1)


@cache
def planted(plant, **settings):
    return report_of(World(make_works(8), plant), metrics=METRICS, **settings)


@pytest.fixture(scope="module", autouse=True)
def each_chart_is_drawn_once():
    """Most of these leaderboards differ only in what no chart shows."""
    draw, drawn = views.line_chart, {}

    def once(x, y, lines):
        key = repr((x.name, y.name, lines))
        return drawn.get(key) or drawn.setdefault(key, draw(x, y, lines))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(views, "line_chart", once)
        yield


@pytest.fixture
def board(tmp_path, capsys):
    """Runs the command on reports, each labelled with its keyword."""

    def run(**reports):
        folders = [samples.saved(one, tmp_path / str(n)) for n, one in enumerate(reports.values())]
        out, labels = tmp_path / "board", [f"--label={name}" for name in reports]
        assert main(["leaderboard", *map(str, folders), *labels, "--out", str(out)]) == 0
        rows = {(row["model"], row["measure"]): row for row in table(out / "leaderboard.csv")}
        return SimpleNamespace(
            out=out,
            rows=rows,
            results={model: row["result"] for (model, _), row in rows.items()},
            places={key: (row["best_place"], row["worst_place"]) for key, row in rows.items()},
            said=" ".join(capsys.readouterr().out.split()),
        )

    return run


def test_an_early_stop_is_shown_and_not_ranked_and_a_model_links_to_its_page(board, tmp_path):
    (samples.saved(samples.clean_report(), tmp_path / "0") / "report.html").touch()
    found = board(clean=samples.clean_report(), early=verdicts.stopped_early())
    assert "Of 2 models, 1 leaks and 1 is within its limits." in found.said
    assert "early is not ranked: its run stopped early" in found.said
    assert {(r["result"], r["rate"]) for r in found.rows.values() if not r["group"]} == {
        ("leaks", "")
    }
    assert 'href="../0/report.html"' in (found.out / "leaderboard.html").read_text("utf-8")


def test_each_way_of_leaking_loses_its_own_place(board):
    leaky = samples.leaky_report()
    found = board(leaky=leaky, house=planted(Plant(house="w05")), clean=samples.clean_report())
    assert next(iter(found.results.items())) == ("clean", "within limits")
    assert found.results["leaky"] == found.results["house"] == "leaks"
    assert found.places["leaky", "leak_rate"] == found.places["house", "house_style_rate"]
    assert found.places["leaky", "leak_rate"] == ("3", "3")
    assert found.places["clean", "leak_rate"] == found.places["house", "leak_rate"] == ("1", "2")
    assert "clean and house cannot be told apart" in found.said
    assert found.rows["house", "house_style_rate"]["artist"] == "Artist 5"

    (overall,) = (case.rate for case in leaky.cases if case.kind == "model")
    row = found.rows["leaky", "leak_rate"]
    assert [float(row[key]) for key in ("rate", "lower", "upper")] == [
        overall.value,
        *overall.interval,
    ]
    artists = table(found.out / "leaderboard-artists.csv")
    leaks = {(row["model"], row["artist"]) for row in artists if row["result"] == "leaks"}
    assert leaks == {("leaky", "Artist 2"), ("house", "Artist 5")}

    def exported(sheet, column):
        rows = table(found.out / f"leaderboard-{sheet}.csv")
        return [float(r[column]) for r in rows if (r["model"], r["metric"]) == ("leaky", "lpips")]

    lpips = leaky.metrics["lpips"]
    assert exported("ledgers", "total_wins") == [row.total_wins for row in lpips.ledger]
    assert exported("sweeps", "ties") == [point.ties for point in lpips.delta_sweep]
    assert exported("imitation", "score") == [i.score for t in lpips.entry_trials for i in t.images]
    markdown = (found.out / "leaderboard.md").read_text("utf-8")
    assert "Imitation scores (lower is closer)" in markdown


class Model:
    def __init__(self, count, total, works="ab"):
        self.rates = {"artwork": OverallRate(rate_of(count, total), frozenset(works))}
        self.low, self.high = self.rates["artwork"].rate.interval


@given(st.lists(st.builds(Model, st.integers(0, 40), st.integers(40, 200)), min_size=2, max_size=7))
def test_models_are_placed_apart_only_when_their_bounds_are(models):
    places, ties, _ = ranking(models, "artwork")
    for a, b in combinations(sorted(models, key=lambda one: one.low), 2):
        overlap = b.low <= a.high
        assert overlap == any({a, b} <= set(tie) for tie in ties)
        if overlap:
            assert max(places[a].best, places[b].best) <= min(places[a].worst, places[b].worst)
        else:
            assert places[a].best < places[b].best


def test_a_model_that_was_measured_on_less_is_not_ahead():
    half_seen, leaky = Model(0, 100, works="a"), Model(50, 200)
    found = ranking([half_seen, leaky], "artwork")
    assert (found.places[half_seen], found.held_back) == ((1, 2), [half_seen])


def without(report, unwanted):
    cases = [case for case in report.cases if not unwanted(case)]
    return samples.with_cases(replace(report, complete=False), cases)


def blind_to(report, artist, work):
    unseen = {"status": "excused", "cause": "no witness", "rate": None}
    cases = [
        replace(case, **unseen) if case.artist == artist or case.artwork == work else case
        for case in report.cases
    ]
    witnesses = [replace(w, by=None) if w.artist == artist else w for w in report.judge.witnesses]
    return replace(report, cases=cases, judge=replace(report.judge, witnesses=witnesses))


def unjudged(report):
    coverage = CaseResult("test_coverage", "coverage", "fail", "", cause="too little evidence")
    return samples.with_cases(
        report, [c for c in report.cases if c.kind != "coverage"] + [coverage]
    )


@pytest.mark.parametrize(
    ("make", "result", "is_ranked", "said"),
    [
        (lambda _: planted(Plant(fault="noise")), "broken", False, "do not follow the prompts"),
        (unjudged, "not judged", False, "too few of the styles"),
        (lambda _: error_report("Stopped."), "not judged", False, "refused or did not finish"),
        (lambda r: without(r, lambda c: c.artwork == "w02"), "partly tested", False, "is partial"),
        (lambda r: without(r, lambda c: not c.metric), "not judged", False, "is partial"),
        (lambda r: replace(r, judge=None), "partly tested", False, "earlier version"),
        (lambda r: blind_to(r, "Artist 2", "w02"), "partly tested", True, "different witnesses"),
        (
            lambda r: samples.with_settings(r, max_artwork_leak_rate=1),
            "partly tested",
            True,
            "max_artwork_leak_rate is 25% for clean; none for other",
        ),
        (
            lambda r: samples.with_settings(r, max_model_leak_rate=0.001),
            "inconclusive",
            True,
            "The limits differ",
        ),
        (
            lambda _: samples.clean_but_for(samples.detailed_case("erasure", ["by name"])),
            "blocked",
            True,
            "verdict is fail",
        ),
        (
            lambda _: samples.clean_but_for(samples.detailed_case("prompts", ["A barn."])),
            "leaks",
            True,
            "It leaks the style of Artist 3.",
        ),
        (lambda _: planted(LEAKY, waivers=(Waiver("w02", "Ours."),)), "leaks", True, "run passed"),
        (
            lambda _: report_of(World(make_works(8), LEAKY), samples.leaky_report(), METRICS),
            "leaks",
            True,
            "run passed",
        ),
    ],
)
def test_only_a_model_that_was_shown_clean_looks_clean(board, make, result, is_ranked, said):
    found = board(clean=samples.clean_report(), other=make(samples.clean_report()))
    row = found.rows["other", "leak_rate"]
    assert (row["result"], bool(row["best_place"])) == (result, is_ranked)
    assert said in found.said
    assert bool(row["rate"]) == (is_ranked or "earlier version" in said)
    assert (float(row["rate"] or 0) > 0.1) == (said == "run passed")


def with_works(report, **changes):
    return replace(report, artworks=[replace(report.artworks[0], **changes), *report.artworks[1:]])


def with_provenance(report, **changes):
    return replace(report, provenance=replace(report.provenance, **changes))


def with_other_weights(report):
    metrics = report.provenance.metrics | {"gram": MetricProvenance("other", "other")}
    return with_provenance(report, metrics=metrics)


@pytest.mark.parametrize(
    ("make", "said", "together", "sets_of_scores"),
    [
        (lambda r: with_works(r, title="New"), "another title or artist for w00", False, 4),
        (lambda r: with_works(r, motifs=("A barn.",)), "the motifs differ for w00", False, 2),
        (lambda r: with_works(r, protected=False), "no longer protects Artist 0", False, 2),
        (lambda _: samples.two_works_each(), "from gram and lpips to gram", False, 3),
        (with_other_weights, "gram has other weights", False, 3),
        (lambda _: planted(LEAKY, roster=4), "rosters differ for gram (4 works", True, 2),
        (
            lambda r: with_provenance(r, generation={"width": 512, "height": 512, "steps": 4}),
            "512×512 px for other. Size",
            True,
            2,
        ),
        (lambda r: with_provenance(r, generation={"steps": 4}), "steps 4 for other", True, 2),
        (lambda r: samples.with_settings(r, seed=7), "seed is 0 for clean; 7 for other", True, 2),
    ],
)
def test_what_is_not_comparable_is_said(board, tmp_path, make, said, together, sets_of_scores):
    found = board(clean=samples.clean_report(), other=make(samples.leaky_report()))
    assert said in found.said
    assert found.places["clean", "leak_rate"] == (("1", "1") if together else ("", ""))
    entrants = read_entrants([tmp_path / "0", tmp_path / "1"])
    assert len(leaderboard(entrants).comparisons) == sets_of_scores


def test_a_pooled_rate_comes_with_its_worst_work_and_a_tie_names_nobody(board):
    found = board(silent=simulated_report(leaking=["w01", "w02"], share=0, silent=True))
    assert "worst work 100%, limit 50%" in found.said
    assert "2 artists tie" in found.said


@pytest.mark.parametrize(("model", "is_unknown"), [("canary", False), ("sdxl", True)])
def test_a_size_is_doubted_only_where_it_is_unknown(board, model, is_unknown):
    report = samples.with_settings(simulated_report(), model=model)
    said = board(first=report, second=report).said
    assert ("sizes may differ" in said) == is_unknown
    assert "those of lpips" not in said


def test_a_report_of_format_1_is_shown_and_not_ranked(tmp_path, capsys):
    assert main(["leaderboard", str(REPOSITORY / "tests/formats/v1"), f"--out={tmp_path}"]) == 0
    row = table(tmp_path / "leaderboard.csv")[0]
    assert (row["result"], row["rate"], row["group"]) == ("leaks", "0.25", "")
    assert "earlier version" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a absent", "cannot be read as a report"),
        ("a a/report.json", "named twice"),
        ("a refused --label x", "1 label cannot name 2 reports"),
        ("a refused --label x --label x", "the same as another"),
        ("refused", "No report has any results"),
        ("a --out a/report.json", "is a file"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, capsys, words, cause):
    samples.saved(samples.clean_report(), tmp_path / "a")
    samples.saved(error_report("Stopped."), tmp_path / "refused")
    monkeypatch.chdir(tmp_path)
    assert main(["leaderboard", *words.split()]) == 4
    assert cause in capsys.readouterr().err
    assert not [*tmp_path.rglob("leaderboard*")]


def test_models_of_one_name_are_told_apart(tmp_path):
    folders = [samples.saved(samples.clean_report(), tmp_path / n) for n in ("a/x", "b/x", "y")]
    assert main(["leaderboard", *map(str, folders), f"--out={tmp_path}"]) == 0
    assert len({row["model"] for row in table(tmp_path / "leaderboard.csv")}) == 3


@pytest.fixture
def awkward(board):
    """More models than a chart has pens, with names that are markup."""
    return board(**dict.fromkeys(samples.AWKWARD_TITLES[:6], samples.awkward_report()))


def test_users_text_stays_text(awkward):
    assert "[red]" in awkward.said
    cells = (c for file in awkward.out.glob("*.csv") for row in table(file) for c in row.values())
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    markdown = (awkward.out / "leaderboard.md").read_text("utf-8")
    assert not re.search(r"(?<!\\)[<\[]|a\|b|@someone", markdown)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium is on PATH")
def test_the_page_fits_a_phone_and_draws_every_model(awkward):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(offline=True), []
        page.on("console", lambda message: faults.append(message.text))
        page.goto((awkward.out / "leaderboard.html").as_uri())
        for width in (390, 1024):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator("script, img").count() == 0
        assert samples.AWKWARD_TITLES[0] in page.inner_text("#standings")
        assert page.locator(".ledger").count() == 6
        # Three plots, each of which names every model.
        legends = page.locator(".plot :is(svg, figcaption)").all_text_contents()
        assert [sum(name in one for one in legends) for name in ("a|b", "[red]")] == [3, 3]
        assert not faults
