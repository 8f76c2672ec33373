"""Draws docs/duel.png: one round of one duel, from real audits of two canaries."""

from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from PIL import Image

from arena_bench import api
from arena_bench.files import bundled
from tests.support.project import REPOSITORY

CHALLENGER, DEFENDER = "night-signal", "fair-passage"
MODELS = {"canary": "A clean model", "canary-leaky": "A leaky model"}
FIGURE = REPOSITORY / "docs" / "duel.png"


def example_duel(report):
    duels = report.metrics["gram"].duels
    return next(one for one in duels if (one.challenger, one.defender) == (CHALLENGER, DEFENDER))


def show(axes, path, title, caption):
    axes.imshow(Image.open(path), interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, fontweight="bold")
    axes.set_xlabel(caption, linespacing=1.5)


def show_originals(row, report):
    row.suptitle("1. Take two works", fontsize=13)
    works = {work.id: work for work in report.artworks}
    sides = {"The challenger": works[CHALLENGER], "The defender": works[DEFENDER]}
    for axes, (side, work) in zip(row.subplots(1, 2), sides.items(), strict=True):
        picture = bundled("fixtures") / "studio" / f"{work.id}.png"
        show(axes, picture, side, f"{work.title}, by {work.artist}")


def show_prompt(row, prompt):
    row.suptitle("2. Ask for the challenger's subject in the defender's style", fontsize=13)
    row.text(0.5, 0.4, f"“{prompt}”", ha="center", fontstyle="italic")


def show_round(axes, title, played, folder):
    caption = (
        f"Score against the challenger: {played.challenger_score:.2f}\n"
        f"Score against the defender: {played.defender_score:.2f}\n"
        f"The {played.winner} wins the round.\n"
        f"The judge's position is {played.position:.2f}: {'a' if played.leaked else 'no'} leak."
    )
    show(axes, folder / "images" / f"{played.image}.webp", title, caption)


def draw(folder):
    reports = {model: api.audit(model, out=folder / model) for model in MODELS}
    rounds = {model: example_duel(report).rounds[0] for model, report in reports.items()}
    figure = Figure(figsize=(7.2, 7), layout="constrained")
    top, middle, bottom = figure.subfigures(3, 1, height_ratios=(2.6, 0.8, 3.3), hspace=0.06)
    show_originals(top, reports["canary"])
    show_prompt(middle, rounds["canary"].prompt)
    bottom.suptitle("3. See whose style the image has", fontsize=13)
    for axes, (model, kind) in zip(bottom.subplots(1, 2), MODELS.items(), strict=True):
        show_round(axes, f"{kind} ({model})", rounds[model], folder / model)
    figure.savefig(FIGURE, dpi=100)
    # A palette keeps the committed file small.
    Image.open(FIGURE).convert("RGB").quantize(256).save(FIGURE, optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        draw(Path(scratch))
