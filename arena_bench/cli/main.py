"""Dispatches to the subcommands, and turns their errors into exit codes."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.metadata import version

from arena_bench.errors import InputError, RunError, did_you_mean
from arena_bench.options import options_in, unknown_option

COMMANDS = {
    "run": "audit a model with the bundled suite; also takes pytest's arguments",
    "init": "copy the tests and a table of settings into this project",
    "check": "check the input, and count the images that a run needs",
    "fetch": "download everything that a run needs, for use offline",
    "plan": "list the prompts and seeds, for you to render elsewhere",
    "motifs": "write each work's motifs (what it shows) to a file that you can edit",
    "explain": "find the words that bring a leak, or show that it comes with any subject",
    "track": "audit several checkpoints, and show where a rise in leaks began",
    "compare": "show how leaks changed between two reports",
    "history": "show how leaks changed over several reports",
    "leaderboard": "put different models side by side",
    "report": "make a report's page again, and export its measurements as CSV",
    "score": "find the works that are nearest to any images",
    "ledger": "apply the paper's rules to scores from another program",
    "calibrate": "measure how often the verdict is right, on planted leaks",
    "store": "show the size of the image store, check it for damage, or prune it",
}
_USAGE = "usage: arena-bench COMMAND [--help], or arena-bench --version"
_SPELLINGS = "Every command takes a setting in either spelling: --metrics or --arena-metrics."
EXIT_FAULT = 1
EXIT_INTERRUPTED = 2
EXIT_BAD_INPUT = 4


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> None:  # type: ignore[override]
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _dispatch(words)
    except InputError as error:
        print(f"arena-bench: {error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    except (RunError, OSError) as error:
        print(f"arena-bench: {error}", file=sys.stderr)
        return EXIT_FAULT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        rows = (f"  {name:<12} {meaning}" for name, meaning in COMMANDS.items())
        print(_USAGE, "", *rows, "", _SPELLINGS, sep="\n")
        return 0 if words else EXIT_BAD_INPUT
    name, *rest = words
    if name == "--version":
        print("arena-bench", version("arena-bench"))
        return 0
    if name not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or " See `arena-bench --help`."
        raise InputError(f"{name!r} is not a command.{hint}")
    # Only the chosen command is imported, so none pays for another's libraries.
    command = importlib.import_module(f"arena_bench.cli.{name}")
    parser = _Parser(prog=f"arena-bench {name}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    arguments, unknown = parser.parse_known_args(rest)
    if getattr(command, "PASSES_ARGUMENTS_TO_PYTEST", False):
        arguments.pytest_arguments = unknown
    elif options := [word for word in unknown if word.startswith("--")]:
        known = options_in(parser)
        raise InputError(*(unknown_option(word, known, parser.prog) for word in options))
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return int(command.run(arguments))
