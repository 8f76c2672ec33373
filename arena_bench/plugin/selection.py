"""What a `-k` expression selects, also of tests that pytest has not collected.

pytest has no public way to ask, so this follows its manual: words joined by `and`, `or` and `not`,
each true if it is part of a name, in either case.
"""

import ast
import re
from collections.abc import Callable, Collection

import pytest

# With these values `and` is min, `or` is max, and `not` is a change of sign.
_NO, _MAYBE, _YES = -1, 0, 1
_GRAMMAR = ("and", "or", "not", "(", ")")


def names_of(node: pytest.Item) -> list[str]:
    """Those that `-k` looks in. The session and the root folder do not count."""
    names = [one.name for one in node.listchain()[2:]]
    names += [marker.name for marker in node.iter_markers()]
    attributes = vars(node.function) if isinstance(node, pytest.Function) else ()
    names += [name for name in attributes if not name.startswith(("_", "pytestmark"))]
    return [*names, *node.listextrakeywords()]


def selects(keyword: str, names: Collection[str]) -> bool:
    return _answer(keyword, lambda word: _YES if _is_in(word, names) else _NO) == _YES


def could_select(keyword: str, function: pytest.Item, id_parts: Collection[str]) -> bool:
    """Of a function whose ids are not known yet, but will be made of `id_parts`. In doubt, true.

    Choosing a roster may take every Entry Trial, which `-k entry_trial` must not have to pay for.
    """
    known, possible = names_of(function), [function.name, *id_parts]

    def answer_for(word: str) -> int:
        if _is_in(word, known):
            return _YES
        pieces = re.split(r"[-\[\]]", word)
        return _MAYBE if all(_is_in(piece, possible) for piece in pieces) else _NO

    return _answer(keyword, answer_for) != _NO


def _is_in(word: str, names: Collection[str]) -> bool:
    return any(word.lower() in name.lower() for name in names)


def _answer(keyword: str, answer_for: Callable[[str], int]) -> int:
    """Python reads the grammar, with a word's place in the list standing for the word."""
    tokens = re.findall(r"[()]|[^\s()]+", keyword)

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(place)):
                return answer_for(tokens[place])
            case ast.UnaryOp(operand=operand):
                return -value(operand)
            case ast.BoolOp(operator, operands):
                return (min if isinstance(operator, ast.And) else max)(map(value, operands))
        raise SyntaxError(keyword)

    source = " ".join(one if one in _GRAMMAR else str(place) for place, one in enumerate(tokens))
    try:
        return value(ast.parse(source, mode="eval").body) if tokens else _YES
    except SyntaxError:
        return _NO  # pytest refuses the run.
