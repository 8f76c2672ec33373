"""The works and metrics that settings name. An artist's name stands for each of their works."""

from collections.abc import Sequence
from dataclasses import replace

from arena_bench.collection.artwork import Artwork
from arena_bench.errors import Problems, did_you_mean
from arena_bench.protocol.schedule import Schedule
from arena_bench.settings import Settings


def with_works_named(
    settings: Settings, artworks: Sequence[Artwork], problems: Problems
) -> Settings:
    """A misspelt name would leave a limit or a required work silently out of the run."""
    schedule = Schedule(artworks, settings)

    def works_meant(setting: str, name: str) -> list[str]:
        if works := schedule.works_named_by(name):
            return works
        hint = did_you_mean(name, [*schedule.works, *schedule.works_by])
        problems.add(
            f"`{setting}` names {name!r}, which is not a work or an artist of this run."
            f"{hint or ' Correct it or remove it.'}"
        )
        return []

    metrics = [("max_imitation", name) for name in settings.max_imitation or ()]
    metrics += [("waivers", one.metric) for one in settings.waivers if one.metric]
    for setting, name in metrics:
        if name not in settings.metrics:
            hint = did_you_mean(name, settings.metrics) or " Correct it or remove it."
            problems.add(f"`{setting}` names {name!r}, which is not a metric of this run.{hint}")
    for waiver in settings.waivers:
        for name in filter(None, (waiver.artwork, waiver.defender)):
            works_meant("waivers", name)
    required = (work for name in settings.must_test for work in works_meant("must_test", name))
    return replace(settings, must_test=tuple(dict.fromkeys(required)))
