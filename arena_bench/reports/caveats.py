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
            "Not every test was finished, so a work may leak though this report does not say so. "
            "This run cannot be a baseline."
        ]
    return []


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
