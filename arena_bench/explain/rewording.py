"""Takes words out of a motif, or puts others in their place. Words are compared in lower case."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import regex

from arena_bench.collection.motif_words import LINKING_WORDS

_WORD = regex.compile(r"(\w+(?:['’-]\w+)*)")
_BARE_MOTIF = "A scene."
APART = " + "


def _is_content(word: str) -> bool:
    return word.lower() not in LINKING_WORDS


@lru_cache(4096)
def words_of(motif: str) -> tuple[str, ...]:
    """Each once and in order, without articles and prepositions."""
    return tuple(dict.fromkeys(filter(_is_content, map(str.lower, _WORD.findall(motif)))))


def has_all(motif: str, words: Collection[str]) -> bool:
    return set(words) <= set(words_of(motif))


def reworded(motif: str, changes: Mapping[str, str]) -> str:
    """A word that changes to nothing takes along the "of a" that led only to it."""
    if not has_any(motif, changes):
        return motif
    *pieces, ending = _WORD.split(motif)
    kept: list[str] = []
    links: list[str] = []
    spaced = zip(pieces[::2], pieces[1::2], strict=True)
    for is_content, run in itertools.groupby(spaced, lambda piece: _is_content(piece[1])):
        left = [gap + new for gap, word in run if (new := changes.get(word.lower(), word))]
        if not is_content:
            links = left
            continue
        kept += links + left if left else []
        links = []
    text = "".join(kept + links).lstrip(" ,;:")
    if not text:
        return _BARE_MOTIF
    return (text[0].upper() + text[1:] if motif[0].isupper() else text) + ending


def has_any(motif: str, words: Collection[str]) -> bool:
    return not set(words).isdisjoint(words_of(motif))


def without(motif: str, words: Iterable[str]) -> str:
    return reworded(motif, dict.fromkeys(words, ""))


def as_text(words: Sequence[str], motifs: Iterable[str]) -> str:
    """As a phrase if they are neighbours in most of the motifs that have them."""
    spelt = [f" {' '.join(_WORD.findall(m.lower()))} " for m in motifs if has_all(m, words)]
    for phrase in map(" ".join, itertools.permutations(words)):
        if 2 * sum(f" {phrase} " in motif for motif in spelt) > len(spelt):
            return phrase
    return APART.join(words)


def key_words(motifs: Sequence[str]) -> dict[str, str]:
    """For each of a work's motifs, the word that its motifs use most: likely its subject."""
    uses = Counter(word for motif in motifs for word in words_of(motif))
    return {m: max(words_of(m), key=uses.__getitem__) for m in motifs if words_of(m)}
