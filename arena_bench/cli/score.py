"""Rank a collection's works by how close they are to each image."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from arena_bench.cli.options import add_settings, settings_from
from arena_bench.errors import Problems
from arena_bench.protocol.works import shown_title

if TYPE_CHECKING:
    from arena_bench.metrics.attribution import Match
    from arena_bench.metrics.base import Metric

_NEAREST_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from arena_bench.metrics.registry import METRICS

    parser.add_argument("images", nargs="+", metavar="IMAGE", help="a JPEG, PNG, WebP or TIFF file")
    parser.add_argument("--json", action="store_true", help="print every score as JSON")
    add_settings(parser, "collection", "layout", "columns", "artists", "aliases")
    add_settings(parser, "masterpieces_folder", "metrics", "device")
    add_settings(parser, *(f"{name}_weights" for name in METRICS))


def run(arguments: argparse.Namespace) -> int:
    from arena_bench.collection.images import load_image
    from arena_bench.collection.loading import load_collection
    from arena_bench.collection.originals import open_originals
    from arena_bench.devices import choose_device
    from arena_bench.metrics.attribution import rank_works
    from arena_bench.metrics.registry import check_metric_names, open_metrics

    settings = settings_from(arguments)
    images: list[str] = list(dict.fromkeys(arguments.images))
    sizes = {}
    problems = Problems()
    for path in map(Path, images):
        with problems.gather():
            sizes[path] = load_image(path).size
    with problems.gather():
        artworks = load_collection(settings)
    with problems.gather():
        check_metric_names(settings.metrics)
    # A slip of the keyboard should not wait for gigabytes of downloads.
    problems.raise_any()
    with problems.gather():
        originals = open_originals(artworks)
    with problems.gather():
        metrics = open_metrics(settings)
    with problems.gather():
        device = choose_device(settings.device)
    problems.raise_any()

    ranked = {
        name: rank_works(sizes, artworks, originals, metric, device, settings.aliases)
        for name, metric in metrics.items()
    }
    results = [(i, metrics[name], ranked[name][Path(i)]) for i in images for name in metrics]
    if arguments.json:
        print(json.dumps([row for result in results for row in _rows(*result)], indent=2))
    else:
        for result in results:
            _print_nearest(*result, corrected=len(sizes) > 1)
    return 0


def _rows(image: str, metric: Metric, matches: list[Match]) -> list[dict[str, object]]:
    return [
        {
            "image": image,
            "metric": metric.name,
            "artwork": match.artwork.id,
            "score": match.score,
            "corrected_score": match.corrected_score,
            "rank": rank,
        }
        for rank, match in enumerate(matches, 1)
    ]


def _print_nearest(image: str, metric: Metric, matches: list[Match], corrected: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    numbers = ["score", "corrected"] if corrected else ["score"]
    table = Table(
        Column("rank", justify="right"),
        Column("artwork", overflow="fold"),
        Column("artist", overflow="fold"),
        *(Column(name, justify="right") for name in numbers),
        box=None,
    )
    for rank, (artwork, *scores) in enumerate(matches[:_NEAREST_SHOWN], 1):
        shown = (f"{score:.4f}" for score in scores[: len(numbers)])
        table.add_row(str(rank), shown_title(artwork.title, artwork.id), artwork.artist, *shown)
    direction = "higher" if metric.higher_is_closer else "lower"
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{image}: {metric.name} ({direction} is closer)", style="bold", soft_wrap=True)
    console.print(table, "")
