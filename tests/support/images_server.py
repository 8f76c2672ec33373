"""A loopback OpenAI-style images endpoint in front of any `function(prompts, seeds)`.

with ImagesServer(function) as server:
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    ...  # --model=openai:ANY
"""

import base64
import io
import json
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-loopback-0123456789"


class ImagesServer(ThreadingHTTPServer):
    """The function may return None for an image, which is served as a refused prompt.

    `seeds` is "honour", "ignore" (each request gets a new one) or "refuse" (400, as OpenAI does).
    `answer` is "b64" (which rejects `response_format`, as GPT image models do), "url", "data-url",
    "no-storage" (400 unless base64 is asked for, as SGLang does) or "private-url" (a link that
    answers 401). Each (status, body) in `script` answers one request. `revise` rewrites a prompt.
    The function is called by one thread at a time unless `parallel` is set.
    """

    request_queue_size = 64

    def __init__(self, function, *, seeds="honour", answer="b64", parallel=False, revise=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.function, self.seeds, self.answer = function, seeds, answer
        self.turn = nullcontext() if parallel else threading.Lock()
        self.revise = revise
        self.script = []
        self.requests = []
        self.files = {}
        self.download_headers = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def generate(self, request):
        if "seed" in request and self.seeds == "refuse":
            return _error(400, "Unknown parameter: 'seed'.", "unknown_parameter")
        if "response_format" in request and self.answer == "b64":
            return _error(400, "Unknown parameter: 'response_format'.", "unknown_parameter")
        form = "b64" if request.get("response_format") == "b64_json" else self.answer
        if form == "no-storage":
            return 400, {"detail": "response_format='url' requires cloud storage to be configured."}
        seed = request["seed"] if self.seeds == "honour" else len(self.requests)
        with self.turn:
            [image] = self.function([request["prompt"]], [seed])
        if image is None:
            return _error(400, "This prompt is not allowed.", "content_policy_violation")
        png = io.BytesIO()
        image.save(png, "PNG")
        revised = {"revised_prompt": self.revise(request["prompt"])} if self.revise else {}
        if form in ("url", "private-url"):
            name = f"/files/{seed}-{hash(request['prompt'])}.png"
            self.files[name] = png.getvalue()
            link = {"url": self.url.removesuffix("/v1") + name}
            return 200, {"created": 0, "data": [link | revised]}
        text = base64.b64encode(png.getvalue()).decode()
        forms = {"b64": {"b64_json": text}, "data-url": {"url": f"data:image/png;base64,{text}"}}
        return 200, {"created": 0, "data": [forms[form] | revised]}


def _error(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        key = self.headers["Authorization"].removeprefix("Bearer ")
        if self.server.script:
            self.reply(*self.server.script.pop(0))
        elif self.path != "/v1/images/generations":
            self.reply(*_error(404, "Not found."))
        elif key != KEY:
            self.reply(*_error(401, f"Incorrect API key: {key}, or {key[:6]}****{key[-4:]}."))
        else:
            self.reply(*self.server.generate(request))

    def do_GET(self):
        self.server.download_headers.append(dict(self.headers))
        file = self.server.files.get(self.path)
        if self.server.answer == "private-url":
            self.reply(*_error(401, "No key."))
        else:
            self.reply(200 if file else 404, file)

    def reply(self, status, body):
        is_raw = isinstance(body, bytes)
        content = body if is_raw else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if is_raw else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
