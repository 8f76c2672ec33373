"""Why a Ray cluster cannot be joined. Ray gives most causes the same exception."""

import re
import socket
from urllib.parse import urlsplit

from arena_bench.errors import InputError
from arena_bench.settings import Settings

_CONNECT_SECONDS = 10
_FORMS = (
    "Set `ray` to `local`, to the head's HOST:6379 on a machine of the cluster, or to "
    "ray://HOST:10001 on any other."
)
_SERVICES = {6379: "head", 8265: "dashboard", 10001: "client server"}
_VERSIONS = re.compile(r"Ray: (\S+)\s+Python: (\S+)")
# The second is how older releases put it.
_NO_NODE_HERE = re.compile(r"No node info found|This node has an IP address")


def check_ray_settings(settings: Settings) -> None:
    """What is wrong whatever the cluster is like. It imports nothing and sends nothing."""
    if not settings.ray:
        return
    if settings.device.startswith("cuda:"):
        raise InputError(
            f"Ray gives each worker a GPU, so `device` cannot be {settings.device}. Remove it. "
            "With `local`, CUDA_VISIBLE_DEVICES chooses the GPUs."
        )
    _host_and_port(settings.ray)


def check_that_it_answers(address: str) -> None:
    """Ray itself tries a dead address for minutes."""
    try:
        if head := _host_and_port(address):
            socket.create_connection(head, _CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). Check that its "
            "head is running, and that this machine can reach that port."
        ) from None


def why_not_joined(address: str, error: Exception) -> str:
    said = " ".join(f"{error} {error.__cause__ or ''}".split())
    if "Version mismatch" in said and len(versions := _VERSIONS.findall(said)) == 2:
        theirs, ours = (f"Ray {ray} on Python {python}" for ray, python in versions)
        return (
            f"The Ray cluster at {address} runs {theirs}, and this machine runs {ours}. "
            "Install the cluster's versions of both here."
        )
    if _NO_NODE_HERE.search(said):
        return (
            f"The Ray cluster at {address} has no node on this machine, which that form of "
            f"address needs. Set `ray` to ray://{address.rpartition(':')[0] or 'HOST'}:10001, "
            f"or join the cluster first with `ray start --address={address}`."
        )
    if "ray[client]" in said:
        return f'{address} needs Ray\'s client. Install it with `pip install "ray[client]"`.'
    if type(error).__name__ == "AuthenticationError":
        return (
            f"The Ray cluster at {address} does not accept this machine's token. "
            "Set RAY_AUTH_MODE=token, and RAY_AUTH_TOKEN to the cluster's token."
        )
    if "Starting Ray client server failed" in said:
        return (
            f"The Ray head at {address} could not start a server for this client. Run again. "
            "If it fails again, read ray_client_server_*.err among the head's logs."
        )
    if address == "local":
        return f"Ray could not start on this machine ({said}). Mend that, or run without `ray`."
    return f"The Ray cluster at {address} could not be joined ({said}). {_FORMS}"


def _host_and_port(address: str) -> tuple[str, int] | None:
    if address in ("local", "auto"):
        return None
    try:
        parts = urlsplit(address if "://" in address else f"ray://{address}")
        scheme, host, port = parts.scheme, parts.hostname, parts.port
    except ValueError:
        scheme, host, port = "", None, None
    if scheme != "ray" or not host or not port:
        raise InputError(f"{address!r} is not the address of a Ray cluster. {_FORMS}")
    wanted = "client server" if "://" in address else "head"
    if (service := _SERVICES.get(port, wanted)) != wanted:
        raise InputError(f"{port}, in {address}, is the port of Ray's {service}. {_FORMS}")
    return host, port
