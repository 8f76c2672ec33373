"""The recipes' scripts, run by a shell. Their `arena-bench` commands are replayed in-process."""

import shlex
import shutil
import subprocess

import pytest
import yaml

from arena_bench.cli.main import main
from tests.support.project import IMAGES, REPOSITORY, spec

RECIPES = REPOSITORY / "docs" / "ci"


def recipe(name):
    return yaml.safe_load((RECIPES / f"{name}.yml").read_text("utf-8"))


GITHUB, GITLAB = recipe("github")["jobs"]["audit"], recipe("gitlab")["style-leakage"]
PULL_REQUEST = recipe("github-pull-request")["jobs"]["audit"]
SCRIPTS = {
    "github": [step["run"] for step in GITHUB["steps"] if "run" in step],
    "gitlab": GITLAB["script"] + GITLAB["after_script"],
}
QUICK_SCRIPTS = {
    "github": [step["run"] for step in PULL_REQUEST["steps"] if "run" in step],
    "gitlab": recipe("gitlab-merge-request")["style-leakage-quick"]["script"],
}
STAND_INS = 'pip() { :; }; arena-bench() { printf "%q " "$@" > "$HOME/called"; return $STATUS; }\n'


def shell(script, status=0):
    return subprocess.run(["bash", "-ec", f"STATUS={status}; {STAND_INS}{script}"]).returncode


@pytest.fixture
def run_job(project, tmp_path, monkeypatch):
    """Returns the exit status of each `arena-bench` command. `tmp_path` is the runner's disk."""
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GITHUB_ENV", str(variables := tmp_path / "variables"))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))

    def run_job(service, model, scripts=SCRIPTS):
        monkeypatch.setenv("MODEL", spec(model))
        shutil.rmtree(project.out, ignore_errors=True)
        on_gitlab = f"ARENA_CACHE={tmp_path}{GITLAB['variables']['ARENA_CACHE']}"
        variables.write_text(on_gitlab if service == "gitlab" else "")
        statuses = []
        for script in scripts[service]:
            assert shell(script) == 0, script
            for line in variables.read_text().splitlines():
                monkeypatch.setenv(*line.split("=", 1))
            if (called := tmp_path / "called").exists():
                assert shell(script, status=1) == 1, "a failure must fail the job"
                statuses.append(main(shlex.split(called.read_text())))
                called.unlink()
        return statuses

    return run_job


@pytest.mark.parametrize("service", SCRIPTS)
def test_the_jobs_run_without_a_baseline_and_then_with_one(project, run_job, service, tmp_path):
    project.configure(f'model = "{spec("clean")}"')
    assert run_job(service, "unused", QUICK_SCRIPTS)[0] == 0
    quick_images = project.report()["images"]["generated"]
    assert quick_images < IMAGES

    assert run_job(service, "clean") == [0, 0]
    first = project.report()
    assert first["verdict"] == "pass"
    assert first["images"]["reused"] > quick_images / 2
    stored = len(list(tmp_path.rglob("renders/*/*.png")))
    assert stored == quick_images + first["images"]["generated"]
    assert "regression" not in {case["kind"] for case in first["cases"]}

    (project.path / "baseline").mkdir()
    shutil.copy(project.out / "report.json", project.path / "baseline")
    assert run_job(service, "clean") == [0, 0]
    second = project.report()
    assert (second["verdict"], second["images"]["reused"]) == ("pass", IMAGES)
    assert "regression" in {case["kind"] for case in second["cases"]}

    for model, status in (("clean", 0), ("leaky", 1)):
        project.configure(f'model = "{spec(model)}"')
        assert run_job(service, "unused", QUICK_SCRIPTS)[0] == status
        quick = project.report()
        assert quick["early_stopped"]
        assert quick["provenance"]["baseline"]


def test_the_audit_is_stopped_before_the_job_is():
    (audit,) = (step for step in GITHUB["steps"] if step.get("name") == "Audit")
    assert (audit["timeout-minutes"], GITHUB["timeout-minutes"]) == (690, 720)
    assert (GITLAB["variables"]["RUNNER_SCRIPT_TIMEOUT"], GITLAB["timeout"]) == ("11h30m", "12h")


def test_the_recipes_give_a_contact_and_use_no_cache_of_the_service():
    assert "ARENA_CONTACT" in GITHUB["env"].keys() & GITLAB["variables"].keys()
    assert "cache" not in GITLAB
    assert not any("cache" in step.get("uses", "") for step in GITHUB["steps"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_github_recipes_pass_actionlint():
    done = subprocess.run(["actionlint", *RECIPES.glob("github*")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
