"""One question and one answer, from an OpenAI-compatible chat endpoint."""

import base64
import io
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from arena_bench.errors import RunError
from arena_bench.openai_service import Service
from arena_bench.secrecy import quoted_error, without_key

if TYPE_CHECKING:
    from openai import APIStatusError
    from openai.types.chat import ChatCompletionUserMessageParam

_PICTURE_SIDE = 768
# What servers answer when their model takes no pictures.
_MAY_MEAN_NO_VISION = (400, 415, 422, 500)


class NoAnswer(Exception):
    """This work cannot go on; others still may."""


class ChatReply(NamedTuple):
    text: str
    # As the endpoint names it, which may be more exact than the name asked for.
    model: str
    cut_short: bool


class Chat:
    """Nothing that it returns or raises holds the key, even if the endpoint repeats it."""

    def __init__(
        self, service: Service, model: str, timeout: float, retries: int, max_tokens: int | None
    ) -> None:
        import openai

        self._key = service.key
        self._model = model
        self._max_tokens = max_tokens
        self._client = openai.AsyncOpenAI(**service.client_options(timeout, retries))
        self.host = self._client.base_url.netloc.decode()

    async def ask(self, question: str, picture: str | None = None) -> ChatReply:
        """`picture` is a data URL. Raises RunError when no other question would fare better."""
        import openai

        message: ChatCompletionUserMessageParam = {"role": "user", "content": question}
        if picture:
            message["content"] = [
                {"type": "image_url", "image_url": {"url": picture}},
                {"type": "text", "text": question},
            ]
        try:
            completion = await self._client.chat.completions.create(
                model=self._model, messages=[message], max_tokens=self._max_tokens or openai.omit
            )
            choice = completion.choices[0]
            return ChatReply(
                without_key(str(choice.message.content or ""), self._key),
                without_key(str(completion.model or self._model), self._key),
                cut_short=choice.finish_reason == "length",
            )
        except openai.APITimeoutError:
            raise RunError(f"{self.host} timed out. Check it, or raise --timeout.") from None
        except openai.APIConnectionError:
            raise RunError(f"{self.host} cannot be reached. Check --base-url.") from None
        except openai.APIStatusError as error:
            raise self._explained(error, with_picture=bool(picture)) from None
        # The client hands over whatever came, even if it is no completion.
        except AttributeError, LookupError, TypeError, ValueError:
            return ChatReply("", self._model, cut_short=False)

    async def close(self) -> None:
        await self._client.close()

    def _explained(self, error: APIStatusError, with_picture: bool) -> Exception:
        status = error.status_code
        if status in (401, 403):
            # Their text often quotes a part of the key.
            return RunError(f"{self.host} denied access ({status}). Check OPENAI_API_KEY.")
        detail = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"{status} {quoted_error(str(detail or error.response.text), self._key)!r}"
        if status in (404, 405):
            return RunError(
                f"{self.host} answered {said}. Check --model, and that --base-url ends in /v1."
            )
        if status == 429:
            return RunError(
                f"{self.host} still answered {said} after {self._client.max_retries} retries. "
                "Check the quota, or lower --concurrency."
            )
        blind = with_picture and status in _MAY_MEAN_NO_VISION
        hint = "; if the model takes no pictures, add --text-only" if blind else ""
        return NoAnswer(f"the endpoint answered {said}{hint}")


def data_url(picture: Image.Image) -> str:
    """A small JPEG of the pixels alone: no file name or metadata tells the model whose they are."""
    picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
