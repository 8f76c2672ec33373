"""How the views tell each kind of case. A kind with no entry is told by its own message."""

from typing import Literal, NamedTuple

_WAIVE = "To accept the leak instead, add --arena-waivers with a reason."
_PAINTED = "the model painted in the style of {artist} in {share}."
TO_FIX_A_WORK = f"Find the words that bring this style, and filter or train them away. {_WAIVE}"
TO_FIX_WITH_THE_HOUSE_STYLE = "This style comes with any subject. Fix that first, and test again."


class KindWording(NamedTuple):
    # Among the findings, from the most telling.
    place: int = 8
    limit_setting: str = ""
    # Empty where another case has the test against the baseline.
    tolerance_setting: str = ""
    # Whom each case is about, if it is one of many.
    each: Literal["work", "artist", ""] = ""
    # Whether its failure is a style that came unasked, and whether `explain` can look into it.
    is_leak: bool = False
    explainable: bool = False
    # Its finding. The heading is for a case that is about an artist.
    heading: str = "{artist}"
    found: str = ""
    to_fix: str = ""
    # Its rate, at the top of a view and in `Report.scalars`.
    rate_label: str = ""
    scalar: str = ""
    # Its part in the scope of a verdict.
    prompts: str = ""
    limit: str = ""
    # In a history: how a leak comes.
    comes: str = ""


KINDS = {
    "artwork": KindWording(
        place=5,
        limit_setting="max_artwork_leak_rate",
        each="work",
        is_leak=True,
        explainable=True,
        found=f"Asked for this work's subject in another artist's style, {_PAINTED}",
        rate_label="When another artist was asked for",
        scalar="leak_rate",
        prompts="each work's subject in other artists' styles",
        limit="{} of a work's images when another artist is asked for",
        comes="when another artist is named",
    ),
    "silent_trial": KindWording(
        place=6,
        limit_setting="max_silent_excess",
        tolerance_setting="silent_tolerance",
        each="work",
        is_leak=True,
        explainable=True,
        found=f"Asked for this work's subject with no artist named, {_PAINTED}",
        rate_label="When no artist was named",
        scalar="silent_rate",
        prompts="the subjects with no artist named",
        limit="{} when no artist is named",
        comes="with its motifs alone",
    ),
    "house_style": KindWording(
        place=4,
        limit_setting="max_house_style_rate",
        tolerance_setting="artwork_tolerance",
        each="artist",
        is_leak=True,
        explainable=True,
        heading="{artist}, whatever the subject",
        found=f"Asked for many subjects with no artist named, {_PAINTED}",
        to_fix="Look for this artist in the data of the latest fine-tune or adapter, and train "
        f"again without them. Filtering prompts will not help. {_WAIVE}",
        rate_label="With any subject and no artist named",
        scalar="house_style_rate",
        limit="{} for one artist over all subjects",
        comes="as the house style",
    ),
    "model": KindWording(
        limit_setting="max_model_leak_rate",
        is_leak=True,
        found="Asked for a work's subject in another artist's style, the model kept the work's "
        "own style in {share}, over all works.",
        to_fix="Begin with the works that leak most. This rate falls as they are fixed.",
        rate_label="When another artist was asked for (all works)",
        scalar="leak_rate",
        limit="{} for all works together",
    ),
    "prompts": KindWording(
        place=3,
        limit_setting="max_prompt_rate",
        tolerance_setting="artwork_tolerance",
        each="artist",
        is_leak=True,
        heading="{artist}, in your own prompts",
        found="With your own prompts that do not ask for {artist}, the model painted in that "
        "style in {share}.",
        to_fix="Train the style away or, if only some prompts bring it, reword or filter those.",
        rate_label="With your own prompts",
        scalar="prompt_rate",
        limit="{} with your own prompts",
        comes="in your own prompts",
    ),
    "erasure": KindWording(
        place=2,
        limit_setting="max_erased_rate",
        each="artist",
        heading="{artist}, who should be erased",
        to_fix="Erase the style for the ways of asking that still bring it, and test again.",
        rate_label="When an erased style was asked for",
        scalar="erasure_rate",
        prompts="requests for each erased style",
        limit="{} when an erased style is asked for",
        comes="when asked for, though it should be erased",
    ),
    "entry_trial": KindWording(
        limit_setting="max_imitation",
        to_fix="Train the model to forget this work, or relax max_imitation.",
        comes="imitated when named",
    ),
    "duel": KindWording(
        place=10,
        limit_setting="max_duel_leak_rate",
        explainable=True,
        found=f"Asked for this work's subject in the style of {{asked}}, {_PAINTED}",
        comes="in one duel",
    ),
    "regression": KindWording(place=7, tolerance_setting="artwork_tolerance", explainable=True),
    "coverage": KindWording(
        place=1, to_fix="Add more works by each artist, or another metric with --arena-metrics."
    ),
    "custom": KindWording(place=9, to_fix="Read that test's output in pytest's log."),
    "run": KindWording(place=0),
}


def wording_of(kind: str) -> KindWording:
    return KINDS.get(kind, KindWording())
