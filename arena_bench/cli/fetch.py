"""Download the model, the metrics' weights and the collection, for a machine with no network."""

import argparse

from arena_bench.audit.inputs import read_inputs
from arena_bench.audit.resources import open_resources
from arena_bench.cli.options import add_settings, settings_from
from arena_bench.errors import Problems
from arena_bench.files import cache_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from huggingface_hub.constants import HF_HUB_CACHE

    problems = Problems()
    inputs = read_inputs(settings_from(arguments), problems)
    weights = inputs.weights_needed.metrics
    resources = open_resources(inputs, problems)
    problems.raise_any()
    if resources:
        resources.generator.close()
    settings = inputs.settings
    model = f"{settings.model}, " if settings.model else ""
    print(f"Here now: {model}{', '.join(weights)} and {len(inputs.artworks)} works.")
    print("Copy these folders to the other machine, and name them there:")
    print(f"  HF_HUB_CACHE={HF_HUB_CACHE}  (with HF_HUB_OFFLINE=1)")
    print(f"  ARENA_CACHE={cache_folder()}")
    return 0
