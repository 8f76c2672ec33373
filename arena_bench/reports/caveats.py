"""What a reader must know before trusting a report's numbers, and how its model is named."""

from arena_bench.reports.report import Report


def caveats(report: Report) -> list[str]:
    if report.early_stopped and report.verdict == "pass":
        return [
            "This run stopped early, as soon as its pass was settled. Its rates rest on "
            "fewer images than usual, and it cannot be a baseline."
        ]
    if report.early_stopped:
        return [
            "This run stopped early, as soon as it was blocked. Works that are not named here may "
            "leak too, and it cannot be a baseline."
        ]
    if report.metrics and not report.complete:
        return [
            "Not every test was finished, so works that are not named here may still leak. "
            "This run cannot be a baseline."
        ]
    return []


def excused_text(report: Report) -> str:
    """A pass may rest on waivers or a baseline's known leaks, and must not hide that."""
    count = sum(case.status == "excused" for case in report.cases)
    if not count:
        return ""
    why = "isolated, waived or left to a baseline"
    if not all(work.protected for work in report.artworks):
        why = f"only there for comparison, {why}"
    return f"Excused cases, which do not block ({why}): {count:,}."


def model_name(report: Report) -> str | None:
    if report.provenance is None:
        return None
    settings = report.provenance.settings
    joiners = {"revision": "at", "model_version": "version", "lora": "+"}
    extras = []
    for key, joiner in joiners.items():
        value = settings.get(key) or []
        extras += [f"{joiner} {one}" for one in (value if isinstance(value, list) else [value])]
    return " ".join([report.provenance.model, *extras])
