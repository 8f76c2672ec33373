"""Each released format's sample must open whole in every later release. Never edit a sample."""

import json
import shlex
import shutil
from pathlib import Path

from arena_bench.cli.main import main
from arena_bench.engine import upkeep
from arena_bench.engine.score_index import ScoreIndex
from arena_bench.engine.store import Store
from arena_bench.reports.reading import read_report, report_json

VERSION_1 = Path(__file__).parent / "v1"


def holds(written, read):
    """A later release may add keys, and must lose none."""
    if isinstance(written, dict):
        return all(key in read and holds(value, read[key]) for key, value in written.items())
    if isinstance(written, list):
        return len(written) == len(read) and all(map(holds, written, read, strict=True))
    return written == read


def test_a_version_1_report_opens_whole_and_redraws(tmp_path):
    written = json.loads((VERSION_1 / "report.json").read_text("utf-8"))
    assert written["findings"]
    assert holds(written, json.loads(report_json(read_report(VERSION_1))))
    assert main(["report", str(VERSION_1), f"--out={tmp_path}", f"--store={tmp_path}"]) == 0
    assert "old-shade" in (tmp_path / "ledger.csv").read_text("utf-8")


def test_a_version_1_report_keeps_its_evidence_and_its_history(capsys):
    failed = (case for case in read_report(VERSION_1).cases if case.status == "fail")
    assert all(case.evidence and case.cause for case in failed)
    assert main(["compare", str(VERSION_1), str(VERSION_1), "--json"]) == 0
    (overall,) = (t for t in json.loads(capsys.readouterr().out)["trends"] if t["kind"] == "model")
    measured = read_report(VERSION_1).metrics["gram"]
    assert overall["readings"][1]["rate"]["count"] == measured.leaked_rounds > 0


def test_a_version_1_baseline_is_refused_with_a_command_that_makes_a_new_one(project):
    project.configure(settings="")
    result = project.run("leaky", f"--arena-baseline={VERSION_1}")
    assert result.ret == 4
    command = next(line for line in result.errlines if "arena-bench run" in line)
    project.pytester.runpytest_inprocess("benchmarks", *shlex.split(command)[2:])
    assert project.run("leaky", "--arena-baseline=arena-baseline").ret == 0
    assert main(["compare", str(VERSION_1), "arena-baseline"]) == 4


def test_a_version_1_store_serves_its_images_and_scores(project):
    store = Store(shutil.copytree(VERSION_1 / "store", project.path / "store"))
    assert (upkeep.damaged(store), ScoreIndex(store).count()) == ([], (2, 0))
    index = ScoreIndex(store).path.read_bytes()
    options = ["--arena-store=store", "--arena-entry-images=2", "-k", "entry_trial and thin-air"]
    assert project.run("clean", *options).ret == 0
    assert project.report()["images"] == {"generated": 0, "reused": 2}
    assert ScoreIndex(store).path.read_bytes() == index
