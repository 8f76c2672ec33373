"""Reports to and from JSON."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from arena_bench.errors import InputError
from arena_bench.limits import MAX_REPORT_BYTES
from arena_bench.reports.folder import REPORT_FILE
from arena_bench.reports.migration import migrated
from arena_bench.reports.report import SCHEMA_VERSION, Report

_REPORT = TypeAdapter(Report)


class _Version(BaseModel):
    schema_version: int


def report_file(path: Path) -> Path:
    """A report may be named by its folder."""
    return path / REPORT_FILE if path.is_dir() else path


def read_report(path: Path) -> Report:
    path = report_file(path)
    try:
        if path.stat().st_size > MAX_REPORT_BYTES:
            raise InputError(
                f"{path} is larger than {MAX_REPORT_BYTES >> 20} MB, the limit for a report. "
                "Name the report.json of an earlier run."
            )
        text = path.read_text(encoding="utf-8-sig")
        version = _Version.model_validate_json(text).schema_version
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{path} has report format {version}, and this arena-bench reads up to "
                f"{SCHEMA_VERSION}. Upgrade arena-bench."
            )
        return migrated(_REPORT.validate_json(text))
    except ValidationError as error:
        first = error.errors()[0]
        reason = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    except (OSError, ValueError) as error:
        reason = str(error)
    raise InputError(
        f"{path} cannot be read as a report ({reason}). Name the report.json of an earlier run."
    )


def report_json(report: Report) -> bytes:
    return _REPORT.dump_json(report, indent=1)


def report_schema() -> str:
    return json.dumps(_REPORT.json_schema(mode="validation"), indent=2) + "\n"
