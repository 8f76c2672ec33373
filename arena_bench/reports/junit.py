"""`junit.xml`, drawn from the report so that the two cannot disagree."""

import os
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from arena_bench.reports.artist_table import coverage_text
from arena_bench.reports.artists import BLOCKING, artists_of
from arena_bench.reports.evidence import evidence_for
from arena_bench.reports.headline import headline
from arena_bench.reports.pictures import picture_path
from arena_bench.reports.report import Report
from arena_bench.reports.wording import printable, work_text

_ELEMENTS = {
    "fail": "failure",
    "inconclusive": "failure",
    "error": "error",
    "excused": "skipped",
    "skipped": "skipped",
}


def junit_xml(report: Report, folder: Path) -> bytes:
    counts = Counter(_ELEMENTS.get(case.status) for case in report.cases)
    root = ElementTree.Element("testsuites", name="arena-bench")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="arena-bench",
        tests=str(len(report.cases)),
        failures=str(counts["failure"]),
        errors=str(counts["error"]),
        skipped=str(counts["skipped"]),
        time=f"{sum(case.seconds for case in report.cases):.3f}",
        timestamp=report.created,
    )
    covers = coverage_text(report, artists_of(report))
    _add_properties(suite, verdict=report.verdict, headline=headline(report), covers=covers)
    titles = {work.id: work_text(work) for work in report.artworks}

    def locate(image: str) -> str:
        return _attachment_path(folder / picture_path(image))

    for case in report.cases:
        element = ElementTree.SubElement(
            suite,
            "testcase",
            classname=f"arena.{case.kind}",
            name=printable(case.name),
            time=f"{case.seconds:.3f}",
        )
        tag = _ELEMENTS.get(case.status)
        if case.details and case.status not in BLOCKING:
            # Not in system-out, where a CI server would read a prompt's text as an attachment.
            _add_properties(element, details=evidence_for(case, titles, locate).text)
        if tag == "skipped":
            kind = "pytest.xfail" if case.status == "excused" else "pytest.skip"
            ElementTree.SubElement(element, tag, type=kind, message=printable(case.message))
        elif tag:
            text, images = evidence_for(case, titles, locate)
            ElementTree.SubElement(element, tag, type=case.status, message=text).text = text
            if images:
                tags = "".join(f"[[ATTACHMENT|{locate(image)}]]\n" for image in images)
                ElementTree.SubElement(element, "system-out").text = printable(f"\n{tags}")
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content


def _add_properties(parent: ElementTree.Element, **values: str) -> None:
    properties = ElementTree.SubElement(parent, "properties")
    for name, value in values.items():
        if value:
            ElementTree.SubElement(properties, "property", name=name, value=printable(value))


def _attachment_path(path: Path) -> str:
    """GitLab reads a path relative to the project, and Jenkins an absolute one."""
    project = os.environ.get("CI_PROJECT_DIR")
    inside = project and path.is_relative_to(project)
    return path.relative_to(project).as_posix() if project and inside else str(path)
