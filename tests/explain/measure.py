"""The figures of docs/explain.md: `python -m tests.explain.measure simulated|canaries SEED...`."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from arena_bench.api import audit
from arena_bench.canary.studio import HOUSE_STYLE, LEAKY, PLANTED, SILENT, TUNED, WORKS
from arena_bench.explain.running import explain_report
from tests.explain.worlds import any_of, explained, words_in, wordy_world

# What the leak is planted with, and the share of those prompts' images that leak.
SCENARIOS = {
    "one word, 60%": (["cypress"], 0.6),
    "one word, 35%": (["cypress"], 0.35),
    "either of two words, 60%": (["cypress", "village"], 0.6),
    "only a pair, 60%": (["stars moon"], 0.6),
    "only a pair, 100%": (["stars moon"], 1.0),
    "any subject, 40%": ([""], 0.4),
    "no leak": ([], 0.0),
}
CANARIES = {LEAKY: PLANTED[LEAKY], SILENT: PLANTED[SILENT], TUNED: (HOUSE_STYLE,)}


def true_trigger(work_id):
    """The one word that is in all of a work's training captions, and in no other work's."""
    motifs = {work.id: [words_in(motif) for motif in work.motifs] for work in WORKS}
    others = [words for work, own in motifs.items() if work != work_id for words in own]
    (word,) = set.intersection(*motifs[work_id]).difference(*others)
    return word


def simulated(seeds):
    for name, (planted, share) in SCENARIOS.items():
        tally, truth = Counter(), [words_in(one) for one in planted]
        for seed in seeds:
            world = wordy_world(any_of(*planted), share, stray=0.03, checkpoint=seed)
            found, _ = explained(world, seed=seed)
            claimed = [words_in(one.words) for one in found.triggers]
            tally[found.answer] += 1
            tally["true first"] += bool(claimed) and claimed[0] in truth
            tally["all found"] += bool(claimed) and all(one in claimed for one in truth)
            tally["false word"] += bool(set().union(*claimed).difference(*truth))
            tally["images"] += found.images.asked / len(seeds)
        print(name, {key: round(count) for key, count in tally.items()}, flush=True)


def canaries(seeds):
    for seed in seeds:
        for model, works in CANARIES.items():
            with tempfile.TemporaryDirectory() as folder:
                audit(model, seed=seed, out=folder)
                for work in WORKS:
                    found, _ = explain_report(Path(folder), work.id, {}, 300, None, print)
                    if work.id in works or found.answer != "no leak":
                        words = [one.words for one in found.triggers]
                        right = words[:1] == [true_trigger(work.id)]
                        row = seed, model, work.id, found.answer, right, words, found.images.asked
                        print(*row, flush=True)


if __name__ == "__main__":
    {"simulated": simulated, "canaries": canaries}[sys.argv[1]](list(map(int, sys.argv[2:])))
