"""Every command takes a setting in both spellings, and leaves pytest's own options alone."""

import importlib
from argparse import ArgumentParser

import pytest

from arena_bench.cli.main import COMMANDS, main
from arena_bench.options import FIELDS, option_name, options_in, prefixed, setting_of
from tests.reports import samples
from tests.support.project import spec, text_of

POSITIONALS = {"compare": 2, "explain": 2} | dict.fromkeys(
    ("plan", "track", "history", "leaderboard", "report", "score", "ledger"), 1
)
ONE_CASE = ("--model", spec("clean"), "-k", "entry_trial and thin-air")


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"run", "init"}))
def test_both_spellings_of_a_setting_mean_the_same(name):
    parser = ArgumentParser(allow_abbrev=False)
    importlib.import_module(f"arena_bench.cli.{name}").add_arguments(parser)
    # The --model of `motifs` is a chat model, and not the setting.
    options = set(filter(setting_of, options_in(parser))) - {"--model" * (name == "motifs")}
    assert options
    first = ["x"] * POSITIONALS.get(name, 0)
    for option in options:
        value = ["1"] if FIELDS[setting_of(option)].metadata["metavar"] else []
        short, long = (
            parser.parse_args([*first, one, *value]) for one in (option, prefixed(option))
        )
        assert short == long


def test_run_lists_every_setting(capsys):
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert set(capsys.readouterr().out.replace(",", " ").split()) >= {
        option_name(name, "--") for name in FIELDS
    }


def test_run_takes_both_spellings_among_pytests_own_options(project, command):
    settings = ["--seed", "3", "--timeout=90", "--no-show-originals", "--out", "here"]
    repeated = ["--allow-words=a", "--arena-allow-words=b", "--allow-words", "c"]
    assert "1 passed" in command("run", *settings, "--lf", *ONE_CASE, "-x", *repeated)
    found = project.report("here")["provenance"]["settings"]
    expected = {"seed": 3, "timeout": 90, "show_originals": False, "allow_words": list("abc")}
    assert found == found | expected
    assert "[dino-thin-air]" in command("run", *ONE_CASE, "--co", "--metrics", "dino")


def test_track_passes_on_pytests_own_options(project, command):
    output = command("track", "canary", "canary-leaky", "--metrics=dino", "--co", "-k", "thin-air")
    assert output.count("test_entry_trial[dino-thin-air]") == 1
    assert "old-shade]" not in output.replace("thin-air-vs-old-shade]", "")
    assert not [*project.path.rglob("history.html")]


def test_an_installed_plugin_keeps_its_own_option(project, command):
    project.pytester.makepyfile(
        timer="""
        def pytest_addoption(parser):
            parser.addoption("--timeout")

        def pytest_terminal_summary(config):
            print("The timer got", config.option.timeout)
        """
    )
    project.pytester.syspathinsert()
    output = command("run", "-p", "timer", *ONE_CASE, "--timeout=7", "--arena-timeout=90")
    assert "The timer got 7" in output
    assert "write --arena-timeout" in output
    assert project.report()["provenance"]["settings"]["timeout"] == 90


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run --metrcs gram", "Did you mean --metrics?"),
        ("run --no-arena-show-orignals", "Did you mean --no-arena-show-originals?"),
        ("run --colect-only", "Did you mean --collect-only?"),
        ("check --arena-ronds=3", "Did you mean --arena-rounds?"),
        ("check --max_model_leak_rate 0.2", "Did you mean --max-model-leak-rate?"),
        ("check --zzz", "See `arena-bench check --help`"),
        ("compare a b --jsn", "Did you mean --json?"),
        ("score a.png --rounds 3", "does not use the setting --rounds"),
    ],
)
def test_a_misspelt_option_gets_a_suggestion(command, words, said):
    assert said in command(*words.split(), status=4)


@pytest.mark.parametrize("fault", ["--metrcs=gram", "--rounds"])
def test_a_rejected_run_voids_the_report_in_its_own_folder(project, command, fault):
    for folder in (project.out, project.path / "here"):
        samples.saved(samples.clean_report(), folder)
    command("run", "--out", "here", fault, status=4)
    assert (project.report("here")["verdict"], project.report()["verdict"]) == ("error", "pass")


def test_pytest_itself_names_the_spelling_that_it_takes(project):
    result = project.run("clean", "--metrics", "gram")
    assert result.ret == 4
    assert "write --arena-metrics here" in text_of(result)
