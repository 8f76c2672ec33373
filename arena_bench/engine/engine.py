"""Cases ask, the engine renders: it batches across cases and works ahead of them.

Each worker has a lane of two threads. One renders, while the other saves and scores the batch
before. The caller's thread only waits, so it can notice a hang and take Ctrl-C.
"""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from PIL import Image

from arena_bench.engine.backlog import Backlog, Batch
from arena_bench.engine.finishing import finish
from arena_bench.engine.results import Results
from arena_bench.engine.spot_check import SpotCheck
from arena_bench.engine.worker import Rendering, Worker, WorkerLostError
from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Rejected
from arena_bench.protocol.observation import ImageCapError, Missing, NeededScores, Observation
from arena_bench.protocol.works import Shot

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 30

# Called in the waiting thread with the images done and planned.
Progress = Callable[[int, int], None]


@dataclass(eq=False)
class _Lane:
    worker: Worker
    handover: queue.Queue[tuple[Batch, Rendering | None] | None]
    threads: list[threading.Thread] = field(default_factory=list)
    # How many of the announced shots the worker has prepared for. None before the first time.
    prepared: int | None = None
    busy_since: dict[str, float] = field(default_factory=dict)
    lost: bool = False


class Engine:
    def __init__(
        self,
        results: Results,
        start_workers: Callable[[], Sequence[Worker]],
        before_first_render: Callable[[], None],
        why_hopeless: Callable[[Sequence[Shot]], str | None],
        timeout: float,
        progress: Progress,
        spot_check: SpotCheck | None,
        max_images: int | None = None,
    ) -> None:
        self.results = results
        self.spot_check = spot_check
        self.notes = dict.fromkeys(results.index.notes)
        # Whether an image was asked for that `max_images` did not allow.
        self.is_capped = False
        self.fault: RunError | InputError | None = None
        self._start_workers = start_workers
        self._before_first_render: Callable[[], None] | None = before_first_render
        self._why_hopeless = why_hopeless
        self._timeout = timeout
        self._progress = progress
        self._lock = threading.Condition()
        self._backlog = Backlog(results, max_images)
        self._lanes: list[_Lane] = []
        self._closing = False
        self._may_write = False
        # The spot check's shots, which go before the backlog and are never stored.
        self._to_repeat: list[Shot] = []
        self._repeated: dict[Shot, Image.Image | Rejected] = {}

    def plan(self, needs: Sequence[NeededScores], urgent: bool = False) -> None:
        """Starts on whatever the store lacks. Raises InputError for what cannot be loaded."""
        results = self.results
        with self._lock:
            new = [n for n in needs if not results.answer(n) and n not in self._backlog]
            found = results.look_up(new)
        if found and self.spot_check:
            try:
                with self._failing():
                    found = self.spot_check.trusted(found, new, self._render_again)
            except ImageCapError:
                found = {}
        with self._lock:
            results.names_images = not self.spot_check or self.spot_check.repeatable
            results.recall(new, found)
            new = self._backlog.within_the_cap([need for need in new if not results.answer(need)])
        if not new:
            return
        try:
            self._start(rendering=bool(results.to_render(need.shot for need in new)))
        except (InputError, RunError) as error:
            self._fail(error)
        with self._lock:
            self._backlog.add(new, urgent)
            self._lock.notify_all()
        if not urgent:
            self._wait(self._all_prepared)

    def observe(self, needs: Sequence[NeededScores]) -> list[Observation | Missing]:
        self.plan(needs, urgent=True)
        answers: list[Observation | Missing] = []

        def all_answered() -> bool:
            while len(answers) < len(needs):
                if not (answer := self.results.answer(needs[len(answers)])):
                    return False
                answers.append(answer)
            return True

        # With nothing left to do, whatever is still unanswered lies past the cap.
        self._wait(lambda: all_answered() or not self._backlog)
        if len(answers) < len(needs):
            self.is_capped = True
            raise ImageCapError
        return answers

    def foresee(self, shots: Iterable[Shot]) -> None:
        """Tells the workers and the progress bar of shots that will be planned a few at a time."""
        if coming := [shot for shot in shots if not self.results.is_stored(shot)]:
            with self._failing():
                self._start(rendering=True)
            with self._lock:
                self._backlog.foresee(coming)

    def release(self, needs: Sequence[NeededScores]) -> None:
        """Frees the memory of observed needs. Their images and scores stay in the store."""
        with self._lock:
            # A batch is answered a moment before it leaves the backlog, which would queue it anew.
            self._wait(lambda: not any(need in self._backlog for need in needs))
            self.results.release(needs)

    def adopt(self, image: Image.Image) -> Shot:
        """Stores a picture that the model did not make. The shot stands for it in a need."""
        with self._failing():
            self._start(rendering=False)
        stored = self.results.store.save(None, image, 0.0, {})
        shot = Shot(f"your own image {stored.name}", 0)
        with self._lock:
            self.results.given[shot] = stored
        return shot

    def close(self) -> None:
        """Lets the batches in flight reach the store, unless they hang."""
        with self._lock:
            self._closing = True
            self._lock.notify_all()
        deadline = time.monotonic() + _GRACE_SECONDS
        for lane in self._lanes:
            for thread in lane.threads:
                while thread.is_alive() and time.monotonic() < deadline and not self._hang(lane):
                    thread.join(_POLL_SECONDS)
            if not any(thread.is_alive() for thread in lane.threads):
                lane.worker.close()

    def _start(self, rendering: bool) -> None:
        if self.fault:
            return
        if rendering and self._before_first_render:
            self._before_first_render()
            self._before_first_render = None
        if not self._may_write:
            self.results.store.open_for_writing()
            self._may_write = True
        self._start_lanes()

    def _start_lanes(self) -> None:
        if not self._lanes:
            self._lanes = [_Lane(worker, queue.Queue(1)) for worker in self._start_workers()]
            for lane in self._lanes:
                for loop in (self._render_loop, self._finish_loop):
                    # Daemons, so that a generator that hangs cannot keep the process alive.
                    lane.threads.append(threading.Thread(target=loop, args=[lane], daemon=True))
                    lane.threads[-1].start()

    def _render_again(self, shots: Sequence[Shot]) -> list[Image.Image | Rejected]:
        if self.fault:
            raise self.fault
        self._start_lanes()
        with self._lock:
            self._backlog.spend(len(shots))
            self._to_repeat += shots
            self._lock.notify_all()
            self._wait(lambda: all(shot in self._repeated for shot in shots))
            return [self._repeated.pop(shot) for shot in shots]

    def _all_prepared(self) -> bool:
        announced = len(self._backlog.announced)
        return not self.fault and all(one.lost or one.prepared == announced for one in self._lanes)

    def _wait(self, done: Callable[[], bool]) -> None:
        with self._lock:
            while not done():
                for hang in filter(None, map(self._hang, self._lanes)):
                    self._fail(RunError(hang))
                if self.fault:
                    raise self.fault
                if total := self._backlog.total:
                    self._progress(total - len(self._backlog), total + len(self._backlog.foreseen))
                self._lock.wait(_POLL_SECONDS)

    def _hang(self, lane: _Lane) -> str | None:
        for activity, since in list(lane.busy_since.items()):
            if time.monotonic() - since > self._timeout:
                return (
                    f"{activity} has hung: it took more than {self._timeout:g} s. Finished images "
                    "are kept. If it is only slow, raise `timeout`."
                )
        return None

    def _fail(self, error: RunError | InputError) -> None:
        with self._lock:
            self.fault = self.fault or error
            self._lock.notify_all()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        """An error in the caller's thread stops the workers too."""
        try:
            yield
        except (InputError, RunError) as error:
            self._fail(error)
            raise

    @contextmanager
    def _doing(self, lane: _Lane, activity: str) -> Iterator[None]:
        """Times a step for the hang check, and turns whatever it raises into the run's fault."""
        lane.busy_since[activity] = time.monotonic()
        try:
            yield
        except WorkerLostError as error:
            with self._lock:
                if not lane.lost:
                    self.notes[str(error)] = None
                lane.lost = True
                if all(one.lost for one in self._lanes):
                    self._fail(RunError(f"No worker is left. {error}"))
                self._lock.notify_all()
        except (InputError, RunError) as error:
            self._fail(error)
        except BaseException as error:
            fault = RunError(f"{activity} raised {type(error).__name__}: {error}")
            fault.__cause__ = error
            self._fail(fault)
        finally:
            del lane.busy_since[activity]

    def _render_loop(self, lane: _Lane) -> None:
        backlog, batch_size = self._backlog, 1

        def stopped() -> bool:
            return self._closing or lane.lost or self.fault is not None

        def unprepared() -> bool:
            return backlog.total > 0 and lane.prepared != len(backlog.announced)

        def has_work() -> bool:
            return bool(self._to_repeat) or unprepared() or backlog.has_batch

        while True:
            with self._lock:
                self._lock.wait_for(lambda: stopped() or has_work())
                if stopped():
                    break
                repeats = self._to_repeat[:batch_size]
                del self._to_repeat[:batch_size]
                upcoming = backlog.announced[lane.prepared or 0 :]
                batch = None if repeats or unprepared() else backlog.take(batch_size)
            if repeats:
                batch_size = self._repeat(lane, repeats) or batch_size
                continue
            if batch is None:
                with self._doing(lane, "Loading the model and the metrics"):
                    batch_size = lane.worker.prepare(upcoming)
                    with self._lock:
                        lane.prepared = (lane.prepared or 0) + len(upcoming)
                        self._lock.notify_all()
                continue
            rendering = None
            if batch.to_render:
                with self._doing(lane, "The generator"):
                    rendering = lane.worker.render(batch.shots)
                    batch_size = rendering.next_batch_size
            lane.handover.put((batch, rendering))
        lane.handover.put(None)

    def _repeat(self, lane: _Lane, shots: list[Shot]) -> int | None:
        """Returns the next batch size. Nothing is prepared, so a full store loads no metric."""
        rendering = None
        with self._doing(lane, "The generator"):
            rendering = lane.worker.render(shots)
        with self._lock:
            if rendering:
                self._repeated |= zip(shots, rendering.images, strict=True)
                self.notes |= dict.fromkeys(rendering.notes)
            else:
                self._to_repeat += shots
            self._lock.notify_all()
        return rendering.next_batch_size if rendering else None

    def _finish_loop(self, lane: _Lane) -> None:
        results = self.results
        for batch, rendering in iter(lane.handover.get, None):
            if rendering or not batch.to_render:
                with self._doing(lane, "Saving and scoring"):
                    finish(batch, rendering, lane.worker, results, self._lock)
            with self._lock:
                self.notes |= dict.fromkeys(rendering.notes if rendering else ())
                self._backlog.give_back(batch)
                if reason := self._why_hopeless(batch.shots):
                    self._fail(RunError(reason))
                self._lock.notify_all()
