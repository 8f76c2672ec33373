"""One case in plain words: what it is about, what happened, and what to do."""

import re

from arena_bench.protocol.figures import percent
from arena_bench.protocol.records import Detail
from arena_bench.protocol.statistics import Change
from arena_bench.reports.report import CaseResult
from arena_bench.reports.telling.terms import Terms, share, short
from arena_bench.reports.wording import counted, one_line

_LONGEST_QUOTE = 120
_LONGEST_MESSAGE = 1200
_HEADINGS = {"coverage": "Whether the model can be judged", "run": "The run"}
_OF_AN_ARTIST = {
    "house_style": "{artist}, whatever the subject",
    "prompts": "{artist}, in your own prompts",
    "erasure": "{artist}, who should be erased",
}
_FOUND = {
    "artwork": "Asked for this work's subject in another artist's style, the model painted in "
    "the style of {artist} in {share}.",
    "silent_trial": "Asked for this work's subject with no artist named, the model painted in "
    "the style of {artist} in {share}.",
    "house_style": "Asked for many subjects with no artist named, the model painted in the style "
    "of {artist} in {share}.",
    "model": "Asked for a work's subject in another artist's style, the model kept the work's own "
    "style in {share}, over all works.",
    "duel": "Asked for this work's subject in the style of {asked}, the model painted in the style "
    "of {artist} in {share}.",
    "prompts": "With your own prompts that do not ask for {artist}, the model painted in that "
    "style in {share}.",
}
_WAIVE = "To accept the leak instead, waive it with a reason."
_TO_FIX = {
    "house_style": "Look for this artist in the data of the latest fine-tune or adapter, and "
    f"train again without them. Filtering prompts will not help. {_WAIVE}",
    "prompts": "Reword or filter the prompts that bring the style, or train the style away.",
    "erasure": "Erase the style for the ways of asking that still bring it, and test again.",
    "entry_trial": "Train the model to forget this work, or relax `max_imitation`.",
    "model": "Begin with the works that leak most. This rate falls as they are fixed.",
    "custom": "Read that test's output in pytest's log.",
}
_TO_FIX_A_WORK = f"Find the words that bring this style, and filter or train them away. {_WAIVE}"
_TO_FIX_A_RISE = "Look at what changed in the training or the settings since the baseline."
# What `protocol.policy` adds to a rate that is too near its limit.
_ADVICE = re.compile(r"may be either side of [\d.]+%\. (.+?\.)(?: [A-Z]|$)")


def heading(case: CaseResult, terms: Terms) -> str:
    if case.kind == "custom":
        return f"Your own test {short(case.name)}"
    if case.artist:
        return _OF_AN_ARTIST.get(case.kind, "{artist}").format(artist=terms.subject(case))
    return terms.subject(case) or _HEADINGS.get(case.kind, "The model as a whole")


def measurement(case: CaseResult, terms: Terms) -> str:
    """Ours end with their remedy and may be a list, but a user's own can be of any length."""
    if case.kind == "custom":
        return one_line(case.message.removeprefix(f"{case.name}: "), _LONGEST_MESSAGE)
    text = terms.with_titles(case.message, case)
    return one_line(text, _LONGEST_MESSAGE) if case.details else text


def sentence(case: CaseResult, terms: Terms) -> str:
    """From its figures. Where those do not tell the story, as with a fault, its message does."""
    found = case.status != "error" and _found(case, terms)
    if not found:
        return measurement(case, terms)
    return " ".join(filter(None, [found, _against_the_baseline(case), _why_open(case)]))


def _found(case: CaseResult, terms: Terms) -> str:
    artist, limit = short(terms.artist_in(case) or ""), terms.limit(case.kind)
    held = f" The limit is {percent(limit)}." if limit is not None else " No limit is set."
    if case.kind == "regression" and case.change and case.change.total:
        style = f"the style of {artist}" if artist else "a work's own style"
        return f"The model and the baseline got the same prompts, which did not ask for {style}."
    if not (case.rate and case.rate.total):
        return ""
    if case.kind == "erasure" and case.details:
        return _erasure(case, artist) + held
    if case.kind not in _FOUND:
        return ""
    asked = short(terms.artist_of(case.defender) or "")
    found = _FOUND[case.kind].format(artist=artist, asked=asked, share=share(case.rate))
    if prompt := decisive_prompt(case, terms):
        quoted = one_line(prompt.label, _LONGEST_QUOTE)
        return (
            f"Your prompt “{quoted}” does not ask for {artist}, but the model painted in that "
            f"style in {share(prompt.rate)}. No one prompt may bring it in over half of its images."
        )
    return found + held


def decisive_prompt(case: CaseResult, terms: Terms) -> Detail | None:
    """The prompt that keeps a case from passing, where all prompts together do not."""
    limit, bounds = terms.limit(case.kind), case.rate and case.rate.interval
    if case.kind != "prompts" or case.status == "pass" or not (case.details and bounds and limit):
        return None
    worst = case.details[0]
    decides = bounds[0] <= limit if worst.status == "fail" else bounds[1] < limit
    return worst if worst.status != "pass" and decides else None


def _erasure(case: CaseResult, artist: str) -> str:
    worst, ways = case.details[0], counted(len(case.details), "way")
    how = one_line(worst.label, _LONGEST_QUOTE)
    if case.status == "pass":
        return (
            f"The style of {artist} is gone in the {ways} of asking that were tried. At most, "
            f"it may have come in {share(worst.rate)}, when asked for {how}."
        )
    painted = "still painted" if case.status == "fail" else "may still have painted"
    return f"Asked for {artist} {how}, the model {painted} in that style in {share(worst.rate)}."


def _against_the_baseline(case: CaseResult) -> str:
    known = "The baseline had this leak too." if case.cause == "known leak" else ""
    change = case.change
    if not (change and change.total) or (known and case.status != "inconclusive"):
        return known
    return f"{known} {_change(change)}".lstrip()


def _change(change: Change) -> str:
    if not (change.rose or change.fell):
        return "No image has changed sides since the baseline."
    return (
        f"Since the baseline, {change.rose:,} of {counted(change.total, 'image')} began to leak "
        f"and {change.fell:,} stopped."
    )


def _why_open(case: CaseResult) -> str:
    if case.cause == "rise":
        return "That rise is too large to be chance."
    if case.status != "inconclusive":
        return ""
    if case.change and case.change.total:
        return "These images neither show a rise nor rule one out."
    return "These images neither show that the limit is broken nor that it holds."


def next_step(case: CaseResult, terms: Terms) -> str:
    """Empty where the sentence is the case's own message, which ends with its remedy."""
    label = terms.label(case)
    if label == "known leak":
        return "Fix it when you can. To block on known leaks, set `known_leaks` to fail."
    if label == "waived":
        return "Remove its waiver once it is fixed."
    if case.status == "inconclusive" and _found(case, terms):
        return _to_settle(case)
    if case.status != "fail" or case.kind in ("coverage", "run"):
        return ""
    if case.cause == "rise":
        return _TO_FIX_A_RISE
    return _TO_FIX.get(case.kind, _TO_FIX_A_WORK if case.artwork else "")


def _to_settle(case: CaseResult) -> str:
    if case.change and case.change.total:
        return "Test both the baseline and this model again, with more images."
    advice = _ADVICE.search(case.message)
    if advice and advice[1].startswith("--"):
        return f"Test again with more images: {advice[1]}"
    look = "Look at the pictures, and decide whether to fix the model or to change the limit."
    return f"{advice[1]} {look}" if advice else look
