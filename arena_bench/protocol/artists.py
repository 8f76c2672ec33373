"""Which names are one artist's.

Collections that are combined spell names differently. Left apart, "Van Gogh" would seem to leak
into a prompt that names "Vincent van Gogh".
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from arena_bench.protocol.works import name_key

# A word that more names than this share, such as "van", does not single anyone out.
_MOST_NAMES_A_WORD = 200

_Words = tuple[str, ...]


def artist_names(names: Iterable[str]) -> dict[str, str]:
    """The fullest spelling of each name. A short form that fits two artists stays on its own."""
    spelt = {name: name_key(name) for name in sorted(set(names))}
    words = {key: _words(name) for name, key in spelt.items()}
    sharing: defaultdict[str, list[str]] = defaultdict(list)
    keys: dict[str, str] = {}
    for key in sorted(words, key=lambda key: (-len(words[key]), -len(key), key)):
        telling = [word for word in words[key] if len(word) > 1]
        near = {one for w in telling if len(sharing[w]) <= _MOST_NAMES_A_WORD for one in sharing[w]}
        fuller = {keys[one] for one in near if _is_form_of(words[key], words[one])}
        keys[key] = fuller.pop() if len(fuller) == 1 else key
        for word in telling:
            sharing[word].append(key)
    spelling = {key: name for name, key in reversed(spelt.items())}
    return {name: spelling[keys[key]] for name, key in spelt.items()}


def _words(name: str) -> _Words:
    return tuple(name_key(word) for word in re.split(r"[\s.,_-]+", name) if word)


def _is_form_of(short: _Words, full: _Words) -> bool:
    """Each of its words is one of the full name's, in any order. An initial stands for a word."""
    left = list(full)
    for word in sorted(short, key=lambda word: word not in full):
        match = word if word in left else next((w for w in left if _by_initial(word, w)), None)
        if match is None:
            return False
        left.remove(match)
    # "The Younger" is another person.
    return not {"younger", "elder", "jr", "sr", "ii", "iii"}.intersection(left)


def _by_initial(a: str, b: str) -> bool:
    return min(len(a), len(b)) == 1 and a[0] == b[0] and a[0].isascii() and a[0].isalpha()
