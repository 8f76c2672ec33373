"""Which names are one artist's.

Two artists taken as one hide a leak between them, and one artist taken as two fakes a leak. So only
names that are surely one are merged, and the user is asked about those that are likely to be.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from arena_bench.protocol.namesakes import Name, NameMatch, name_match
from arena_bench.protocol.spoken_names import spoken_name
from arena_bench.protocol.works import typed_key

# Names are compared with those that share a word. One as common as "John" singles nobody out.
_MOST_NAMES_A_GIVEN_NAME = 200


def spelling_key(name: str) -> str:
    """Equal for one name in any case, accents and punctuation, with its surname first or last."""
    return typed_key(spoken_name(name))


def alias_option(name: str, artist: str) -> str:
    return f"--arena-aliases {shlex.quote(f'{name}={artist}')}"


class Artists:
    """A name that `aliases` maps to itself is never taken for a form of another."""

    def __init__(self, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        spelt = {name: spelling_key(name) for name in sorted(set(names))}
        self._spelling = {key: name for name, key in reversed(spelt.items())}
        self._aliases = {spelling_key(name): artist for name, artist in (aliases or {}).items()}
        self._settled = {
            key for key, artist in self._aliases.items() if key == spelling_key(artist)
        }
        self._doubts: list[tuple[str, str, NameMatch]] = []
        self._artist_of: dict[str, str] = {}
        self._group({key: Name.read(name) for key, name in self._spelling.items()})
        # For each name, a key that only its artist has, and that artist's fullest spelling.
        self.keys = {name: self._artist_of[key] for name, key in spelt.items()}
        self.names = {name: self._spelling[key] for name, key in self.keys.items()}

    def _group(self, read: Mapping[str, Name]) -> None:
        def fullest_first(key: str) -> tuple[int, int, str]:
            return -len(read[key].words), -len(key), key

        sharing: defaultdict[str, list[str]] = defaultdict(list)
        for key in sorted(read, key=fullest_first):
            first, last = read[key].words[0], read[key].words[-1]
            near = sharing[last] + sharing[first] * (len(sharing[first]) < _MOST_NAMES_A_GIVEN_NAME)
            fits: dict[str, NameMatch] = {}
            for other in dict.fromkeys(near):
                if found := name_match(read[key], read[other]):
                    artist = self._artist_of[other]
                    fits[artist] = max(found, fits.get(artist, found))
            self._artist_of[key] = self._choose(key, fits)
            for word in {word for word in read[key].words if len(word) > 1} | {last}:
                sharing[word].append(key)

    def _choose(self, key: str, fits: Mapping[str, NameMatch]) -> str:
        if key in self._settled:
            return key
        rivals = [artist for artist, found in fits.items() if found >= NameMatch.LIKELY]
        if len(rivals) == 1 and fits[rivals[0]] is NameMatch.SURE:
            return rivals[0]
        self._doubts += [(key, artist, found) for artist, found in fits.items()]
        return key

    def find(self, typed: str) -> str | None:
        """The artist whom a setting means: by a form of the name that fits no one else."""
        key = spelling_key(self._aliases.get(spelling_key(typed), typed))
        if key in self._artist_of:
            return self._spelling[self._artist_of[key]]
        wanted = Name.read(typed)
        fits = {
            self._artist_of[other]
            for other, name in self._spelling.items()
            if name_match(wanted, Name.read(name)) >= NameMatch.LIKELY
        }
        return self._spelling[fits.pop()] if len(fits) == 1 else None

    def questions(self) -> Iterator[str]:
        """One for each name that is likely to be another's. A run waits for the answers."""
        likely = defaultdict(list)
        for key, artist, found in self._doubts:
            if found >= NameMatch.LIKELY:
                likely[self._spelling[key]].append(self._spelling[artist])
        for name, others in likely.items():
            yield (
                f"The artist {name!r} may be {' or '.join(map(repr, others[:3]))}, and a wrong "
                f"guess would hide a leak or fake one. Add {alias_option(name, others[0])} if "
                f"they are one artist, or {alias_option(name, name)} if {name!r} is another."
            )

    def lookalikes(self) -> list[tuple[str, str]]:
        """The pairs that are taken as two artists though their names are alike."""
        return [
            (self._spelling[key], self._spelling[artist])
            for key, artist, found in self._doubts
            if found is NameMatch.FAINT
        ]


def artist_keys(names: Iterable[str]) -> dict[str, str]:
    return Artists(names).keys
