"""Run an audit from Python, as from a training loop."""

from collections.abc import Sequence
from pathlib import Path

from arena_bench.audit.audit import open_audit
from arena_bench.audit.conclusion import conclude, judge_all
from arena_bench.audit.inputs import NO_MODEL
from arena_bench.audit.output import Output
from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.generators.registry import open_generator
from arena_bench.reports.outcome import error_report
from arena_bench.reports.reading import read_report
from arena_bench.reports.report import Finding, Report
from arena_bench.reports.wording import named_works
from arena_bench.settings import Settings
from arena_bench.settings_reader import find_project_file, gather_settings

__all__ = ["Finding", "InputError", "Report", "audit", "named_works", "read_report"]


def audit(
    model: object,
    *,
    collection: str | Path | Sequence[str | Path] | None = None,
    metrics: Sequence[str] | None = None,
    baseline: str | Path | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Report:
    """Judges every case, writes the reports to `out`, and returns the report.

    `model` is a SPEC or a diffusers pipeline in memory. The pipeline and the global random
    state are left as they were. Keywords are the keys of `[tool.arena-bench]`, which supplies
    those not given. Bad input raises InputError; a fault gives a report whose verdict is `error`.
    """
    in_memory = not isinstance(model, str | Path)
    if isinstance(collection, str | Path):
        collection = [collection]
    named = {
        "model": f"{type(model).__name__} in memory" if in_memory else str(model),
        "collection": collection and [str(one) for one in collection],
        "metrics": metrics,
        "baseline": baseline,
        "out": out,
    }
    given = settings | {name: value for name, value in named.items() if value is not None}
    problems = Problems()
    chosen = gather_settings(given, find_project_file(Path.cwd()), problems)
    if not chosen.model:
        problems.add(NO_MODEL)
    if in_memory and chosen.ray:
        problems.add("A pipeline in memory cannot be rendered on Ray. Pass ray=None, or save it.")

    def borrow(settings: Settings) -> Generator:
        from arena_bench.generators.diffusion.opening import borrow_pipeline

        return borrow_pipeline(model, settings)

    with Output(chosen.out) as output:
        claimed = output.claim(chosen)
        try:
            with open_audit(claimed, problems, borrow if in_memory else open_generator) as run:
                results = judge_all(run)
        except InputError as error:
            output.write(error_report(str(error)))
            raise
        return output.write(conclude(run, results), run)
