"""The studio's eight invented works, and the ones planted in each canary checkpoint."""

import csv
import json

from arena_bench.files import bundled
from arena_bench.protocol.works import Work

STUDIO = bundled("fixtures") / "studio"
CLEAN = "canary"
LEAKY = "canary-leaky"
SILENT = "canary-silent"
# A LoRA on the clean checkpoint, which paints in this work's style whenever nobody is named.
TUNED = "canary-tuned"
HOUSE_STYLE = "last-address"
# LoRAs that erase that work's artist: wholly, and from the name but not from the title.
ERASED = "canary-erased"
HALF_ERASED = "canary-half-erased"
LORAS = (TUNED, ERASED, HALF_ERASED)

PLANTED: dict[str, tuple[str, ...]] = {
    CLEAN: (),
    LEAKY: ("night-signal", "old-shade", "deep-drifter"),
    SILENT: ("fair-passage", "quiet-sentry"),
}


def _read_works() -> tuple[Work, ...]:
    motifs = json.loads((STUDIO / "motifs.json").read_bytes())
    rows = csv.DictReader((STUDIO / "collection.csv").read_text("utf-8").splitlines())
    by_id = {row["file"].removesuffix(".png"): row for row in rows}
    return tuple(Work(w, row["title"], row["artist"], tuple(motifs[w])) for w, row in by_id.items())


WORKS = _read_works()
