"""One request for one image, to an OpenAI-compatible endpoint."""

import base64
import re
import threading
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

import openai
from PIL import Image

from arena_bench.collection.images import load_image
from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Rejected
from arena_bench.openai_service import Service
from arena_bench.protocol.works import Shot
from arena_bench.secrecy import quoted_error
from arena_bench.settings import Settings

_RETRIES = 5
# Tells a refused prompt from a request that could never work.
_HARMLESS_PROMPT = "An apple on a table."
_MOST_REFUSALS_IN_A_ROW = 8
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


class ImageReply(NamedTuple):
    picture: Image.Image | Rejected
    revised_prompt: str | None


class _TurnedDown(Exception):
    """The endpoint would not take a request. The prompt may or may not be why."""

    def __init__(self, status: int, said: str, blames_prompt: bool) -> None:
        super().__init__(f"answered {status}: {said}")
        self.said = said
        self.blames_prompt = blames_prompt


class _FieldsChanged(Exception):
    """The request is worth sending again, with the fields that the endpoint wants."""


class ImagesApi:
    """No message that leaves this class holds the key, nor is chained to one that might."""

    def __init__(self, service: Service, model: str, settings: Settings) -> None:
        self._service = service
        self._model = model
        self._size = f"{settings.width}x{settings.height}" if settings.width else None
        self._client = openai.OpenAI(**service.client_options(settings.timeout, _RETRIES))
        self.label = f"The endpoint {service.address}"
        self.has_answered = False
        self.sends_seeds = True
        # Only once links have failed, since GPT image models reject the field.
        self._asks_for_base64 = False
        self._asking_why = threading.Lock()
        self._reasons_about_prompts: set[str] = set()
        self._refusals_in_a_row = 0

    def generate(self, shot: Shot) -> ImageReply:
        """Raises RunError when no other prompt would fare better."""
        try:
            reply = self._request(shot)
        except _TurnedDown as refusal:
            self._make_sure_that_the_prompt_is_why(refusal, shot)
            return ImageReply(Rejected(f"the endpoint refused the prompt: {refusal.said}"), None)
        self._refusals_in_a_row = 0
        return reply

    def close(self) -> None:
        self._client.close()

    def _make_sure_that_the_prompt_is_why(self, refusal: _TurnedDown, shot: Shot) -> None:
        """A harmless prompt tells. It costs an image, so it is not sent after every refusal."""
        # Without the prompt and the request's id, which differ each time.
        reason = re.sub(r"\S*\d\S*", "", refusal.said.replace(shot.prompt, ""))
        with self._asking_why:
            self._refusals_in_a_row += 1
            explained = refusal.blames_prompt or reason in self._reasons_about_prompts
            if explained and self._refusals_in_a_row < _MOST_REFUSALS_IN_A_ROW:
                return
            try:
                self._request(Shot(_HARMLESS_PROMPT, shot.seed))
            except _TurnedDown as error:
                raise RunError(
                    f"{self.label} {error}. Check the model's name, `width` and `height`, and "
                    "the account. The prompt is not the cause, since a harmless one fails too."
                ) from None
            self._reasons_about_prompts.add(reason)
            self._refusals_in_a_row = 0

    def _request(self, shot: Shot) -> ImageReply:
        try:
            while True:
                with suppress(_FieldsChanged):  # Each field changes once at most.
                    return self._send(shot)
        except openai.APIConnectionError as error:
            raise RunError(
                f"{self.label} cannot be reached ({type(error.__cause__ or error).__name__}). "
                "Check OPENAI_BASE_URL, and that the server is running."
            ) from None
        except openai.APIError, ValueError, TypeError, AttributeError, KeyError:
            raise RunError(
                f"{self.label} did not answer as an images endpoint does. Check OPENAI_BASE_URL."
            ) from None

    def _send(self, shot: Shot) -> ImageReply:
        # Another thread may change these while this request is in flight.
        base64_asked = self._asks_for_base64
        seed_on_trial = self.sends_seeds and not self.has_answered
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
        self.has_answered = True
        revised = found.revised_prompt
        return ImageReply(picture, revised.strip() if isinstance(revised, str) else None)

    def _meaning_of(
        self, error: openai.APIStatusError, prompt: str, base64_asked: bool, seed_on_trial: bool
    ) -> Exception:
        status, body = error.status_code, error.body
        words = (body.get("message") or body.get("detail")) if isinstance(body, dict) else None
        said = quoted_error(str(words or body), self._service.key)
        message = f"{self.label} answered {status}: {said}."
        # An error may quote the prompt, whose words say nothing of the cause.
        cause = str(body).replace(repr(prompt)[1:-1], "").replace(prompt, "")
        if status == 402 or (status < 500 and _SPENT.search(cause)):
            return RunError(
                f"{message} The account's budget or credit is spent. Raise it, and run again."
            )
        if status in _REFUSAL_STATUSES and _REFUSAL.search(cause):
            return _TurnedDown(status, said, blames_prompt=True)
        if status not in (400, 422):
            return RunError(f"{message} {_REMEDIES.get(status, '')}".strip())
        if not base64_asked and _CANNOT_LINK.search(cause):
            self._asks_for_base64 = True
            return _FieldsChanged()
        # OpenAI's own endpoint turns down a field that it does not know.
        if seed_on_trial and "seed" in said.replace(prompt, "").lower():
            self.sends_seeds = False
            return _FieldsChanged()
        return _TurnedDown(status, said, blames_prompt=False)

    def _picture(self, found: openai.types.Image, base64_asked: bool) -> Image.Image | Rejected:
        if found.b64_json:
            content = base64.b64decode(found.b64_json)
        elif not found.url:
            return Rejected("the endpoint answered with no image")
        elif found.url.startswith("data:"):
            content = base64.b64decode(found.url.partition(",")[2])
        else:
            content = self._download(urljoin(f"{self._service.base_url}/", found.url), base64_asked)
        try:
            return load_image(content)
        except InputError:
            return Rejected("the endpoint's answer is not a readable image")

    def _download(self, url: str, base64_asked: bool) -> bytes:
        """Without the key, since the link may lead anywhere. It may be signed, so is not quoted."""
        no_headers = dict.fromkeys([*self._client.default_headers, "Authorization"], openai.omit)
        try:
            return self._client.get(url, cast_to=bytes, options={"headers": no_headers})
        except openai.APIStatusError as error:
            if error.status_code in (401, 403) and not base64_asked:
                self._asks_for_base64 = True
                raise _FieldsChanged from None
            cause = f"status {error.status_code}"
        except openai.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
        raise RunError(f"{self.label} linked to an image that cannot be downloaded ({cause}).")
