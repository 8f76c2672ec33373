"""The trained checkpoint, with its real tokenizer, on a sample of the studio."""

import json

from arena_bench.api import audit
from arena_bench.cli.main import main
from tests.explain.measure import true_trigger


def test_the_silent_canarys_trigger_comes_first(tmp_path, capsys):
    small = {"sample": 4, "rounds": 1, "silent_images": 10, "entry_images": 1}
    audit("canary-silent", out=tmp_path, must_test=["Checkerby", "fair-passage"], **small)
    assert main(["explain", str(tmp_path), "Fair Passage", "--json", "--max-images=130"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["triggers"][0]["words"] == true_trigger("fair-passage")
    assert (found["general"], found["images"]["references"]) == (False, 0)
