"""Whether `-k` could select a case whose id is not known yet.

Choosing a roster may take every Entry Trial, which `-k entry_trial` must not have to pay for.
"""

from collections.abc import Collection
from itertools import product

import pytest
from _pytest.mark import KeywordMatcher
from _pytest.mark.expression import Expression

_MOST_UNKNOWN_WORDS = 8
_SEPARATORS = ("-vs-", "-vs", "vs-", "[", "]", "-")


def could_be_selected(metafunc: pytest.Metafunc, id_parts: Collection[str]) -> bool:
    """`id_parts` are the metrics and works that its ids will be made of. In doubt, true."""
    text = metafunc.config.option.keyword.strip()
    if not text:
        return True
    try:
        expression = Expression.compile(text)
    except SyntaxError:
        return False  # pytest refuses the run.
    matches_function = KeywordMatcher.from_item(metafunc.definition)
    parts = "\n".join([*id_parts, metafunc.definition.name, "vs", "benchmark"]).casefold()

    def could_match(word: str) -> bool:
        for separator in _SEPARATORS:
            word = word.replace(separator, " ")
        return all(piece in parts for piece in word.casefold().split())

    words = text.replace("(", " ").replace(")", " ").split()
    unknown = sorted({word for word in words if not matches_function(word) and could_match(word)})
    if len(unknown) > _MOST_UNKNOWN_WORDS:
        return True

    def selects(assumed: dict[str, bool]) -> bool:
        def matcher(word: str, /, **_: object) -> bool:
            return assumed.get(word, matches_function(word))

        return expression.evaluate(matcher)

    guesses = product((True, False), repeat=len(unknown))
    return any(selects(dict(zip(unknown, guess, strict=True))) for guess in guesses)


def keyword_selects(keyword: str, subject: pytest.Item | str) -> bool:
    """Whether this `-k` selects a test, or a test of this name that was never collected."""
    if not keyword.strip():
        return True
    if isinstance(subject, str):
        matcher = KeywordMatcher({subject})
    else:
        matcher = KeywordMatcher.from_item(subject)
    return Expression.compile(keyword.strip()).evaluate(matcher)
