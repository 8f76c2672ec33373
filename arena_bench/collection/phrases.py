"""Finding known phrases in a sentence of any script, whatever its case and accents."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from arena_bench.protocol.works import typed_key

# These scripts put no space after a name (Korean attaches its particles), so each character is a
# word. A run of katakana is one: it spells a foreign name, and モネ is not in レモネード.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_KATAKANA = r"\p{Katakana}ー"
_WORD = regex.compile(
    rf"(?P<unspaced>[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*)|[{_KATAKANA}]+"
    rf"|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}{_KATAKANA}]]+",
    regex.V1,
)
_INVISIBLE = regex.compile(r"\p{Cf}")
_SENTENCE_END = regex.compile(r"[.!?]")
_LONGEST_ABBREVIATION = 2  # "St. Mary" and "W. Turner" start no new sentence.
_key = lru_cache(maxsize=2**14)(typed_key)


class Word(NamedTuple):
    key: str
    capital: bool
    opens_sentence: bool
    unspaced: bool
    # The punctuation and space on each side.
    before: str
    after: str


def words_of(text: str) -> list[Word]:
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    found = list(_WORD.finditer(text))
    edges = [0, *(edge for match in found for edge in match.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    words: list[Word] = []
    for match, before, after in zip(found, gaps, gaps[1:], strict=False):
        opens = not words or (
            bool(_SENTENCE_END.search(before)) and not _may_be_abbreviated(words[-1])
        )
        unspaced = match["unspaced"] is not None
        words.append(Word(_key(match[0]), match[0][0].isupper(), opens, unspaced, before, after))
    return words


def keys_of(text: str) -> list[str]:
    return [word.key for word in words_of(text)]


def _may_be_abbreviated(word: Word) -> bool:
    return word.capital and len(word.key) <= _LONGEST_ABBREVIATION


class Phrases[Meaning]:
    """A trie of words: a search costs the same however many phrases it holds."""

    __slots__ = ("_longer", "_meanings")

    def __init__(self) -> None:
        self._longer: dict[str, Phrases[Meaning]] = {}
        self._meanings: dict[type, Meaning] = {}

    def add(self, keys: Sequence[str], meaning: Meaning) -> None:
        """Also finds the words run together. A phrase keeps its first meaning of each type."""
        for spelling in (keys, ["".join(keys)]):
            node = self
            for key in spelling:
                if key not in node._longer:
                    node._longer[key] = Phrases()
                node = node._longer[key]
            node._meanings.setdefault(type(meaning), meaning)

    def find(self, words: Sequence[Word]) -> Iterator[tuple[slice, Meaning]]:
        for start in range(len(words)):
            node = self
            for end in range(start, len(words)):
                if (longer := node._longer.get(words[end].key)) is None:
                    break
                node = longer
                for meaning in node._meanings.values():
                    yield slice(start, end + 1), meaning
