"""What a baseline says of the user's prompts. They are known by their text, in any file."""

from itertools import count, takewhile

from arena_bench.protocol.case import Case
from arena_bench.protocol.own_prompts.shots import prompt_shot
from arena_bench.protocol.own_prompts.suspects import BAR
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.policy import rate_status
from arena_bench.protocol.records import Votes, prompt_mark, says_yes
from arena_bench.protocol.statistics import share_of


def mark_of(plan: Plan, prompt: str) -> int:
    return prompt_mark(prompt_shot(plan, prompt, 1).seed)


class Earlier:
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

    def was_over_the_limit(self, votes: Votes) -> bool:
        """On the images that it shares with these votes."""
        shared = [says_yes(self.votes[seed]) for seed in votes.keys() & self.votes.keys()]
        return self.leaked and sum(shared) > self._plan.settings.max_prompt_rate * len(shared)
