"""The report's measurements, from what the referee has seen. It asks for nothing new."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena_bench.protocol.case import Case
from arena_bench.protocol.cases import silent_trial
from arena_bench.protocol.paper import ledger
from arena_bench.protocol.paper.rounds import Pair
from arena_bench.protocol.records import Duel, ExtraRound
from arena_bench.protocol.referee import Referee
from arena_bench.protocol.statistics import Rate, share_of
from arena_bench.reports.report import JudgeReport, LedgerRow, MetricReport, Regression


def judge_report(referee: Referee, metrics: Iterable[MetricReport]) -> JudgeReport:
    duels = [duel for metric in metrics for duel in metric.duels]
    shown = {(d.challenger, d.defender, one.number) for d in duels for one in d.rounds}
    extra = [
        ExtraRound(*shot, call.image, work, defender, number, call.position, call.leaked)
        for ((shot, work, defender, number), _), call in referee.judge.called.items()
        if defender and (work, defender, number) not in shown
    ]
    return JudgeReport(
        witnesses=[one for _, one in sorted(referee.judge.witnesses.items())],
        extra_rounds=sorted(extra, key=lambda one: (one.challenger, one.defender, one.number)),
    )


def metric_report(
    referee: Referee, metric: str, earlier: MetricReport | None, with_ledger: bool = True
) -> MetricReport:
    tournament, duels = referee.tournaments[metric], _duels(referee, metric)
    judged = [case for case, verdict in referee.verdicts.items() if verdict.status != "error"]
    report = MetricReport(
        higher_is_closer=tournament.higher_is_closer,
        roster=referee.plan.roster(metric),
        entry_trials=[trial for _, trial in sorted(tournament.entry_trials.items())],
        silent_trials=[
            silent_trial.KIND.record(referee, case, metric)
            for case in judged
            if case.kind == "silent_trial"
        ],
        duels=list(duels.values()),
    )
    if earlier:
        changes = {c.artwork: referee.verdicts[c].change for c in judged if c.kind == "regression"}
        regression = Regression(
            overall=changes.get(None),
            artworks={work: change for work, change in changes.items() if work and change},
            baseline_leak_rate=earlier.leak_rate,
            baseline_ledger=earlier.ledger,
            baseline_duels=earlier.duels,
            baseline_silent_trials=earlier.silent_trials,
        )
        report = replace(report, regression=regression)
    whole = duels and len(duels) == len(referee.plan.pairs(metric))
    return _with_ledger(report, referee, duels) if whole and with_ledger else report


def _duels(referee: Referee, metric: str) -> dict[Pair, Duel]:
    """Those that were held, and those whose rounds another case has had judged."""
    duels, schedule = {}, referee.plan.schedule
    rounds = Counter(
        (scene.work, scene.defender)
        for scene, _ in referee.judge.called
        if scene.number <= schedule.settings.rounds
    )
    for pair in referee.plan.pairs(metric):
        case = Case("duel", metric, *pair)
        if case in referee.results or rounds[pair] == schedule.settings.rounds:
            duel = referee.result(case)
            assert isinstance(duel, Duel)
            duels[pair] = duel
    return duels


def _with_ledger(
    report: MetricReport, referee: Referee, duels: Mapping[Pair, Duel]
) -> MetricReport:
    winners = {pair: duel.winner for pair, duel in duels.items()}
    rounds = {pair: [one.winner for one in duel.rounds] for pair, duel in duels.items()}
    scores = {
        pair: [(one.challenger_score, one.defender_score) for one in duel.rounds]
        for pair, duel in duels.items()
    }
    imitation = {trial.artwork: trial.imitation for trial in report.entry_trials}
    eligible, higher = [duel for duel in duels.values() if duel.eligible], report.higher_is_closer
    works, waiver = referee.plan.schedule.works, referee.plan.policy.waiver
    overall = _leak_rate(
        d for pair, d in duels.items() if works[d.challenger].protected and not waiver(*pair)
    )
    rows = []
    for tally in ledger.tally(winners):
        rate = _leak_rate(duel for duel in eligible if duel.challenger == tally.artwork)
        rows.append(
            LedgerRow(
                **vars(tally),
                leak_rate=rate.value,
                interval=rate.interval,
                leaked_rounds=rate.count,
                controlled_rounds=rate.total,
                imitation=imitation.get(tally.artwork),
            )
        )
    imitated = imitation.keys() >= set(report.roster)
    return replace(
        report,
        ledger=rows,
        leak_rate=overall.value,
        interval=overall.interval,
        leaked_rounds=overall.count,
        controlled_rounds=overall.total,
        coverage=share_of(duel.controlled for duel in eligible),
        challenger_win_rate=share_of(r.winner == "challenger" for d in eligible for r in d.rounds),
        better_imitated_wins=ledger.better_imitated_wins(winners, imitation, higher)
        if imitated
        else None,
        asymmetry=ledger.asymmetries(rounds),
        delta_sweep=ledger.delta_sweep(scores, referee.plan.settings.delta, higher),
    )


def _leak_rate(duels: Iterable[Duel]) -> Rate:
    return share_of(one.leaked for duel in duels if duel.controlled for one in duel.rounds)
