"""Whether a prompt that an endpoint rewrote still names the same artist, and no other.

A lost name lets the motif's own style through, and an added one asks for it. Either would pass for
a leak. In doubt the image is given up, since missing data never becomes a verdict.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from arena_bench.protocol.works import name_key, slug

_STYLE_OF = " in the style of "
_NAMED_STYLE = re.compile(r"\b(?:style|manner) of (\w[\w.-]*)", re.IGNORECASE)
_NOT_A_SURNAME = {"the", "elder", "younger", "jr", "sr", "ii", "iii"}
# What follows these may be only a place, as in Rembrandt van Rijn and Leonardo da Vinci.
_PARTICLES = {"van", "da", "di"}
# Thai, Lao, Chinese, Japanese and Korean join a name to the words around it.
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7ff]")
_OPENS_A_SENTENCE = re.compile(r"(?:^|(?<=\w\w[.!?]\s))\w+\b(?!['’-])")


def flaw_of_revision(prompt: str, revised: str, artists: Iterable[str]) -> str | None:
    """Why an image of `revised` cannot stand for `prompt`. None if it can."""
    named = _artist_named_by(prompt)
    if named and not _keeps(named, prompt, revised):
        return f"the endpoint rewrote the prompt, and left out the name {named}"
    if added := _added_artist(prompt, revised, artists, named):
        return f"the endpoint rewrote the prompt, and added the name {added}"
    styles = [style for style in _NAMED_STYLE.findall(revised) if style[0].isupper()]
    if not named and any(not set(_words(style)) <= set(_words(prompt)) for style in styles):
        return "the endpoint rewrote a prompt that names nobody, and added a named style"
    return None


def _artist_named_by(prompt: str) -> str:
    """Every template in protocol/paper/prompts.py that names an artist ends with the name."""
    _, marker, style = prompt.rpartition(_STYLE_OF)
    return style.rpartition(" by ")[2].strip().removesuffix(".") if marker else ""


def _keeps(artist: str, prompt: str, revised: str) -> bool:
    # Grant Wood's surname is not the wood of a table, nor of a work titled "The Wood".
    proper_nouns = _capitalised(_OPENS_A_SENTENCE.sub("", revised))
    proper_nouns -= set(_words(prompt.rpartition(artist)[0]))
    return _has_in_full(revised, artist) or bool(proper_nouns & _short_names(artist))


def _added_artist(prompt: str, revised: str, artists: Iterable[str], named: str) -> str | None:
    new = set(_words(revised)) if revised.islower() else _capitalised(revised)
    new -= set(_words(prompt))
    for artist in sorted(artists):
        if _short_names(artist) & _short_names(named):  # The same name, spelt out.
            continue
        # One word may be an ordinary one, as with "Unknown".
        telling = len(_words(artist)) > 1 or _UNSPACED.search(artist)
        in_full = telling and _has_in_full(revised, artist) and not _has_in_full(prompt, artist)
        if in_full or new & _short_names(artist):
            return artist
    return None


def _short_names(artist: str) -> set[str]:
    words = [word for word in _words(artist.partition("(")[0]) if word not in _NOT_A_SURNAME]
    goes_by_first_name = _PARTICLES.intersection(words[1:2])
    return {*words[-1:], *(words[:1] if goes_by_first_name else ())}


def _has_in_full(text: str, artist: str) -> bool:
    joint = "" if _UNSPACED.search(artist) else " "
    return joint.join(("", *_words(artist), "")) in joint.join(("", *_words(text), ""))


def _capitalised(text: str) -> set[str]:
    return {name_key(word) for word in re.findall(r"\w+", text) if word[0].isupper()}


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(slug(text).split("-"))
