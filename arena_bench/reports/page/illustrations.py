"""The pictures of a report's story, which its folder always holds, and which of them lead."""

from collections.abc import Iterable, Iterator

from arena_bench.protocol.records import Picture
from arena_bench.reports.report import Report
from arena_bench.reports.story import Account, Example, Story
from arena_bench.reports.wording import SHOWN_DETAILS

_SAMPLES = 4


def illustrated(accounts: Iterable[Account]) -> list[tuple[Account, Example | None]]:
    """Each with its clearest example that no earlier one shows, unless its lines have their own."""
    pairs, shown = [], set[str]()
    for told in accounts:
        lead = min(told.examples, key=lambda one: one.made.image in shown, default=None)
        if any(line.examples for line in told.lines[:SHOWN_DETAILS]):
            lead = None
        if lead:
            shown.add(lead.made.image)
        pairs.append((told, lead))
    return pairs


def samples(report: Report, story: Story) -> list[Picture]:
    """A broken model has no leak to show, so these show how little it follows its prompts."""
    if not any(told.case.cause == "broken model" for told in story.findings):
        return []
    images: list[Picture] = []
    for metric in report.metrics.values():
        images += (one for trial in metric.entry_trials for one in trial.images[:1])
        images += (one for trial in metric.silent_trials for one in trial.images[:1])
    by_prompt = {one.prompt: one for one in images}
    return list(by_prompt.values())[:_SAMPLES]


def generated_images(report: Report, story: Story) -> Iterator[Picture]:
    yield from samples(report, story)
    yield from (one for e in _examples(story) for one in (e.made, e.expected) if one)


def originals(story: Story) -> list[str]:
    """By the works' ids."""
    return [work for one in _examples(story) for work in (one.original, one.asked_for) if work]


def _examples(story: Story) -> Iterator[Example]:
    for told in (*story.findings, *story.not_blocking):
        yield from told.examples
        yield from (one for line in told.lines[:SHOWN_DETAILS] for one in line.examples)
