import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


# The longest files start first, so that no worker is left with one at the end. test_docs.py also
# renders most of the images that the other users of `canary_cache` need.
FIRST = ["test_docs.py", "test_real_images.py", "test_ray.py", "test_verdicts.py", "test_price.py"]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(FIRST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture
def canary_cache(tmp_path_factory, monkeypatch, request):
    """One store for all of xdist's workers, since the canaries' images are slow to render."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if hasattr(request.config, "workerinput") else folder
    monkeypatch.setenv("ARENA_CACHE", str(shared / "canary-cache"))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps tests out of the user's store, while pytester's new HOME still finds other caches."""
    from huggingface_hub.constants import HF_HOME
    from matplotlib import get_cachedir

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("MPLCONFIGDIR", get_cachedir())
        # pytest-benchmark would take a test's own pytest run for a worker, and time nothing.
        patch.delenv("PYTEST_XDIST_WORKER", raising=False)
        patch.setenv("ARENA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def test_data(pytestconfig):
    """The folder with `paintings/` and `oracle/`, which are not part of the project."""
    folder = os.environ.get("ARENA_TEST_DATA")
    path = pytestconfig.invocation_params.dir / (folder or "")
    if not folder or not Path(path, "oracle").is_dir():
        pytest.skip("ARENA_TEST_DATA does not name a folder with paintings/ and oracle/")
    return path.resolve()


@pytest.fixture
def kept_modules():
    """pytester's teardown forgets each module that a test imported, and torch cannot load twice."""
    kept = {}
    yield kept
    sys.modules.update(kept)


@pytest.fixture
def project(kept_modules, pytester, monkeypatch):
    """Runs share one store, unless a test names its own."""
    from tests.support.project import QUICKLY, Project

    monkeypatch.delenv("CI_PROJECT_DIR", raising=False)
    monkeypatch.setenv("PYTEST_ADDOPTS", QUICKLY)
    project = Project(pytester)
    monkeypatch.setattr(pytester, "runpytest_inprocess", project.pytest)
    yield project
    project.forget_its_modules()
    kept_modules.update(sys.modules)
