"""Fills a template, with its styles and scripts inline."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from arena_bench.protocol import figures
from arena_bench.reports import wording

_HERE = Path(__file__).parent
_OPTION_OR_SETTING = re.compile(r"--[a-z][a-z-]+|\b[a-z]+(?:_[a-z]+)+\b")


def render(
    template: str, styles: Sequence[str], scripts: Sequence[str] = (), **context: object
) -> bytes:
    """The scripts become one module, which is all that the page's security policy lets run."""
    script = _joined(scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(template)
    html = page.render(context, style=_joined(styles), script=script, script_digest=digest)
    return wording.printable(html).encode()


def _joined(names: Sequence[str]) -> Markup:
    return Markup("\n".join((_HERE / "static" / name).read_text("utf-8") for name in names))


def _tone(status: str) -> str:
    """Its class in `base.css`."""
    return status.replace(" ", "-")


def _with_code(text: str) -> Markup:
    """Sets the options and settings that one of our sentences names as code."""
    return Markup(_OPTION_OR_SETTING.sub(r"<code>\g<0></code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"figures": figures, "wording": wording}
    environment.filters |= {"percent": figures.percent, "tone": _tone, "with_code": _with_code}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
