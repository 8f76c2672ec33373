"""Workers on Ray: one actor for each device. Images and scores come back over the wire."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from arena_bench.collection.artwork import Original
from arena_bench.devices import choose_device, same_probe
from arena_bench.engine.ray_actor import Actor, Credentials, Opened
from arena_bench.engine.ray_refusals import (
    check_ray_settings,
    check_that_it_answers,
    why_not_joined,
)
from arena_bench.engine.worker import Rendering, WorkerLostError
from arena_bench.errors import InputError, Problems, RunError
from arena_bench.metrics.base import Measurement
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings


class _RayWorker:
    def __init__(
        self,
        ray: Any,
        actor: Any,
        name: str,
        credentials: Credentials,
        open_workers: set[_RayWorker],
    ) -> None:
        self._ray = ray
        self.actor = actor
        self.name = name
        self._credentials = credentials
        self._sent: dict[str, Original] = {}
        self._open_workers = open_workers
        open_workers.add(self)

    def result(self, call: Any, timeout: float | None = None) -> Any:
        errors, hidden_in = self._ray.exceptions, self._credentials.hidden_in
        try:
            return self._ray.get(call, timeout=timeout)
        except errors.RayTaskError as error:
            cause = error.cause
            if isinstance(cause, InputError):
                problems = (f"{self.name}: {hidden_in(problem)}" for problem in cause.problems)
                raise InputError(*problems) from None
            kind = "" if isinstance(cause, RunError) else f"{type(cause).__name__}: "
            raise RunError(f"{self.name}: {kind}{hidden_in(str(cause))}") from None
        except errors.GetTimeoutError:
            raise InputError(
                f"{self.name} was not ready within {timeout:g} s. Another job may hold its node. "
                "If it is only slow to download the weights, raise `timeout`."
            ) from None
        except errors.RayError as error:
            raise WorkerLostError(
                f"{self.name} was lost ({type(error).__name__}); its batches went to the others."
            ) from None

    def opened(self, call: Any, settings: Settings) -> Opened:
        try:
            opened: Opened = self.result(call, settings.timeout)
        except WorkerLostError:
            raise InputError(
                f"{self.name} did not start. Install the same arena-bench on every node."
            ) from None
        except RunError as error:
            raise InputError(f"{error}. Install the same packages on every node.") from None
        return opened

    def prepare(self, shots: Sequence[Shot]) -> int:
        return int(self.result(self.actor.prepare.remote(shots)))

    def render(self, shots: Sequence[Shot]) -> Rendering:
        rendering: Rendering = self.result(self.actor.render.remote(shots))
        return rendering

    def measure(
        self, metric: str, images: Sequence[Image.Image], originals: Sequence[Sequence[Original]]
    ) -> tuple[list[Measurement], float]:
        remote = [[self._on_worker(original) for original in some] for some in originals]
        measured, seconds = self.result(self.actor.measure.remote(metric, images, remote))
        return measured, seconds

    def _on_worker(self, original: Original) -> Original:
        if original.digest not in self._sent:
            source = original.source
            content = source if isinstance(source, bytes) else source.read_bytes()
            path = self.result(self.actor.receive.remote(original.digest, content))
            self._sent[original.digest] = dataclasses.replace(original, source=path)
        return self._sent[original.digest]

    def close(self) -> None:
        self._ray.wait([self.actor.close.remote()], timeout=5)
        self._ray.kill(self.actor)
        self._open_workers.discard(self)
        if not self._open_workers:
            self._ray.shutdown()


def start_ray_workers(settings: Settings, ours: Opened) -> list[_RayWorker]:
    """One for each free GPU or, where the CPU is meant, for each node."""
    check_ray_settings(settings)
    on_gpus = _needs_gpus(settings)
    ray = _connected(str(settings.ray))
    try:
        places = _gpus(ray, settings) if on_gpus else _nodes(ray, settings)
        credentials = Credentials.of_this_machine(settings)
        # Two calls at once: one renders while the other scores.
        actors = [ray.remote(Actor).options(max_concurrency=2, **one).remote() for one in places]
        everyone: set[_RayWorker] = set()
        workers = [
            _RayWorker(ray, actor, f"Ray worker {n}", credentials, everyone)
            for n, actor in enumerate(actors, 1)
        ]
        calls = [one.open.remote(settings, str(Path.cwd()), credentials, on_gpus) for one in actors]
        problems = Problems()
        for worker, call in zip(workers, calls, strict=True):
            with problems.gather():
                if different := _differences(ours, worker.opened(call, settings)):
                    problems.add(
                        f"{worker.name} has different weights for {', '.join(different)} than this "
                        "machine. Put the same files, and the same arena-bench, on every node."
                    )
        problems.raise_any()
    except BaseException:
        ray.shutdown()
        raise
    return workers


def _needs_gpus(settings: Settings) -> bool:
    if settings.device == "cpu":
        return False
    return settings.ray != "local" or choose_device(settings.device) == "cuda"


def _gpus(ray: Any, settings: Settings) -> list[dict[str, object]]:
    # What is free, not what exists: an actor that waits for another job's GPU would hang the run.
    if free := int(ray.available_resources().get("GPU", 0)):
        return [{"num_gpus": 1}] * free
    if ray.cluster_resources().get("GPU"):
        raise InputError(f"Every GPU of the Ray cluster {settings.ray} is taken. Try again later.")
    if settings.ray == "local":
        raise InputError("Ray does not find this machine's GPU. Run without `ray`.")
    raise InputError(
        f"The Ray cluster {settings.ray} has no GPU now. If its GPU workers are scaled to zero, "
        "start as many as the audit should use, as with `min_workers` or KubeRay's `minReplicas`. "
        'To render on its CPUs instead, set `device = "cpu"`.'
    )


def _nodes(ray: Any, settings: Settings) -> list[dict[str, object]]:
    on_node = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
    places: list[dict[str, object]] = [
        {"num_cpus": cpus, "scheduling_strategy": on_node(node["NodeID"], soft=False)}
        for node in ray.nodes()
        if node["Alive"] and (cpus := node["Resources"].get("CPU"))
    ]
    if not places:
        raise InputError(f"The Ray cluster {settings.ray} has no node with a CPU. Start a worker.")
    return places


def _differences(ours: Opened, theirs: Opened) -> list[str]:
    (fingerprint, metrics), (their_fingerprint, their_metrics) = ours, theirs
    return ["the model"] * (fingerprint != their_fingerprint) + [
        name
        for name, metric in metrics.items()
        if metric.definition != their_metrics[name].definition
        or not same_probe(metric.probe, their_metrics[name].probe)
    ]


@contextmanager
def kept_to_this_machine() -> Iterator[None]:
    """Around the start of a Ray head. Ray has no option for either change.

    Its API server asks the clouds' metadata hosts where it runs, even with the dashboard and usage
    statistics off. And whoever reaches Ray's ports can run code, so they stay on loopback. The
    variable for that is read only when Ray is first imported, and would then bind later clusters.
    """
    from ray._private import ray_constants
    from ray._private.node import Node

    # Read first, so that a Ray which has renamed them fails before it starts.
    before = Node.start_api_server, ray_constants.ENABLE_RAY_CLUSTER
    Node.start_api_server, ray_constants.ENABLE_RAY_CLUSTER = lambda *_, **__: None, False
    try:
        yield
    finally:
        Node.start_api_server, ray_constants.ENABLE_RAY_CLUSTER = before


def _connected(address: str) -> Any:
    check_that_it_answers(address)
    try:
        import ray
        import ray.util.scheduling_strategies
    except ImportError:
        raise InputError(
            "--arena-ray needs Ray. Install arena-bench with its `ray` extra, or `pip install ray`."
        ) from None
    if ray.is_initialized():
        raise InputError(
            "This process is connected to Ray already. Audit in a process of its own, or without "
            "`ray`."
        )
    quietly = {"log_to_driver": False, "logging_level": logging.ERROR}
    try:
        if address == "local":
            with kept_to_this_machine():
                ray.init(address, include_dashboard=False, **quietly)
        else:
            ray.init(address, **quietly)
    except (OSError, ValueError, RuntimeError) as error:
        ray.shutdown()
        raise InputError(why_not_joined(address, error)) from None
    return ray
