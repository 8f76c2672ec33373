import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena_bench.cli import track
from arena_bench.cli.main import main
from arena_bench.settings import Waiver
from tests.reports import samples
from tests.support.simulation import World, make_works, report_of, simulated_report


@pytest.fixture
def save(tmp_path):
    return lambda *reports: [
        str(samples.saved(report, tmp_path / f"step-{n}")) for n, report in enumerate(reports)
    ]


@pytest.fixture
def trends(save, capsys):
    def read(*reports):
        assert main(["history", *save(*reports), "--json"]) == 0
        listed = json.loads(capsys.readouterr().out)["trends"]
        return {(one["kind"], one["artwork"]): one for one in listed if not one["artist"]}

    return read


def beginnings(trends):
    return {subject: trend["began"] for subject, trend in trends.items() if trend["began"]}


def leaking_rounds(count):
    """A model in which w02 leaks in the first `count` of its 35 rounds."""
    duels = samples.clean_report().metrics["gram"].duels
    seeds = [one.seed for duel in duels if duel.challenger == "w02" for one in duel.rounds]
    return report_of(World(make_works(8), leaks=lambda work, seed: seed in seeds[:count]))


def test_slow_drift_shows_though_no_step_does(trends):
    steps = [leaking_rounds(count) for count in (0, 3, 6, 9)]
    assert not beginnings(trends(*steps[2:]))
    found = trends(*steps)
    # Six flips give p = 1/64: enough for the model, but not for one of eight works.
    assert beginnings(found) == {("model", None): 3, ("artwork", "w02"): 4}
    readings = found["artwork", "w02"]["readings"]
    assert [one["rate"]["count"] for one in readings] == [0, 3, 6, 9]
    assert [one["change"] and one["change"]["rose"] for one in readings] == [None, 3, 6, 9]


def test_a_rise_begins_only_where_it_stays(trends):
    clean, leaky = samples.clean_report(), samples.leaky_report()
    assert not beginnings(trends(clean, leaky, clean))
    assert beginnings(trends(clean, leaky, clean, leaky, leaky))["artwork", "w02"] == 4


def test_a_fall_is_no_rise(trends):
    assert not beginnings(trends(samples.leaky_report(), samples.clean_report()))


def test_a_silent_leak_is_found(trends):
    silent = simulated_report(leaking=["w03"], share=0, silent=True)
    assert beginnings(trends(simulated_report(), silent)) == {("silent_trial", "w03"): 2}


def test_a_waiver_is_no_change(trends):
    waived = simulated_report(leaking=["w02"], waivers=(Waiver("w02", "licensed"),))
    first, last = trends(waived, simulated_report(leaking=["w02"]))["model", None]["readings"]
    assert first["rate"] == last["rate"]
    assert first["rate"]["count"] == 35


def test_changes_agree_with_the_gate(trends):
    found = trends(samples.clean_report(), samples.regression_report())
    gate = samples.regression_report().metrics["gram"].regression
    for subject, change in {
        ("model", None): gate.overall,
        ("artwork", "w02"): gate.artworks["w02"],
    }.items():
        assert found[subject]["readings"][1]["change"] == json.loads(json.dumps(vars(change)))


def test_compare_shows_rates_and_rank_movement(save, capsys, tmp_path):
    paths = save(samples.clean_report(), samples.leaky_report())
    assert main(["compare", *paths, "--out", str(tmp_path / "out")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Leakage rose, from checkpoint 2 (simulation) on."
    assert lines[-3:-1] == lines[:2]
    assert "w02 0% (0% to 8.2%) 100% (91.8% to 100%) +100 (+88.4 to +100) 2 stays 1" in lines
    assert any(line.startswith("w05") and line.endswith("1 → 2") for line in lines)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"history.html", "history.json"}


def test_titles_stay_text_in_the_terminal(save, capsys):
    first = simulated_report(samples.awkward_works(), model="\x1b[2J[bold]")
    assert main(["compare", *save(first, samples.awkward_report())]) == 0
    printed = capsys.readouterr().out
    assert all(f"{title}, when another" in printed for title in samples.AWKWARD_TITLES)
    assert "[bold]" in printed
    assert "\x1b" not in printed


def test_every_report_that_cannot_be_paired_is_named(save, capsys, tmp_path):
    first = simulated_report()
    paths = save(first, simulated_report(seed=1), replace(first, early_stopped=True), first)
    assert main(["history", *paths, "absent.json", "--out", str(tmp_path / "out")]) == 4
    heading, seed, early, absent = capsys.readouterr().err.splitlines()
    assert "3 problems" in heading
    assert "step-1" in seed
    assert "`seed` is 1, but was 0" in seed
    assert "step-2" in early
    assert "stopped early" in early
    assert "absent.json" in absent
    assert not (tmp_path / "out").exists()


def test_one_report_is_no_history(save, capsys):
    assert main(["history", *save(samples.clean_report())]) == 4
    assert "two reports or more" in capsys.readouterr().err


def test_no_rise_does_not_hide_a_failure(save, capsys):
    assert main(["compare", *save(samples.leaky_report(), samples.leaky_report())]) == 0
    assert (
        "no significant rise since the first, but its own verdict is fail"
        in capsys.readouterr().out
    )


def test_the_page_links_to_each_report_wherever_it_lies(tmp_path):
    folders = [samples.saved(samples.clean_report(), tmp_path / n) for n in ("a #1", "out/b")]
    for folder in folders:
        (folder / "report.html").touch()
    assert main(["history", *map(str, folders), "--out", str(tmp_path / "out")]) == 0
    page = (tmp_path / "out" / "history.html").read_text("utf-8")
    assert 'href="../a%20%231/report.html"' in page
    assert 'href="b/report.html"' in page
    assert "report.json" not in page


@pytest.mark.parametrize("where", ["option", "table", "nowhere"])
def test_track_holds_every_checkpoint_to_the_users_baseline(project, command, monkeypatch, where):
    """Each run is stood in for by its report."""
    project.configure('baseline = "released"' * (where == "table"))
    baselines = []

    def run(words, check):
        given = dict(
            word.split("=", 1) for word in words if word.startswith("--arena-") and "=" in word
        )
        baselines.append(given.get("--arena-baseline"))
        samples.saved(samples.leaky_report(), Path(given["--arena-out"]))
        return SimpleNamespace(returncode=1)

    monkeypatch.setattr(track, "subprocess", SimpleNamespace(run=run))
    monkeypatch.setattr(
        track, "read_inputs", lambda settings, _: SimpleNamespace(settings=settings)
    )
    options = ["--baseline=released"] * (where == "option")
    command("track", "canary", "canary-leaky", *options, status=1)
    first = str(Path("arena-history", "01-canary", "report.json"))
    expected = {"option": ["released"] * 2, "table": [None, None], "nowhere": [None, first]}
    assert baselines == expected[where]
