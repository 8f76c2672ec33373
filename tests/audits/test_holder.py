"""From a bare folder of real paintings to a verdict, in one command."""

import shutil

import pytest

from tests.support.few_scenes import few_scenes
from tests.support.real_images import Replay

ARTIST = "Edvard Munch"
OTHERS = ["Claude Monet", "Gustav Klimt", "Johannes Vermeer", "Katsushika Hokusai"]
SETTINGS = """[tool.arena-bench]
metrics = "gram"
roster = 4
rounds = 3
entry_images = 1
silent_images = 10
"""
MODEL = """
from pathlib import Path
from tests.support.protected_runs import replayed_model
generate = replayed_model(Path({folder!r}), {settings!r}, {scenario!r})
"""


@pytest.mark.parametrize(("scenario", "named"), [("clean", set()), ("house-unknown", {ARTIST})])
def test_one_protected_artist(scenario, named, project, test_data, monkeypatch):
    # CLIP is slow to read every scene, and the replay paints any scene alike.
    monkeypatch.setattr("arena_bench.motifs.scenes.bundled_scenes", few_scenes)
    for number, work in enumerate(Replay(test_data, 0).everything):
        if work.artist in (ARTIST, *OTHERS):
            folder = project.path / ("holder" if work.artist == ARTIST else "others") / work.artist
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(work.path, folder / f"IMG_{number:03}.jpg")
    project.configure(settings=SETTINGS)
    settings = {"protect": "holder", "collection": "others"}
    model = MODEL.format(folder=str(test_data), settings=settings, scenario=scenario)
    options = [f"--arena-{name}={value}" for name, value in settings.items()]
    assert project.run(project.write_model(model), *options).ret == len(named)
    report = project.report()
    assert {one["artist"] for one in report["findings"]} - {None} == named
    assert all(work["chosen_motifs"] and not work["title"] for work in report["artworks"])
