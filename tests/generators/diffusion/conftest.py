from functools import cache

import pytest
import torch

from arena_bench.generators.diffusion import compiling
from tests.support.tiny_pipelines import save_pipeline


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a family's tiny pipeline. Copy it before changing it."""

    @cache
    def folder(family, seed=0):
        return save_pipeline(family, tmp_path_factory.mktemp(family) / "model", seed)

    return folder


@pytest.fixture
def compile_with(monkeypatch):
    yield lambda backend: monkeypatch.setattr(compiling, "BACKEND", backend)
    torch.compiler.reset()


def pytest_itemcollected(item):
    # From the plain diffusers calls that the tests compare with.
    item.add_marker(pytest.mark.filterwarnings("ignore:__array__ impl", "ignore:`upcast_vae`"))
