import pytest

RESULTS = pytest.StashKey[list]()


@pytest.fixture(autouse=True)
def keep_figures(request):
    yield
    if (benchmark := request.node.funcargs.get("benchmark")) and benchmark.extra_info:
        request.config.stash.setdefault(RESULTS, []).append(
            (request.node.name, benchmark.extra_info)
        )


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("speed, each ratio against a baseline in the same run")
    for name, figures in config.stash.get(RESULTS, []):
        shown = (f"{k} {v:.2f}" if isinstance(v, float) else f"{k} {v}" for k, v in figures.items())
        terminalreporter.write_line(f"{name}: {', '.join(shown)}")
