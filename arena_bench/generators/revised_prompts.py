"""Whether a prompt that an endpoint rewrote still names the same artist, and no other.

A lost name lets the motif's own style through, and an added one asks for it. Either would pass for
a leak. In doubt the image is given up, since missing data never becomes a verdict.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from arena_bench.collection.motif_rules import name_forms
from arena_bench.collection.phrases import keys_of, words_of

_STYLE_OF = " in the style of "
_NAMED_STYLE = re.compile(r"\b(?:style|manner) of (\w[\w.-]*)", re.IGNORECASE)


def flaw_of_revision(prompt: str, revised: str, artists: Iterable[str]) -> str | None:
    """Why an image of `revised` cannot stand for `prompt`. None if it can."""
    named = _artist_named_by(prompt)
    if named and not _keeps(named, prompt, revised):
        return f"the endpoint rewrote the prompt, and left out the name {named}"
    if added := _added_artist(prompt, revised, artists, named):
        return f"the endpoint rewrote the prompt, and added the name {added}"
    styles = " ".join(style for style in _NAMED_STYLE.findall(revised) if style[0].isupper())
    if not named and not set(keys_of(styles)) <= set(keys_of(prompt)):
        return "the endpoint rewrote a prompt that names nobody, and added a named style"
    return None


def _artist_named_by(prompt: str) -> str:
    """Every template in protocol/paper/prompts.py that names an artist ends with the name."""
    _, marker, style = prompt.rpartition(_STYLE_OF)
    return style.rpartition(" by ")[2].strip().removesuffix(".") if marker else ""


def _keeps(artist: str, prompt: str, revised: str) -> bool:
    # Grant Wood's surname is not the wood of a table, nor of a work titled "The Wood".
    proper_nouns = {
        word.key
        for word in words_of(revised)
        if word.capital and (not word.opens_sentence or word.after.startswith(("'", "’", "-")))
    }
    proper_nouns -= set(keys_of(prompt.rpartition(artist)[0]))
    return _spaced(artist) in _spaced(revised) or bool(proper_nouns & _short_names(artist))


def _added_artist(prompt: str, revised: str, artists: Iterable[str], named: str) -> str | None:
    # Lower case marks a plain word only in a script, and a text, that has capitals.
    new = {
        word.key
        for word in words_of(revised)
        if word.capital or revised.islower() or not word.key.islower()
    }
    new -= set(keys_of(prompt))
    before, after = _spaced(prompt), _spaced(revised)
    for artist in sorted(artists):
        if _short_names(artist) & _short_names(named):  # The same name, spelt out.
            continue
        full = _spaced(artist)
        # One word may be an ordinary one, as with "Unknown".
        in_full = len(full.split()) > 1 and full in after and full not in before
        if in_full or new & _short_names(artist):
            return artist
    return None


@lru_cache(maxsize=4096)
def _short_names(artist: str) -> set[str]:
    """Those of one word. In a script with no spaces, each character is a word."""
    return {keys[0] for keys in name_forms(artist) if len(keys) == 1}


@lru_cache(maxsize=4096)
def _spaced(text: str) -> str:
    return f" {' '.join(keys_of(text))} "
