"""How to reach an OpenAI-compatible service, for its images or for its chat."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from arena_bench.errors import InputError, Problems

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Service:
    # Either may hold a secret.
    base_url: str = field(repr=False)
    key: str = field(repr=False)

    @property
    def address(self) -> str:
        """Without any user name and password, so that it may be shown and stored."""
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def client_options(self, timeout: float, retries: int) -> dict[str, Any]:
        """For `openai.OpenAI` and `openai.AsyncOpenAI`, which do the retrying."""
        import openai

        if not self.key and self.base_url == _OPENAI_URL:
            raise InputError(
                "OpenAI needs OPENAI_API_KEY in the environment. Set it, or set OPENAI_BASE_URL "
                "to another server."
            )
        return {
            "base_url": self.base_url,
            # The client insists on a key, which a local server may not ask for.
            "api_key": self.key or "unset",
            "timeout": openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            "max_retries": retries,
        }


def find_service(base_url: str | None = None) -> Service:
    """From the environment, unless `--base-url` was given. It sends and imports nothing."""
    url = (base_url or os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI_URL).rstrip("/")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    problems = Problems()
    if not find_spec("openai"):
        problems.add(
            "An OpenAI-compatible endpoint needs the openai package. Install arena-bench with its "
            "`openai` extra, or `pip install openai`."
        )
    if not _is_web_address(url):
        origin = "--base-url" if base_url else "OPENAI_BASE_URL"
        problems.add(f"{origin} must be an address such as http://localhost:8000/v1.")
    if not (key.isascii() and key.isprintable()):
        problems.add("OPENAI_API_KEY holds characters that no key has. Copy it again.")
    problems.raise_any()
    return Service(url, key)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return sound and text.isprintable()
