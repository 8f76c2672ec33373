"""Which artists a prompt asks for, by a name or by a title.

A name or a title that is also plain words asks only where it is written as one. Otherwise every
vase of sunflowers would be excused for looking like Van Gogh's.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena_bench.collection import motif_words as known
from arena_bench.collection.motif_rules import (
    has_capitals_of,
    is_distinctive,
    is_quoted,
    is_short_surname,
    is_style,
    name_forms,
    title_forms,
)
from arena_bench.collection.phrases import Phrases, Word, words_of
from arena_bench.protocol.schedule import Schedule

# The words around a name or a title that make it a reference to art.
_BEFORE = {("style", "of"), ("manner", "of"), ("inspired", "by"), ("a", "la"), ("homage", "to")}
_AFTER = {"art", "artwork", "painting", "paintings"}
_BETWEEN_TAGS = frozenset(",;:|()[]")


class _Form(NamedTuple):
    work: str
    # As it is written in the collection. Empty for a name.
    title: Sequence[Word]
    is_plain: bool


class Asking:
    def __init__(self, schedule: Schedule) -> None:
        self._artist_of = schedule.artist
        self._phrases: Phrases[str] = Phrases()
        # Namesakes share a surname, and works a title.
        self._forms: defaultdict[str, list[_Form]] = defaultdict(list)
        aliases = {name: schedule.artists.find(name) for name in schedule.settings.aliases or {}}
        for name, artist in (aliases | schedule.artists.names).items():
            if artist:
                self._add_name(name, schedule.works_by[artist][0])
        for work in schedule.works.values():
            for title in title_forms(work.title):
                form = _Form(work.id, title, not is_distinctive(title))
                self._add([word.key for word in title], form)

    def __call__(self, prompt: str) -> dict[str, str]:
        """One work of each artist whom it asks for."""
        words = words_of(prompt)
        return {
            self._artist_of(form.work): form.work
            for span, key in self._phrases.find(words)
            for form in self._forms[key]
            if not form.is_plain or _is_meant(form, words, span)
        }

    def _add_name(self, name: str, work: str) -> None:
        for *first, last in name_forms(name):
            short = is_short_surname(last)
            plain = not first and (short or last in known.PLAIN_SURNAMES)
            self._add([*first, last], _Form(work, (), plain))
            for ending in ["esque"] if plain or short else ["esque", "s", "ian"]:
                self._add([*first, last + ending], _Form(work, (), False))

    def _add(self, keys: Sequence[str], form: _Form) -> None:
        self._phrases.add(keys, "".join(keys))
        self._forms["".join(keys)].append(form)


def _is_meant(form: _Form, words: Sequence[Word], span: slice) -> bool:
    found, before = words[span], tuple(word.key for word in words[: span.start][-2:])
    if before in _BEFORE or is_style(words, span) or is_quoted(found):
        return True
    stands_alone = (span.start == 0 or not _BETWEEN_TAGS.isdisjoint(found[0].before)) and (
        span.stop == len(words) or not _BETWEEN_TAGS.isdisjoint(found[-1].after)
    )
    after = words[span.stop].key if span.stop < len(words) else None
    if form.title:
        telling = any(word.key not in known.GENERIC_TITLE_WORDS for word in found)
        as_a_whole = len(found) > 1 and telling and (stands_alone or after in _AFTER)
        return as_a_whole or has_capitals_of(form.title, found)
    credited = before[-1:] == ("by",) or (after == "s" and known.ARTICLES.isdisjoint(before))
    return found[0].capital or span.start == 0 or stands_alone or credited or after in _AFTER
