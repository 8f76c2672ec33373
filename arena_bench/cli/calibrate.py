"""Measure how often the verdict is right, on bundled models with planted leaks."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table

from arena_bench.canary.calibration import SCENARIO_NAMES, Figures, calibrate
from arena_bench.canary.studio import CLEAN
from arena_bench.cli.options import add_settings
from arena_bench.errors import InputError
from arena_bench.options import FIELDS, given_options
from arena_bench.protocol.figures import percent
from arena_bench.settings_reader import changed_settings, find_project_file, read_settings

_FROM_THE_PROJECT = ("store", "device", *(name for name in FIELDS if name.endswith("_weights")))
_SLOW_START = "Playing the scenarios. With an empty store, each can take several minutes on a CPU."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runs",
        type=int,
        default=5,
        metavar="N",
        help="how many seeds to run each scenario with (default: 5)",
    )
    parser.add_argument(
        "--scenario",
        action="append",
        choices=SCENARIO_NAMES,
        metavar="NAME",
        help=f"only this scenario; repeatable. They are {', '.join(SCENARIO_NAMES)}",
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")
    add_settings(parser, "metrics", "seed", "rounds", "delta", *_FROM_THE_PROJECT)


def run(arguments: argparse.Namespace) -> int:
    if arguments.runs < 1:
        raise InputError("--runs must be at least 1.")
    # The project's own collection, limits and baseline have no bearing on the canary.
    project = changed_settings(read_settings({}, find_project_file(Path.cwd())))
    kept = {name: project[name] for name in _FROM_THE_PROJECT if name in project}
    settings = read_settings(kept | given_options(arguments) | {"model": CLEAN}, None)
    chosen = [name for name in SCENARIO_NAMES if name in (arguments.scenario or SCENARIO_NAMES)]
    seeds = range(settings.seed, settings.seed + arguments.runs)
    figures: list[Figures] = []
    print(_SLOW_START, file=sys.stderr)
    for number, one in enumerate(calibrate(settings, chosen, seeds), 1):
        figures.append(one)
        right = f"the verdict was right in {one.runs_right} of {one.runs} runs"
        print(f"Scenario {number} of {len(chosen)}, {one.scenario}: {right}.", file=sys.stderr)
    if arguments.json:
        print(json.dumps([dataclasses.asdict(one) for one in figures], indent=1))
    else:
        Console().print(figures_table(figures))
    return 0


def figures_table(figures: list[Figures]) -> Table:
    table = Table(box=None, pad_edge=False, caption="Of rounds: ours (the paper's rule).")
    table.title = f"Judged on {figures[0].metric}"
    table.add_column("scenario", no_wrap=True)
    for heading in ("right\nanswer", "runs\npassed", "planted\nnamed", "others\nnamed"):
        table.add_column(heading, justify="right")
    for heading in ("false\nalarms", "detection"):
        table.add_column(heading, justify="right", no_wrap=True)
    for one in figures:
        table.add_row(
            one.scenario,
            f"{one.runs_right}/{one.runs}",
            f"{one.runs_passed}/{one.runs}",
            f"{one.planted_works_named}/{one.planted_works}" if one.planted_works else "-",
            f"{one.runs_naming_an_unplanted_work}/{one.runs}",
            _shares(one.false_alarms, one.false_alarms_by_the_paper, one.clean_rounds),
            _shares(one.detections, one.detections_by_the_paper, one.leaked_rounds),
        )
    return table


def _shares(ours: int, papers: int, total: int) -> str:
    return f"{percent(ours / total)} ({percent(papers / total)})" if total else "-"
