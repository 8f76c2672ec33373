"""The fixtures that the suite, and users' own cases, are written on."""

from typing import TYPE_CHECKING, Any

import pytest

from arena_bench.plugin.activation import RUN
from arena_bench.plugin.items import CASE_FIXTURES
from arena_bench.protocol.cases import TIMED_KINDS

if TYPE_CHECKING:
    from arena_bench.generators.base import Generator
    from arena_bench.metrics.base import Metric
    from arena_bench.plugin.arena import Arena
    from arena_bench.plugin.run import ArenaRun


@pytest.fixture(scope="session")
def _arena_bench_run(pytestconfig: pytest.Config) -> ArenaRun:
    if RUN not in pytestconfig.stash:
        pytest.skip("an audit runs when it is named: pytest benchmarks --model SPEC")
    if pytestconfig.stash[RUN].is_listing:
        pytest.skip("setting this test up would render images")
    return pytestconfig.stash[RUN]


@pytest.fixture(scope="session")
def arena(_arena_bench_run: ArenaRun) -> Arena:
    """The run's artworks and settings, and the judge and metrics for prompts of your own."""
    from arena_bench.plugin.arena import Arena

    return Arena(_arena_bench_run.audit, _arena_bench_run.pictures)


@pytest.fixture(scope="session")
def arena_generator(_arena_bench_run: ArenaRun) -> Generator:
    """The model under test. It is loaded once, when an image is first missing from the store."""
    return _arena_bench_run.audit.generator


@pytest.fixture(scope="session")
def arena_metrics(_arena_bench_run: ArenaRun) -> dict[str, Metric]:
    """The run's metrics by name. Each is loaded once, when a score is first missing."""
    return _arena_bench_run.audit.metrics


def _case_fixture(name: str, kind: str) -> object:
    def timed(request: pytest.FixtureRequest, _arena_bench_run: ArenaRun, benchmark: Any) -> Any:
        return _arena_bench_run.judge(request, benchmark)

    def untimed(request: pytest.FixtureRequest, _arena_bench_run: ArenaRun) -> Any:
        return _arena_bench_run.judge(request)

    function = timed if kind in TIMED_KINDS else untimed
    function.__doc__ = f"One test for each case of `test_{kind}`, with .case, .verdict and .result."
    return pytest.fixture(function, name=name)


globals().update({name: _case_fixture(name, kind) for name, kind in CASE_FIXTURES.items()})
