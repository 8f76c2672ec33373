"""`junit.xml`, drawn from the report so that the two cannot disagree."""

import os
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from arena_bench.protocol.case import BLOCKING
from arena_bench.reports.evidence import PicturePaths, evidence_for
from arena_bench.reports.folder import original_path, picture_path
from arena_bench.reports.report import Report
from arena_bench.reports.story import Story, story_of
from arena_bench.reports.telling.accounts import Accounts
from arena_bench.reports.telling.sentences import measurement
from arena_bench.reports.telling.terms import Terms
from arena_bench.reports.wording import printable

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
    story, terms, places = story_of(report), Terms.of(report), _places(report, folder)
    accounts = Accounts(report, terms)
    _add_properties(suite, **_properties(story))
    for case, label in zip(report.cases, story.case_labels, strict=True):
        element = ElementTree.SubElement(
            suite,
            "testcase",
            classname=f"arena.{case.kind}",
            name=printable(case.name),
            time=f"{case.seconds:.3f}",
        )
        tag = _ELEMENTS.get(case.status)
        if label == "measured":
            _add_properties(element, judged="no: it is measured, and no limit applies to it")
        elif case.details and case.status not in BLOCKING:
            # Not in system-out, where a CI server would read a prompt's text as an attachment.
            _add_properties(element, details=evidence_for(accounts.of(case), places).text)
        if tag == "skipped":
            kind = "pytest.xfail" if case.status == "excused" else "pytest.skip"
            ElementTree.SubElement(element, tag, type=kind, message=measurement(case, terms))
        elif tag:
            text, paths = evidence_for(accounts.of(case), places)
            ElementTree.SubElement(element, tag, type=case.status, message=text).text = text
            if paths:
                tags = "".join(f"[[ATTACHMENT|{path}]]\n" for path in paths)
                ElementTree.SubElement(element, "system-out").text = printable(f"\n{tags}")
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content


def _properties(story: Story) -> dict[str, str]:
    scope = story.scope
    return {
        "verdict": story.verdict,
        "headline": " ".join([story.headline, *story.caveats]),
        "next_step": story.next_step,
        "covers": " ".join([scope.covers, *scope.not_covered]).strip(),
        "tally": story.tally,
        **{label.lower(): text for label, text in scope.facts.items()},
    }


def _places(report: Report, folder: Path) -> PicturePaths:
    """The pictures are written first. Hidden originals are not among them."""
    originals = {work.id: original_path(work) for work in report.artworks}

    def if_present(path: str | None) -> str | None:
        return _attachment_path(folder / path) if path and (folder / path).is_file() else None

    return PicturePaths(
        made=lambda image: _attachment_path(folder / picture_path(image)),
        expected=lambda image: if_present(picture_path(image)),
        original=lambda work: if_present(originals.get(work)),
    )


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
