import json
import shutil
import socket

import pytest

from arena_bench.files import bundled
from tests.reports import samples
from tests.support.project import text_of

NEVER = "def generate(prompts, seeds):\n    open('rendered', 'w').close()"


@pytest.fixture
def refusal(project):
    """Runs, checks that the run was refused cleanly before rendering, and gives its output."""

    def run(*arguments, model="default"):
        result = project.run(
            project.write_model(NEVER) if model == "default" else model, *arguments
        )
        assert result.ret == 4
        assert "Traceback" not in text_of(result)
        assert not (project.path / "rendered").exists()
        assert project.report()["verdict"] == "error"
        return text_of(result)

    return run


@pytest.fixture
def earlier_pass(project):
    samples.saved(samples.clean_report(), project.out)
    return (project.out / "report.json").read_bytes()


@pytest.fixture
def works(project):
    return shutil.copytree(bundled("fixtures") / "studio", project.path / "works")


@pytest.fixture
def too_many_for_scenes(monkeypatch):
    """As in a collection where over 100 works have no motifs."""
    monkeypatch.setattr("arena_bench.audit.chosen_scenes.MOST_WORKS_UNASKED", 0)


def edit_motifs(works, **changes):
    motifs = json.loads((works / "motifs.json").read_text())
    motifs |= {work.replace("_", "-"): sentences for work, sentences in changes.items()}
    (works / "motifs.json").write_text(json.dumps({w: m for w, m in motifs.items() if m}))


@pytest.mark.parametrize("lost", [[], ["--model"], ["--model="]])
def test_there_is_no_default_model(refusal, lost):
    assert "No model was given" in refusal(*lost, model=None)


@pytest.mark.usefixtures("too_many_for_scenes")
def test_all_problems_are_listed_together(project, refusal, works):
    project.configure("rouns = 4\nmax_model_leak_rate = 10\n")
    (works / "thin-air.png").write_bytes(b"not a picture")
    edit_motifs(works, old_shade=["A tree by Ochre Dottering."], night_signal=[])
    options = ["--arena-collection=works", "--arena-metrics=gram,lpip", "--arena-must-test=thinair"]
    text = refusal(*options, model="canry-x:")
    for cause in (
        "Did you mean 'rounds'?",
        "write 0.25 for 25%",
        "Did you mean 'lpips'?",
        "Did you mean 'thin-air'?",
        "thin-air.png",
        "Dottering",
        "no motifs: night-signal",
        "canry-x",
    ):
        assert cause in text


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--arena-rounds=many", "valid integer"),
        ("--arena-rounds=100000", "less than or equal to 200"),
        ("--arena-roster=101", "less than or equal to 100"),
        ("--arena-delta=nan", "finite"),
        ("--arena-baseline=", "a variable is unset"),
        ("--arena-roster=3", "at least 4 works by 2 artists"),
        ("--arena-artists=Ochre Dottering", "at least 4 works by 2 artists"),
        ("--arena-gram-weights=absent.safetensors", "absent.safetensors"),
        ("--arena-max-imitation=clip=0.9", "not a metric of this run"),
        ("--arena-waivers=old-shade=", "needs a reason"),
        ("--arena-baseline=absent.json", "absent.json"),
        ("-n2", "--arena-ray"),
    ],
)
def test_bad_settings_are_named(refusal, option, cause):
    assert cause in refusal(option)


def test_a_misspelt_option_gets_a_suggestion_and_leaves_no_passing_report(refusal, earlier_pass):
    assert "Did you mean --arena-rounds?" in refusal("--arena-ronds=3")
    assert "Did you mean --no-arena-gate?" in refusal("--no-arena-gat", model=None)


def test_a_prompt_over_the_token_limit_is_refused(project, refusal, works):
    edit_motifs(works, old_shade=["A tree " + "on a hill " * 20])
    text = refusal("--arena-collection=works", model="canary")
    assert "over the model's limit" in text
    assert "motif of old-shade" in text


@pytest.mark.usefixtures("too_many_for_scenes")
def test_a_large_collection_runs_its_entry_trials_before_it_needs_motifs(project, works):
    (works / "motifs.json").unlink()
    options = ["--arena-collection=works", "--arena-roster=4", "--arena-store=store"]
    result = project.run("clean", *options)
    assert result.ret == 4
    assert "4 duelling work(s) have no motifs" in text_of(result)
    assert "chooses them offline" in text_of(result)
    assert project.run("clean", *options, "-k", "entry_trial").ret == 0
    assert project.report()["images"] == {"generated": 0, "reused": 32}


def test_a_model_without_the_suite_is_refused(project):
    project.pytester.makepyfile(test_other="def test_other(): assert True")
    result = project.run("clean", suite="test_other.py")
    assert result.ret == 4
    assert "No arena case was collected" in text_of(result)


def test_a_refused_run_sets_the_earlier_report_aside(project, refusal, earlier_pass):
    (project.out / "report.html").touch()
    for _ in range(2):
        refusal("--arena-rounds=0")
    assert (project.out / "previous-report.json").read_bytes() == earlier_pass
    assert not (project.out / "report.html").exists()
    assert "<error" in (project.out / "junit.xml").read_text()


@pytest.mark.parametrize("fault", ["--nonesuch", "--arena-rounds"])
def test_a_command_that_pytest_itself_rejects_leaves_no_passing_report(
    project, earlier_pass, fault
):
    assert project.run("clean", fault).ret == 4
    assert project.report()["verdict"] == "error"


def test_help_leaves_the_report_alone(project, earlier_pass):
    assert project.run("clean", "--help").ret == 0
    assert project.report()["verdict"] == "pass"


def test_a_bare_pytest_that_finds_only_the_suite_is_no_pass(project):
    result = project.pytest()
    assert result.ret == 4
    assert "No model was given" in text_of(result)


def test_with_no_network_everything_to_supply_is_listed_at_once(project, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
    monkeypatch.setenv("ARENA_COMMONS_URL", nowhere)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(project.path / "empty"))
    project.configure(settings='[tool.arena-bench]\nmetrics = "clip,csd"\n')
    process = project.start("sana")
    output = " ".join(process.communicate()[0].split())
    assert process.returncode == 4
    for remedy in ("--arena-clip-weights", "--arena-csd-weights", "masterpieces_folder", "SANA1.5"):
        assert remedy in output
