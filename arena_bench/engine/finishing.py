"""What happens to a batch after the generator: saving, then scoring what is not yet scored."""

import math
import threading

import numpy as np
from PIL import Image

from arena_bench.collection.views import view_picture
from arena_bench.engine.backlog import Batch
from arena_bench.engine.results import Results
from arena_bench.engine.worker import Rendering, Worker
from arena_bench.generators.base import Rejected
from arena_bench.protocol.observation import Missing
from arena_bench.protocol.works import Shot, View

_Pictures = dict[Shot | View, Image.Image]


def finish(
    batch: Batch,
    rendering: Rendering | None,
    worker: Worker,
    results: Results,
    lock: threading.Condition,
) -> None:
    images = _saved(batch, rendering, results, lock) if rendering else _read(batch, results, lock)
    for metric in results.metric_keys:
        _score(metric, batch, images, worker, results, lock)


def _saved(
    batch: Batch, rendering: Rendering, results: Results, lock: threading.Condition
) -> _Pictures:
    seconds = rendering.seconds / len(batch.needs)
    images: _Pictures = {}
    for shot, image in zip(batch.shots, rendering.images, strict=True):
        if isinstance(image, Rejected):
            with lock:
                results.missing[shot] = Missing(shot, image.reason)
            continue
        stored = results.store.save(results.name_for(shot), image, seconds, rendering.runtime)
        images[shot] = image
        with lock:
            results.images[shot] = stored
            results.generated.add(shot)
    return images


def _read(batch: Batch, results: Results, lock: threading.Condition) -> _Pictures:
    images: _Pictures = {}
    for shot in batch.needs:
        if isinstance(shot, View):
            images[shot] = view_picture(results.originals[shot.work], shot)
        elif (stored := results.at_hand(shot)) and (image := results.store.read(stored)):
            images[shot] = image
        elif shot in results.given:
            with lock:
                results.missing[shot] = Missing(shot, "its copy in the store is damaged")
        else:
            with lock:
                results.images.pop(shot, None)  # The backlog then has it rendered again.
    return images


def _score(
    metric: str,
    batch: Batch,
    images: _Pictures,
    worker: Worker,
    results: Results,
    lock: threading.Condition,
) -> None:
    digests = {shot: stored.digest for shot in images if (stored := results.at_hand(shot))}
    recalled = results.stored_scores(metric, list(digests.values()))
    lacking: dict[Shot | View, list[str]] = {}
    with lock:
        for key, scored in recalled.items():
            results.scored.setdefault(key, scored)
        for shot in images:
            needs = [n for n in batch.needs[shot] if n.metric == metric and not results.answer(n)]
            if needs:
                lacking[shot] = sorted({work for need in needs for work in need.against})
    if not lacking:
        return
    originals = [[results.originals[work] for work in works] for works in lacking.values()]
    measured, seconds = worker.measure(metric, [images[shot] for shot in lacking], originals)
    new = {}
    with lock:
        for (shot, works), one in zip(lacking.items(), measured, strict=True):
            if not (all(map(math.isfinite, one.scores)) and np.isfinite(one.vector).all()):
                results.missing[shot] = Missing(shot, f"its {metric} score is not a number")
                continue
            key = digests[shot], metric
            scores = dict(zip(works, one.scores, strict=True))
            share = seconds / len(lacking)
            results.scored[key] = results.merged(results.scored.get(key), scores, one.vector, share)
            new[digests[shot]] = results.scored[key]
    if metric_key := results.metric_keys[metric]:
        results.index.put(metric_key, new)
