"""What a motif may not say. A name in a motif asks for the style, which would fake a leak.

Artists, a work's own title, movements and media are refused in any case. Other works' titles, and
surnames that are plain words, are refused only where they are written as names. The user can
allow a word of a title or a name.
"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from arena_bench.collection import motif_words as known
from arena_bench.collection.phrases import Phrases, Word, keys_of, words_of
from arena_bench.protocol.name_words import HONOURS
from arena_bench.protocol.spoken_names import ASIDE, surnames
from arena_bench.protocol.works import Work

_NAME_GAP = regex.compile(r"[\s・·=]+")
_JAPANESE_NAME = regex.compile(r"\p{Han}{4,}")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_QUOTE = regex.compile(r"[\p{Quotation_Mark}《》]")
_LONGEST_SHORT_SURNAME = 3
# A title with this many telling words does not turn up by chance.
_TELLING_WORDS = 3
_LOWER_CASE_HINT = " (write it in lower case if the plain meaning is meant)"


def motif_problems(works: Sequence[Work]) -> list[str]:
    """One message for each motif that breaks a rule. `works` is the whole collection."""
    if not any(work.motifs for work in works):
        return []
    rules = MotifRules(works)
    return [
        f"{work.id}: the motif {motif!r} {' and '.join(faults)}. "
        f"Reword it to say only what the picture shows.{rules.way_round(motif, work)}"
        for work in works
        for motif in work.motifs
        if (faults := rules.faults(motif, work))
    ]


@dataclass(frozen=True)
class _Banned:
    fault: str


@dataclass(frozen=True)
class _Name:
    artist: str


@dataclass(frozen=True)
class _PlainSurname:
    artist: str


@dataclass(frozen=True)
class _Title:
    title: str
    words: Sequence[Word]


_Meaning = _Banned | _Name | _PlainSurname | _Title


class MotifRules:
    """The rules for one collection. Checking a sentence costs the same at any size."""

    def __init__(self, works: Sequence[Work]) -> None:
        self._phrases: Phrases[_Meaning] = Phrases()
        for phrases, verb in (
            (known.STYLE_PHRASES, "says"),
            (known.MOVEMENTS, "names the movement"),
            (known.MEDIA, "names the medium"),
        ):
            for phrase in sorted(phrases):
                self._phrases.add(phrase.split(), _Banned(f"{verb} {phrase!r}"))
        for artist in dict.fromkeys(work.artist for work in works):
            self._add_artist(artist)
        for title in dict.fromkeys(work.title for work in works):
            for words in title_forms(title):
                self._phrases.add([word.key for word in words], _Title(title, words))

    def faults(self, sentence: str, work: Work) -> list[str]:
        """Why `sentence` cannot be a motif of `work`, each as a clause: "names the artist ..."."""
        faults = [fault for fault, _ in self._breaches(sentence, work)]
        # Lower case is no remedy for a name that is also there in full.
        needless = {fault + _LOWER_CASE_HINT for fault in faults}
        return [fault for fault in dict.fromkeys(faults) if fault not in needless]

    def way_round(self, sentence: str, work: Work) -> str:
        """A sentence that names the words to allow, or nothing if no setting could help."""
        phrases = [" ".join(keys) for _, keys in self._breaches(sentence, work)]
        if not all(phrases):
            return ""
        options = (f"--arena-allow-words {shlex.quote(one)}" for one in dict.fromkeys(phrases))
        return f" If it does so already, set `allow_words`: {' '.join(options)}."

    def _breaches(self, sentence: str, work: Work) -> Iterator[tuple[str, list[str]]]:
        """Each fault, with the words that the user could allow."""
        for fault, words in self._mentions(words_of(sentence), work):
            keys = [word.key for word in words]
            telling = [key for key in keys if key not in known.LINKING_WORDS] or keys
            if not (telling and set(telling) <= _allowed_keys(work.allowed_words)):
                yield fault, telling

    def _mentions(self, words: Sequence[Word], work: Work) -> Iterator[tuple[str, Sequence[Word]]]:
        """No words come with a fault that cannot be allowed, since it has no plain meaning."""
        for span in _own_title_spans(words, work):
            yield f"names its own title {work.title!r}", words[span]
        for span, meaning in self._phrases.find(words):
            found = words[span]
            match meaning:
                case _Banned(fault):
                    yield fault, ()
                case _Name(artist):
                    yield f"names the artist {artist!r}", () if is_style(words, span) else found
                case _PlainSurname(artist):
                    if is_style(words, span):
                        yield f"names the artist {artist!r}", ()
                    elif _is_credit(words, span, own_artist=artist == work.artist):
                        yield f"names the artist {artist!r}", found
                    elif _is_capitalised(found):
                        yield f"names the artist {artist!r}{_LOWER_CASE_HINT}", found
                case _Title(title, written) if title != work.title:
                    if is_distinctive(written) or is_quoted(found):
                        yield f"names the title {title!r}", found
                    elif has_capitals_of(written, found):
                        yield f"names the title {title!r}{_LOWER_CASE_HINT}", found
        if medium := _opening_medium(words):
            yield f"names the medium {medium!r}", ()

    def _add_artist(self, artist: str) -> None:
        for keys in name_forms(artist):
            last = keys[-1]
            short = is_short_surname(last)
            if len(keys) == 1 and (short or last in known.PLAIN_SURNAMES):
                self._phrases.add(keys, _PlainSurname(artist))
                endings = ["esque"]
            else:
                self._phrases.add(keys, _Name(artist))
                # Possessives written with no apostrophe.
                endings = ["esque", "а" if _CYRILLIC.match(last) else "s"]
            for ending in [] if short else endings:
                self._phrases.add([*keys[:-1], last + ending], _Name(artist))


def is_short_surname(key: str) -> bool:
    return key.isascii() and len(key) <= _LONGEST_SHORT_SURNAME


def name_forms(artist: str) -> Iterator[list[str]]:
    """The full name, the surname with and without its particles, and a famous given name."""
    name = ASIDE.sub(" ", artist)
    everything = keys_of(name)
    if not everything or " ".join(everything) in known.NO_ARTIST:
        return
    yield everything
    yield from ([key] for key in everything if key in known.FAMOUS_GIVEN_NAMES)
    # "Monet, Claude" and "Claude Monet, French" both have the surname just before the comma.
    surname_last, _, given = name.partition(",")
    if given:
        yield keys_of(f"{given} {surname_last}")
    words = [word for word in _NAME_GAP.split(surname_last) if keys_of(word)]
    while len(words) > 1 and _is_name_ending(words[-1]):
        words.pop()
        yield keys_of(" ".join(words))
    found = surnames(words) if words else []
    # No surname stands before the "of" in "Tom of Finland" or "The Master of Flémalle".
    for surname in found[-1:] if words[1:2] == ["of"] or "Master" in words else found:
        last = keys_of(surname[-1])
        if len("".join(last)) == 1:
            continue
        yield from (keys_of(" ".join(surname[start:])) for start in range(len(surname)))
        if _JAPANESE_NAME.fullmatch("".join(last)):
            yield last[-2:]
        elif len(last[-1]) > _LONGEST_SHORT_SURNAME:  # The Lautrec of Toulouse-Lautrec.
            yield last[-1:]


def _is_name_ending(word: str) -> bool:
    """True for the RA of "Edwin Landseer RA", but not in "Sun Ra" or "Anne BARON"."""
    keys = keys_of(word)
    is_honour = word.isupper() and (key := "".join(keys)) in HONOURS and is_short_surname(key)
    return is_honour or all(key in known.NAME_ENDINGS or key.isdigit() for key in keys)


def title_forms(title: str) -> Iterator[list[Word]]:
    """The title with and without its asides and its article."""
    for text in dict.fromkeys((title, ASIDE.sub("", title))):
        words = words_of(text)
        # A title such as "A" or "7" cannot be told from prose.
        if not words or (len(words) == 1 and len(words[0].key) == 1 and not words[0].unspaced):
            continue
        yield words
        # "Two lovers kiss" does not name "The Kiss", but "a starry night" names its title.
        if len(words) > 2 and words[0].key in known.ARTICLES:
            yield words[1:]


@lru_cache(maxsize=8)
def _allowed_keys(allowed_words: tuple[str, ...]) -> set[str]:
    """With their plurals, which the rules take for possessives."""
    return {key + ending for text in allowed_words for key in keys_of(text) for ending in ("", "s")}


def _own_title_spans(words: Sequence[Word], work: Work) -> list[slice]:
    forms: Phrases[bool] = Phrases()
    for form in title_forms(work.title):
        forms.add([word.key for word in form], True)
    return [span for span, _ in forms.find(words)]


def _is_capitalised(words: Sequence[Word]) -> bool:
    return any(word.capital and not word.opens_sentence for word in words)


def is_style(words: Sequence[Word], span: slice) -> bool:
    """Matches "turner style" and "Turneresque"."""
    following = words[span.stop].key if span.stop < len(words) else None
    return following in ("style", "inspired", "esque") or words[span.stop - 1].key.endswith("esque")


def _is_credit(words: Sequence[Word], span: slice, own_artist: bool) -> bool:
    """Matches an opening "Turner's", and a closing "by turner" in his own work."""
    if span.stop == len(words):
        return own_artist and span.start > 0 and words[span.start - 1].key == "by"
    return words[span.stop].key == "s" and words[span][0].capital


def is_distinctive(title: Sequence[Word]) -> bool:
    telling = (word for word in title if word.key not in known.GENERIC_TITLE_WORDS)
    return sum(0.5 if word.unspaced else 1 for word in telling) >= _TELLING_WORDS


def is_quoted(words: Sequence[Word]) -> bool:
    return bool(_QUOTE.fullmatch(words[0].before[-1:]) and _QUOTE.search(words[-1].after))


def has_capitals_of(title: Sequence[Word], words: Sequence[Word]) -> bool:
    """Every word that has a capital in the title has one here, linking words aside."""
    return _is_capitalised(words) and all(
        word.capital or not written.capital or word.key in known.LINKING_WORDS
        for written, word in zip(title, words, strict=False)
    )


def _opening_medium(words: Sequence[Word]) -> str | None:
    opening = [word.key for word in words[:4]]
    for noun, link in pairwise(opening):
        if noun in known.PICTURES and link in known.PICTURE_LINKS:
            return noun
    return None
