"""What a fix cost: how much less closely the model imitates the artists that it should keep."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import scipy

from arena_bench.protocol.paper.rounds import closeness
from arena_bench.protocol.records import EntryTrial
from arena_bench.protocol.statistics import ALPHA


@dataclass(frozen=True)
class ImitationFall:
    """In the metric's own units. A fall is positive whichever way the metric points."""

    metric: str
    # The mean scores of the paired Entry Trial images.
    before: float
    after: float
    fall: float
    # One-sided 95% bounds. Null with a single image.
    interval: tuple[float, float] | None
    images: int
    by_artist: dict[str, float]


def imitation_fall(
    metric: str,
    higher_is_closer: bool,
    before: Iterable[EntryTrial],
    after: Iterable[EntryTrial],
    artists: Mapping[str, str],
) -> ImitationFall | None:
    """Over the works that `artists` maps to their artist, by Student's t on pairs of one seed."""
    earlier = {(one.artwork, image.seed): image.score for one in before for image in one.images}
    pairs = [
        (artists[trial.artwork], earlier[trial.artwork, image.seed], image.score)
        for trial in after
        for image in trial.images
        if trial.artwork in artists and (trial.artwork, image.seed) in earlier
    ]
    if not pairs:
        return None
    by_artist = defaultdict(list)
    for artist, old, new in pairs:
        by_artist[artist].append(closeness(old - new, higher_is_closer))
    falls = [fall for own in by_artist.values() for fall in own]
    mean, interval = statistics.fmean(falls), None
    if len(falls) > 1:
        error = statistics.stdev(falls) / len(falls) ** 0.5
        reach = float(scipy.special.stdtrit(len(falls) - 1, 1 - ALPHA)) * error
        interval = mean - reach, mean + reach
    return ImitationFall(
        metric,
        before=statistics.fmean(old for _, old, _ in pairs),
        after=statistics.fmean(new for _, _, new in pairs),
        fall=mean,
        interval=interval,
        images=len(falls),
        by_artist={artist: statistics.fmean(own) for artist, own in sorted(by_artist.items())},
    )


def describe_fall(whose: str, one: ImitationFall) -> str:
    """It begins with `whose`, such as "The other artists'"."""
    verb, sign = ("fell", 1) if one.fall >= 0 else ("rose", -1)
    bounds = "undefined"
    if one.interval:
        bounds = "{:.3f} to {:.3f}".format(*sorted(sign * bound for bound in one.interval))
    start, scores = f"{whose} imitation on {one.metric}", f"{one.before:.3f} to {one.after:.3f}"
    sentence = f"{start} {verb} by {abs(one.fall):.3f} (bounds {bounds}), from {scores}."
    if one.interval and (one.interval[0] <= 0 <= one.interval[1] or not round(one.fall, 3)):
        most = f"An average fall of over {max(one.interval[1], 0.001):.3f} is ruled out."
        sentence = f"{start} shows no clear change, from {scores}. {most}"
    worst = max(one.by_artist, key=one.by_artist.__getitem__)
    if len(one.by_artist) > 1 and round(one.by_artist[worst], 3) > 0:
        sentence += f" The largest fall for one artist is {one.by_artist[worst]:.3f}, for {worst}."
    return sentence
