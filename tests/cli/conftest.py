import pytest

from arena_bench.cli.main import main


@pytest.fixture
def command(project, capfd):
    def run(*words, status=0):
        capfd.readouterr()
        found = main(words)
        output = " ".join("".join(capfd.readouterr()).split())
        assert found == status, output
        return output

    return run
