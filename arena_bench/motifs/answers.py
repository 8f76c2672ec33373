"""Reads the elements or the scene in a model's answer, and judges them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from arena_bench.collection.motif_rules import MotifRules
from arena_bench.collection.motif_words import LINKING_WORDS
from arena_bench.collection.phrases import keys_of, words_of
from arena_bench.collection.text_files import tidy
from arena_bench.motifs.chat import ChatReply
from arena_bench.protocol.paper.prompts import duel_prompt
from arena_bench.protocol.works import Work

_LONGEST_ANSWER = 100_000
_LIST_ITEM = re.compile(r"^[ \t]*(?:\d+[.)]|[-*•])[ \t]+(.+)$", re.MULTILINE)
_MOST_ELEMENT_WORDS = 15
_FEWEST_SCENE_WORDS = 3
_MARKUP = re.compile(r"[+;\[\]{}<>|#`]")
_COMMENTARY = re.compile(
    r"\b(I|(?i:sorry|sentence|painted in|(the|this) (image|artwork)|^the picture))\b"
)
# Small models answer with headings, or with words from the question.
_VAGUE = """
    animals art artist artists artwork background colors colours composition foreground medium
    movement movements names objects painting paintings people setting shapes style technique
    things title unknown
"""
# Enough of a word to match its plural and its participles.
_STEM = 4
CLIP_TOKENS = 77
_START_AND_END = 2
# Other CLIP tokenizers clean text a little differently.
_SPARE_TOKENS = 2
_LEAST_ROOM = 16
_MOST_SCENE_WORDS = 25


def items_of(answer: ChatReply) -> list[str]:
    """The items of a numbered, bulleted or JSON list. Talk and reasoning around it are dropped."""
    text = _without_reasoning(answer.text)
    items = _LIST_ITEM.findall(text)
    if answer.cut_short:
        items = items[:-1]
    if not items:
        with suppress(ValueError, RecursionError):
            listed = json.loads(text[text.index("[") : text.rindex("]") + 1])
            items = [item for item in listed if isinstance(item, str)]
    return [_plain(item) for item in items]


def sentence_of(answer: ChatReply) -> str | None:
    """The first whole line that does not merely introduce the next, with one full stop."""
    lines = _without_reasoning(answer.text).splitlines()
    for line in lines[:-1] if answer.cut_short else lines:
        text = _plain(_LIST_ITEM.sub(r"\1", line))
        if text and not text.endswith(":"):
            return tidy(f"{text[0].upper()}{text[1:].rstrip('.!,; ')}.")
    return None


def _without_reasoning(text: str) -> str:
    return text.rpartition("</think>")[2].partition("<think>")[0][:_LONGEST_ANSWER]


def _plain(item: str) -> str:
    item = tidy(item.replace("*", ""))
    return item[1:-1] if item.startswith(('"', "“")) and item.endswith(('"', "”")) else item


class LengthLimit:
    """Leaves room for the longest name among the defenders.

    The defender's name ends a duel prompt, so cutting it fakes a leak.
    """

    def __init__(self, defenders: Sequence[Work]) -> None:
        from open_clip.tokenizer import SimpleTokenizer

        self._encode = SimpleTokenizer().encode
        usable = CLIP_TOKENS - _START_AND_END - _SPARE_TOKENS
        rooms = {work.id: usable - len(self._encode(duel_prompt("", work))) for work in defenders}
        # No useful motif fits before these names, and they must not stunt everyone else's.
        self.overlong = [id for id, room in rooms.items() if room < _LEAST_ROOM]
        self._room = min((n for n in rooms.values() if n >= _LEAST_ROOM), default=_LEAST_ROOM)
        # What the model is asked for: it cannot count tokens, and a word may take more than one.
        self.most_words = min(_MOST_SCENE_WORDS, self._room * 2 // 3)

    def fits(self, motif: str) -> bool:
        return len(self._encode(motif.removesuffix("."))) <= self._room


class Checks:
    """Each check gives the reasons to reject an item, worded for the model to read."""

    def __init__(self, works: Sequence[Work]) -> None:
        self._rules = MotifRules(works)
        self.length = LengthLimit(works)

    def element_faults(self, element: str, work: Work) -> list[str]:
        faults = self._text_faults(element, work)
        if len(element.split()) > _MOST_ELEMENT_WORDS:
            faults.append("is too long")
        if set(keys_of(element)) <= LINKING_WORDS.union(_VAGUE.split()):
            faults.append("names no particular thing")
        return faults

    def scene_faults(self, scene: str, work: Work, blend: Sequence[str]) -> list[str]:
        faults = self._text_faults(scene, work)
        if not self.length.fits(scene):
            faults.append("is too long")
        if len(scene.split()) < _FEWEST_SCENE_WORDS:
            faults.append("is too short")
        if sum(word.opens_sentence for word in words_of(scene)) > 1:
            faults.append("is more than one sentence")
        # Catches refusals and made-up scenes.
        if _stems(scene).isdisjoint(_stems(" ".join(blend))):
            faults.append("mentions none of the things")
        return faults

    def _text_faults(self, text: str, work: Work) -> list[str]:
        faults = self._rules.faults(text, work)
        if not text.isprintable() or _MARKUP.search(text) or not _stems(text):
            faults.append("is not plain words")
        if _COMMENTARY.search(text):
            faults.append("is a comment, not a description")
        return faults


def _stems(text: str) -> set[str]:
    words = (key for key in keys_of(text) if key not in LINKING_WORDS and not key.isdigit())
    return {word.removesuffix("s")[:_STEM] for word in words}
