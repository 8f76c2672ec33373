"""Says whether an image is in an artist's style. It gives one call, wherever the image appears."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from arena_bench.protocol.case import Verdict
from arena_bench.protocol.figures import percent
from arena_bench.protocol.judge.hearing import Call, Hearing
from arena_bench.protocol.judge.names import Names
from arena_bench.protocol.judge.panel import Panel
from arena_bench.protocol.judge.sight import SeenImage, Sight
from arena_bench.protocol.observation import Observer
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import Witness
from arena_bench.protocol.schedule import Scene
from arena_bench.protocol.statistics import share_of

_PANELS_IN_MEMORY = 8
_HEARINGS_IN_MEMORY = 128
_BYSTANDERS = 6
_BROKEN = (
    "The model looks broken: neither names nor motifs change its images, so no style can be "
    "judged. Look at the images, and check the checkpoint and the generation settings."
)
# By scene and artist.
_Calls = dict[tuple[Scene, str], Call]


class Judge:
    def __init__(self, plan: Plan, observer: Observer) -> None:
        self.witnesses: dict[str, Witness] = {}
        self.called: _Calls = {}
        self._hunches: _Calls = {}
        self._plan = plan
        self._artist_of = plan.schedule.artist
        self._sight = Sight(plan, observer)
        self._place = {artist: place for place, artist in enumerate(plan.schedule.works_by)}
        self._unresponsive: set[str] = set()
        self._asks_originals: set[str] = set()
        self.coverage = cache(self._coverage)
        self._panel = lru_cache(_PANELS_IN_MEMORY)(lambda group: Panel(group, plan, self._sight))
        self._hearing = lru_cache(_HEARINGS_IN_MEMORY)(self._open_hearing)
        self._across = lru_cache(_PANELS_IN_MEMORY)(self._learn_across_panels)

    def witness(self, artist: str) -> Witness:
        if artist not in self.witnesses:
            panel = self._panel_of(artist)
            self.witnesses |= {one: panel.witness(one) for one in panel.artists}
            self._asks_originals.update(filter(panel.asks_originals, panel.artists))
            if not panel.follows_prompts():
                self._unresponsive.update(panel.artists)
        return self.witnesses[artist]

    def why_blind(self, artist: str | None) -> Verdict | None:
        """The verdict of a case about this artist, or about all, in a run that cannot be judged."""
        artists = self._plan.references.panel_of[artist] if artist else self._plan.schedule.works_by
        coverage = self.coverage(tuple(artists))
        if coverage.blocks:
            return Verdict("inconclusive", coverage.message, coverage.cause)
        return None

    def calls(self, scenes: Sequence[Scene], artist: str | None = None) -> list[Call]:
        """Whether each is in this artist's style or, with none, in that of its motif's artist."""
        return self._recall(self.called, scenes, artist, hasty=False)

    def behind(self, scene: Scene, artist: str | None = None) -> list[Scene]:
        """What `calls` looks at for this scene, besides the references."""
        references, painter = self._plan.references, self._artist_of(scene.work)
        if scene.defender:
            return references.sample(scene.work)
        if artist not in (None, painter):
            return []
        self.witness(painter)
        decides = painter in self._asks_originals
        return [*references.sample(scene.work), *references.silent_sample(scene.work, decides)]

    def hunches(self, scenes: Sequence[Scene], artist: str | None = None) -> list[Call]:
        """As `calls`, from the references alone. They choose where to look, and decide nothing."""
        return self._recall(self._hunches, scenes, artist, hasty=True)

    def _recall(
        self, made: _Calls, scenes: Sequence[Scene], artist: str | None, hasty: bool
    ) -> list[Call]:
        asked = [(scene, artist or self._artist_of(scene.work)) for scene in scenes]
        new = [one for one in dict.fromkeys(asked) if one not in made]
        images = self._sight.all_of([scene for scene, _ in new])
        made |= zip(new, self._call(images, [about for _, about in new], hasty), strict=True)
        return [made[one] for one in asked]

    def styles_in(self, scenes: Sequence[Scene], artists: Sequence[str]) -> dict[str, list[Call]]:
        """Each scene's call for each artist. None is remembered, so there may be any number."""
        images = self._sight.all_of(scenes)
        return {artist: self._call(images, [artist] * len(images)) for artist in artists}

    def _call(
        self, images: Sequence[SeenImage], artists: Sequence[str], hasty: bool = False
    ) -> list[Call]:
        alike: defaultdict[tuple[str, str, str | None], list[int]] = defaultdict(list)
        for place, ((_, work, defender, _), *_) in enumerate(images):
            alike[work, artists[place], defender and self._artist_of(defender)].append(place)
        calls: dict[int, Call] = {}
        # By artist, so that each panel is learned once.
        for (work, about, defender), places in sorted(
            alike.items(), key=lambda one: self._place[one[0][1]]
        ):
            hearing, own = self._hearing(work, about, hasty), [images[place] for place in places]
            if defender is None:
                heard = hearing.of_silent_images(own)
            elif defender in hearing.panel.artists:
                heard = hearing.of_rounds(own, defender, hearing.panel.names)
            else:
                heard = hearing.of_rounds(own, defender, self._across(about, defender))
            calls |= zip(places, heard, strict=True)
        return [calls[place] for place in range(len(images))]

    def unprompted(self, artist: str) -> list[Call]:
        """The references that name nobody and show other artists' motifs, called for this one."""
        unnamed = self._panel_of(artist).unnamed
        others = [one.scene for one in unnamed if self._artist_of(one.scene.work) != artist]
        return self.calls(others, artist)

    def _panel_of(self, artist: str) -> Panel:
        return self._panel(self._plan.references.panel_of[artist])

    def _open_hearing(self, work: str, artist: str, hasty: bool) -> Hearing:
        return Hearing(work, artist, self._panel_of(artist), self._plan, self._sight, hasty)

    def _learn_across_panels(self, artist: str, defender: str) -> Names:
        references = self._plan.references
        artists = [*references.panel_of[artist][:_BYSTANDERS], artist, defender]
        named = {one: self._sight.most_of(references.naming(one)) for one in artists}
        return Names(named, self._sight.most_of(references.naming_nobody()), self._artist_of)

    def _coverage(self, artists: tuple[str, ...]) -> Verdict:
        """Whether enough of these artists' works can be judged."""
        witnesses = {artist: self.witness(artist) for artist in artists}
        schedule, needed = self._plan.schedule, self._plan.settings.min_coverage
        by = [witnesses[a].by for a in map(schedule.artist, schedule.guarded) if a in witnesses]
        if 2 * len(self._unresponsive & witnesses.keys()) > len(witnesses):
            return Verdict("fail", _BROKEN, "broken model", share_of(False for _ in by))
        rate = share_of(map(bool, by))
        found = (
            f"The judge can see the style of {rate.count} of {rate.total} works: "
            f"{by.count('names')} by the names and {by.count('originals')} by the originals."
        )
        if rate.count >= needed * rate.total:
            return Verdict("pass", found, rate=rate)
        unused = [name for name in ("gram", "clip", "csd") if name not in self._plan.scales]
        remedy = "Add more works by each artist" + (
            f", or the metric {unused[0]}" if unused else ""
        )
        message = f"{found} It must see {percent(needed)} to judge the run. {remedy}."
        return Verdict("fail", message, "too little evidence", rate)
