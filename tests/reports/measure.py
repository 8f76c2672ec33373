"""Measures the views at the size of a real audit: `python -m tests.reports.measure FOLDER`.

Scores are simulated. Thumbnails are 1024 px crops of the paintings in ARENA_TEST_DATA, encoded as
the store does it. Each metric has its own roster, so the 1,140 duels share no image.
"""

import os
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from arena_bench.canary.plants import Plant
from arena_bench.files import digest_of
from arena_bench.reports.folder import Pictures
from arena_bench.reports.junit import junit_xml
from arena_bench.reports.spreadsheets import write_spreadsheets
from arena_bench.reports.views import write_views
from arena_bench.thumbnails import thumbnail
from tests.reports.samples import saved
from tests.support.simulation import World, make_works, report_of

METRICS = ("clip", "lpips", "csd")


class UnsharedWorld(World):
    def __init__(self, works, plant=None):
        super().__init__(works, plant)
        self._leaking = sorted(plant.works) if plant else []

    def observe(self, needs):
        def renamed(answer, need):
            in_a_duel = " by Artist" in getattr(need.shot, "prompt", "")
            name = digest_of(answer.image, self._leaking, in_a_duel and need.metric)
            return replace(answer, image=name[:32])

        return list(map(renamed, super().observe(needs), needs, strict=True))


def painted_pictures(folder):
    paintings = sorted(Path(os.environ["ARENA_TEST_DATA"], "paintings").glob("*.jpg"))
    thumbnails = []
    for number, path in enumerate(paintings):
        with Image.open(path) as painting:
            square = ImageOps.fit(painting.convert("RGB"), (1024, 1024))
        square.save(folder / f"{number}.png", compress_level=1)
        thumbnails.append(thumbnail(square))
    return Pictures(
        lambda name: thumbnails[int(name, 16) % len(paintings)],
        lambda name: folder / f"{int(name, 16) % len(paintings)}.png",
        lambda work: paintings[int(work[1:]) % len(paintings)],
    )


def seconds(action):
    start, cpu = time.perf_counter(), time.process_time()
    action()
    return f"{time.perf_counter() - start:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"


def measure(report, folder, pictures, browser):
    shutil.rmtree(folder, ignore_errors=True)
    print(folder.name, sum(len(metric.duels) for metric in report.metrics.values()), "duels")
    for run in ("first writing", "rerun"):
        print(f"  {run}:", seconds(lambda: write_views(report, folder, pictures)))
    write_spreadsheets(report, saved(report, folder))
    (folder / "junit.xml").write_bytes(junit_xml(report, folder))
    sizes = [path.stat() for path in folder.rglob("*")]
    print(f"  {len(sizes)} files, {sum(one.st_size for one in sizes) / 1e6:.1f} MB,", end=" ")
    print(f"{sum(one.st_blocks for one in sizes) * 512 / 1e6:.1f} MB on disk")
    page = browser.new_page()
    profiler = page.context.new_cdp_session(page)
    profiler.send("Performance.enable")
    page.goto((folder / "report.html").as_uri())
    painted = "new Promise(done => requestAnimationFrame(() => done(performance.now())))"
    usable = page.evaluate(painted) / 1000
    costs = {
        one["name"]: one["value"] for one in profiler.send("Performance.getMetrics")["metrics"]
    }
    print(f"  usable after {usable:.2f} s ({costs['ProcessTime']:.2f} s of CPU)")
    assert page.locator(".heat a").count()
    page.close()


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    pictures, works = painted_pictures(folder), make_works(32, artists=10)
    clean = report_of(UnsharedWorld(works), metrics=METRICS)
    plant = Plant(frozenset(clean.metrics["clip"].roster[:3]), 0.6)
    leaky = UnsharedWorld(works, plant)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        measure(report_of(leaky, metrics=METRICS), folder / "failing", pictures, browser)
        measure(report_of(leaky, clean, METRICS), folder / "regression", pictures, browser)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
