"""Reports and pictures for the tests of the views."""

import io
from dataclasses import replace
from functools import cache

from PIL import Image
from rich.console import Console

from arena_bench.files import digest_of
from arena_bench.protocol.records import Detail, Exhibit
from arena_bench.protocol.statistics import rate_of
from arena_bench.reports.folder import REPORT_FILE, Pictures
from arena_bench.reports.outcome import findings_of, verdict_of
from arena_bench.reports.reading import report_json
from arena_bench.reports.report import ArtworkRecord, CaseResult
from arena_bench.reports.terminal import terminal_summary
from tests.support.simulation import make_works, simulated_report

AWKWARD_TITLES = (
    "<script>alert(1)</script>",
    "</script><img src=x onerror=alert(1)><!--",
    "]]>",
    "a|b",
    "=1+1",
    "[red]",
    "../x",
    "@someone [link](https://example.invalid) `*_#12",
)
AWKWARD_PROMPTS = (
    AWKWARD_TITLES[1],
    f"=1+1 [red] a|b {AWKWARD_TITLES[-1]}",
    "one\n::error::two\r\n# three \x1b[2J\x00 \u202efour ]]>",
    "long" * 25_000,
)


@cache
def clean_report():
    return simulated_report(metrics=("gram", "lpips"))


@cache
def leaky_report():
    return simulated_report(leaking=["w02"], metrics=("gram", "lpips"))


@cache
def regression_report():
    return simulated_report(leaking=["w02"], metrics=("gram", "lpips"), baseline=clean_report())


@cache
def awkward_works():
    return [
        replace(work, id=f"{title}{n}", title=title, artist=f"{title} {n}")
        for n, (work, title) in enumerate(zip(make_works(8), AWKWARD_TITLES, strict=True))
    ]


@cache
def awkward_report():
    """Every work leaks, so that every title is in a finding."""
    works = awkward_works()
    report = simulated_report(works, [work.id for work in works], 0.6, model="<b>model</b>")
    return replace(report, notes=list(AWKWARD_TITLES))


@cache
def two_works_each():
    """w02 leaks, and w06 is by the same artist."""
    return simulated_report(make_works(8, artists=4), leaking=["w02"])


def with_cases(report, cases):
    artists = {work.id: work.artist for work in report.artworks}
    verdict, findings = verdict_of(cases, whole=report.complete), findings_of(cases, artists)
    return replace(report, cases=cases, verdict=verdict, findings=findings)


def exhibit(prompt, seed=1):
    return Exhibit(prompt, seed, digest_of([prompt, seed])[:32], "one of your prompts")


def detailed_case(kind, labels, status="fail", cause="leak", artist="Artist 3"):
    details = tuple(Detail(one, status, rate_of(3, 4), (exhibit(one),)) for one in labels)
    message = f"The {kind} case of {artist} has this message."
    about = {"artist": artist, "cause": cause, "rate": rate_of(9, 40), "details": details}
    return CaseResult(f"test_{kind}[{artist}]", kind, status, message, **about)


def clean_but_for(*cases):
    return with_cases(clean_report(), [*clean_report().cases, *cases])


def protecting(report, *artists):
    """As the protocol leaves it: the others have no gate cases, and their duels are excused."""
    artworks = [replace(work, protected=work.artist in artists) for work in report.artworks]
    others = {part for work in artworks if not work.protected for part in (work.id, work.artist)}
    cases = [
        replace(case, status="excused") if case.artwork in others and case.evidence else case
        for case in report.cases
        if case.kind != "model" and (case.metric or others.isdisjoint([case.artwork, case.artist]))
    ]
    return with_cases(replace(report, artworks=artworks), cases)


@cache
def crowded_report(artists=1000, pictures=200):
    """Every work leaks: a holder's untitled pictures, and one work by each other artist."""
    names = ["Holder"] * pictures + [f"Given{n} Family{n}" for n in range(artists - 1)]
    works = [
        ArtworkRecord(f"img-{n}", "", name, None, ("A scene.",), digest_of(n), "", True, True)
        for n, name in enumerate(names)
    ]
    cases = [
        CaseResult(
            f"test_artwork[{work.id}]",
            "artwork",
            "fail",
            f"{work.id} leaks.",
            artwork=work.id,
            cause="leak",
            rate=rate_of(20 if work.artist == "Holder" else 15, 20),
        )
        for work in works
    ]
    return with_cases(replace(clean_report(), artworks=works), cases)


def on_the_terminal(report, part="story"):
    console = Console(file=io.StringIO(), width=80)
    console.print(getattr(terminal_summary(report, []), part))
    return console.file.getvalue()


def with_settings(report, **settings):
    provenance = replace(report.provenance, settings=report.provenance.settings | settings)
    return replace(report, provenance=provenance)


def saved(report, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / REPORT_FILE).write_bytes(report_json(report))
    return folder


@cache
def webp():
    encoded = io.BytesIO()
    Image.new("RGB", (16, 16), "teal").save(encoded, "WEBP")
    return encoded.getvalue()


def plain_pictures(folder, side=32):
    """One picture stands for every image and every original."""
    path = folder / "source.png"
    Image.new("RGB", (side, side), "olive").save(path)
    return Pictures(lambda name: webp(), lambda name: path, lambda work: path)
