"""What a run is given, read and checked as far as can be done with no model and no download."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from arena_bench.audit.baselines import (
    BaselineFile,
    inherit_motifs,
    inherit_settings,
    motif_refusals,
    read_baseline,
)
from arena_bench.audit.chosen_scenes import awaits_scenes, for_weights, with_stand_ins
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.loading import load_collection
from arena_bench.collection.motif_rules import motif_problems
from arena_bench.collection.prompt_file import read_prompts
from arena_bench.engine.ray_refusals import check_ray_settings
from arena_bench.errors import Problems, did_you_mean
from arena_bench.generators.registry import setting_mistakes
from arena_bench.metrics.registry import (
    check_given_weights,
    check_metric_names,
    is_metric,
    scale_of,
)
from arena_bench.protocol.cases import KINDS
from arena_bench.protocol.own_prompts.prompt_list import OwnPrompts
from arena_bench.protocol.plan import Plan
from arena_bench.protocol.schedule import Schedule
from arena_bench.reports.comparable import baseline_of
from arena_bench.settings import Settings

NO_MODEL = (
    "No model was given, and there is no default. Name one with --model (or --arena-model), "
    "as in `pytest benchmarks --model canary`."
)
# Only the spelling. Whether the device works is for torch to say, later.
_DEVICE = re.compile(r"auto|(cpu|mps|cuda|xpu)(:(0|[1-9][0-9]*))?")


@dataclass
class Inputs:
    # With what the baseline supplies filled in.
    settings: Settings
    # Empty if the collection could not be read. Stand-ins hold the place of scenes to be chosen.
    artworks: tuple[Artwork, ...]
    baseline: BaselineFile | None
    # None if the collection or the metrics could not be read.
    plan: Plan | None

    def obstacles(self, kinds: Iterable[str] = KINDS) -> list[str]:
        return self.plan.obstacles(kinds) if self.plan else []

    @property
    def awaits_scenes(self) -> bool:
        return any(map(awaits_scenes, self.artworks))

    @property
    def weights_needed(self) -> Settings:
        """The settings, with every metric whose weights are needed."""
        return for_weights(self.settings, self.artworks)

    def take_scenes(self, artworks: tuple[Artwork, ...]) -> None:
        """The new plan has the same cases."""
        self.artworks = artworks
        prompts = self.plan.prompts if self.plan else OwnPrompts()
        self.plan = _plan(self.settings, artworks, self.baseline, prompts)


def read_inputs(settings: Settings, problems: Problems) -> Inputs:
    baseline = None
    if settings.baseline:
        with problems.gather():
            read = read_baseline(settings.baseline)
            settings, refusals = inherit_settings(settings, read)
            problems.add(*refusals)
            baseline = read
    with problems.gather():
        check_metric_names(settings.metrics)
    if settings.model:
        problems.add(*setting_mistakes(settings))
    with problems.gather():
        check_ray_settings(settings)
    if not _DEVICE.fullmatch(settings.device):
        problems.add(
            f"{settings.device!r} is not a device. Set `device` to auto, cpu, mps, cuda or cuda:N."
        )
    artworks: tuple[Artwork, ...] = ()
    with problems.gather():
        artworks = load_collection(settings)
        if baseline and settings.motifs:
            problems.add(*motif_refusals(artworks, settings.motifs, baseline))
        if baseline:
            artworks = inherit_motifs(artworks, baseline)
        problems.add(*motif_problems(artworks))
        artworks = with_stand_ins(artworks, settings, baseline)
        settings = _with_works_named(settings, artworks, problems)
    with problems.gather():
        check_given_weights(for_weights(settings, artworks))
    prompts = OwnPrompts()
    with problems.gather():
        prompts = read_prompts(settings.prompts) if settings.prompts else prompts
    return Inputs(settings, artworks, baseline, _plan(settings, artworks, baseline, prompts))


def _plan(
    settings: Settings,
    artworks: Sequence[Artwork],
    baseline: BaselineFile | None,
    prompts: OwnPrompts,
) -> Plan | None:
    scales = {name: scale_of(name) for name in settings.metrics if is_metric(name)}
    if not (artworks and scales):
        return None
    schedule = Schedule(artworks, settings)
    earlier = baseline_of(baseline.report) if baseline else None
    # A baseline on other works is refused when the audit opens.
    if earlier and not schedule.works.keys() >= set().union(*earlier.rosters.values()):
        earlier = None
    return Plan(schedule, scales, earlier, prompts)


def _with_works_named(
    settings: Settings, artworks: Sequence[Artwork], problems: Problems
) -> Settings:
    """An artist stands for their works. A misspelt name would silently leave a limit out."""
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
