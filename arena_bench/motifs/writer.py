"""Gets motifs from the model, asking again for whatever the checks reject, and saves them."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from arena_bench.collection.artwork import Artwork
from arena_bench.collection.images import load_image
from arena_bench.errors import InputError, RunError
from arena_bench.motifs import questions
from arena_bench.motifs.answers import Checks, items_of, sentence_of
from arena_bench.motifs.chat import Chat, NoAnswer, data_url
from arena_bench.motifs.motif_book import MotifBook, Record, Written
from arena_bench.protocol.works import name_key

# A model that cannot put one blend into words may manage the next.
_SPARE_BLENDS = 2
_LONGEST_QUOTE = 160
# A save rewrites whole files. Resting this many times as long keeps a large run linear.
_REST_AFTER_SAVE = 4


class _GaveUp(NoAnswer):
    """The model answered, but never acceptably."""


@dataclass(frozen=True)
class Writer:
    chat: Chat
    checks: Checks
    count: int
    attempts: int
    text_only: bool

    async def write(self, work: Artwork, record: Record) -> None:
        """Fills in `record` as answers come, so that it holds what was had if this raises."""
        # Elements that led to no motif are asked for again: they may be why.
        if not record.motifs or not record.elements:
            record.elements = await self._elements(work)
            record.text_only = self.text_only
        await self._scenes(work, record)

    async def _elements(self, work: Artwork) -> list[Written]:
        picture = None if self.text_only else await asyncio.to_thread(_picture_of, work)
        found: dict[str, Written] = {}
        rejected: list[str] = []
        for _ in range(self.attempts):
            question = questions.elements_question(work, self.text_only, rejected)
            answer = await self.chat.ask(question, picture)
            items = items_of(answer)[: questions.MOST_ELEMENTS]
            rejected = [] if items else ["the answer held no numbered list"]
            # The newest answer leads: it rewords what was rejected, often the main subject.
            accepted = {}
            for element in (item.rstrip(".,;") for item in items):
                if faults := self.checks.element_faults(element, work):
                    rejected.append(_rejection(element, faults))
                else:
                    accepted[name_key(element)] = Written(text=element, model=answer.model)
            found = accepted | {key: found[key] for key in found if key not in accepted}
            if not rejected and len(found) >= questions.FEWEST_ELEMENTS:
                break
            rejected = rejected or ["the list was too short"]
        if len(found) < questions.FEWEST_ELEMENTS:
            raise self._gave_up("too few usable elements", rejected)
        return list(found.values())[: questions.MOST_ELEMENTS]

    async def _scenes(self, work: Artwork, record: Record) -> None:
        elements = [element.text for element in record.elements]
        blends = questions.blends_of(work, elements, self.count + _SPARE_BLENDS)
        spares = _SPARE_BLENDS
        for blend in blends[len(record.motifs) :]:
            try:
                record.unsaved.append(await self._scene(work, blend, record))
            except _GaveUp:
                if not spares:
                    raise
                spares -= 1
            if len(record.motifs) + len(record.unsaved) == self.count:
                return

    async def _scene(self, work: Artwork, blend: Sequence[str], record: Record) -> Written:
        taken = {name_key(motif.text) for motif in (*record.motifs, *record.unsaved)}
        rejected: list[str] = []
        for _ in range(self.attempts):
            question = questions.scene_question(blend, self.checks.length.most_words, rejected)
            answer = await self.chat.ask(question)
            if (scene := sentence_of(answer)) is None:
                rejected.append("the answer held no whole sentence")
                continue
            faults = self.checks.scene_faults(scene, work, blend)
            if name_key(scene) in taken:
                faults.append("is a repeat")
            if not faults:
                return Written(text=scene, model=answer.model)
            rejected.append(_rejection(scene, faults))
        raise self._gave_up("no usable scene", rejected)

    def _gave_up(self, outcome: str, rejected: Sequence[str]) -> _GaveUp:
        return _GaveUp(f"{outcome} after {self.attempts} attempts; in the last, {rejected[-1]}")


def _picture_of(work: Artwork) -> str:
    try:
        return data_url(load_image(work.path))
    except InputError as error:
        raise NoAnswer(str(error).removesuffix(".")) from error


def _rejection(item: str, faults: Sequence[str]) -> str:
    return f"{item[:_LONGEST_QUOTE]!r} {' and '.join(faults)}"


@dataclass
class Extraction:
    """Runs the writer over many works, a few at a time, saving as it goes."""

    book: MotifBook
    writer: Writer
    # Called with each work's id and its number of motifs, as it ends.
    on_progress: Callable[[str, int], None]
    # Why each work fell short.
    failures: dict[str, str] = field(default_factory=dict)
    # Why the run ended before the last work, if it did.
    stopped: RunError | None = None
    _unsaved: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self, works: Sequence[Artwork], concurrency: int) -> None:
        queue = iter(works)
        try:
            async with asyncio.TaskGroup() as tasks:
                saver = tasks.create_task(self._keep_saving())
                workers = [tasks.create_task(self._work_through(queue)) for _ in range(concurrency)]
                await asyncio.wait(workers)
                saver.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await self.writer.chat.close()
            self.book.save()

    async def _work_through(self, queue: Iterator[Artwork]) -> None:
        for work in queue:
            if self.stopped:
                return
            if self.book.is_open(work.id):
                await self._write(work)

    async def _write(self, work: Artwork) -> None:
        record = self.book.record(work.id).model_copy(deep=True)
        try:
            await self.writer.write(work, record)
        except NoAnswer as error:
            self.failures[work.id] = str(error)
        except RunError as error:
            self.stopped = error
        finally:
            if record.unsaved:
                self.book.add(work.id, record)
                self._unsaved.set()
        self.on_progress(work.id, len(record.motifs) + len(record.unsaved))

    async def _keep_saving(self) -> None:
        while await self._unsaved.wait():
            self._unsaved.clear()
            started = time.monotonic()
            self.book.save()
            await asyncio.sleep(_REST_AFTER_SAVE * (time.monotonic() - started))
