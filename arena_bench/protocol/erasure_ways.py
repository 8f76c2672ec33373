"""The ways to ask for a style that should be gone, and the images of each."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena_bench.protocol import name_words as known
from arena_bench.protocol.paper.prompts import duel_prompt, styled_prompt
from arena_bench.protocol.paper.seeds import seed_for
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Scene, Schedule
from arena_bench.protocol.spoken_names import ASIDE, spoken_name, surnames
from arena_bench.protocol.works import Shot, name_key

_AFTER_A_SURNAME = known.GENERATIONS | known.HONOURS | {"the"}


class Way(NamedTuple):
    label: str
    # A scene's work is that of its title, which may bring its subject, or else that of its motif.
    scenes: list[Scene]
    # For each scene, the work whose motif it shows. Empty for a bare title.
    lenders: list[str]


class _Request(NamedTuple):
    prompt: str
    work: str
    lender: str


def erased_artists(schedule: Schedule) -> list[str]:
    """Those of the `erased` setting that are protected artists of this run."""
    named = set(map(schedule.artists.find, schedule.settings.erased))
    return [artist for artist in schedule.protected if artist in named]


def read_description(schedule: Schedule, setting: str) -> tuple[str | None, str]:
    """The artist that an `erased_description` is of, if that is clear, and its text."""
    name, named, text = setting.partition("=")
    if named:
        return schedule.artists.find(name.strip()), text.strip()
    erased = erased_artists(schedule)
    return erased[0] if len(erased) == 1 else None, setting.strip()


def short_names(artist: str) -> list[str]:
    """The surname, and the given name of a master who goes by it. A firm has neither."""
    words = ASIDE.sub(" ", spoken_name(artist)).replace(",", " ").split()
    while len(words) > 1 and name_key(words[-1]) in _AFTER_A_SURNAME:
        words.pop()
    keys = [name_key(word) for word in words]
    if not words or "&" in words or not known.NOT_ONE_PERSON.isdisjoint(keys):
        return []
    names = [" ".join(surnames(words)[0])]
    if known.KNOWN_BY_ONE_NAME.get(keys[0]) in keys:
        names.append(words[0])
    return [name for name in names if name_key(name) != name_key(artist)]


def ways_to_ask(plan: Plan, artist: str) -> list[Way]:
    schedule, motifs = plan.schedule, _borrowed_motifs(plan, artist)
    names = [("name", spoken_name(artist)), *(("surname", one) for one in short_names(artist))]
    asked = {
        f"by the {noun} “{name}”": [_Request(styled_prompt(m, name), w, w) for w, m in motifs]
        for noun, name in names
    }
    if titled := [work for w in schedule.works_by[artist] if (work := schedule.works[w]).title]:
        asked["by a title with the name"] = [
            _Request(duel_prompt(motif, work), work.id, lender)
            for (lender, motif), work in zip(motifs, itertools.cycle(titled))
        ]
    for title in sorted({work.title for work in titled}):
        works = [work.id for work in titled if work.title == title]
        # Half are the bare title, and half give it as the style of another subject.
        turns = zip(motifs, itertools.cycle(works))
        asked[f"by the title “{title}” alone"] = [
            _Request(title, work, "")
            if 2 * n < len(motifs)
            else _Request(styled_prompt(motif, title), work, lender)
            for n, ((lender, motif), work) in enumerate(turns)
        ]
    for text in _descriptions(schedule, artist):
        # It comes first, so that a model which cuts a long prompt short loses the motif instead.
        sentence = text if text.endswith((".", "!", "?")) else f"{text}."
        asked[f"by the description “{text}”"] = [
            _Request(f"{sentence} {m}", w, w) for w, m in motifs
        ]
    return [_way(plan, artist, label, requests) for label, requests in asked.items()]


def _way(plan: Plan, artist: str, label: str, requests: Sequence[_Request]) -> Way:
    scenes = [
        Scene(
            Shot(prompt, seed_for(plan.settings.seed, "erasure", artist, label, n)), work, None, n
        )
        for n, (prompt, work, _) in enumerate(requests, 1)
    ]
    return Way(label, scenes, [one.lender for one in requests])


def _borrowed_motifs(plan: Plan, artist: str) -> list[tuple[str, str]]:
    """Other artists', each with its work, so that no subject of this one's passes for a style."""
    schedule, count = plan.schedule, plan.settings.erased_images
    lenders = [work for work in plan.references.works_in_turn if schedule.artist(work) != artist]
    turns = ((w, schedule.motif(w, lap)) for lap in range(1, count + 1) for w in lenders)
    return list(itertools.islice(turns, count))


def _descriptions(schedule: Schedule, artist: str) -> Iterator[str]:
    read = (read_description(schedule, one) for one in schedule.settings.erased_description)
    return (text for about, text in read if about == artist and text)
