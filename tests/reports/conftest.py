"""Opens the pages in headless Chromium, from file://."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from arena_bench.reports.views import write_views
from tests.reports import samples

CHROMIUM = shutil.which("chromium")


@pytest.fixture(scope="module")
def tab():
    if CHROMIUM is None:
        pytest.skip("no chromium is on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        tab = browser.new_page(offline=True)
        tab.set_default_timeout(15_000)
        yield tab
        browser.close()


@pytest.fixture
def page(tab):
    """Fails a test whose page logs anything, opens an alert or asks for more than its files."""
    faults = []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda alert: (faults.append(alert.message), alert.dismiss()),
        "request": lambda request: request.url.startswith("file:") or faults.append(request.url),
    }
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(media="null", color_scheme="light")
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture(scope="session")
def url_of(tmp_path_factory):
    """Each report is written once."""
    written = {}

    def url_of(report):
        if id(report) not in written:
            written[id(report)] = report, write(report)
        return written[id(report)][1]

    def write(report):
        folder = tmp_path_factory.mktemp("page")
        write_views(report, folder / "written", samples.plain_pictures(folder))
        # As when it is downloaded from CI.
        return ((folder / "written").rename(folder / "moved #1") / "report.html").as_uri()

    return url_of


@pytest.fixture(scope="session")
def leaky(url_of):
    return url_of(samples.leaky_report())
