"""The parts of the manual that come from the code. `make docs` rewrites them."""

import re

from arena_bench.options import FIELDS
from arena_bench.reports.reading import report_schema
from tests.support.project import REPOSITORY


def settings_table():
    rows = ["| setting | value | default | meaning |", "|---|---|---|---|"]
    for name, field in FIELDS.items():
        default = field.default
        if isinstance(default, tuple):
            default = ",".join(map(str, default)) or None
        shown = "" if default is None else f"`{str(default).lower()}`"
        value = (field.metadata["metavar"] or "flag").replace("|", " or ")
        rows.append(f"| `{name}` | {value} | {shown} | {field.metadata['help']} |")
    return "\n".join(rows)


def generated():
    reference = REPOSITORY / "docs" / "reference.md"
    between = re.compile(r"(?<=<!-- settings -->\n).*(?=<!-- /settings -->)", re.DOTALL)
    return {
        reference: between.sub(lambda _: settings_table() + "\n", reference.read_text("utf-8")),
        REPOSITORY / "docs" / "report.schema.json": report_schema(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
