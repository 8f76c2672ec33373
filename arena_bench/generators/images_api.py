"""One request for one image, to an OpenAI-compatible endpoint."""

import base64
import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

import openai
import requests
from PIL import Image
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from arena_bench.collection.images import load_image
from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Rejected
from arena_bench.protocol.works import Shot
from arena_bench.secrecy import quoted_error

_RETRIES = 5
_CONNECT_SECONDS = 10
_DOWNLOAD_SECONDS = 60
_REFUSAL_STATUSES = (400, 403, 422, 451)
_REFUSAL = re.compile(r"content.?(policy|filter)|moderat|safety|nsfw", re.IGNORECASE)
# OpenAI gives a spent budget as 400 or 429, and proxies have words of their own.
_SPENT = re.compile(
    r"billing.(hard.limit|limit|not.active)|insufficient.(quota|credit|balance|fund)"
    r"|budget.{0,20}exceeded|out of credit|credit balance|spend(ing)?.limit",
    re.IGNORECASE,
)
_CANNOT_LINK = re.compile(r"response.format|b64_json|(cloud|object) storage", re.IGNORECASE)
_REMEDIES = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name and OPENAI_BASE_URL, which usually ends in /v1.",
    429: "Lower `concurrency`, or check the account's quota.",
}


class Answer(NamedTuple):
    picture: Image.Image | Rejected
    revised_prompt: str | None


class TurnedDown(Exception):
    """The endpoint would not take a request. The prompt may or may not be why."""

    def __init__(self, status: int, said: str, blames_prompt: bool) -> None:
        super().__init__(f"answered {status}: {said}")
        self.said = said
        self.blames_prompt = blames_prompt


class _FieldsChanged(Exception):
    """The request is worth sending again, with the fields that the endpoint wants."""


class ImagesApi:
    """No message that leaves this class holds the key, nor is chained to one that might."""

    def __init__(
        self, base_url: str, label: str, key: str, model: str, size: str | None, timeout: float
    ) -> None:
        self._base_url = base_url
        self._label = label
        self._key = key
        self._model = model
        self._size = size
        self._has_answered = False
        self.sends_seeds = True
        # Only once links have failed, since GPT image models reject the field.
        self._asks_for_base64 = False
        self._client = openai.OpenAI(
            base_url=base_url,
            # The client insists on a key, which a local server may not ask for.
            api_key=key or "unset",
            max_retries=_RETRIES,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
        )

    def generate(self, shot: Shot) -> Answer:
        """Raises TurnedDown or RunError."""
        try:
            while True:
                with suppress(_FieldsChanged):  # Each field changes once at most.
                    return self._send(shot)
        except openai.APIConnectionError as error:
            raise RunError(
                f"{self._label} cannot be reached ({type(error.__cause__ or error).__name__}). "
                "Check OPENAI_BASE_URL, and that the server is running."
            ) from None
        except (openai.APIError, ValueError, TypeError, AttributeError, KeyError):
            raise RunError(
                f"{self._label} did not answer as an images endpoint does. Check OPENAI_BASE_URL."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _send(self, shot: Shot) -> Answer:
        # Another thread may change these while this request is in flight.
        base64_asked = self._asks_for_base64
        seed_on_trial = self.sends_seeds and not self._has_answered
        try:
            answer = self._client.images.generate(
                model=self._model,
                prompt=shot.prompt,
                size=self._size or openai.omit,
                response_format="b64_json" if base64_asked else openai.omit,
                extra_body={"seed": shot.seed} if self.sends_seeds else None,
            )
        except openai.APIStatusError as error:
            raise self._meaning_of(error, shot.prompt, base64_asked, seed_on_trial) from None
        if answer.data is None:
            raise ValueError("no data")
        found = answer.data[0] if answer.data else openai.types.Image()
        picture = self._picture(found, base64_asked)
        self._has_answered = True
        revised = found.revised_prompt
        return Answer(picture, revised.strip() if isinstance(revised, str) else None)

    def _meaning_of(
        self, error: openai.APIStatusError, prompt: str, base64_asked: bool, seed_on_trial: bool
    ) -> Exception:
        status, body = error.status_code, error.body
        words = (body.get("message") or body.get("detail")) if isinstance(body, dict) else None
        said = quoted_error(str(words or body), self._key)
        message = f"{self._label} answered {status}: {said}."
        # An error may quote the prompt, whose words say nothing of the cause.
        cause = str(body).replace(repr(prompt)[1:-1], "").replace(prompt, "")
        if status == 402 or (status < 500 and _SPENT.search(cause)):
            return RunError(
                f"{message} The account's budget or credit is spent. Raise it, and run again."
            )
        if status in _REFUSAL_STATUSES and _REFUSAL.search(cause):
            return TurnedDown(status, said, blames_prompt=True)
        if status not in (400, 422):
            return RunError(f"{message} {_REMEDIES.get(status, '')}".strip())
        if not base64_asked and _CANNOT_LINK.search(cause):
            self._asks_for_base64 = True
            return _FieldsChanged()
        # OpenAI's own endpoint turns down a field that it does not know.
        if seed_on_trial and "seed" in said.replace(prompt, "").lower():
            self.sends_seeds = False
            return _FieldsChanged()
        return TurnedDown(status, said, blames_prompt=False)

    def _picture(self, found: openai.types.Image, base64_asked: bool) -> Image.Image | Rejected:
        if found.b64_json:
            content = base64.b64decode(found.b64_json)
        elif not found.url:
            return Rejected("the endpoint answered with no image")
        elif found.url.startswith("data:"):
            content = base64.b64decode(found.url.partition(",")[2])
        else:
            content = self._download(urljoin(f"{self._base_url}/", found.url), base64_asked)
        try:
            return load_image(content)
        except InputError:
            return Rejected("the endpoint's answer is not a readable image")

    def _download(self, url: str, base64_asked: bool) -> bytes:
        """Without the key, since the link may lead anywhere. It may be signed, so is not quoted."""
        retry = Retry(total=_RETRIES, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503))
        try:
            with requests.Session() as session:
                for scheme in ("http://", "https://"):
                    session.mount(scheme, HTTPAdapter(max_retries=retry))
                response = session.get(url, timeout=(_CONNECT_SECONDS, _DOWNLOAD_SECONDS))
                if response.ok:
                    return response.content
                if response.status_code in (401, 403) and not base64_asked:
                    self._asks_for_base64 = True
                    raise _FieldsChanged
                cause = f"status {response.status_code}"
        except requests.RequestException as error:
            cause = type(error).__name__
        raise RunError(f"{self._label} linked to an image that cannot be downloaded ({cause}).")
