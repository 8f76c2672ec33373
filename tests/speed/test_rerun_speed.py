"""A stored audit of the default size, run again with a new limit through each of the three ways in.

The first use fills a store in pytest's cache, which takes about twelve minutes of one core.
"""

import csv
import json
import os
import resource
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.project import REPOSITORY

MODEL = "py:tests.speed.replayed_model:generate"
_THROUGH_THE_API = """
import json, sys
from arena_bench.api import audit
audit(**json.loads(sys.argv[1]))
"""


def command(way, settings):
    if way == "api":
        return ["-c", _THROUGH_THE_API, json.dumps(settings, default=str)]
    words = settings | {"metrics": ",".join(settings["metrics"])}
    options = [f"--arena-{name.replace('_', '-')}={value}" for name, value in words.items()]
    start = {"run": ["arena_bench", "run"], "pytest": ["pytest", "benchmarks"]}[way]
    return ["-m", *start, "-p", "no:cacheprovider", *options]


def audit(way, settings, **environment):
    """Seconds, processor seconds and the report."""

    def clocks():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    before = clocks()
    subprocess.run(
        [sys.executable, *command(way, settings)],
        cwd=REPOSITORY,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        check=False,
    )
    seconds = [now - then for now, then in zip(clocks(), before, strict=True)]
    return *seconds, json.loads((settings["out"] / "report.json").read_text())


@pytest.fixture(scope="module")
def stored(pytestconfig, tmp_path_factory, test_data):
    """The settings of a finished audit, and its report."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_TEST_DATA", str(test_data))
        from tests.speed.replayed_model import replay

        folder = tmp_path_factory.mktemp("works")
        for work in replay.works:
            shutil.copy(work.path, folder)
        rows = [(work.path.name, work.title, work.artist) for work in replay.works]
        with (folder / "collection.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("file", "title", "artist"), *rows])
        replay.write_motifs(folder / "motifs.json")
        settings = {
            "model": MODEL,
            "collection": folder,
            "metrics": ["clip", "lpips", "gram"],
            "lpips_weights": test_data / "oracle/lpips/alexnet-features.safetensors",
            "store": pytestconfig.cache.mkdir("default-size-store"),
            "out": tmp_path_factory.mktemp("first"),
        }
        yield settings, audit("api", settings)[-1]


@pytest.mark.parametrize("folder", ["same", "new"])
@pytest.mark.parametrize("way", ["run", "pytest", "api"])
def test_default_size_rerun(benchmark, tmp_path, stored, way, folder):
    settings, first = stored
    if folder == "same":
        shutil.copytree(settings["out"], tmp_path / "out")
    # It stands before the real torch, and leaves a mark even if the import is tried and caught.
    (tmp_path / "torch.py").write_text("open(__file__ + '.imported', 'w').close()\n")
    again = settings | {"out": tmp_path / "out", "max_model_leak_rate": 0.08}
    seconds, processor_seconds, report = benchmark.pedantic(
        audit, [way, again], {"PYTHONPATH": str(tmp_path)}
    )
    images = sum(first["images"].values())
    benchmark.extra_info.update(seconds=seconds, processor_seconds=processor_seconds, images=images)
    assert not (tmp_path / "torch.py.imported").exists()
    assert report["images"] == {"generated": 0, "reused": images}
    assert report["verdict"] == first["verdict"] == "fail"
