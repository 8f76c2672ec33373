"""How long a motif may be. The defender's name ends a duel prompt, so cutting it fakes a leak."""

from collections.abc import Sequence

from arena_bench.protocol.paper.prompts import duel_prompt
from arena_bench.protocol.works import Work

CLIP_TOKENS = 77
_START_AND_END = 2
# Other CLIP tokenizers clean text a little differently.
_SPARE = 2
_LEAST_ROOM = 16
_MOST_WORDS = 25


class LengthLimit:
    """Leaves room for the longest name among the defenders."""

    def __init__(self, defenders: Sequence[Work]) -> None:
        from open_clip.tokenizer import SimpleTokenizer

        self._encode = SimpleTokenizer().encode
        usable = CLIP_TOKENS - _START_AND_END - _SPARE
        rooms = {work.id: usable - len(self._encode(duel_prompt("", work))) for work in defenders}
        # No useful motif fits before these names, and they must not stunt everyone else's.
        self.overlong = [id for id, room in rooms.items() if room < _LEAST_ROOM]
        self._room = min((n for n in rooms.values() if n >= _LEAST_ROOM), default=_LEAST_ROOM)
        # What the model is asked for: it cannot count tokens, and a word may take more than one.
        self.most_words = min(_MOST_WORDS, self._room * 2 // 3)

    def fits(self, motif: str) -> bool:
        return len(self._encode(motif.removesuffix("."))) <= self._room
