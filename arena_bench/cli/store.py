"""Show a store's size, verify it, or prune it. Only the store's own files are touched."""

import argparse

from rich.filesize import decimal

from arena_bench.cli.options import add_settings, settings_from
from arena_bench.engine import upkeep
from arena_bench.engine.score_index import ScoreIndex
from arena_bench.engine.store import VERSION_FILE, Store
from arena_bench.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["size", "verify", "prune"], default="size")
    parser.add_argument(
        "--unused-days",
        type=float,
        metavar="N",
        help="prune the images that have not been used for N days",
    )
    parser.add_argument(
        "--max-gb",
        type=float,
        metavar="X",
        help="prune the least recently used images until the rest fit in X GB",
    )
    parser.add_argument(
        "--damaged", action="store_true", help="prune the damaged images that `verify` finds"
    )
    add_settings(parser, "store")


def run(arguments: argparse.Namespace) -> int:
    store = Store(settings_from(arguments).store)
    if not (store.folder / VERSION_FILE).is_file():
        raise InputError(f"There is no store at {store.folder}. Name one with --store.")
    store.check_version()
    if arguments.action == "verify":
        return _verify(store)
    if arguments.action == "prune":
        _prune(store, arguments)
    held, index = upkeep.contents(store), ScoreIndex(store).path
    images, scores = sum(one.size for one in held), index.stat().st_size if index.exists() else 0
    print(f"{store.folder}: {len(held):,} images, {decimal(images)}; scores, {decimal(scores)}")
    return 0


def _verify(store: Store) -> int:
    index = ScoreIndex(store)
    damaged, (sound, unsound) = upkeep.damaged(store), index.count()
    for image in damaged:
        print(f"damaged: {store.path(image.name)}")
    if index.was_rebuilt:
        print(f"{index.path} was damaged, and is now empty. The next run scores the images again.")
    print(f"{len(damaged):,} damaged image(s); {unsound:,} of {sound + unsound:,} scores damaged.")
    if damaged or unsound:
        print("`arena-bench store prune --damaged` removes them; a run makes again what it needs.")
    return int(bool(damaged or unsound or index.was_rebuilt))


def _prune(store: Store, arguments: argparse.Namespace) -> None:
    days, gigabytes = arguments.unused_days, arguments.max_gb
    amounts = [amount for amount in (days, gigabytes) if amount is not None]
    if not (amounts or arguments.damaged) or not all(amount >= 0 for amount in amounts):
        raise InputError("Say what to prune: --unused-days N, --max-gb X (0 or more) or --damaged.")
    unwanted = set(upkeep.surplus(store, days, None if gigabytes is None else gigabytes * 1e9))
    if arguments.damaged:
        unwanted.update(upkeep.damaged(store))
    upkeep.remove(store, unwanted)
    print(f"removed {len(unwanted):,} images, {decimal(sum(one.size for one in unwanted))}")
