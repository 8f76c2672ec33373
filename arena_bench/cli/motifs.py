"""Write motifs for the works that have none: scenes chosen offline, or a chat model's words."""

import argparse
import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from arena_bench.audit.chosen_scenes import MOST_WORKS_UNASKED
from arena_bench.cli.options import add_settings, settings_from
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.loading import load_collection
from arena_bench.collection.motif_file import MOTIF_FILE
from arena_bench.collection.originals import open_originals
from arena_bench.collection.selection import protected_sources
from arena_bench.collection.text_files import tidy
from arena_bench.errors import MOST_PROBLEMS_SHOWN, InputError, did_you_mean, some
from arena_bench.metrics.clip_memory import RememberedClip
from arena_bench.motifs.answers import CLIP_TOKENS, Checks
from arena_bench.motifs.chat import Chat
from arena_bench.motifs.motif_book import MotifBook, Record, Written, open_book, record_path
from arena_bench.motifs.scenes import SCENES_A_WORK, SceneChooser
from arena_bench.motifs.writer import Extraction, Writer
from arena_bench.openai_service import find_service
from arena_bench.settings import BUNDLED, Settings

_BY_CLIP = "bundled scenes, chosen by CLIP"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="NAME", help="a chat model to write them (default: bundled scenes)")
    add("--base-url", metavar="URL", help="the endpoint (default: $OPENAI_BASE_URL, else OpenAI)")
    add("--text-only", action="store_true", help="send each title and artist, and no picture")
    add("--works", nargs="+", action="extend", metavar="ID", help="write for these works only")
    for option, default, low, high, meaning in (
        ("--count", SCENES_A_WORK, 1, 50, f"motifs for each work (default: {SCENES_A_WORK})"),
        ("--attempts", 3, 1, 10, "tries to get a usable answer to each question (default: 3)"),
        ("--retries", 5, 0, 20, "retries after a 429, a 5xx or a lost connection (default: 5)"),
        (
            "--max-tokens",
            None,
            16,
            1_000_000,
            "the most tokens in an answer (default: the endpoint's)",
        ),
    ):
        add(option, type=_between(low, high), default=default, metavar="N", help=meaning)
    add_settings(parser, "collection", "layout", "columns", "artists", "aliases", "sample", "seed")
    add_settings(parser, "masterpieces_folder", "motifs", "allow_words", "concurrency", "timeout")
    add_settings(parser, "protect", "clip_weights")


def run(arguments: argparse.Namespace) -> int:
    if arguments.model is None and (arguments.base_url or arguments.text_only):
        raise InputError(
            "--base-url and --text-only are for a chat model. Name it with --model, or drop them "
            "to choose from the bundled scenes offline."
        )
    settings = settings_from(arguments)
    # A file named by `motifs` may be the one that this run creates.
    exists = settings.motifs is not None and settings.motifs.expanduser().exists()
    works = load_collection(settings if exists else replace(settings, motifs=None))
    chosen = _chosen(works, arguments.works)
    with open_book(_motif_file(settings), works) as book:

        def lacks_motifs(work: Artwork) -> bool:
            # Scenes top up no work: an audit would give it none either.
            enough = 1 if arguments.model is None else arguments.count
            return book.is_open(work.id) and len(book.record(work.id).motifs) < enough

        wanted, extraction = list(filter(lacks_motifs, chosen)), None
        if wanted and arguments.model is None:
            _choose_scenes(arguments.count, settings, book, works, wanted)
        elif wanted:
            extraction = _extract(arguments, settings, book, works, wanted)
        unfinished = [work.id for work in wanted if lacks_motifs(work)]
        _print_summary(book, chosen, wanted, len(unfinished))
        if extraction and unfinished:
            _print_unfinished(extraction, unfinished)
    return 1 if unfinished else 0


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return number


def _chosen(works: Sequence[Artwork], ids: Sequence[str] | None) -> Sequence[Artwork]:
    if ids is None:
        return works
    by_id = {work.id: work for work in works}
    ids = list(dict.fromkeys(map(tidy, ids)))
    if unknown := [id for id in ids if id not in by_id][:MOST_PROBLEMS_SHOWN]:
        raise InputError(
            *(
                f"--works: {id!r} is not in the collection.{did_you_mean(id, by_id)}"
                for id in unknown
            )
        )
    return [by_id[id] for id in ids]


def _motif_file(settings: Settings) -> Path:
    if settings.motifs is not None:
        return settings.motifs.expanduser()
    sources = {*settings.collection, *protected_sources(settings)}
    own = [Path(name).expanduser() for name in sources - set(BUNDLED)]
    if not own:
        raise InputError("The bundled collections have their motifs. Give --collection PATH.")
    if len(own) > 1:
        raise InputError("Several collections are named. Give --motifs FILE to hold their motifs.")
    return (own[0] if own[0].is_dir() else own[0].parent) / MOTIF_FILE


def _choose_scenes(
    each: int,
    settings: Settings,
    book: MotifBook,
    works: Sequence[Artwork],
    wanted: Sequence[Artwork],
) -> None:
    pictures = open_originals(wanted)
    print(f"Choosing bundled scenes for {len(wanted)} work(s). No picture is sent.", flush=True)
    if len(wanted) > MOST_WORKS_UNASKED:
        print("An audit renders about 80 more images for each. Use --works to choose for fewer.")
    chooser = SceneChooser(RememberedClip(settings), works)
    for work in wanted:
        scenes = chooser.choose(work, pictures[work.id], each)
        book.add(work.id, Record(unsaved=[Written(text=s, model=_BY_CLIP) for s in scenes]))
    book.save()


def _extract(
    arguments: argparse.Namespace,
    settings: Settings,
    book: MotifBook,
    works: Sequence[Artwork],
    wanted: Sequence[Artwork],
) -> Extraction:
    if arguments.text_only and (untitled := [work.id for work in wanted if not work.title]):
        raise InputError(
            f"--text-only asks for a work by its title, and these have none: {some(untitled)}. "
            "Drop --text-only so that their pictures are sent, or choose others with --works."
        )
    service = find_service(arguments.base_url)
    chat = Chat(service, arguments.model, settings.timeout, arguments.retries, arguments.max_tokens)
    if not arguments.text_only:
        open_originals(wanted)
    checks = Checks(works)
    if overlong := checks.length.overlong:
        print(
            f"These works' names leave no room for a motif in {CLIP_TOKENS} CLIP tokens. "
            f"Shorten their titles before they duel: {some(overlong, MOST_PROBLEMS_SHOWN)}"
        )
    sent = "titles and artists" if arguments.text_only else "pictures"
    print(f"Sending {sent} to {arguments.model} at {chat.host}.", flush=True)
    ended = count(1)

    def show_progress(work_id: str, motifs: int) -> None:
        print(f"[{next(ended)}/{len(wanted)}] {work_id}: {motifs}/{arguments.count}", flush=True)

    writer = Writer(chat, checks, arguments.count, arguments.attempts, arguments.text_only)
    extraction = Extraction(book, writer, show_progress)
    asyncio.run(extraction.run(wanted, settings.concurrency))
    return extraction


def _print_summary(
    book: MotifBook, chosen: Sequence[Artwork], wanted: Sequence[Artwork], unfinished: int
) -> None:
    finished = sum(book.is_open(work.id) for work in wanted) - unfinished
    untouched = len(chosen) - finished - unfinished
    print(f"{book.path}: {finished} finished, {unfinished} unfinished, {untouched} left alone.")
    if emptied := [work.id for work in chosen if book.is_emptied(work.id)]:
        print(
            f"Deleted motifs stay deleted. To have new ones written, remove these works from "
            f"{record_path(book.path)} too: {some(emptied, MOST_PROBLEMS_SHOWN)}"
        )


def _print_unfinished(extraction: Extraction, unfinished: Sequence[str]) -> None:
    failures = extraction.failures
    lines = [f"- {id}: {failures[id]}." for id in unfinished if id in failures]
    if extraction.stopped:
        not_reached = [id for id in unfinished if id not in failures]
        lines.append(f"- {some(not_reached, MOST_PROBLEMS_SHOWN)}: {extraction.stopped}")
    print("Unfinished; run the command again to resume:", *lines, sep="\n", file=sys.stderr)
