import numpy as np
import open_clip
import pytest
import torch

from arena_bench.errors import InputError
from arena_bench.metrics import clip, clip_text
from arena_bench.metrics.clip_memory import RememberedClip
from arena_bench.metrics.registry import METRICS
from arena_bench.metrics.tensors import read_tensors
from arena_bench.settings import Settings

TEXTS = ["a boat", "two lovers in a close embrace under a tree", "a cat"]


@pytest.fixture(scope="module")
def tensors():
    return read_tensors(METRICS["clip"].weights.find("clip", None)[0])


@pytest.fixture
def given(tmp_path, monkeypatch):
    """A user's own weights file, with these tensors."""
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    (tmp_path / "own").write_text("own")

    def open_with(tensors):
        def read(_, prefix=""):
            return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

        for module in (clip, clip_text):
            monkeypatch.setattr(module, "read_tensors", read)
        return RememberedClip(Settings(clip_weights=tmp_path / "own"))

    return open_with


def test_texts_get_open_clips_own_vectors_even_after_damage_to_the_cache(given, tensors, tmp_path):
    with torch.device("meta"):
        reference = open_clip.CLIP(**open_clip.get_model_config("ViT-B-32-quickgelu"))
    reference.load_state_dict(tensors, assign=True)
    reference.attn_mask = torch.full((77, 77), -torch.inf).triu(1)
    with torch.inference_mode():
        expected = reference.encode_text(open_clip.tokenize(TEXTS), normalize=True)
    ours = given(tensors)
    np.testing.assert_allclose(ours.of_texts(TEXTS), expected, atol=1e-5)
    (memo,) = (tmp_path / "cache").glob("clip-vectors-*/*")
    memo.write_bytes(memo.read_bytes()[:-2048] + bytes(2048))
    np.testing.assert_allclose(ours.of_texts(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("tower", ["visual.transformer.", "transformer."])
def test_a_random_tower_gives_no_vector(given, tensors, tmp_path, tower):
    random = torch.Generator().manual_seed(0)
    drawn = {
        name: torch.randn(one.shape, generator=random) * 0.02
        for name, one in tensors.items()
        if name.startswith(tower) and one.ndim > 1
    }
    with pytest.raises(InputError, match="untrained or scrambled"):
        given(tensors | drawn).of_texts(TEXTS)
    assert not list((tmp_path / "cache").glob("clip-vectors-*"))


def test_weights_with_no_text_tower_are_refused(given, tensors):
    pictures_only = {name: one for name, one in tensors.items() if name.startswith("visual.")}
    with pytest.raises(InputError, match=r"missing.*`clip_weights`"):
        given(pictures_only).of_texts(TEXTS)
