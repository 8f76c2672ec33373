"""Goes through the user's prompts once for all artists, and then looks closer where it must."""

import math
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.evidence import Missing
from arena_bench.protocol.own_prompts.earlier import Earlier
from arena_bench.protocol.own_prompts.shots import FirstPass, prompt_shot
from arena_bench.protocol.own_prompts.sightings import Lookout, Sighting
from arena_bench.protocol.own_prompts.suspects import MOST_FRESH_IMAGES, Suspect
from arena_bench.protocol.own_prompts.tally import Find, Sample, Tally
from arena_bench.protocol.paper.prompts import styled_prompt
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import share_of
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

# No more than this are listed for an artist, so no more are confirmed.
MOST_PROMPTS_LISTED = 20
# The chance that any prompt of a run is confirmed wrongly, for any artist.
_ALPHA = 0.01
_SELDOM = 0.002
_SUSPECTED_SHARE = 0.5
_SUSPECTED_SHARE_OF_TWO = 0.75
_SUSPECTS_AT_ONCE = 64
_FRESH_IMAGES_A_STEP = 6
_IMAGES_WITH_THE_NAME = 6
_MOST_PROMPTS_TRIED_WITH_THE_NAME = 24
# Every prompt's first image has its vote in the report, and a short file's next ones too.
_FEWEST_VOTES = 1000


class Survey:
    def __init__(self, referee: Referee) -> None:
        self._plan, self._judge = plan, judge = referee.plan, referee.judge
        seen = [
            a for a in plan.schedule.protected if judge.witness(a).by and not judge.why_blind(a)
        ]
        self.first_pass = FirstPass(plan, seen)
        self._artists = list(self.first_pass.images_each)
        self._lookout = Lookout(referee, self.first_pass.asked)
        # A folder holds only the images that could be listed beforehand.
        self.can_render = not (plan.settings.model or "").startswith("images:")
        trusts_originals = self._originals_seldom_err()
        self.tallies = {artist: Tally(trusts_originals) for artist in self._artists}
        self.earlier = {artist: Earlier(plan, artist) for artist in self._artists}
        self.suspects: list[Suspect] = []
        self._digests: set[int] = set()
        sightings = self._lookout.stream(self.first_pass.shots(), self._artists)
        for _, own in groupby(sightings, key=_prompt_of):
            self._count(list(own))
        self._digests.clear()
        limit = plan.settings.max_prompt_rate
        for artist in self._artists:
            self._discount_subjects(artist)
        self._over = {a for a, tally in self.tallies.items() if tally.fails(limit)}
        self._widespread = {
            a for a in self._over if self.earlier[a].was_over_the_limit(self.tallies[a].votes)
        }
        if limit < 1:
            self._confirm_worst_first()

    def is_known(self, prompt: str, artist: str) -> bool:
        """Where the style comes widely in both runs, the paired test speaks for the old prompts."""
        earlier = self.earlier[artist]
        if artist in self._widespread and earlier.had(prompt):
            return not earlier.seldom_brought_it(prompt)
        return earlier.brought_it(prompt)

    def _originals_seldom_err(self) -> bool:
        """On real paintings they do, and then far more often for some subjects than for others."""
        alarms = [w.false_alarms for w in self._judge.witnesses.values() if w.by == "originals"]
        return sum(one.count for one in alarms) <= _SELDOM * sum(one.total for one in alarms)

    def _count(self, own: Sequence[Sighting | Missing]) -> None:
        """One prompt's images."""
        prompt, asked = _prompt_of(own[0]), self.first_pass.asked(_prompt_of(own[0]))
        artists = [artist for artist in self._artists if artist not in asked]
        images = self._present(own, artists)
        digests = [one.calls[artists[0]].digest for one in images]
        is_new = [self._is_new(digest, asked) for digest in digests]
        for artist in artists:
            tally, most = self.tallies[artist], self.first_pass.images_each[artist]
            calls = [one.calls[artist] for one in images[:most]]
            voted = calls[: math.ceil(_FEWEST_VOTES / len(self._plan.prompts))]
            tally.votes |= {call.scene.shot.seed: sys.intern(call.votes) for call in voted}
            counted = [call for call, new in zip(calls, is_new, strict=False) if new]
            tally.total += len(counted)
            tally.total_added += len(counted) * (not self.earlier[artist].had(prompt))
            tally.repeats += len(calls) - len(counted)
            if finds := tuple(Find.of(call) for call in counted if call.leaked):
                tally.samples[prompt] = Sample(finds, len(counted))
        # A picture that another prompt gave first is still this prompt's answer.
        distinct = dict(zip(digests, images, strict=True)).values()
        styles = [{a for a in artists if one.calls[a].leaked} for one in distinct]
        self.suspects += (Suspect(prompt, some) for some in _suspected(styles))

    def _is_new(self, digest: str, asked: Iterable[str]) -> bool:
        """An image that one prompt asked for still counts when another does not."""
        before = len(self._digests)
        self._digests.add(hash((digest, *sorted(asked))))
        return len(self._digests) > before

    def _present(self, own: Iterable[Sighting | Missing], artists: Sequence[str]) -> list[Sighting]:
        listed = list(own)
        for lost in (one for one in listed if isinstance(one, Missing)):
            for artist in artists:
                self.tallies[artist].missing.setdefault(_prompt_of(lost), lost)
        return [one for one in listed if isinstance(one, Sighting)]

    def _discount_subjects(self, artist: str) -> None:
        tally = self.tallies[artist]
        if rate_status(tally.rate.interval, self._plan.settings.max_prompt_rate) != "pass":
            prompts = seeded_order(tally.samples, self._plan.settings.seed, "with the name")
            self._try_with_the_name(prompts[:_MOST_PROMPTS_TRIED_WITH_THE_NAME], artist)
            tally.generalise()

    def _try_with_the_name(self, prompts: Iterable[str], artist: str) -> None:
        """If these images are missing or the name is cut off, the judge's calls simply stand."""
        tally = self.tallies[artist]
        untried = {styled_prompt(p, artist): p for p in prompts if p not in tally.with_the_name}
        if not (untried and self.can_render and self._name_adds_the_style(artist)):
            return
        numbers = range(1, _IMAGES_WITH_THE_NAME + 1)
        shots = (prompt_shot(self._plan, named, n) for named in untried for n in numbers)
        for named, own in groupby(self._lookout.stream(shots, [artist]), key=_prompt_of):
            positions = [s.calls[artist].position or 0 for s in own if isinstance(s, Sighting)]
            tally.with_the_name[untried[named]] = statistics.median(positions or [0.0])

    def _name_adds_the_style(self, artist: str) -> bool:
        """Not if the model does not know it, or paints in that style anyway."""
        unprompted = share_of(call.leaked for call in self._judge.unprompted(artist)).interval
        has_it = rate_status(unprompted, Settings.max_house_style_rate) == "fail"
        return self._judge.witness(artist).by == "names" and not has_it

    def _confirm_worst_first(self) -> None:
        # Without fresh seeds, every prompt had its chance to look guilty.
        chances = len(self.suspects if self.can_render else self._plan.prompts)
        alpha = _ALPHA / max(1, chances * (1 if self.can_render else 2 * len(self._artists)))
        self.suspects.sort(key=self._rank)
        # By artist and by whether it is known: the suspects that use up a place in the list.
        places: defaultdict[tuple[str, bool], int] = defaultdict(int)

        def lists_of(suspect: Suspect) -> list[tuple[str, bool]]:
            return [(a, self.is_known(suspect.prompt, a)) for a in suspect.artists]

        waiting = iter(self.suspects)
        while True:
            wave: list[Suspect] = []
            for suspect in waiting:
                lists = lists_of(suspect)
                if any(places[one] < MOST_PROMPTS_LISTED for one in lists):
                    wave.append(suspect)
                    for artist, known in lists:
                        # Its outcome cannot change the verdict, so it is only tried for the list.
                        places[artist, known] += known or self._has_failed(artist)
                if len(wave) == _SUSPECTS_AT_ONCE:
                    break
            if not wave:
                return
            self._confirm(wave, alpha)
            for suspect in (one for one in wave if one.standing == "confirmed"):
                for artist, known in lists_of(suspect):
                    places[artist, known] += suspect.is_about(artist, self.tallies)

    def _has_failed(self, artist: str) -> bool:
        return artist in self._over and artist not in self._widespread

    def _rank(self, suspect: Suspect) -> tuple[int, float, str]:
        finds = [f for a in suspect.artists for f in self.tallies[a].finds_of(suspect.prompt)]
        return -len(finds), -sum(find.strength for find in finds), suspect.prompt

    def _confirm(self, wave: Sequence[Suspect], alpha: float) -> None:
        first = MAX_TRIAL_IMAGES + 1 if self.can_render else 1
        most = MOST_FRESH_IMAGES if self.can_render else min(self.first_pass.images_each.values())
        for drawn in range(0, most, _FRESH_IMAGES_A_STEP):
            of_prompt: defaultdict[str, list[Suspect]] = defaultdict(list)
            for suspect in wave:
                of_prompt[suspect.prompt].append(suspect)
            numbers = range(first + drawn, first + min(drawn + _FRESH_IMAGES_A_STEP, most))
            shots = (prompt_shot(self._plan, prompt, n) for prompt in of_prompt for n in numbers)
            for prompt, own in groupby(self._lookout.stream(shots, self._artists), key=_prompt_of):
                images = self._present(own, [a for one in of_prompt[prompt] for a in one.artists])
                for suspect in of_prompt[prompt]:
                    suspect.see(images, len(numbers))
            # Most are cleared by now, and only the others are worth more images.
            wave = [one for one in wave if one.decide(self.tallies, 0) == "open"]
            for artist in self._artists:
                self._try_with_the_name((s.prompt for s in wave if artist in s.artists), artist)
            wave = [one for one in wave if one.decide(self.tallies, alpha) == "open"]
            if not (wave := [one for one in wave if not one.repeats_itself]):
                return


def _prompt_of(answer: Sighting | Missing) -> str:
    assert isinstance(answer.shot, Shot)
    return answer.shot.prompt


def _suspected(styles: Sequence[set[str]]) -> Iterator[tuple[str, ...]]:
    """`styles` are the artists found in each of one prompt's images."""
    counts = Counter(artist for found in styles for artist in sorted(found))
    yield from ((a,) for a, count in counts.items() if count >= _SUSPECTED_SHARE * len(styles))
    two = {artist for artist, _ in counts.most_common(2)}
    take_turns = len(two) == 2 and all(any(found & two == {a} for found in styles) for a in two)
    if take_turns and sum(bool(found & two) for found in styles) >= _SUSPECTED_SHARE_OF_TWO * len(
        styles
    ):
        yield tuple(sorted(two))
