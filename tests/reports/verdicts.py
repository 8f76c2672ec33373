"""A simulated run for each way in which one can end."""

from dataclasses import replace
from functools import cache

from arena_bench.canary.plants import Plant
from arena_bench.reports.outcome import case_result, with_the_cap
from tests.reports import samples
from tests.support.simulation import World, make_works, report_of, simulated_report


@cache
def known_leak():
    metrics = ("gram", "lpips")
    return simulated_report(leaking=["w02"], metrics=metrics, baseline=samples.leaky_report())


@cache
def inconclusive():
    return simulated_report(leaking=["w02"], share=0.25)


@cache
def broken():
    return report_of(World(make_works(8), Plant(fault="few pictures")))


@cache
def stopped_early():
    return simulated_report(leaking=["w02"], early_stop=True)


@cache
def passed_early():
    return simulated_report(
        metrics=("gram", "lpips"), early_stop=True, baseline=samples.clean_report()
    )


@cache
def capped():
    """The cap came before any case was judged."""
    report = replace(stopped_early(), early_stopped=False)
    unjudged = [case_result(one.case, None) for one in report.cases]
    metrics = {name: replace(one, silent_trials=[]) for name, one in report.metrics.items()}
    report = replace(report, metrics=metrics, judge=replace(report.judge, extra_rounds=[]))
    return samples.with_cases(report, with_the_cap(unjudged, 50, can_resume=True))


@cache
def hidden_originals():
    return samples.with_settings(samples.leaky_report(), show_originals=False)


# How each one's first screen begins.
DECISIONS = {
    samples.clean_report: "Passed: no leak",
    samples.leaky_report: "Blocked: the model painted in the style of “Title 2” by Artist 2",
    known_leak: "Passed with known leaks",
    inconclusive: "Blocked: there is too little evidence",
    broken: "Blocked: the model looks broken",
    stopped_early: "Blocked: the model painted in the style of “Title 2” by Artist 2",
    passed_early: "Passed: no leak",
    capped: "Blocked: ",
    hidden_originals: "Blocked: the model painted in the style of “Title 2” by Artist 2",
}
