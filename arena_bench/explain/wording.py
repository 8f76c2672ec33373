"""The sentences that the terminal and the page share. All are plain text."""

from collections.abc import Iterator

from arena_bench.explain.records import Experiment, Explanation, Naming, SuspectWords
from arena_bench.protocol.figures import describe_rate, percent
from arena_bench.protocol.statistics import Rate

NAMED: dict[Naming, str] = {"silent": "nobody named", "duel": "another artist named"}
HOW_TO_READ = (
    "Each experiment renders two prompts on the same fresh seeds, with any other suspects left "
    "out of both. Bounds are one-sided, at 95%."
)


def headline(found: Explanation) -> str:
    style = f"the style of {found.artist}"
    motifs = f"the motifs of {found.work}" if found.work else "their own motifs"
    words = [f'"{one.words}"' for one in found.triggers]
    match found.answer:
        case "trigger":
            also = f" Other words can bring it too: {_listed(words[1:])}." if words[1:] else ""
            return f"{words[0]} brings {style}.{also}"
        case "general":
            also = f" It comes more often with {_listed(words)}." if words else ""
            return f"The leak is general: {style} comes with other artists' subjects too.{also}"
        case "unexplained":
            return (
                f"The style of {found.artist} leaks, but no word or pair of words was shown to "
                "bring it. The cause may be the prompt as a whole, or it may take more images "
                "to show: raise --max-images."
            )
        case "no leak":
            return f"No leak of {style} is shown with {motifs}, and every rate is within its limit."
        case "undecided":
            if not found.motifs:
                return f"No general leak of {style} is shown, and it has no motifs to test."
            return (
                f"A leak of {style} with {motifs} is neither shown nor ruled out. "
                "Raise --max-images, or audit the model with more images."
            )
        case "not judged":
            return f"The judge cannot tell {style} in this run, so nothing can be explained."


def rates(found: Explanation) -> Iterator[tuple[str, str]]:
    others = "Other artists' motifs" + " with no trigger" * bool(found.triggers)
    for motifs, own in (("Own motifs", found.own_motifs), (others, found.other_motifs)):
        yield from ((f"{motifs}, {NAMED[one]}", describe_rate(rate)) for one, rate in own.items())


def suspect_text(suspect: SuspectWords) -> str:
    share = f"It is in the motifs of {percent(suspect.share_of_leaks)} of the leaking images."
    if not suspect.experiments:
        return f"{share} The budget or the model's token limit left no room to test it."
    needed = "The leak falls without it" if suspect.needed else "It is not shown to be needed"
    if suspect.enough:
        return f"{share} {needed}, and it brings the style to other subjects."
    return f"{share} {needed}, and it is not shown to bring the style to other subjects."


def edit_text(experiment: Experiment) -> str:
    if experiment.edit == "control":
        return f'"{experiment.words}" kept, and another word left out'
    edits = {
        "swapped": "swapped for another work's word",
        "moved": "put into other artists' motifs",
    }
    return f'"{experiment.words}" {edits.get(experiment.edit, experiment.edit)}'


def result_text(experiment: Experiment) -> str:
    if not experiment.shown:
        return "no rise is shown" if experiment.edit == "moved" else "no fall is shown"
    return "the style comes" if experiment.edit == "moved" else "the leak falls"


def remainder(found: Explanation) -> str:
    if not (together := found.without_triggers):
        return ""
    return (
        f"With every trigger swapped, the motifs that leaked go from "
        f"{describe_rate(together.before)} to {describe_rate(together.after)}."
    )


def count_text(rate: Rate) -> str:
    return f"{rate.count} of {rate.total}" if rate.total else "none"


def cost(found: Explanation) -> str:
    images = found.images
    text = (
        f"Besides the report's images, it used {images.asked:,} of its own, "
        f"from a budget of {images.budget:,}."
    )
    if images.references:
        text += f" The judge's references took {images.references:,} more."
    if found.reworded:
        text += f" The prompts that it reworded have {NAMED[found.reworded]}."
    return text


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
