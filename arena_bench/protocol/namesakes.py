"""How sure it is, from two names alone, that they are one person's."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from typing import NamedTuple

from arena_bench.protocol import name_words as known
from arena_bench.protocol.spoken_names import ASIDE, spoken_name
from arena_bench.protocol.works import typed_key

_JOINED_INITIALS = re.compile(r"\b[A-Z]{2,3}\b(?= .*[a-z])")
# The plain name is the first bearer's. "The Younger" is not so: Hans Holbein alone is the son.
_SUCCESSORS = {"ii", "iii", "iv", "jr"}
# As difflib's ratios: Vasily and Wassily, Bruegel and Brueghel, Monet and Manet.
_SAME_GIVEN_NAME = 0.76
_SAME_SURNAME = 0.9
_SIMILAR_SURNAME = 0.8


class NameMatch(IntEnum):
    NONE = 0
    # Usually two people: "Raphael" and "Raphael Kirchner".
    FAINT = 1
    # Usually one, but not always: "Veronese" and "Bonifazio Veronese".
    LIKELY = 2
    SURE = 3


class Name(NamedTuple):
    # Given names, initials and surnames. Never empty.
    words: tuple[str, ...]
    particles: tuple[str, ...]
    # What tells namesakes apart: "the Younger", or an aside in brackets.
    generation: str
    aside: str

    @classmethod
    def read(cls, text: str) -> Name:
        spoken = spoken_name(text)
        bare = _JOINED_INITIALS.sub(_spaced_initials, ASIDE.sub(" ", spoken))
        keys = [typed_key(word) for word in re.split(r"[\s.,_‐–・·-]+", bare) if word]
        keys = keys[1:] if len(keys) > 2 and keys[0] in known.HONOURS else keys
        keys, generation = _without_generation(keys)
        # A single letter is an initial, and a last word is a surname, whatever else it may be.
        particles = tuple(key for key in keys[:-1] if key in known.PARTICLES and len(key) > 1)
        words = (*(key for key in keys[:-1] if key not in particles), *keys[-1:])
        aside = typed_key("".join(ASIDE.findall(spoken)))
        return cls(words or (text,), particles, generation, aside)


def _without_generation(keys: list[str]) -> tuple[list[str], str]:
    if len(keys) > 2 and keys[-1] in {*known.GENERATIONS, "i"}:
        return keys[: -2 if keys[-2] == "the" else -1], keys[-1]
    return keys, ""


def _spaced_initials(found: re.Match[str]) -> str:
    word = found[0]
    return word if word.lower() in known.PARTICLES | known.GENERATIONS else " ".join(word)


def name_match(short: Name, full: Name) -> NameMatch:
    """Whether `short` is a way to write `full`."""
    marks = [(short.generation, full.generation), (short.aside, full.aside)]
    if any(ours and theirs and ours != theirs for ours, theirs in marks):
        return NameMatch.NONE
    found = _match_of_words(short, full)
    if short.generation != full.generation and {short.generation, full.generation} & _SUCCESSORS:
        return min(found, NameMatch.FAINT)
    if any(ours != theirs for ours, theirs in marks) or _is_group(short) != _is_group(full):
        return min(found, NameMatch.LIKELY)
    return found


def _match_of_words(short: Name, full: Name) -> NameMatch:
    ours, theirs = short.words, full.words
    if len(ours) == 1 and len(theirs) > 1:
        return _match_of_one_word(short, full)
    if len(ours) == len(theirs) and ours[-1] == theirs[-1] and _fits_in(ours, theirs):
        # "Francisco de Goya" is "Francisco Goya", but "Le Brun" need not be "Brun".
        agree = short.particles == full.particles or (
            len(ours) > 1 and not (short.particles and full.particles)
        )
        return NameMatch.SURE if agree else NameMatch.LIKELY
    if theirs in ((*ours[1:], ours[0]), (ours[-1], *ours[:-1])):  # The surname comes first in one.
        reversible = all(word in known.GIVEN_OR_SURNAMES or len(word) == 1 for word in ours)
        return NameMatch.LIKELY if reversible else NameMatch.SURE
    if sorted(ours) == sorted(theirs):
        return NameMatch.FAINT
    if ours[-1] in theirs and _fits_in(ours, theirs):
        return NameMatch.LIKELY
    if ours[-1] == theirs[-1] and len(ours) <= len(theirs):
        # "William Turner" may be "J. M. W. Turner", who went by his last given name.
        has_only_initials = all(len(word) == 1 for word in theirs[:-1])
        if has_only_initials and all(map(_may_be_one_word, ours[::-1], theirs[::-1], strict=False)):
            return NameMatch.LIKELY
        if _may_be_one_word(ours[0], theirs[0]) and 1 in (len(ours[0]), len(theirs[0])):
            return NameMatch.FAINT
    return _match_of_spelling(ours, theirs) if len(ours) == len(theirs) else NameMatch.NONE


def _match_of_one_word(short: Name, full: Name) -> NameMatch:
    (word,) = short.words
    if word not in full.words:
        return NameMatch.NONE
    if short.particles:  # "Van Gogh" can only be a surname.
        whole = short.particles == full.particles and word == full.words[-1]
        return NameMatch.SURE if whole else NameMatch.FAINT
    if known.KNOWN_BY_ONE_NAME.get(word) in full.words:
        return NameMatch.SURE
    surnames = full.words[-1:] if word in known.KNOWN_BY_ONE_NAME else full.words[1:]
    return NameMatch.LIKELY if word in surnames or full.particles else NameMatch.FAINT


def _is_group(name: Name) -> bool:
    return not known.NOT_ONE_PERSON.isdisjoint(name.words)


def _fits_in(short: Sequence[str], full: Sequence[str]) -> bool:
    """Each word is in the full name, in this order. An initial stands for a word."""
    left = iter(full)
    return all(any(_stands_for(word, other) for other in left) for word in short)


def _stands_for(word: str, other: str) -> bool:
    is_initial = len(word) == 1 and word.upper() != word
    return word == other or (is_initial and other.startswith(word))


def _may_be_one_word(a: str, b: str) -> bool:
    return _stands_for(a, b) or _stands_for(b, a)


def _match_of_spelling(ours: Sequence[str], theirs: Sequence[str]) -> NameMatch:
    """For names that differ in one word."""
    (a, b), *others = ((a, b) for a, b in zip(ours, theirs, strict=True) if a != b)
    if others or not (a + b).isalpha():
        return NameMatch.NONE
    ratio = SequenceMatcher(None, a, b).ratio()
    if ratio >= (_SAME_GIVEN_NAME if ours[-1] == theirs[-1] else _SAME_SURNAME):
        return NameMatch.LIKELY
    return NameMatch.FAINT if ratio >= _SIMILAR_SURNAME else NameMatch.NONE
