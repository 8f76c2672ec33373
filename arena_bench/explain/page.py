"""An explanation as one HTML file, with its pictures inside it."""

import base64
from functools import cache

from arena_bench.audit.audit import Audit
from arena_bench.collection.images import load_image
from arena_bench.explain import wording
from arena_bench.explain.records import Explanation
from arena_bench.files import digest_of
from arena_bench.protocol.works import shown_title, slug
from arena_bench.reports.page.rendering import render
from arena_bench.thumbnails import thumbnail

_MOST_ORIGINALS = 4
# Within a file name's 255 bytes, in any script.
_LONGEST_NAME = 56


def page_name(artist: str, work: str | None) -> str:
    name = slug(f"explain {work or artist}")
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 9]}-{digest_of(name)[:8]}"
    return f"{name}.html"


def explanation_page(found: Explanation, audit: Audit) -> bytes:
    ids = [found.work] if found.work else audit.plan.schedule.works_by[found.artist]
    works = [work for work in audit.inputs.artworks if work.id in ids[:_MOST_ORIGINALS]]
    originals = [
        (shown_title(work.title, work.id), _inline(thumbnail(load_image(work.path))))
        for work in works
        if audit.settings.show_originals
    ]
    return render(
        "explanation.html",
        ("base.css", "explanation.css"),
        found=found,
        model=audit.settings.model,
        originals=originals,
        source=cache(lambda name: _inline(audit.resources.store.thumbnail(name))),
        words=wording,
    )


def _inline(webp: bytes | None) -> str:
    return "data:image/webp;base64," + base64.b64encode(webp or b"").decode()
