"""Downloads pictures under Wikimedia's rules for robots."""

import os
import time
from importlib.metadata import version
from typing import NoReturn
from urllib.parse import quote

import pooch
import requests
import tenacity
import urllib3

from arena_bench import files
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.images import load_image
from arena_bench.errors import InputError

_CONNECT_SECONDS = 5
_SILENCE_SECONDS = 30
_DOWNLOAD_SECONDS = 300
_LARGEST_BYTES = 64 * 2**20
_LONGEST_WAIT_SECONDS = 120
_BUSY = (429, 500, 502, 503, 504)
_BACKOFF = tenacity.wait_exponential(multiplier=5)
_REMEDY = "Run again, or set `masterpieces_folder` to a folder that holds the pictures."


class DownloadsBlockedError(InputError):
    """The other downloads would fail alike, so none should be tried."""


class _BadAnswerError(Exception):
    """This picture did not come, but others may."""


class _BusyError(Exception):
    def __init__(self, retry_after: float | None) -> None:
        self.retry_after = retry_after


def download(artwork: Artwork, url: str) -> None:
    """Leaves a whole, decodable image at the artwork's path, or leaves the path alone."""
    host = "/".join(url.split("/")[:3])
    try:
        content = _get(url)
    except _BadAnswerError as error:
        failed = f"{artwork.id} could not be downloaded from {url}"
        raise InputError(f"{failed}: {error}. {_REMEDY}") from error
    except _BusyError as error:
        raise _blocked(f"{host} is busy, or is limiting this client") from error
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise _blocked(f"{host} cannot be reached ({type(error).__name__})") from error
    try:
        files.write_atomically(artwork.path, content)
    except OSError as error:
        raise DownloadsBlockedError(
            f"Downloads cannot be saved in {artwork.path.parent}: {error.strerror}. "
            "Make room there, or set ARENA_CACHE to another folder."
        ) from error


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return (isinstance(error, _BusyError) and error.retry_after) or _BACKOFF(state)


# The retries of pooch and urllib3 start sooner than the 5 s that Wikimedia asks for.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_BusyError),
    wait=_wait,
    stop=tenacity.stop_after_attempt(5),
    reraise=True,
)
def _get(url: str) -> bytes:
    contact = quote(os.environ.get("ARENA_CONTACT", "").strip(), safe=" :/@+;,?=&%#~")
    comment = f" ({contact})" if contact else ""
    agent = f"arena-bench/{version('arena-bench')}{comment} requests/{version('requests')}"
    timeout = (_CONNECT_SECONDS, _SILENCE_SECONDS)
    body = _BoundedBody()
    try:
        pooch.HTTPDownloader(headers={"User-Agent": agent}, timeout=timeout)(url, body, None)
    except requests.HTTPError as error:
        _raise_meaning_of(error, has_contact=bool(contact))
    except requests.exceptions.ChunkedEncodingError, requests.exceptions.ContentDecodingError:
        raise _BadAnswerError("the connection broke off") from None
    try:
        load_image(content := bytes(body.content))
    except InputError as error:
        raise _BadAnswerError("the answer is not a whole image") from error
    return content


class _BoundedBody:
    """What pooch writes to, since it sets no limit of its own."""

    def __init__(self) -> None:
        self.content = bytearray()
        self._deadline = time.monotonic() + _DOWNLOAD_SECONDS

    def write(self, chunk: bytes) -> None:
        self.content += chunk
        if len(self.content) > _LARGEST_BYTES or time.monotonic() > self._deadline:
            raise _BadAnswerError("the answer is too large or too slow")

    def flush(self) -> None:
        pass


def _raise_meaning_of(error: requests.HTTPError, has_contact: bool) -> NoReturn:
    response = error.response
    assert response is not None
    response.close()
    status = response.status_code
    if status in (403, 429) and not has_contact:
        raise DownloadsBlockedError(
            f"Pictures could not be downloaded: the server answered {status}, as Wikimedia does "
            "to a client that gives no contact. Waiting does not help. Set the environment "
            "variable ARENA_CONTACT to your email address or your project's URL, or set "
            "`masterpieces_folder` to a folder that holds the pictures."
        )
    if status == 403:
        raise _blocked(
            "the server or a proxy refuses this client (403), although ARENA_CONTACT is set"
        )
    if status not in _BUSY:
        raise _BadAnswerError(f"the server answered {status}")
    seconds = urllib3.Retry().get_retry_after(response.raw)
    if seconds and seconds > _LONGEST_WAIT_SECONDS:
        raise _blocked(f"the server is limiting this client, for {seconds:.0f} s")
    raise _BusyError(seconds)


def _blocked(cause: str) -> DownloadsBlockedError:
    return DownloadsBlockedError(f"Pictures could not be downloaded: {cause}. {_REMEDY}")
