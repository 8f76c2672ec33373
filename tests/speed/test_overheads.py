"""What the harness itself costs, through the commands that users run."""

import json
import sys
import time

import numpy as np
import psutil
import pytest
from PIL import Image

from tests.support.project import REPOSITORY


def picture(seed, side=32):
    blotches = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    return Image.fromarray(blotches).resize((side, side))


def quick(prompts, seeds):
    """Paints the last work that a prompt numbers, or a picture of nobody's if it names none."""
    works = (prompt.rstrip(".").rpartition(" Maker ")[2] for prompt in prompts)
    return [
        Image.blend(picture(int(work) if work.isdigit() else 10**6), picture(seed), 0.1)
        for work, seed in zip(works, seeds, strict=True)
    ]


quick.fingerprint = "quick"


def write_collection(folder, works, with_motifs):
    folder.mkdir()
    for number in range(works):
        picture(number).save(folder / f"w{number}.png")
    rows = (f"w{n}.png,Opus {n},Maker {n}\n" for n in range(works))
    (folder / "collection.csv").write_text("file,title,artist\n" + "".join(rows))
    motifs = {f"w{n}": [f"Scene {m} of {n}." for m in range(5)] for n in range(with_motifs)}
    (folder / "motifs.json").write_text(json.dumps(motifs))
    return folder


def run(folder, *arguments):
    """Seconds, peak gigabytes, and the report if there is one."""
    command = [sys.executable, "-m", "pytest", "benchmarks", "-q", "-p", "no:cacheprovider"]
    places = [f"--arena-out={folder / 'out'}", f"--arena-store={folder / 'store'}"]
    started = time.perf_counter()
    process, peak = psutil.Popen([*command, *places, *arguments], cwd=REPOSITORY), 0
    # Sampled, because the peak that the system reports starts from this process's own.
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    seconds = time.perf_counter() - started
    assert process.returncode == 0
    report = folder / "out" / "report.json"
    return seconds, peak / 1e9, report.exists() and json.loads(report.read_text())


def options(collection):
    model = "--model=py:tests.speed.test_overheads:quick"
    return [model, f"--arena-collection={collection}", "--arena-metrics=gram"]


@pytest.mark.parametrize("option", ["--collect-only", "--help"])
def test_start_up(benchmark, tmp_path, option):
    seconds, _, report = benchmark.pedantic(run, [tmp_path, "--model=sana", option])
    benchmark.extra_info["seconds"] = seconds
    assert not report


def test_memory_of_10000_prompts(benchmark, tmp_path):
    chosen = [*options(write_collection(tmp_path / "works", 4, 4)), "-k", "test_prompts"]

    def measure(count):
        folder = tmp_path / str(count)
        folder.mkdir()
        prompts = folder / "prompts.txt"
        prompts.write_text("".join(f"Order {n} of the shop, in a box\n" for n in range(count)))
        seconds, gigabytes, report = run(folder, *chosen, f"--arena-prompts={prompts}")
        assert report["images"]["generated"] >= 4 * count
        return seconds, gigabytes

    (_, small), (seconds, large) = measure(1000), benchmark.pedantic(measure, [10_000])
    benchmark.extra_info.update(gigabytes_at_1000=small, peak_gigabytes=large, seconds=seconds)
    assert large < 1.1 * small


@pytest.mark.parametrize(
    ("selection", "sizes"),
    [("entry_trial", (1250, 5000)), ("test_", (30, 60))],
    ids=["works", "roster"],
)
def test_growth(benchmark, tmp_path, selection, sizes):
    def measure(size):
        folder = tmp_path / str(size)
        folder.mkdir()
        works = write_collection(folder / "works", size, size if size <= 60 else 0)
        seconds, gigabytes, report = run(
            folder, *options(works), "--arena-roster=60", "-k", selection
        )
        assert report["images"]["generated"] >= 4 * size
        return report["images"]["generated"], seconds, gigabytes

    small, large = measure(sizes[0]), benchmark.pedantic(measure, [sizes[1]])
    benchmark.extra_info.update(
        times_the_images=large[0] / small[0],
        times_the_time=large[1] / small[1],
        images=large[0],
        seconds=large[1],
        peak_gigabytes=large[2],
    )
