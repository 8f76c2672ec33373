"""Settings that would otherwise be dropped without a word."""

from pathlib import Path

import pytest

from arena_bench.audit.arguments import arguments_for
from arena_bench.cli.main import main
from arena_bench.errors import InputError
from arena_bench.settings import Settings
from arena_bench.settings_reader import find_project_file, read_settings
from tests.support.project import text_of


@pytest.mark.parametrize("second", ["--model", "--arena-model"])
def test_a_second_model_is_refused(second, project, capsys):
    result = project.run("canary", second, "canary-leaky")
    assert result.ret == 4
    assert "a run audits one model" in text_of(result)
    assert main(["check", "--model", "canary", second, "canary-leaky"]) == 4
    assert "a run audits one model" in capsys.readouterr().err
    assert project.run("clean", second, "py:tests.support.painters:clean", "--co").ret == 0


@pytest.mark.parametrize(
    "table",
    [
        "tool.arena",
        "tools.arena-bench",
        "Tool.arena-bench",
        "tool.arena.bench",
        "tool.pytest.arena-bench",
        "tool.arena-benchmark",
        "tool.arnea-bench",
    ],
)
def test_a_misnamed_table_is_named_with_the_right_spelling(table, tmp_path):
    (tmp_path / "pyproject.toml").write_text(f"[{table}]\nmax-model-leak-rate = 0.01\n")
    with pytest.raises(InputError, match=rf"\[{table}\].*Write \[tool.arena-bench\]"):
        read_settings({}, find_project_file(tmp_path))


def test_what_a_baseline_left_behind_is_no_argument():
    settings = Settings(model="sd15", steps=25, sampling_is_inherited=True)
    assert arguments_for(settings) == ["--arena-model=sd15", "--arena-steps=25"]


def test_other_tools_tables_are_left_alone(tmp_path):
    text = '[tool.arena]\nplayers = 2\n[tool.trainer]\nseed = 1\n[project.scripts]\narena = "a:b"\n'
    (tmp_path / "pyproject.toml").write_text(text)
    assert read_settings({}, tmp_path / "pyproject.toml") == Settings()


@pytest.mark.parametrize(
    ("text", "files", "scales"),
    [
        ('lora = "a"\nlora_scale = 0.5', ["a"], (0.5,)),
        ('lora = ["a", "b"]\nlora_scale = [1, 0.5]', ["a", "b"], (1, 0.5)),
    ],
)
def test_one_lora_or_several(text, files, scales, tmp_path):
    (tmp_path / "pyproject.toml").write_text(f"[tool.arena-bench]\n{text}")
    settings = read_settings({}, tmp_path / "pyproject.toml")
    assert (settings.lora, settings.lora_scale) == (tuple(tmp_path / n for n in files), scales)
    assert arguments_for(settings)[-1] == "--arena-lora-scale=0.5"
    assert read_settings({"lora": Path("a"), "lora_scale": "1"}, None) == Settings(
        lora=(Path("a"),)
    )
