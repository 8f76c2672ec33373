"""Run an audit from Python, as from a training loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tqdm.auto import tqdm

from arena_bench.audit.audit import open_audit
from arena_bench.audit.conclusion import conclude, judge_all
from arena_bench.audit.inputs import NO_MODEL
from arena_bench.audit.output import Output
from arena_bench.errors import InputError, Problems
from arena_bench.generators.base import Generator
from arena_bench.generators.registry import open_generator
from arena_bench.reports.outcome import error_report
from arena_bench.reports.reading import read_report
from arena_bench.reports.report import IN_MEMORY, Finding, Report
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
    label: str | None = None,
    progress: bool | Callable[[int, int], object] = False,
    **settings: object,
) -> Report:
    """Judges every case, writes the reports to `out`, and returns the report.

    `model` is a SPEC or a diffusers pipeline in memory. The pipeline and the global random
    state are left as they were. Keywords are the keys of `[tool.arena-bench]`, which supplies
    those not given. Bad input raises InputError; a fault gives a report whose verdict is `error`.

    `label` is what the reports call a pipeline in memory. `progress` is True for a bar, or a
    function that is given the images done and the images planned so far.
    """
    in_memory = not isinstance(model, str | Path)
    if isinstance(collection, str | Path):
        collection = [collection]
    named = {
        "model": f"{type(model).__name__}{IN_MEMORY}" if in_memory else str(model),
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
    if label is not None and not (isinstance(label, str) and label.strip()):
        problems.add(f'`label` cannot be {label!r:.80}. Give some text, such as "step 500".')
    elif label and not in_memory:
        problems.add("`label` is for a pipeline in memory. Drop it, since a SPEC is its own name.")
    if not (isinstance(progress, bool) or callable(progress)):
        problems.add("`progress` must be True, False or a function of (done, total).")

    def borrow(settings: Settings) -> Generator:
        from arena_bench.generators.diffusion.opening import borrow_pipeline

        _check_unwrapped(model)
        return borrow_pipeline(model, settings)

    opener = borrow if in_memory else open_generator
    with Output(chosen.out) as output, _following(progress) as follow:
        claimed = output.claim(chosen)
        try:
            with open_audit(claimed, problems, opener, follow) as run:
                results = judge_all(run)
        except InputError as error:
            output.write(error_report(str(error)))
            raise
        report = conclude(run, results)
        if report.verdict != "error":
            follow.finish(report.images.generated + report.images.reused)
        return output.write(_of_a_model_in_memory(report, label) if in_memory else report, run)


def _check_unwrapped(pipeline: object) -> None:
    from accelerate.utils import extract_model_from_parallel, is_compiled_module
    from torch.nn import Module

    for name, part in getattr(pipeline, "components", {}).items():
        uncompiled = next(part.children()) if is_compiled_module(part) else part
        if isinstance(part, Module) and extract_model_from_parallel(uncompiled) is not uncompiled:
            raise InputError(
                f"The pipeline's {name} is wrapped in {type(uncompiled).__name__}. Build the "
                f"pipeline with `{name}=accelerator.unwrap_model({name})`."
            )


def _of_a_model_in_memory(report: Report, label: str | None) -> Report:
    """No command repeats it. The label is never a setting, so nothing takes it for a SPEC."""
    assert report.provenance is not None
    provenance = replace(report.provenance, model=label or report.provenance.model, arguments=[])
    return replace(report, provenance=provenance)


class _Follower:
    """The engine reports whenever it waits, so it repeats itself and may never tell of the end."""

    def __init__(self, tell: Callable[[int, int], object]) -> None:
        self._tell, self._last = tell, (0, 0)

    def __call__(self, done: int, total: int) -> None:
        if (done, total) != self._last:
            self._last = done, total
            self._tell(done, total)

    def finish(self, images: int) -> None:
        done = max(images, self._last[0])
        self(done, done)


@contextmanager
def _following(progress: object) -> Iterator[_Follower]:
    # tqdm, so that the bar keeps clear of a training loop's own.
    with tqdm(desc="arena-bench", unit="image", leave=False, disable=progress is not True) as bar:

        def draw(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield _Follower(progress if callable(progress) else draw)
