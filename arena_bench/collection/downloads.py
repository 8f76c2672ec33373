"""Downloads pictures under Wikimedia's rules for robots."""

import os
import time
from importlib.metadata import version
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import HTTPAdapter

from arena_bench import files
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.images import load_image
from arena_bench.errors import InputError

_CONNECT_SECONDS = 5
_SILENCE_SECONDS = 30
_DOWNLOAD_SECONDS = 300
_FIRST_BACKOFF_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 120
_LARGEST_BYTES = 64 * 2**20
_BUSY = (429, 500, 502, 503, 504)
_REMEDY = "Run again, or set `masterpieces_folder` to a folder that holds the pictures."


class DownloadsBlockedError(InputError):
    """The other downloads would fail alike, so none should be tried."""


class _PoliteRetry(urllib3.Retry):
    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        retry = super().is_retry(method, status_code, has_retry_after)
        return retry and not _wants_contact(status_code)

    def get_backoff_time(self) -> float:
        """urllib3's own first retry comes at once."""
        return _FIRST_BACKOFF_SECONDS * 2.0 ** (len(self.history) - 1)

    def parse_retry_after(self, retry_after: str) -> float:
        seconds = super().parse_retry_after(retry_after)
        if seconds > _LONGEST_WAIT_SECONDS:
            raise _blocked(f"the server is limiting this client, for {seconds:.0f} s")
        return seconds


def download(artwork: Artwork, url: str) -> None:
    """Leaves a whole, decodable image at the artwork's path, or leaves the path alone."""
    failed = f"{artwork.id} could not be downloaded from {url}"
    host = "/".join(url.split("/")[:3])
    try:
        content = _get(url)
    except requests.HTTPError as error:
        raise InputError(f"{failed}: {error}. {_REMEDY}") from error
    except (urllib3.exceptions.ProtocolError, urllib3.exceptions.DecodeError) as error:
        raise InputError(f"{failed}: the connection broke off. {_REMEDY}") from error
    except requests.exceptions.RetryError as error:
        raise _blocked(f"{host} is busy, or is limiting this client") from error
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise _blocked(f"{host} cannot be reached ({type(error).__name__})") from error
    try:
        load_image(content)
    except InputError as error:
        raise InputError(f"{failed}: the answer is not a whole image. {_REMEDY}") from error
    try:
        files.write_atomically(artwork.path, content)
    except OSError as error:
        raise DownloadsBlockedError(
            f"Downloads cannot be saved in {artwork.path.parent}: {error.strerror}. "
            "Make room there, or set ARENA_CACHE to another folder."
        ) from error


def _blocked(cause: str) -> DownloadsBlockedError:
    return DownloadsBlockedError(f"Pictures could not be downloaded: {cause}. {_REMEDY}")


def _get(url: str) -> bytes:
    retry = _PoliteRetry(total=4, connect=0, read=0, other=0, status_forcelist=_BUSY)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        response = session.get(
            url,
            headers={"User-Agent": _user_agent()},
            timeout=(_CONNECT_SECONDS, _SILENCE_SECONDS),
            stream=True,
        )
        with response:
            if _wants_contact(response.status_code):
                raise DownloadsBlockedError(
                    f"Pictures could not be downloaded: the server answered {response.status_code}"
                    ", as Wikimedia does to a client that gives no contact. Waiting does not help. "
                    "Set the environment variable ARENA_CONTACT to your email address or your "
                    "project's URL, or set `masterpieces_folder` to a folder that holds the "
                    "pictures."
                )
            if response.status_code == requests.codes.forbidden:
                raise _blocked(
                    "the server or a proxy refuses this client (403), although ARENA_CONTACT is set"
                )
            if not response.ok:
                raise requests.HTTPError(f"the server answered {response.status_code}")
            deadline = time.monotonic() + _DOWNLOAD_SECONDS
            content = bytearray()
            # read1 returns whatever has arrived, so a trickle cannot outlast the deadline.
            while chunk := response.raw.read1(2**16, decode_content=True):
                content += chunk
                if len(content) > _LARGEST_BYTES or time.monotonic() > deadline:
                    raise requests.HTTPError("the answer is too large or too slow")
            return bytes(content)


def _contact() -> str:
    return quote(os.environ.get("ARENA_CONTACT", "").strip(), safe=" :/@+;,?=&%#~")


def _wants_contact(status: int) -> bool:
    return status in (403, 429) and not _contact()


def _user_agent() -> str:
    comment = f" ({_contact()})" if _contact() else ""
    return f"arena-bench/{version('arena-bench')}{comment} requests/{version('requests')}"
