import io
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from arena_bench.collection import downloads
from arena_bench.collection.originals import open_originals
from arena_bench.errors import InputError
from arena_bench.files import cache_folder


class Handler(BaseHTTPRequestHandler):
    """Redirects to a thumbnail as Commons does, after the faults that a test has queued."""

    def do_GET(self):
        commons = self.server
        kind, name = unquote(self.path).removeprefix("/").split("/", 1)
        if kind == "FilePath":
            commons.asked.append((name, self.headers["User-Agent"]))
            commons.on_request()
            thumbnail = self.path.replace("FilePath", "thumb").partition("?")[0]
            self.answer(302, {"Location": thumbnail}, b"")
        elif commons.faults[name]:
            self.answer(*commons.faults[name].pop(0))
        else:
            self.answer(200, {}, commons.jpeg(name))

    def answer(self, status, headers, body):
        self.send_response(status)
        for header, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def commons(monkeypatch, picture, load):
    def jpeg(name):
        picture(name).save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.jpeg = [], defaultdict(list), jpeg
        server.on_request = lambda: None
        monkeypatch.setenv("ARENA_COMMONS_URL", f"http://127.0.0.1:{server.server_port}/FilePath/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("ARENA_CONTACT", "someone@example.test")
        server.works = load("masterpieces")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=waits.append))
    return waits


def problems_of(works):
    with pytest.raises(InputError) as raised:
        open_originals(works)
    return raised.value.problems


def test_each_picture_is_downloaded_once_and_again_when_damaged(commons):
    works = commons.works
    first = open_originals(works)
    assert sorted(name for name, _ in commons.asked) == sorted(
        f"{work.path.name}?width=1280" for work in works
    )
    assert all(first[w.id].source.read_bytes() == commons.jpeg(w.path.name) for w in works)
    commons.asked.clear()
    works[0].path.write_bytes(works[0].path.read_bytes()[:-60])
    assert open_originals(works) == first
    assert len(commons.asked) == 1


def test_two_downloads_run_at_once_and_no_more(commons, monkeypatch):
    commons.on_request = threading.Barrier(2, timeout=20).wait
    threads, download = set(), downloads.download
    monkeypatch.setattr(
        downloads, "download", lambda *given: threads.add(threading.get_ident()) or download(*given)
    )
    assert len(open_originals(commons.works[:8])) == 8
    assert len(threads) == 2


@pytest.mark.parametrize(("contact", "comment"), [("", ""), ("a@b.test\n", " (a@b.test)")])
def test_the_user_agent_names_the_tool_and_the_users_contact(
    contact, comment, commons, monkeypatch
):
    monkeypatch.setenv("ARENA_CONTACT", contact)
    open_originals(commons.works[:1])
    ((_, agent),) = commons.asked
    assert re.fullmatch(rf"arena-bench/\S+{re.escape(comment)} requests/\S+", agent)


def test_a_busy_server_is_given_the_time_it_asks_for_or_a_backoff(commons, waits):
    work = commons.works[0]
    commons.faults[work.path.name] = [(503, {}, b"")] * 2 + [(429, {"Retry-After": 7}, b"")]
    assert list(open_originals([work])) == [work.id]
    assert waits == [5, 10, 7]


@pytest.mark.parametrize(
    ("status", "retry_after", "cause"),
    [(429, 1, "limiting this client"), (429, 3600, "for 3600 s"), (403, 1, "ARENA_CONTACT")],
)
def test_a_server_that_keeps_refusing_is_left_alone(status, retry_after, cause, commons, waits):
    for work in commons.works:
        commons.faults[work.path.name] = [(status, {"Retry-After": retry_after}, b"")] * 9
    (problem,) = problems_of(commons.works)
    assert cause in problem
    assert len(set(commons.asked)) <= 2
    assert len(commons.asked) <= 2 * 5
    assert 3600 not in waits


@pytest.mark.parametrize("contact", ["", " "])
@pytest.mark.parametrize(
    ("status", "headers"),
    [(429, {}), (429, {"Retry-After": 1}), (429, {"Retry-After": 3600}), (403, {})],
)
def test_a_client_with_no_contact_is_told_so_at_the_first_refusal(
    status, headers, contact, commons, waits, monkeypatch
):
    monkeypatch.setenv("ARENA_CONTACT", contact)
    for work in commons.works:
        commons.faults[work.path.name] = [(status, headers, b"")] * 9
    (problem,) = problems_of(commons.works)
    assert "Set the environment variable ARENA_CONTACT" in problem
    assert "Run again" not in problem
    assert not waits
    # Only the two downloads that began together.
    assert 1 <= sum(9 - len(left) for left in commons.faults.values()) <= 2


def test_a_busy_server_is_waited_for_without_a_contact_too(commons, waits, monkeypatch):
    monkeypatch.delenv("ARENA_CONTACT")
    work = commons.works[0]
    commons.faults[work.path.name] = [(503, {}, b"")]
    assert list(open_originals([work])) == [work.id]
    assert waits == [5]


def test_broken_downloads_are_named_and_never_kept(commons, monkeypatch):
    monkeypatch.setattr(downloads, "_LARGEST_BYTES", 10_000)
    whole = commons.jpeg("any")
    faults = [
        ((200, {"Content-Length": len(whole) + 9}, whole), "the connection broke"),
        ((200, {}, whole[:-60]), "not a whole image"),
        ((200, {}, b"<html>Sign in</html>"), "not a whole image"),
        ((200, {}, whole + bytes(10_000)), "too large"),
        ((404, {}, whole), "answered 404"),
    ]
    *broken, sound = works = commons.works[: len(faults) + 1]
    for work, (answer, _) in zip(broken, faults, strict=True):
        commons.faults[work.path.name].append(answer)
    for work, (_, cause), problem in zip(broken, faults, problems_of(works), strict=True):
        assert work.id in problem
        assert cause in problem
    assert list(sound.path.parent.iterdir()) == [sound.path]
    assert len(open_originals(works)) == len(works)


def test_with_no_network_one_message_says_how_to_supply_a_folder(commons, waits):
    commons.shutdown()
    commons.server_close()
    (problem,) = problems_of(commons.works)
    assert "cannot be reached" in problem
    assert "masterpieces_folder" in problem
    assert not waits


def test_a_silent_server_is_given_up_on(commons, monkeypatch):
    monkeypatch.setattr(downloads, "_SILENCE_SECONDS", 0.05)
    released = threading.Event()
    commons.on_request = released.wait
    commons.handle_error = lambda *_: None  # The client has hung up by then.
    try:
        (problem,) = problems_of(commons.works)
    finally:
        released.set()
    assert "cannot be reached" in problem


def test_a_cache_that_cannot_be_written_is_named(commons):
    (cache_folder() / "masterpieces").touch()
    (problem,) = problems_of(commons.works)
    assert "ARENA_CACHE" in problem
