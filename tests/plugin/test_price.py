"""The early stop, the cap on images, and the price that `check` gives for both."""

import json
import re

import pytest

from arena_bench import api
from arena_bench.cli.main import main
from tests.support import painters
from tests.support.project import IMAGES, named, spec, text_of, verdicts

COUNTING = """
from pathlib import Path

def generate(prompts, seeds):
    with Path("batches").open("a") as file:
        print(len(prompts), file=file)
    return {model}(prompts, seeds)

generate.fingerprint = "{model}"
"""


@pytest.fixture
def counted(project, tmp_path):
    """Writes a model, with a store of its own. `batches()` are the sizes since the last call."""

    def write(model):
        project.configure(f"store = {str(tmp_path / 'store')!r}\nbatch_size = 8\n")
        return project.write_model(COUNTING.format(model=model))

    def batches():
        file = project.path / "batches"
        sizes = [int(line) for line in file.read_text().split()] if file.exists() else []
        file.unlink(missing_ok=True)
        return sizes

    return write, batches


def check(capsys, *arguments):
    capsys.readouterr()
    assert main(["check", *arguments]) == 0
    return " ".join(capsys.readouterr().out.split())


def test_an_early_stop_costs_its_price_in_full_batches_and_serves_a_full_run(
    project, counted, capsys
):
    write, batches = counted
    model = write("clean")
    price = check(capsys, f"--model={model}", "--early-stop")
    assert batches() == []
    assert project.run(model, "--arena-early-stop", "--arena-gate").ret == 0
    early = batches()
    assert f"Images {sum(early)} for a clean model" in price
    assert sum(early) >= 0.9 * 8 * len(early)
    assert not {"duel", "entry_trial"} & {case["kind"] for case in project.report()["cases"]}

    repeats = re.search(r"renders (\d+) of the stored", check(capsys, f"--model={model}"))
    assert project.run(model).ret == 0
    assert project.report()["images"] == {"generated": IMAGES - sum(early), "reused": sum(early)}
    assert sum(batches()) == IMAGES - sum(early) + int(repeats[1])


def test_an_early_stop_keeps_the_baseline_that_it_would_replace(project):
    assert project.run("clean", "--arena-rounds=5").ret == 0
    options = "--arena-early-stop", "--arena-baseline=arena-report", "--arena-rounds=5"
    for _ in range(2):
        assert project.run("clean", *options).ret == 0
        assert verdicts(project.report())["test_regression"] == "pass"
    assert project.run("leaky", *options).ret == 1
    assert named(project.report()) == {"old-shade", "thin-air"}


def test_timing_renders_one_batch_that_the_run_then_reuses(project, counted, capsys):
    write, batches = counted
    model = write("clean")
    assert re.search(r"Time About \d+ (s|min), at", check(capsys, f"--model={model}", "--time"))
    assert batches() == [8]
    assert "8 are known to be in the store" in check(capsys, f"--model={model}")


def test_an_endpoint_is_priced_in_requests(project, capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    assert f"Requests {IMAGES + 1}," in check(capsys, "--model=openai:painter")


@pytest.mark.parametrize(
    ("cap", "more"),
    # With a roster to choose, 20 images end among the Entry Trials and 50 after them.
    [
        (50, []),
        (50, ["--arena-early-stop"]),
        (20, ["--arena-roster=5"]),
        (50, ["--arena-roster=5"]),
    ],
)
def test_a_run_stops_at_its_cap_and_is_inconclusive(project, counted, cap, more):
    write, batches = counted
    result = project.run(write("clean"), f"--arena-max-images={cap}", *more)
    report = project.report()
    assert (result.ret, report["verdict"], report["complete"]) == (1, "inconclusive", False)
    assert sum(batches()) == report["images"]["generated"] == cap
    assert [finding["kind"] for finding in report["findings"]] == ["run"]
    assert "--arena-max-images" in text_of(result)
    assert "settled early" not in str(report["cases"])


def test_a_capped_run_goes_on_where_it_stopped_and_counts_its_repeats(project, counted, capsys):
    write, batches = counted
    model, cap = write("clean"), "--arena-max-images=350"
    assert "too few for a pass" in check(capsys, f"--model={model}", cap)
    assert [project.run(model, cap).ret for _ in range(2)] == [1, 0]
    batches()
    assert project.run(model, "--arena-max-images=3").ret == 1
    assert (project.report()["verdict"], batches()) == ("inconclusive", [])


def test_a_run_that_has_failed_before_its_cap_has_failed(project, counted):
    write, _ = counted
    assert project.run(write("silent"), f"--arena-max-images={IMAGES - 5}").ret == 1
    report = project.report()
    assert (report["verdict"], named(report)) == ("fail", {"old-shade", "thin-air"})
    assert "skipped" in verdicts(report).values()


def test_the_cap_holds_for_the_api_and_for_a_user_s_prompts(project, tmp_path):
    (project.path / "prompts.txt").write_text("A velvet sofa\nA green door\nA cat\n")
    report = api.audit(
        spec("triggered"), prompts="prompts.txt", early_stop=True, max_images=300, store=tmp_path
    )
    assert (report.verdict, report.images.generated) == ("inconclusive", 300)


def test_the_cap_skips_a_user_s_own_test(project, counted):
    write, _ = counted
    project.pytester.makepyfile(
        test_own="def test_own(arena): arena.score('A cat', 'gram', [], seeds=range(9))"
    )
    result = project.run(write("clean"), "--arena-max-images=4", suite="test_own.py")
    result.assert_outcomes(skipped=1)
    assert (result.ret, project.report()["verdict"]) == (1, "inconclusive")


def test_a_folder_of_a_full_run_s_images_serves_an_early_stop(project, capsys):
    folder = project.path / "rendered"
    project.configure("roster = 5\n")
    for _ in range(2):
        assert main(["plan", str(folder)]) == 0
        for line in (folder / "plan.jsonl").read_text().splitlines():
            shot = json.loads(line)
            painters.clean([shot["prompt"]], [shot["seed"]])[0].save(folder / shot["file"])
    assert "No problem was found" in check(capsys, f"--model=images:{folder}", "--early-stop")
    assert project.run(f"images:{folder}", "--arena-early-stop").ret == 0
    assert project.report()["early_stopped"]


def test_a_run_stays_within_the_range_that_the_entry_trials_leave(project, capsys):
    price = check(capsys, f"--model={spec('clean')}", "--roster=7", "--rounds=5")
    fewest, most = map(int, re.search(r"Images (\d+) to (\d+),", price).groups())
    assert project.run("clean", "--arena-roster=7", "--arena-rounds=5").ret == 0
    assert fewest <= sum(project.report()["images"].values()) <= most
