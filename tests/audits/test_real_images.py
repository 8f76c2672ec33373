"""Real paintings, real Stable Diffusion images and real metrics."""

import pytest

from arena_bench.canary.plants import Plant
from tests.support.project import named
from tests.support.real_images import Replay
from tests.support.scenario_runs import on_real_images, real_settings

SCENARIOS = ["clean", "drops-names", "no-names", "few-pictures", "full", "silent", "house-half"]
MODEL = """
from pathlib import Path
from tests.support.real_images import Replay
generate = Replay(Path({folder!r}), 0).model({plant!r})
"""


@pytest.fixture(scope="module")
def folder(test_data):
    if not (test_data / "real-images").is_dir():
        pytest.skip("ARENA_TEST_DATA has no real-images/")
    return test_data


def test_the_scenarios_get_their_right_answers(folder):
    settings = real_settings(("clip", "gram"), folder)
    figures = on_real_images(folder, settings, [0], SCENARIOS, crops=1)
    assert [name for name, one in figures.items() if not one.runs_right] == []
    assert figures["clean"].false_alarms / figures["clean"].clean_rounds < 0.02
    assert figures["full"].detections / figures["full"].leaked_rounds > 0.8


def test_a_house_style_and_a_leak_are_named_through_pytest(project, folder, monkeypatch):
    # The replay has no pictures for the bundled scenes, so the other works stay without motifs.
    monkeypatch.setattr("arena_bench.audit.chosen_scenes.MOST_WORKS_UNASKED", 0)
    replay = Replay(folder, 0)
    leaking, house = replay.works[:2]
    replay.write_motifs(project.path / "motifs.json")
    project.configure(
        settings=f"""[tool.arena-bench]
        collection = '{folder / "paintings"}'
        motifs = "motifs.json"
        metrics = "gram"
        must_test = {[work.id for work in replay.works]}
        roster = {len(replay.works)}
        rounds = 2
        entry_images = 1
        silent_images = 10
        """
    )
    plant = Plant(frozenset({leaking.id}), duel_share=1, house=house.id)
    assert project.run(project.write_model(MODEL.format(folder=str(folder), plant=plant))).ret == 1
    report = project.report()
    failed = {one["artist"] for one in report["findings"] if one["status"] == "fail"}
    assert failed - {None} == {leaking.artist, house.artist}
    assert leaking.id in named(report)
