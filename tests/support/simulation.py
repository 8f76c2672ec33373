"""A model and metrics made of vectors alone, to test the protocol on thousands of runs."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from arena_bench.canary.plants import Plant, Planter
from arena_bench.files import digest_of
from arena_bench.metrics.registry import scale_of
from arena_bench.protocol.early.waves import settle
from arena_bench.protocol.observation import Missing, Observation
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import View, Work
from arena_bench.reports.comparable import baseline_of
from arena_bench.reports.measurements import judge_report, metric_report
from arena_bench.reports.outcome import case_result, findings_of, now, verdict_of
from arena_bench.reports.report import (
    SCHEMA_VERSION,
    ArtworkRecord,
    MetricProvenance,
    Provenance,
    Report,
)
from arena_bench.settings import Settings

# The weight that each metric gives to subjects, against 1 for styles.
SUBJECT_WEIGHTS = {"clip": 1.0, "dino": 1.5, "lpips": 0.5}
PLAIN_STYLES = 4
SPARE_DIMENSIONS = 40


def make_works(count, artists=None, motifs=5):
    return [
        Work(
            f"w{n:02}",
            f"Title {n}",
            f"Artist {n % (artists or count)}",
            tuple(f"Scene {m} of subject {n}." for m in range(motifs)),
        )
        for n in range(count)
    ]


@lru_cache(2**16)
def _draws(metric, key, noise, size):
    """An image's noise, and its plain style. The models of a study share most of their images."""
    random = np.random.default_rng(seed_for(metric, *key))
    plain = -1 - SPARE_DIMENSIONS - seed_for(*key) % PLAIN_STYLES
    return random.normal(0, noise / size**0.5, size), plain


class World:
    """An image is a style, a subject and noise. Its score is a cosine with an original.

    Every motif has its painting's subject. `leaks(challenger, seed)` overrides the plant's choice
    of duel rounds. `noise` is against 1 for a style, and another `checkpoint` draws other noise.
    With `room` for more works and artists, collections of two sizes have vectors of one length.
    The work `apart` has a style of its own, and not its artist's.
    """

    def __init__(
        self,
        works,
        plant=None,
        *,
        leaks=None,
        noise=0.6,
        checkpoint=0,
        missing=None,
        room=0,
        apart=None,
    ):
        self.works, self.noise, self.checkpoint = works, noise, checkpoint
        plant = plant or Plant()
        if leaks:
            plant = type("Leaking", (Plant,), {"leaks": staticmethod(leaks)})(**vars(plant))
        self.missing = missing or (lambda shot: False)
        self.rendered = {}
        self._planter = Planter(works, plant)
        self._subject = {work.id: place for place, work in enumerate(works)}
        artists = sorted({work.artist for work in works})
        self._style = {artist: len(works) + n for n, artist in enumerate(artists)}
        self._apart = apart
        self._size = max(room, len(works) + len(artists)) + PLAIN_STYLES + SPARE_DIMENSIONS
        self._originals, self._measured = {}, {}

    def _vector(self, metric, layers, key, noise):
        """Layers are (subject, style, weight), and a style of None is one of the plain ones."""
        drawn, plain = _draws(metric, tuple(key), noise, self._size)
        vector = drawn.copy()
        for subject, style, weight in layers:
            vector[self._subject[subject.id]] += weight * SUBJECT_WEIGHTS.get(metric, 0.3)
            vector[self._dimension_of(style) if style else plain] += weight
        return vector / np.linalg.norm(vector)

    def _dimension_of(self, style):
        return -1 if style.id == self._apart else self._style[style.artist]

    def _original(self, metric, work):
        if (metric, work) not in self._originals:
            one = self.works[self._subject[work]]
            self._originals[metric, work] = self._vector(metric, [(one, one, 1)], [work], 0.6)
        return self._originals[metric, work]

    def _near_original(self, metric, work, key):
        return 0.95 * self._original(metric, work) + 0.3 * self._vector(metric, [], key, 1)

    def _measure(self, shot, metric):
        if isinstance(shot, View):
            return "view", self._near_original(metric, shot.work, shot[:2])
        if shot not in self.rendered:
            self.rendered[shot] = self._planter.look(shot)
        layers, seed = self.rendered[shot]
        key = [self.checkpoint, seed, *(f"{one.prompt} {one.weight}" for one in layers)]
        if layers and layers[0].motif is None:
            return digest_of(key)[:32], self._near_original(metric, layers[0].subject.id, key)
        mixed = [(one.subject, one.style, one.weight) for one in layers]
        return digest_of(key)[:32], self._vector(metric, mixed, key, self.noise)

    def observe(self, needs):
        return [self._answer(*need) for need in needs]

    def _answer(self, shot, metric, against):
        if not isinstance(shot, View) and self.missing(shot):
            return Missing(shot, "it is blank")
        if (shot, metric) not in self._measured:
            self._measured[shot, metric] = self._measure(shot, metric)
        name, vector = self._measured[shot, metric]
        scores = {work: float(self._original(metric, work) @ vector) for work in against}
        if metric == "lpips":
            scores = {work: 1 - score for work, score in scores.items()}
        return Observation(name, name, (64, 64), scores, vector)


def referee_for(world, baseline=None, metrics=("gram",), **settings):
    """`baseline` is an earlier Report. The metric `lpips` is a distance."""
    schedule = Schedule(world.works, Settings(metrics=tuple(metrics), **settings))
    scales = {name: scale_of(name) for name in metrics}
    referee = Referee(Plan(schedule, scales, baseline and baseline_of(baseline)), world)
    if referee.plan.awaits_entry_trials:
        referee.choose_rosters()
    return referee


def settled(referee):
    """The verdicts of an early stop."""
    *_, last = settle(referee)
    return last


def report_of(world, baseline=None, metrics=("gram",), model="simulation", **settings):
    referee = referee_for(world, baseline, metrics, **settings)
    early = referee.plan.settings.early_stop
    verdict_for = settled(referee).get if early else referee.verdict
    cases = [case_result(case, verdict_for(case)) for case in referee.plan.cases()]
    verdict = verdict_of(cases, whole=True)
    names = ("roster", "rounds", "delta", "seed", "entry_images", "silent_images", "show_originals")
    provenance = Provenance(
        model=model,
        fingerprint=None,
        weights={},
        generation={},
        settings={name: getattr(referee.plan.settings, name) for name in names},
        arguments=[f"--arena-model={model}"],
        seed=referee.plan.settings.seed,
        collection_sha256=digest_of([work.id for work in world.works]),
        metrics={name: MetricProvenance(digest_of(name), digest_of(name)) for name in metrics},
        versions={},
        device=None,
        runtimes=[],
        commit=None,
    )
    measured = {
        name: metric_report(referee, name, baseline and baseline.metrics[name]) for name in metrics
    }
    complete = verdict != "error" and not early
    report = Report(SCHEMA_VERSION, verdict, now(), complete, early, provenance=provenance)
    return replace(
        report,
        cases=cases,
        findings=findings_of(cases, {work.id: work.artist for work in world.works}),
        artworks=[
            ArtworkRecord(w.id, w.title, w.artist, None, w.motifs, digest_of(w.id), "", w.protected)
            for w in world.works
        ],
        judge=judge_report(referee, measured.values()),
        metrics=measured,
    )


def simulated_report(works=8, leaking=(), share=1.0, silent=False, **options):
    """`works` is a count or a list of works; `leaking` are ids such as "w00"."""
    listed = make_works(works) if isinstance(works, int) else works
    return report_of(World(listed, Plant(frozenset(leaking), share, silent=silent)), **options)


def named_artists(report):
    """Those that a finding names apart from any one work."""
    failed = (one for one in report.findings if one.status == "fail" and not one.artwork)
    return sorted({one.artist for one in failed if one.artist})
