"""The user's own prompts, as a plan holds them."""

from collections.abc import Callable, Iterable, Mapping

from arena_bench.protocol.schedule import Schedule

# For a prompt, one work of each artist whom it asks for.
Asked = Callable[[str], Mapping[str, str]]


class OwnPrompts(tuple[str, ...]):
    """They come with the way to read names in them, which is the collection's business."""

    asking: Callable[[Schedule], Asked]

    @classmethod
    def of(cls, texts: Iterable[str], asking: Callable[[Schedule], Asked]) -> OwnPrompts:
        prompts = cls(texts)
        prompts.asking = asking
        return prompts
