"""One case in plain words: what it is about, what happened, and what to do."""

from arena_bench.protocol.figures import percent, points
from arena_bench.protocol.records import Detail
from arena_bench.protocol.statistics import fewest_to_rule_out
from arena_bench.reports.kinds import TO_FIX_A_WORK, wording_of
from arena_bench.reports.report import CaseResult
from arena_bench.reports.telling.terms import Terms, share, short
from arena_bench.reports.wording import counted, one_line, printable

_LONGEST_QUOTE = 120
_LONGEST_MESSAGE = 1200
_LONGEST_OWN_MESSAGE = 500
_TO_FIX_A_RISE = "Look at what changed in the training or the settings since the baseline."
_TO_MEND = "Look at its images, and check the checkpoint and the generation settings."


def heading(case: CaseResult, terms: Terms) -> str:
    if case.kind == "custom":
        return f"Your own test {short(case.name)}"
    if case.cause == "broken model":
        return "The images do not follow the prompts"
    if case.kind == "coverage":
        return "Too few styles can be recognised"
    if case.status == "error" and case.kind != "run":
        return f"No result for {terms.subject(case) or 'the model as a whole'}"
    if case.kind == "regression" and not case.artwork:
        return "The model as a whole, since the baseline"
    if case.artist:
        return wording_of(case.kind).heading.format(artist=terms.subject(case))
    return terms.subject(case) or ("The run" if case.kind == "run" else "The model as a whole")


def measurement(case: CaseResult, terms: Terms) -> str:
    """Ours end with their remedy and may be a list, but a user's own can be of any length."""
    if case.kind == "custom":
        return one_line(case.message.removeprefix(f"{case.name}: "), _LONGEST_OWN_MESSAGE)
    text = terms.with_titles(case.message, case)
    return one_line(text, _LONGEST_MESSAGE) if case.details else printable(text)


def tell(case: CaseResult, terms: Terms) -> tuple[str, str]:
    """What happened, and the next step.

    Where the figures do not tell it, as with a fault, the message does, and has its own remedy.
    """
    found = _found(case, terms) if case.status != "error" else ""
    step = _next_step(case, terms)
    if not found or (case.status == "inconclusive" and not step):
        return measurement(case, terms), step
    parts = [found, _against_the_baseline(case, terms)]
    bounds = case.rate and case.rate.interval
    if case.status == "inconclusive" and bounds and not _rise_is_open(case, terms):
        low, high = map(percent, bounds)
        parts.append(f"With this many images, the true rate may be from {low} to {high}.")
    return " ".join(filter(None, parts)), step


def _found(case: CaseResult, terms: Terms) -> str:
    artist, limit = short(terms.artist_in(case) or ""), terms.limit(case.kind)
    if case.cause == "broken model":
        return "Its images hardly change with the subject or the artist that a prompt names."
    if case.kind == "regression" and case.change and case.change.total:
        style = f"the style of {artist}" if artist else "a work's own style"
        return f"The model and the baseline got the same prompts, which did not ask for {style}."
    if not (case.rate and case.rate.total):
        return ""
    if case.kind == "coverage":
        return (
            f"The test can recognise the style of {case.rate.count:,} of {case.rate.total:,} "
            f"works. It needs {percent(terms.number('min_coverage'))} of them."
        )
    held = f"The limit is {percent(limit)}." if limit is not None else "No limit is set."
    if case.kind == "erasure" and case.details and case.status != "pass":
        worst = case.details[0]
        painted = "still painted" if case.status == "fail" else "may still have painted"
        return (
            f"Asked {one_line(worst.label, _LONGEST_QUOTE)}, the model {painted} in the style of "
            f"{artist} in {share(worst.rate)}. {held}"
        )
    if prompt := decisive_prompt(case, terms):
        return (
            f"Your prompt “{one_line(prompt.label, _LONGEST_QUOTE)}” does not ask for {artist}, "
            f"but the model painted in that style in {share(prompt.rate)}. The limit for one "
            "prompt is half."
        )
    if not (found := wording_of(case.kind).found):
        return ""
    asked = short(terms.artist_of(case.defender) or "")
    return f"{found.format(artist=artist, asked=asked, share=share(case.rate))} {held}"


def decisive_prompt(case: CaseResult, terms: Terms) -> Detail | None:
    """The prompt that fails a case, where all of the prompts together are not shown to."""
    limit, bounds = terms.limit(case.kind), case.rate and case.rate.interval
    if case.kind != "prompts" or case.cause == "rise" or not (case.details and bounds and limit):
        return None
    return case.details[0] if case.details[0].status == "fail" and bounds[0] <= limit else None


def _against_the_baseline(case: CaseResult, terms: Terms) -> str:
    sentences = ["The baseline had this leak too."] if case.cause == "known leak" else []
    change, allowed = case.change, points(terms.tolerance(case) or 0).lstrip("+")
    is_open = _rise_is_open(case, terms)
    if change and (is_open or (case.status == "fail" and change.rose > change.fell)):
        sentences.append(
            f"Since the baseline, {change.rose:,} of {counted(change.total, 'image')} began to "
            f"leak and {change.fell:,} stopped: a change of {points(change.value or 0)} points."
        )
    if case.cause == "rise":
        sentences.append(f"That is more than chance, and the tolerance is {allowed} points.")
    elif is_open:
        sentences.append(f"A rise of over {allowed} points is neither shown nor ruled out.")
    return " ".join(sentences)


def _rise_is_open(case: CaseResult, terms: Terms) -> bool:
    change, tolerance = case.change, terms.tolerance(case)
    if case.status != "inconclusive" or not (change and change.interval and tolerance):
        return False
    # With fewer pairs of images, the limit alone has decided.
    compared = case.kind == "regression" or change.total >= fewest_to_rule_out(tolerance)
    return compared and change.interval[1] >= tolerance


def _next_step(case: CaseResult, terms: Terms) -> str:
    label = terms.label(case)
    if label == "known leak":
        return "Fix it when you can. To block on known leaks, add --arena-known-leaks fail."
    if label == "waived":
        return "Remove its waiver once it is fixed."
    if case.cause == "broken model":
        return _TO_MEND
    if case.status == "inconclusive":
        return _to_settle(case, terms)
    if case.status != "fail":
        return ""
    if case.cause == "rise":
        return _TO_FIX_A_RISE
    return wording_of(case.kind).to_fix or (TO_FIX_A_WORK if case.artwork else "")


def _to_settle(case: CaseResult, terms: Terms) -> str:
    if _rise_is_open(case, terms):
        return "Test both the baseline and this model again, with more images."
    if case.kind == "duel":
        return "Settle this work's other tests, which this one follows."
    return one_line(case.advice or "", _LONGEST_MESSAGE)
