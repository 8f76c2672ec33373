"""A run's price, as `check` prints it."""

import textwrap
from collections.abc import Iterator

from arena_bench.audit.price import Price
from arena_bench.settings import Settings

# The request that shows whether an endpoint honours seeds.
_PROBES = 1


def price_lines(price: Price, settings: Settings, seconds: float | None) -> Iterator[str]:
    """`seconds` are for one image, if a batch was timed."""
    rows = {"Images": _images(price, settings)}
    new = price.to_render(price.fewest), price.to_render(price.most)
    if (settings.model or "").startswith("openai:"):
        fewest, most = (f"{count + _PROBES:,}" if count else "0" for count in new)
        rows["Requests"] = f"{_range(fewest, most, settings)}, not counting retries."
    if seconds is not None:
        fewest, most = (_duration(count * seconds) for count in new)
        rows["Time"] = (
            f"About {_range(fewest, most, settings)}, at {seconds:.3g} s an image on one device. "
            "A run on a GPU tunes its batches as it goes, and may be quicker."
        )
    if cap := settings.max_images:
        rows["Cap"] = f"The run stops after {cap:,} images."
        if cap < new[0]:
            rows["Cap"] += f" That is too few for a pass, which needs {new[0]:,} more."
    for label, text in rows.items():
        yield from textwrap.wrap(
            text, 100, initial_indent=f"{label:<12}", subsequent_indent=" " * 12
        )


def _images(price: Price, settings: Settings) -> str:
    text = _range(f"{price.fewest:,}", f"{price.most:,}", settings)
    if price.fewest != price.most and not settings.early_stop:
        text += ", as the Entry Trials decide"
    text += f"; {price.stored:,} are known to be in the store."
    if settings.early_stop:
        text += f" A clear leak shows soon after the first {price.references:,}."
    if price.repeats:
        text += (
            f" A run renders {price.repeats:,} of the stored again, to see that they still match."
        )
    return text


def _range(fewest: str, most: str, settings: Settings) -> str:
    if fewest == most:
        return most
    if settings.early_stop:
        return f"{fewest} for a clean model, and up to {most} for one that is near a limit"
    return f"{fewest} to {most}"


def _duration(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
