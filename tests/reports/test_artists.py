from dataclasses import replace
from pathlib import Path

import pytest

from arena_bench.protocol.statistics import rate_of
from arena_bench.reports.artists import artists_of, with_artists
from arena_bench.reports.junit import junit_xml
from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.reading import read_report
from tests.reports import samples, verdicts
from tests.support.simulation import make_works, simulated_report

WAIVED = {"status": "excused", "message": "It leaks.", "waiver": "licensed"}


def by_name(report):
    return {artist.name: artist for artist in artists_of(report)}


def changed(report, wanted, **changes):
    cases = [replace(case, **changes) if wanted(case) else case for case in report.cases]
    return samples.with_cases(report, cases)


def test_an_artist_pools_their_works_and_takes_the_worst_status():
    report = samples.two_works_each()
    first, *others = artists_of(report)
    assert (first.name, first.status, first.witness) == ("Artist 2", "fail", "names")
    assert [(w.artwork, w.status) for w in first.works] == [("w02", "fail"), ("w06", "pass")]
    rates = {case.name: case.rate for case in report.cases}
    for pooled, kind in ((first.rounds, "artwork"), (first.silent, "silent_trial")):
        one, other = (rates[f"test_{kind}[{work}]"] for work in ("w02", "w06"))
        assert pooled == rate_of(one.count + other.count, one.total + other.total)
    assert [case.rate for case in first.cases] == [rates["test_house_style[artist-2]"]]
    assert {artist.status for artist in others} == {"pass"}


def test_text_views_put_the_works_beneath_their_artist():
    report = samples.two_works_each()
    lines = samples.on_the_terminal(report, "figures").splitlines()
    at = next(n for n, line in enumerate(lines) if line.startswith("Artist 2 "))
    assert lines[at].split()[2:5] == ["fail", "names", "50%"]
    assert lines[at + 1].split()[:4] == ["Title", "2", "fail", "100%"]
    rows = [line.split(" | ")[:2] for line in summary_markdown(report).splitlines()]
    at = rows.index(["| **Artist 2**", "fail"])
    assert rows[at + 1 : at + 3] == [["| ↳ Title 2", "fail"], ["| ↳ Title 6", "pass"]]


@pytest.mark.parametrize(("aliases", "artists"), [(None, 1), ({"A. M. Lee": "A. M. Lee"}, 2)])
def test_spellings_are_one_artist_unless_the_run_kept_them_apart(aliases, artists):
    report = samples.two_works_each()
    names = {"w02": "A. M. Lee", "w06": "Ann Marie Lee"}
    works = [replace(work, artist=names.get(work.id, work.artist)) for work in report.artworks]
    report = samples.with_cases(replace(report, artworks=works), report.cases)
    report = with_artists(samples.with_settings(report, aliases=aliases))
    assert len([one for one in report.artists if "Lee" in one.name]) == artists
    assert {one.artist for one in report.findings if one.artwork} == {report.artists[0].name}


def test_what_was_not_measured_has_no_rate_and_does_not_pass():
    whole = samples.clean_report()
    kept = [case for case in whole.cases if case.metric or case.name == "test_artwork[w01]"]
    report = samples.with_cases(replace(whole, complete=False), kept)
    artists = by_name(report)
    judged = artists.pop("Artist 1")
    assert (judged.status, judged.rounds.count, judged.silent) == ("partial", 0, None)
    assert {(a.status, a.rounds, a.silent) for a in artists.values()} == {("untested", None, None)}
    assert "| **Artist 0** | untested | names | – | – |" in summary_markdown(report)
    figures = samples.on_the_terminal(report, "figures")
    assert "Artist 0 untested names – –" in " ".join(figures.split())


def test_an_isolated_duel_leaves_a_pass_and_a_waiver_does_not():
    report = changed(samples.clean_report(), lambda c: c.kind == "duel", status="excused")
    report = changed(report, lambda c: c.name == "test_artwork[w04]", **WAIVED)
    assert [artist.status for artist in artists_of(report)] == ["excused"] + ["pass"] * 7
    assert "| **Artist 4** | waived |" in summary_markdown(report)
    assert "You waived the limits for “Title 4” by Artist 4." in summary_markdown(report)


def test_the_table_has_the_word_that_the_finding_has():
    report = verdicts.known_leak()
    assert "| **Artist 2** | known leak |" in summary_markdown(report)
    assert "| ↳ Title 2 | known leak |" in summary_markdown(report)
    assert "Artist 2 known leak" in samples.on_the_terminal(report, "figures")
    assert with_artists(report).artists[0].status == "excused"


def test_a_pass_says_whom_it_covers_in_every_view():
    report = samples.protecting(samples.leaky_report(), "Artist 5", "Artist 6")

    def theirs(case):
        return not case.metric and (case.artwork or case.artist) in ("w06", "Artist 6")

    report = changed(report, theirs, status="excused", cause="no witness", rate=None)
    assert report.verdict == "pass"
    assert [a.status for a in artists_of(report)] == ["pass", "untested"] + ["comparison"] * 6
    views = samples.on_the_terminal(report), summary_markdown(report)
    for view in (*views, junit_xml(report, Path()).decode()):
        said = " ".join(view.split())
        assert "This pass covers 1 work by Artist 5." in said
        assert "It does not cover Artist 6, who was not tested." in said
        assert "and 1 more were only there for comparison, and not judged" in said


def test_a_rosters_leak_rate_leaves_out_the_comparison_works():
    works = [replace(work, protected=work.id != "w02") for work in make_works(8)]
    metric = simulated_report(works, leaking=["w02"]).metrics["gram"]
    assert (metric.leak_rate, metric.ledger[0].leak_rate) == (0, 1)


def test_a_thousand_artists_fit_a_screen_and_one_does_not_hide_the_others():
    report = samples.crowded_report()
    screen, summary = samples.on_the_terminal(report), summary_markdown(report)
    assert len(screen.splitlines()) < 32
    assert len(summary) < 10_000
    assert "↳ and 197 more works" in summary
    assert "The report has 990 more artists." in summary
    for view in (screen, summary):
        assert "Fail: Untitled (img-0) by Holder" in view
        assert "Fail: Untitled (img-201) by Given1" in view


def test_a_format_1_report_counts_each_image_once():
    report = read_report(Path(__file__).parents[1] / "formats" / "v1")
    twice = replace(report, cases=[*report.cases, *(replace(c, metric="b") for c in report.cases)])
    worst = artists_of(report)[0]
    assert (worst.status, worst.witness) == ("fail", None)
    assert artists_of(twice)[0].rounds == worst.rounds is not None
