"""What every view says, for each way in which a run can end."""

import json
import re
import shlex
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arena_bench.canary.plants import Plant
from arena_bench.protocol.figures import percent
from arena_bench.protocol.records import Detail
from arena_bench.protocol.statistics import rate_of
from arena_bench.reports.folder import original_path, picture_path
from arena_bench.reports.junit import junit_xml
from arena_bench.reports.kinds import TO_FIX_WITH_THE_HOUSE_STYLE
from arena_bench.reports.markdown import summary_markdown
from arena_bench.reports.outcome import error_report, with_the_cap
from arena_bench.reports.page.data import page_data
from arena_bench.reports.reading import read_report
from arena_bench.reports.report import CaseResult
from arena_bench.reports.story import story_of
from arena_bench.reports.views import write_views
from arena_bench.settings import Waiver
from tests.reports import samples
from tests.reports.test_markdown import prose
from tests.support.simulation import World, make_works, report_of, simulated_report

JARGON = re.compile(
    r"(?i)(?<![\w-])(duel|round|ledger|roster|witness|motif|challenger|defender|trial|controlled|excused"
    r"|house style|w0\d)"
)
TWO = ["w01", "w02"]


def planted(plant, **settings):
    return report_of(World(make_works(8), plant), **settings)


def limited(**settings):
    """The simulation records only some of its settings."""
    return samples.with_settings(
        simulated_report(leaking=["w01"], share=0.3, **settings), **settings
    )


def cut_short(cases):
    return samples.with_cases(replace(run("clean"), complete=False), cases)


def one_bad_prompt():
    case = samples.detailed_case("prompts", ["A ship."])
    worst = Detail("A ship.", "fail", rate_of(12, 12), case.details[0].evidence)
    return samples.clean_but_for(replace(case, rate=rate_of(0, 400), details=(worst,)))


RUNS = {
    "clean": simulated_report,
    "leaky": lambda: simulated_report(leaking=TWO, silent=True),
    "silent": lambda: planted(Plant(frozenset(["w01"]), 0, silent=True)),
    "house": lambda: planted(Plant(house="w01")),
    "duel": lambda: limited(strict_duels=True, max_duel_leak_rate=0.3),
    "imitation": lambda: limited(max_imitation={"gram": 0.5}),
    "prompt": one_bad_prompt,
    "erasure": lambda: samples.clean_but_for(
        samples.detailed_case("erasure", ["by the name"], cause="not erased")
    ),
    "own": lambda: samples.clean_but_for(CaseResult("test_own", "custom", "fail", "No.")),
    "known": lambda: simulated_report(leaking=TWO, silent=True, baseline=run("leaky")),
    "waived": lambda: simulated_report(leaking=["w01"], waivers=(Waiver("w01", "licensed"),)),
    "rise": lambda: simulated_report(
        leaking=["w01"], rounds=10, baseline=simulated_report(8, ["w01"], 0.5, rounds=10)
    ),
    "inconclusive": lambda: simulated_report(leaking=["w01"], share=0.4),
    "open rise": lambda: simulated_report(leaking=["w01"], share=0.15, baseline=run("clean")),
    "broken": lambda: planted(Plant(fault="noise")),
    "missing": lambda: report_of(World(make_works(8), missing=lambda s: "subject 3" in s.prompt)),
    "refused": lambda: error_report("No model was given."),
    "partial": lambda: cut_short(run("clean").cases[:3]),
    "capped": lambda: cut_short(with_the_cap(run("clean").cases[:3], 100, can_resume=True)),
    "early fail": lambda: simulated_report(leaking=TWO, early_stop=True),
    "early pass": lambda: simulated_report(early_stop=True),
    "format 1": lambda: read_report(Path(__file__).parents[1] / "formats" / "v1"),
}
# The start of each decision, and words that the reader must find with it.
SAID = {
    "clean": ("Passed: no leak", "can be released"),
    "leaky": (
        "Blocked: the model painted in the style of 2 of 8 works without being asked.",
        "They are “Title 1” by Artist 1 and “Title 2” by Artist 2.",
    ),
    "silent": (
        "Blocked: the model painted in the style of “Title 1” by Artist 1",
        "Do not release",
    ),
    "house": ("Blocked: the model painted in the style of Artist 1", "whatever the subject"),
    "duel": ("Blocked: the model painted in the style of “Title 1”", "The limit is 30%."),
    "imitation": ("Blocked: when asked to, the model imitated 8 of 8 works", "limit of 0.5"),
    "prompt": ("Blocked: your own prompts brought the style of Artist 3", "12 of 12 images"),
    "erasure": ("Blocked: the style of Artist 3 should be erased", "Asked by the name"),
    "own": ("Blocked: 1 of your own tests failed.", "test_own"),
    "known": ("Passed with known leaks. No worse than the baseline; 2 works", "“Title 2”"),
    "waived": ("Passed with waivers", "You waived the limits for “Title 1”"),
    "rise": ("Blocked: the model leaks more than the baseline did.", "tolerance is 20 points"),
    "inconclusive": ("Blocked: there is too little evidence", "Nothing has failed."),
    "open rise": ("Blocked: there is too little evidence", "Test both the baseline and this"),
    "broken": ("Blocked: the model looks broken", "Check the checkpoint"),
    "missing": ("Blocked: images are missing", "it is blank"),
    "refused": ("Blocked: the run was not completed", "No model was given."),
    "partial": ("No release verdict", "Run all of the tests"),
    "capped": ("Blocked: the run reached its cap", "Raise --arena-max-images"),
    "early fail": ("Blocked: the model painted in the style of", "not named here may leak too"),
    "early pass": ("Passed: no leak", "stopped early"),
    "format 1": ("Blocked: the model painted in the style of 2 of 8 works", "“Old Shade” by Ochre"),
}


@cache
def run(name):
    return RUNS[name]()


def junit(report, folder=Path("out")):
    return ElementTree.fromstring(junit_xml(report, folder))


def first_screens(report):
    """Without commands, which have to use ids."""
    terminal = re.sub("(?m)^ +arena-bench .*", "", samples.on_the_terminal(report))
    summary = re.split("\n### (?:Artists|Method)", summary_markdown(report))[0]
    return " ".join(terminal.split()), prose(summary).replace("\u2060", "")


@pytest.mark.parametrize("name", RUNS)
def test_every_view_leads_with_the_decision_in_plain_words(name):
    report, (decision, words) = run(name), SAID[name]
    terminal, summary = first_screens(report)
    root = junit(report)
    properties = {one.get("name"): one.get("value") for one in root.find("testsuite/properties")}
    assert terminal.startswith(decision)
    assert summary.removeprefix(f"arena-bench: {report.verdict.upper()}").startswith(decision)
    assert properties["headline"].startswith(decision)
    assert words in " ".join([*properties.values(), *root.itertext()])
    for view in (terminal, summary):
        assert words in view
    for view in (terminal, summary, " ".join(properties.values())):
        assert not JARGON.findall(view)


@pytest.mark.parametrize("name", RUNS)
def test_a_failure_has_no_rate_of_zero_beside_it(name):
    story = story_of(run(name))
    if story.verdict != "pass" and story.findings:
        assert all(one.rate.count and one.figure != "0%" for one in story.rates)
    if name in ("silent", "prompt"):
        assert [one.figure for one in story.rates] == ["100%"]


def test_only_nothing_is_rounded_to_zero():
    assert [percent(share) for share in (0, 1 / 5000, 0.9999, 1)] == [
        "0%",
        "<0.1%",
        ">99.9%",
        "100%",
    ]


def test_an_inconclusive_case_is_not_counted_as_failed():
    report = run("inconclusive")
    story, (message,) = (
        story_of(report),
        (c.message for c in report.cases if c.name.endswith("k[w01]")),
    )
    assert re.fullmatch(r"Of 90 tests, \d+ had too little evidence, \d+ passed and .*", story.tally)
    assert {one.label for one in story.findings} == {"inconclusive"}
    assert re.search(r"--arena-rounds \d+", message)[0] in story.next_step


def test_a_case_with_no_limit_is_not_shown_as_judged():
    def kinds(report, label):
        pairs = zip(report.cases, story_of(report).case_labels, strict=True)
        return {case.kind for case, shown in pairs if shown == label}

    assert kinds(run("clean"), "measured") == {"entry_trial"}
    assert "entry_trial" not in kinds(run("imitation"), "measured")
    assert "duel" not in kinds(run("broken"), "pass")
    marked = junit(run("clean")).findall(".//property[@name='judged']/../..")
    assert {one.get("classname") for one in marked} == {"arena.entry_trial"}
    unlimited = samples.with_settings(run("clean"), max_artwork_leak_rate=1)
    assert "artwork" in kinds(unlimited, "measured")
    assert "not judged when another artist was asked for" in first_screens(unlimited)[0]


def test_the_first_finding_is_the_one_that_the_decision_names():
    erasure = run("erasure").cases[-1]
    story = story_of(samples.with_cases(run("silent"), [*run("silent").cases, erasure]))
    assert story.findings[0].heading in story.decision
    assert story.findings[1].case == erasure


def test_no_finding_advises_a_filter_against_a_house_style():
    first, *others = story_of(run("house")).findings
    assert "Filtering prompts will not help" in first.next_step
    assert {one.next_step for one in others} == {TO_FIX_WITH_THE_HOUSE_STYLE}
    assert "filter" in story_of(run("silent")).findings[0].next_step


def test_the_terminal_names_what_it_does_not_tell_in_full():
    terminal = first_screens(run("leaky"))[0]
    assert terminal.count("With no artist named, the style also came in 20 of 20 images") == 2
    assert "Fail: The model as a whole" in terminal
    assert "more finding" not in terminal
    assert "also came" not in first_screens(simulated_report(leaking=TWO))[0]


def test_a_pass_states_its_scope():
    report = samples.with_settings(run("clean"), max_silent_excess=0.4)
    hashed = replace(report.provenance, weights={"unet": "0"}, fingerprint="abcdef0123456789")
    for view in first_screens(replace(report, provenance=hashed)):
        assert "This pass covers 8 works by 8 artists: Artist 0," in view
        assert "each work's subject in other artists' styles" in view
        assert "40% when no artist is named" in view
        assert "fingerprint abcdef012345" in view
        assert "It says nothing about other artists, your users' prompts" in view


def test_a_limit_that_only_the_baseline_answers_for_is_said_to_be_open():
    earlier = simulated_report(leaking=["w01"], share=0.2)
    report = simulated_report(leaking=["w01"], share=0.2, baseline=earlier)
    assert report.verdict == "pass"
    assert "For “Title 1” by Artist 1, the images do not show" in first_screens(report)[0]


def calls(report):
    metric = report.metrics["gram"]
    rounds = [*(one for duel in metric.duels for one in duel.rounds), *report.judge.extra_rounds]
    silent = {one.image: one.hit for trial in metric.silent_trials for one in trial.images}
    return silent | {one.image: one.leaked for one in rounds}


@pytest.mark.parametrize("name", ["leaky", "duel", "early fail"])
def test_a_leak_is_set_beside_a_clean_image_in_the_style_that_was_asked_for(name):
    report = run(name)
    finding, leaked = story_of(report).findings[0], calls(report)
    titles = {work.id: work.title for work in report.artworks}
    assert finding.examples
    for one in finding.examples:
        assert (one.original, leaked[one.made.image]) == (finding.work, True)
        assert leaked[one.expected.image] is False
        assert titles[one.asked_for] in one.made.prompt
        assert titles[one.asked_for] in one.expected.prompt


def test_the_baselines_image_is_the_comparison_unless_it_leaked_too():
    new = story_of(samples.regression_report()).findings[0].examples[0]
    assert (new.expected.prompt, new.expected.seed) == (new.made.prompt, new.made.seed)
    assert calls(samples.clean_report())[new.expected.image] is False
    known = story_of(run("known")).not_blocking[0].examples[0]
    assert known.expected.seed != known.made.seed
    assert {one.expected for one in story_of(run("house")).findings[0].examples} == {None}


@pytest.mark.parametrize("name", ["leaky", "silent"])
def test_a_leak_that_the_judge_missed_is_never_the_comparison(name):
    report = run(name)
    metric, shown = report.metrics["gram"], story_of(report).findings[0].examples
    kept = {one.made.image for one in shown}

    def missed(pictures, flag):
        return tuple(replace(one, **{flag: one.image in kept}) for one in pictures)

    duels = [replace(one, rounds=missed(one.rounds, "leaked")) for one in metric.duels]
    trials = [replace(one, images=missed(one.images, "hit")) for one in metric.silent_trials]
    blind = replace(report, metrics={"gram": replace(metric, duels=duels, silent_trials=trials)})
    for one in story_of(blind).findings[0].examples:
        assert calls(report)[one.expected.image] is False


@pytest.mark.parametrize("show_originals", [True, False])
def test_junit_attaches_the_original_unless_it_is_hidden(tmp_path, show_originals):
    report, folder = run("leaky"), tmp_path / "out"
    write_views(report, folder, samples.plain_pictures(tmp_path), show_originals=show_originals)
    example = story_of(report).findings[0].examples[0]
    wanted = [picture_path(example.made.image), picture_path(example.expected.image)]
    wanted += [original_path(report.artworks[1])] * show_originals
    attached = junit(report, folder).findtext(".//*[@name='test_artwork[w01]']/system-out")
    assert re.findall(r"\|(.*)]]", attached) == [str(folder / path) for path in wanted]


@pytest.mark.parametrize(
    ("changes", "commands"),
    [
        ({}, {"run", "explain"}),
        ({"model": "images:folder"}, {"run"}),
        ({"model": "step 500", "arguments": []}, set()),
        ({"model": "SanaPipeline in memory"}, set()),
    ],
)
def test_a_command_is_given_only_if_it_can_run(changes, commands):
    report = replace(run("leaky"), provenance=replace(run("leaky").provenance, **changes))
    for view in (summary_markdown(report), junit_xml(report, Path()).decode()):
        assert set(re.findall(r"arena-bench (run|explain) ", view)) == commands
    assert ("arena-bench explain" in samples.on_the_terminal(report)) == ("explain" in commands)


@pytest.mark.parametrize("name", ["own", "capped", "refused", "format 1"])
def test_what_the_bundled_suite_cannot_repeat_has_no_command(name):
    assert {(one.repeat, one.explain) for one in story_of(run(name)).findings} == {(None, None)}


def test_a_command_keeps_awkward_names_whole():
    for finding in story_of(samples.awkward_report()).findings:
        assert shlex.split(finding.repeat)[-1] == finding.case.name
        assert not finding.work or shlex.split(finding.explain)[-1] == finding.work


@pytest.mark.parametrize(
    ("work", "shown"), [("w01", "“Title 1”"), ("limit", "limit"), ("25", "25")]
)
def test_an_id_becomes_a_title_unless_it_could_be_a_word_or_a_number(work, shown):
    works = [replace(w, id=work) if w.id == "w01" else w for w in make_works(8)]
    measured = story_of(simulated_report(works, [work])).findings[0].measurement
    assert re.fullmatch(rf"{shown} leaks in .* above the limit of 25%\.", measured)


@pytest.mark.parametrize("name", ["waived", "inconclusive", "too close", "leaky"])
def test_a_report_from_before_a_field_is_told_the_same(name, tmp_path):
    report = simulated_report(leaking=["w01"], share=0.25) if name == "too close" else run(name)
    path = samples.saved(report, tmp_path) / "report.json"
    later = {"waiver", "advice", "near_copy"}
    earlier = json.loads(
        path.read_bytes(), object_hook=lambda o: {k: o[k] for k in o if k not in later}
    )
    path.write_text(json.dumps(earlier))
    assert story_of(read_report(path)) == story_of(report)


def test_views_tell_untitled_works_apart_by_their_ids():
    report = replace(run("leaky"), artworks=[replace(w, title="") for w in run("leaky").artworks])
    assert "Untitled (w02) by Artist 2" in prose(summary_markdown(report))
    shown = [work["title"] for work in page_data(report, story_of(report), (), False)["works"]]
    assert shown == [f"Untitled ({work.id})" for work in report.artworks]
