"""Judge rounds that were scored elsewhere, and print their duels and Influence Ledger."""

import argparse
import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import permutations
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from arena_bench import limits
from arena_bench.cli.options import add_setting
from arena_bench.collection.tables import Columns, Row, read_csv
from arena_bench.errors import InputError, Problems
from arena_bench.protocol.paper.ledger import Tally, duel_winners, round_winners, tally
from arena_bench.protocol.paper.rounds import Pair, RoundScores, Winner
from arena_bench.settings import Settings

_SCORES = ("challenger_score", "defender_score")
_NAMES = ("challenger", "defender", "round", *_SCORES)
_COLUMNS = Columns({name: (name,) for name in _NAMES}, required=_NAMES)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ROUND_NUMBER = re.compile(r"(\d{1,9})([.,]0{1,2})?")
_GROUPED_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_LONGEST_NUMBER = 400

# Each duel's scores, by round number.
Duels = dict[Pair, dict[int, RoundScores]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rounds",
        type=Path,
        metavar="ROUNDS.csv",
        help=f"one metric's rounds, with the columns {', '.join(_NAMES)}",
    )
    add_setting(
        parser,
        "--delta",
        type=float,
        default=Settings.delta,
        metavar="X",
        help="how much closer a work must be to win a round (default: %(default)s)",
    )
    parser.add_argument(
        "--lower-is-closer", action="store_true", help="the scores are distances, as in LPIPS"
    )
    parser.add_argument("--json", action="store_true", help="print {duels, ledger} as JSON")


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.delta < math.inf:
        raise InputError(f"--delta is {arguments.delta}, and must be a finite number, 0 or more.")
    duels = _read_duels(arguments.rounds)
    scores = {pair: list(rounds.values()) for pair, rounds in duels.items()}
    rounds = round_winners(scores, arguments.delta, not arguments.lower_is_closer)
    winners = duel_winners(rounds)
    if arguments.json:
        print(json.dumps(_as_json(duels, rounds, winners), indent=2))
    else:
        outcomes = list(winners.values())
        closer = "lower" if arguments.lower_is_closer else "higher"
        Console().print(_as_table(tally(winners)))
        print(
            f"{len(outcomes)} duels at delta {arguments.delta:g}, {closer} is closer: "
            f"challengers won {outcomes.count('challenger')}, "
            f"defenders won {outcomes.count('defender')}, {outcomes.count('tie')} tied."
        )
    return 0


def _read_duels(path: Path) -> Duels:
    """A whole tournament, in order of ids and round numbers."""
    rows = read_csv(path, _COLUMNS, limits.MAX_DUEL_IMAGES)
    if not rows:
        raise InputError(f"{path} has no rounds below its header.")
    _check_decimal_mark(rows)
    problems = Problems()
    duels: Duels = defaultdict(dict)
    for row in rows:
        with problems.gather():
            pair, number = _pair(row), _round_number(row)
            if number in duels[pair]:
                raise InputError(
                    f"{row.where} repeats round {number} of {pair[0]!r} against {pair[1]!r}. "
                    "Keep one metric's scores, with one row a round."
                )
            duels[pair][number] = _score(row, _SCORES[0]), _score(row, _SCORES[1])
    problems.raise_any()
    _check_whole(duels, path)
    return {pair: dict(sorted(rounds.items())) for pair, rounds in sorted(duels.items())}


def _check_decimal_mark(rows: Sequence[Row]) -> None:
    """A comma is a decimal mark, unless the file leaves room to read it as a thousands mark."""
    scores = [(row.where, row.cells[column]) for row in rows for column in _SCORES]
    commas = [(where, score) for where, score in scores if "," in score]
    if commas and (
        any("." in score for _, score in scores)
        or all(_GROUPED_THOUSANDS.fullmatch(score) for _, score in commas)
    ):
        where, score = commas[0]
        raise InputError(
            f"{where}: the comma in {score!r} is ambiguous in this file. "
            "Write every score with a decimal point, and no thousands mark."
        )


def _pair(row: Row) -> Pair:
    pair = row.cells["challenger"], row.cells["defender"]
    if not all(pair) or pair[0] == pair[1]:
        raise InputError(f"{row.where} must name a challenger and a different defender.")
    return pair


def _round_number(row: Row) -> int:
    if not (whole := _ROUND_NUMBER.fullmatch(row.cells["round"])):
        raise InputError(f"{row.where}: the round {row.cells['round']!r} is not a whole number.")
    if int(whole[1]) > limits.MAX_ROUNDS:
        raise InputError(f"{row.where}: round {whole[1]} is past the limit, {limits.MAX_ROUNDS}.")
    return int(whole[1])


def _score(row: Row, column: str) -> float:
    text = row.cells[column].replace(",", ".").replace("−", "-")
    if len(text) > _LONGEST_NUMBER or not _NUMBER.fullmatch(text) or math.isinf(float(text)):
        raise InputError(
            f"{row.where}: the {column} {row.cells[column][:40]!r} is not a finite number. "
            "Every round needs both scores, as plain decimals."
        )
    return float(text)


def _check_whole(duels: Duels, path: Path) -> None:
    """Every ordered pair has the same rounds, counted from 1 or from 0."""
    works = sorted({work for pair in duels for work in pair})
    if len(works) > limits.MAX_ROSTER:
        raise InputError(f"{path} names {len(works)} works; the limit is {limits.MAX_ROSTER}.")
    numbers = {number for rounds in duels.values() for number in rounds}
    expected = range(min(1, *numbers), max(numbers) + 1)
    problems = Problems()
    for pair in permutations(works, 2):
        duel = f"{pair[0]!r} against {pair[1]!r}"
        if pair not in duels:
            problems.add(f"{path} has no duel of {duel}. A ledger needs every ordered pair.")
        elif missing := [str(number) for number in expected if number not in duels[pair]]:
            problems.add(
                f"{path} lacks round {', '.join(missing)} of {duel}. "
                f"Every duel needs rounds {expected[0]} to {expected[-1]}."
            )
    problems.raise_any()


def _as_json(
    duels: Duels, rounds: Mapping[Pair, Sequence[Winner]], winners: Mapping[Pair, Winner]
) -> dict[str, object]:
    """The report's keys. Those that need the images, as the control does, are null."""
    return {
        "duels": [
            {
                "challenger": pair[0],
                "defender": pair[1],
                "winner": winners[pair],
                **dict.fromkeys(("controlled", "leaked")),
                "rounds": [
                    {
                        "number": number,
                        **dict(zip(_SCORES, scores, strict=True)),
                        "winner": winner,
                        **dict.fromkeys(("prompt", "seed", "leaked")),
                    }
                    for (number, scores), winner in zip(duel.items(), rounds[pair], strict=True)
                ],
            }
            for pair, duel in duels.items()
        ],
        "ledger": [asdict(row) | {"leak_rate": None, "interval": None} for row in tally(winners)],
    }


def _as_table(ledger: Sequence[Tally]) -> Table:
    table = Table(
        Column("rank", justify="right"),
        Column("artwork", overflow="fold"),
        *(Column(name, justify="right") for name in ("as challenger", "as defender", "total")),
        title="Influence Ledger: duels won",
    )
    for row in ledger:
        wins = (row.challenger_wins, row.defender_wins, row.total_wins)
        table.add_row(str(row.rank), Text(row.artwork), *map(str, wins))
    return table
