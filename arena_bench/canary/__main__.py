"""Repaints the studio and retrains the canary's three checkpoints and its three LoRAs."""

import argparse
import logging
from pathlib import Path

from arena_bench.files import bundled


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m arena_bench.canary", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--out",
        type=Path,
        default=bundled("fixtures"),
        metavar="DIR",
        help="receives studio/ and canary/ (default: %(default)s)",
    )
    parser.add_argument(
        "--steps",
        type=_positive,
        nargs=3,
        default=(),
        metavar=("AUTOENCODER", "CLEAN", "LEAK"),
        help="training steps of each stage (default: those of the bundled checkpoints)",
    )
    arguments = parser.parse_args(argv)
    try:
        (arguments.out / "canary").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot write to {arguments.out}: {error.strerror}. Choose another --out.")

    from arena_bench.canary.training import Steps, retrain

    retrain(arguments.out, arguments.seed, Steps(*arguments.steps))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("arena_bench").setLevel(logging.INFO)
    main()
