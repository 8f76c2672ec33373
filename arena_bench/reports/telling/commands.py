"""Commands for the reader to run. None is given unless it can run."""

import shlex

from arena_bench.reports.report import CaseResult, Provenance, Report
from arena_bench.settings import Settings

# Neither is a case of the bundled suite.
_NOT_REPEATABLE = ("run", "custom")
_EXPLAINABLE = ("artwork", "silent_trial", "duel", "house_style", "regression")


def repeat_prefix(report: Report) -> str | None:
    """Add a space and a case's name, quoted for the shell."""
    if not (provenance := _to_run_again(report)):
        return None
    # In a folder of its own, so that it does not replace the report that is being read.
    own = ["--arena-out=arena-case", "--case"]
    return shlex.join(["arena-bench", "run", *provenance.arguments, *own])


def repeat_command(report: Report, case: CaseResult) -> str | None:
    prefix = case.kind not in _NOT_REPEATABLE and repeat_prefix(report)
    return f"{prefix} {shlex.quote(case.name)}" if prefix else None


def explain_command(report: Report, case: CaseResult) -> str | None:
    provenance, subject = _to_run_again(report), case.artwork or case.artist
    leaks = case.kind in _EXPLAINABLE and case.cause in ("leak", "known leak", "rise")
    if not (provenance and subject and leaks) or provenance.model.startswith("images:"):
        return None
    folder = str(provenance.settings.get("out") or Settings.out)
    # An installed package's function is run only if the command names it.
    model = [f"--model={provenance.model}"] if provenance.model.startswith("py:") else []
    dashes = ["--"] if folder.startswith("-") or subject.startswith("-") else []
    return shlex.join(["arena-bench", "explain", *model, *dashes, folder, subject])


def _to_run_again(report: Report) -> Provenance | None:
    """A model in memory is gone, and report format 1 has other cases and another judge."""
    provenance = report.provenance
    if provenance and provenance.arguments and report.judge:
        return None if provenance.was_in_memory else provenance
    return None
