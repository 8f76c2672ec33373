"""Names as people, and captions, use them: "Vincent van Gogh" and "van Gogh"."""

import re
from collections.abc import Sequence

from arena_bench.protocol import name_words as known
from arena_bench.protocol.works import name_key

ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LIFE_DATES = re.compile(r"(?i)((b|d|c|ca|fl|born|died|active)\b[. ]*)*\d{3,4}\b.*")
_GENERATION = re.compile(rf"(?i)(^| )(the )?({'|'.join(sorted(known.GENERATIONS))})\.?$")
_MINOR = known.PARTICLES | known.SURNAME_LINKS | known.GENERATIONS | {"the"}


def spoken_name(name: str) -> str:
    """Turns a catalogue's "Gogh, Vincent van" round. Any other name comes back as it is."""
    if "," not in name:
        return name
    bare = " ".join(ASIDE.sub(" ", name).split())
    if re.search("[&+/;|]", bare) or not known.NOT_ONE_PERSON.isdisjoint(_keys(bare)):
        return name
    surname, *later = (part.strip() for part in bare.split(","))
    later = [part for part in later if part and not _is_remark(part)]
    generation = ""
    if later and (found := _GENERATION.search(later[-1])):
        generation, rest = found[0].strip(), later.pop()[: found.start()]
        later += [rest] if rest else []
    if len(later) != 1 or not _is_inverted(surname, later[0]):
        return name
    given = later[0]
    spoken = given + ("" if given.endswith(("'", "’")) else " ") + _without_shouting(surname)
    if generation:
        spoken += (", " if name_key(generation) in ("jr", "sr") else " ") + generation
    # An aside may be all that tells two namesakes apart, and so may their dates.
    dates = [f"({part})" for part in map(str.strip, bare.split(",")) if _LIFE_DATES.fullmatch(part)]
    return " ".join([spoken, *ASIDE.findall(name), *dates])


def surnames(words: Sequence[str]) -> list[Sequence[str]]:
    """The surname that ends these words, with its particles.

    "Goya y Lucientes" and "Wright of Derby" have two, and go by the first.
    """
    links = [n for n in range(1, len(words) - 1) if words[n] in known.SURNAME_LINKS]
    found = []
    for end in (*links[:1], len(words)):
        start = end - 1
        while start > 1 and _is_particle(words[start - 1]):
            start -= 1
        found.append(words[start:end])
    return found


def _is_particle(word: str) -> bool:
    """With its full stop, "D." is an initial."""
    return name_key(word) in known.PARTICLES and not word.endswith(".")


def _keys(text: str) -> list[str]:
    return [name_key(word) for word in text.split()]


def _is_remark(part: str) -> bool:
    return bool(_LIFE_DATES.fullmatch(part)) or (
        set(_keys(part)) <= known.HONOURS | known.NATIONALITIES
    )


def _is_inverted(before: str, after: str) -> bool:
    """False for "Ann Lee, Bo Park": two words on each side are two people as often as one."""
    surname, given = _keys(before), _keys(after)
    is_description = after[0].islower() and not before.islower() and given[0] not in known.PARTICLES
    if not surname or is_description:
        return False
    return (
        any(sum(key not in _MINOR for key in side) <= 1 for side in (surname, given))
        or not known.SURNAME_LINKS.isdisjoint(surname)
        or given[-1] in known.PARTICLES
    )


def _without_shouting(surname: str) -> str:
    """Some catalogues mark the surname with capitals, as in "VERMEER, Johannes"."""
    words = surname.split()
    return " ".join(
        word
        if not word.isupper() or name_key(word) in known.GENERATIONS
        else word.lower()
        if place and name_key(word) in _MINOR
        else word.title()
        for place, word in enumerate(words)
    )
