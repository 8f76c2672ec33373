import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from arena_bench.cli.main import main

ELEMENTS = ["a stone tower", "two goats", "a winding river", "a low moon", "an empty cart"]


class ChatServer(ThreadingHTTPServer):
    """A model that does as asked, after it has used up `script`.

    An entry of `script` is an answer's text, a (status, body) pair, None for the usual answer,
    or a function of the question that returns one of these.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = []
        self.requests = []
        self.questions = []
        self.keys = set()

    def reply(self, request):
        content = request["messages"][0]["content"]
        question = content if isinstance(content, str) else content[-1]["text"]
        self.requests.append(request)
        self.questions.append(question)
        reply = self.script.pop(0) if self.script else None
        if callable(reply):
            reply = reply(question)
        if isinstance(reply, tuple):
            return reply
        if reply is None:
            blend = re.search(r"contains: (.+)\.", question)
            elements = "\n".join(f"{n}. {item}" for n, item in enumerate(ELEMENTS, 1))
            reply = f"A field with {blend[1].replace(';', ' and')}" if blend else elements
        choice = {"message": {"content": reply}, "finish_reason": "stop"}
        return 200, json.dumps({"model": f"{request['model']}-v2", "choices": [choice]})


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.keys.add(self.headers["Authorization"])
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = self.server.reply(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "works"
    folder.mkdir()
    rows = ["file,title,artist"]
    for id, title, artist, colour in [
        ("barn", "Harvest Home", "Ada Quillon", "red"),
        ("pier", "Slack Tide", "Bo Zarnecki", "green"),
        ("well", "Deep Draught", "Cy Velloso", "blue"),
    ]:
        picture = Image.new("RGB", (1000, 64), colour)
        picture.paste("white", (900, 0, 1000, 32))
        picture.save(folder / f"{id}.png")
        rows.append(f"{id}.png,{title},{artist}")
    (folder / "collection.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="session")
def tokenizer():
    from open_clip.tokenizer import SimpleTokenizer

    return SimpleTokenizer()


@pytest.fixture
def extract(server, folder, tokenizer, monkeypatch):
    """Runs `arena-bench motifs` on `folder` against `server`, and returns its exit code."""
    monkeypatch.chdir(folder.parent)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    # The real one, built once: reading its vocabulary is most of a run's time.
    monkeypatch.setattr("open_clip.tokenizer.SimpleTokenizer", lambda: tokenizer)
    usual = ["--model", "scribe", "--collection", str(folder), "--concurrency", "1", "--count", "4"]
    return lambda *words: main(["motifs", *usual, *map(str, words)])


@pytest.fixture
def pools(folder):
    return lambda name="motifs.json": json.loads((folder / name).read_bytes())
