"""What a baseline says of the user's prompts. They are known by their text, in any file."""

from arena_bench.protocol.case import Case
from arena_bench.protocol.own_prompts.shots import prompt_shot
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.records import Votes


def mark_of(plan: Plan, prompt: str) -> int:
    """A case's votes have this key for a prompt that brings the style. No seed is negative."""
    return -1 - prompt_shot(plan, prompt, 1).seed


class Earlier:
    def __init__(self, plan: Plan, artist: str) -> None:
        case = Case("prompts", artist=artist)
        verdict = plan.policy.earlier(case)
        self._plan = plan
        self.votes: Votes = verdict.votes or {} if verdict else {}
        self.leaked = plan.policy.leaked_before(case)

    def had(self, prompt: str) -> bool:
        return bool(self.votes) and prompt_shot(self._plan, prompt, 1).seed in self.votes

    def brought_it(self, prompt: str) -> bool:
        return self.leaked and mark_of(self._plan, prompt) in self.votes

    def was_over_the_limit(self, votes: Votes) -> bool:
        """On the images that it shares with these votes."""
        shared = [self.votes[seed][:1].isupper() for seed in votes.keys() & self.votes.keys()]
        return self.leaked and sum(shared) > self._plan.settings.max_prompt_rate * len(shared)
