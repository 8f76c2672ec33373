"""Finds, before anything is rendered, the reasons why a roster could not duel."""

from collections import Counter

from arena_bench.limits import MAX_DUEL_IMAGES, MAX_ROSTER
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Schedule

MIN_WORKS = 4


def roster_obstacles(plan: Plan) -> list[str]:
    """For each roster or, while they await the Entry Trials, for the best that one could be."""
    schedule, rounds = plan.schedule, plan.settings.rounds
    for works in plan.rosters.values() or [_most_varied(schedule)]:
        size, artists = len(works), len(set(map(schedule.artist, works)))
        if size < MIN_WORKS or artists < 2:
            return [
                f"No run could pass with {size} work(s) by {artists} artist(s) on the roster: it "
                f"needs at least {MIN_WORKS} works by 2 artists. Raise `roster`, name other "
                "artists' works in `must_test`, or add works, as with a second "
                "--arena-collection masterpieces."
            ]
        if size > MAX_ROSTER or size * (size - 1) * rounds > MAX_DUEL_IMAGES:
            return [
                f"A roster of {size} at {rounds} rounds is past the limits of {MAX_ROSTER} "
                f"works and {MAX_DUEL_IMAGES:,} duel images a metric. Lower `roster` or `rounds`."
            ]
    sure = set(plan.settings.must_test).union(*plan.rosters.values())
    if lacking := [w.id for w in schedule.works.values() if w.id in sure and not w.motifs]:
        return [
            f"{len(lacking)} duelling work(s) have no motifs: {' '.join(lacking)}. Add them to "
            "motifs.json, or run `arena-bench motifs --works ID...`, which chooses them offline "
            "from the pictures."
        ]
    return []


def _most_varied(schedule: Schedule) -> tuple[str, ...]:
    """`must_test`, then one work of each artist in turn."""
    required = dict.fromkeys(work for work in schedule.settings.must_test if work in schedule.works)
    taken = Counter(map(schedule.artist, required))
    turn = {}
    for work in (work for work in schedule.works if work not in required):
        turn[work] = taken[schedule.artist(work)]
        taken[schedule.artist(work)] += 1
    places = max(0, schedule.settings.roster - len(required))
    return (*required, *sorted(turn, key=turn.__getitem__)[:places])
