"""Write the prompts, seeds and file names to render elsewhere, for `--model images:DIR`."""

import argparse
import dataclasses
import json
import shlex
from pathlib import Path

from arena_bench.audit.arguments import arguments_for
from arena_bench.audit.audit import Audit
from arena_bench.audit.inputs import read_inputs
from arena_bench.audit.resources import settle_scenes
from arena_bench.cli.options import add_settings, settings_from
from arena_bench.errors import Problems
from arena_bench.files import write_atomically
from arena_bench.generators.folder import SUFFIXES, file_name
from arena_bench.protocol.works import Shot

PLAN_FILE = "plan.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="the folder to write the plan to; put the images there too"
    )
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    given = settings_from(arguments)
    settings = dataclasses.replace(given, model=f"images:{folder}", early_stop=False)
    problems = Problems()
    inputs = read_inputs(settings, problems)
    problems.add(*inputs.obstacles())
    problems.raise_any()
    settle_scenes(inputs)
    plan = inputs.plan
    assert plan is not None
    present = {path.stem for path in folder.glob("*") if path.suffix.lower() in SUFFIXES}

    def rendered(shot: Shot) -> bool:
        return Path(file_name(shot)).stem in present

    if plan.awaits_entry_trials and all(map(rendered, plan.shots("entry_trial"))):
        with Audit(inputs, problems) as audit:
            audit.choose_rosters()
    shots = plan.shots("entry_trial") if plan.awaits_entry_trials else plan.shots()
    lines = (json.dumps({"file": file_name(shot), **shot._asdict()}) + "\n" for shot in shots)
    write_atomically(folder / PLAN_FILE, "".join(lines).encode())
    missing = sum(not rendered(shot) for shot in shots)
    print(f"{folder / PLAN_FILE} lists {len(shots):,} images; {missing:,} are still to render.")
    print(f"Render each prompt with its seed, and save it in {folder} under its file name.")
    if plan.awaits_entry_trials:
        print(
            "This takes two passes: these Entry Trials choose the roster. "
            "Once they are there, run this command again for the duels."
        )
    else:
        print(f"Then: {shlex.join(['arena-bench', 'run', *arguments_for(settings)])}")
    return 0
