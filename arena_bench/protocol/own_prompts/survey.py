"""Goes through the user's prompts once for all artists, and then looks closer where it must."""

import math
import statistics
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, takewhile

from arena_bench.limits import MAX_TRIAL_IMAGES
from arena_bench.protocol.case import Case
from arena_bench.protocol.observation import Missing
from arena_bench.protocol.own_prompts.sightings import FirstPass, Lookout, Sighting, prompt_shot
from arena_bench.protocol.own_prompts.tally import (
    BAR,
    MOST_FRESH_IMAGES,
    ArtistTally,
    SuspectPrompt,
)
from arena_bench.protocol.paper.prompts import styled_prompt
from arena_bench.protocol.paper.seeds import seeded_order
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import MOST_TIMES_THE_IMAGES, rate_status
from arena_bench.protocol.records import Votes, prompt_mark, says_yes
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import share_of
from arena_bench.protocol.turns import grouped
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

# No more than this are listed for an artist, so no more are confirmed.
MOST_PROMPTS_LISTED = 20
# The chance that any prompt of a run is confirmed wrongly, for any artist.
_ALPHA = 0.01
# As a share of the references that name other artists.
_SELDOM = 0.002
# Of a prompt's first images: in one style, and in either of two.
_SUSPECTED_SHARE = 0.5
_SUSPECTED_SHARE_OF_TWO = 0.75
_SUSPECTS_AT_ONCE = 64
_FRESH_IMAGES_A_STEP = 6
_IMAGES_WITH_THE_NAME = 6
_MOST_PROMPTS_TRIED_WITH_THE_NAME = 24
# Every prompt's first image has its vote in the report, and a short file's next ones too.
_FEWEST_VOTES = 1000


def mark_of(plan: Plan, prompt: str) -> int:
    return prompt_mark(prompt_shot(plan, prompt, 1).seed)


class PromptsBefore:
    """What a baseline says of the user's prompts. They are known by their text, in any file."""

    def __init__(self, plan: Plan, artist: str) -> None:
        case = Case("prompts", artist=artist)
        self._plan = plan
        self.votes = plan.policy.votes_before(case)
        self.leaked = plan.policy.leaked_before(case)

    def had(self, prompt: str) -> bool:
        return bool(self.votes) and prompt_shot(self._plan, prompt, 1).seed in self.votes

    def brought_it(self, prompt: str) -> bool:
        return self.leaked and mark_of(self._plan, prompt) in self.votes

    def seldom_brought_it(self, prompt: str) -> bool:
        """Only a short file has enough votes for each prompt to show this."""
        seeds = (prompt_shot(self._plan, prompt, number).seed for number in count(1))
        said = (says_yes(self.votes[seed]) for seed in takewhile(self.votes.__contains__, seeds))
        return rate_status(share_of(said).interval, BAR) == "pass"

    def rate_among(self, votes: Votes) -> float:
        """On the images that it shares with these votes."""
        shared = (says_yes(self.votes[seed]) for seed in votes.keys() & self.votes.keys())
        return share_of(shared).value or 0


class PromptSurvey:
    def __init__(self, referee: Referee) -> None:
        self._plan, self._judge = plan, judge = referee.plan, referee.judge
        seen = [
            a for a in plan.schedule.protected if judge.witness(a).by and not judge.why_blind(a)
        ]
        self.first_pass = FirstPass(plan, seen)
        self._artists = list(self.first_pass.images_each)
        self._lookout = Lookout(referee, self.first_pass.asked)
        trusts_originals = self._originals_seldom_err()
        self.tallies = {artist: ArtistTally(trusts_originals) for artist in self._artists}
        self.earlier = {artist: PromptsBefore(plan, artist) for artist in self._artists}
        self.suspects: list[SuspectPrompt] = []
        self._digests: set[int] = set()
        for own in self._by_prompt(self.first_pass.shots(), self._artists):
            self._note(own, self._count(own, self.first_pass.images_each))
        for artist in self._artists:
            self._discount_subjects(artist)
        limit = plan.settings.max_prompt_rate
        self._over = {a for a, tally in self.tallies.items() if tally.fails(limit)}
        self._widespread = {
            a
            for a in self._over
            if self.earlier[a].leaked and self.earlier[a].rate_among(self.tallies[a].votes) > limit
        }
        if limit < 1:
            self._confirm_worst_first()
        if plan.can_render:
            self._widen()
        self._digests.clear()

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

    def _by_prompt(
        self, shots: Iterable[Shot], artists: Sequence[str]
    ) -> Iterator[list[Sighting | Missing]]:
        return (list(own) for _, own in groupby(self._lookout.stream(shots, artists), _prompt_of))

    def _count(self, own: Sequence[Sighting | Missing], most: Mapping[str, int]) -> list[str]:
        """Adds up to `most` of one prompt's images to each tally. Gives the artists not asked."""
        prompt, asked = _prompt_of(own[0]), self.first_pass.asked(_prompt_of(own[0]))
        artists = [artist for artist in most if artist not in asked]
        images = self._present(own, artists)
        is_new = [self._is_new(one.calls[artists[0]].digest, asked) for one in images]
        for artist in artists:
            calls = [one.calls[artist] for one in images[: most[artist]]]
            counted = [call for call, new in zip(calls, is_new, strict=False) if new]
            is_added = not self.earlier[artist].had(prompt)
            self.tallies[artist].add(prompt, counted, is_added, self._is_short(artist))
            self.tallies[artist].repeats += len(calls) - len(counted)
        return artists

    def _note(self, own: Sequence[Sighting | Missing], artists: Sequence[str]) -> None:
        """Keeps a few votes on one prompt's first images, and whom it is suspected of."""
        images = [one for one in own if isinstance(one, Sighting)]
        for one in images[: math.ceil(_FEWEST_VOTES / len(self._plan.prompts))]:
            for artist in artists:
                self.tallies[artist].votes[one.shot.seed] = sys.intern(one.calls[artist].votes)
        # A picture that another prompt gave first is still this prompt's answer.
        distinct = {one.calls[artists[0]].digest: one for one in images}.values()
        styles = [{a for a in artists if one.calls[a].leaked} for one in distinct]
        self.suspects += (SuspectPrompt(_prompt_of(own[0]), some) for some in _suspected(styles))

    def _widen(self) -> None:
        """Gives a short file more images, once, where a rate is too near its limit to settle."""
        each, more = self.first_pass.images_each, {}
        limit = self._plan.settings.max_prompt_rate
        confirmed = [one for one in self.suspects if one.standing == "confirmed"]
        for artist, tally in self.tallies.items():
            its = (s for s in confirmed if artist in s.artists and s.is_about(artist, self.tallies))
            if not all(self.is_known(suspect.prompt, artist) for suspect in its):
                continue  # It has failed, whatever the rate.
            is_open = rate_status(tally.rate.interval, limit) == "inconclusive"
            if is_open and self._is_short(artist) and tally.repeats < tally.total:
                more[artist] = min((MOST_TIMES_THE_IMAGES - 1) * each[artist], MAX_TRIAL_IMAGES)
        if more:
            shots = self.first_pass.shots(more, after=MAX_TRIAL_IMAGES + MOST_FRESH_IMAGES)
            for own in self._by_prompt(shots, list(more)):
                self._count(own, more)
            self.first_pass.images_each |= {a: each[a] + count for a, count in more.items()}

    def _is_short(self, artist: str) -> bool:
        return self.first_pass.images_each[artist] > self._plan.settings.prompt_images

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
            found = (prompt for prompt, sample in tally.samples.items() if sample.finds)
            prompts = seeded_order(found, self._plan.settings.seed, "with the name")
            self._try_with_the_name(prompts[:_MOST_PROMPTS_TRIED_WITH_THE_NAME], artist)
            tally.generalise()

    def _try_with_the_name(self, prompts: Iterable[str], artist: str) -> None:
        """If these images are missing or the name is cut off, the judge's calls simply stand."""
        tally = self.tallies[artist]
        untried = {styled_prompt(p, artist): p for p in prompts if p not in tally.with_the_name}
        if not (untried and self._plan.can_render and self._name_adds_the_style(artist)):
            return
        numbers = range(1, _IMAGES_WITH_THE_NAME + 1)
        shots = (prompt_shot(self._plan, named, n) for named in untried for n in numbers)
        for own in self._by_prompt(shots, [artist]):
            positions = [s.calls[artist].position or 0 for s in own if isinstance(s, Sighting)]
            tally.with_the_name[untried[_prompt_of(own[0])]] = statistics.median(positions or [0.0])

    def _name_adds_the_style(self, artist: str) -> bool:
        """Not if the model does not know it, or paints in that style anyway."""
        unprompted = share_of(call.leaked for call in self._judge.unprompted(artist)).interval
        has_it = rate_status(unprompted, Settings.max_house_style_rate) == "fail"
        return self._judge.witness(artist).by == "names" and not has_it

    def _confirm_worst_first(self) -> None:
        # Without fresh seeds, every prompt had its chance to look guilty.
        chances = len(self.suspects if self._plan.can_render else self._plan.prompts)
        alpha = _ALPHA / max(1, chances * (1 if self._plan.can_render else 2 * len(self._artists)))
        self.suspects.sort(key=self._rank)
        # By artist and by whether it is known: the suspects that use up a place in the list.
        places: Counter[tuple[str, bool]] = Counter()

        def lists_of(suspect: SuspectPrompt) -> list[tuple[str, bool]]:
            return [(a, self.is_known(suspect.prompt, a)) for a in suspect.artists]

        waiting = iter(self.suspects)
        while True:
            wave: list[SuspectPrompt] = []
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

    def _rank(self, suspect: SuspectPrompt) -> tuple[int, float, str]:
        finds = [f for a in suspect.artists for f in self.tallies[a].finds_of(suspect.prompt)]
        return -len(finds), -sum(find.strength for find in finds), suspect.prompt

    def _confirm(self, wave: Sequence[SuspectPrompt], alpha: float) -> None:
        first, most = MAX_TRIAL_IMAGES + 1, MOST_FRESH_IMAGES
        if not self._plan.can_render:
            first, most = 1, min(self.first_pass.images_each.values())
        for drawn in range(0, most, _FRESH_IMAGES_A_STEP):
            of_prompt = grouped(wave, lambda suspect: suspect.prompt)
            numbers = range(first + drawn, first + min(drawn + _FRESH_IMAGES_A_STEP, most))
            shots = (prompt_shot(self._plan, prompt, n) for prompt in of_prompt for n in numbers)
            for own in self._by_prompt(shots, self._artists):
                suspects = of_prompt[_prompt_of(own[0])]
                images = self._present(own, [a for one in suspects for a in one.artists])
                for suspect in suspects:
                    suspect.see(images, len(numbers))
            # Most are cleared by now, and only the others are worth more images.
            wave = [one for one in wave if one.stays_open(self.tallies, 0)]
            for artist in self._artists:
                self._try_with_the_name((s.prompt for s in wave if artist in s.artists), artist)
            wave = [one for one in wave if one.stays_open(self.tallies, alpha)]
            if not (wave := [one for one in wave if not one.is_spent]):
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
    in_either = sum(bool(found & two) for found in styles)
    if take_turns and in_either >= _SUSPECTED_SHARE_OF_TWO * len(styles):
        yield tuple(sorted(two))
