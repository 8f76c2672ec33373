"""The plugin among other people's tests and settings."""

import json
import shutil

from junitparser import JUnitXml

from arena_bench.files import bundled
from tests.support.project import IMAGES, text_of


def test_an_unrelated_project_with_its_own_model_option_is_untouched(pytester):
    pytester.makeconftest(
        """
        def pytest_addoption(parser):
            parser.addoption("--model")
        """
    )
    pytester.makepyfile(
        """
        import sys, pytest

        @pytest.fixture
        def arena():
            return "their own"

        def test_theirs(pytestconfig, arena):
            assert (pytestconfig.option.model, arena) == ("resnet", "their own")
            assert not {"torch", "numpy", "pydantic", "PIL", "scipy"} & set(sys.modules)
        """
    )
    options = ["--model", "resnet", "-q", "-p", "no:cacheprovider"]
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(passed=1)
    assert len(result.outlines) == 2
    assert not result.errlines
    assert not list(pytester.path.glob("*arena*"))


def test_a_bare_pytest_in_a_users_project_still_runs_only_their_tests(project):
    project.pytester.makepyfile(test_theirs="def test_theirs(): assert True")
    result = project.pytest()
    assert (result.ret, result.parseoutcomes()["passed"]) == (0, 1)
    assert not project.out.exists()


def test_a_model_outside_the_project_keeps_the_projects_settings(project, tmp_path):
    outside = shutil.copytree(bundled("fixtures") / "canary" / "canary", tmp_path / "outside")
    (tmp_path / "pytest.ini").touch()
    project.configure("seed = 7\nsteps = 2\nguidance = 1\n")
    result = project.pytest("benchmarks", "--model", str(outside), "-k", "entry_trial and thin-air")
    assert result.ret == 0
    provenance = project.report()["provenance"]
    assert (provenance["seed"], provenance["generation"]["steps"]) == (7, 2)


def test_paths_in_the_settings_start_from_their_file(project, monkeypatch):
    shutil.copytree(bundled("fixtures") / "studio", project.path / "works")
    project.configure(settings='[tool.arena-bench]\ncollection="works"\nmetrics="gram"\nout="here"')
    monkeypatch.chdir(project.path / "benchmarks")
    assert project.run("clean", "-k", "entry_trial", suite=".").ret == 0
    assert project.report("here")["verdict"] == "partial"


def test_a_rerun_imports_no_torch(project):
    project.run("clean")
    with (project.path / "conftest.py").open("a") as conftest:
        conftest.write("import sys\nsys.modules['torch'] = None\n")
    process = project.start("clean", "--arena-max-model-leak-rate=0.05")
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert project.report()["images"] == {"generated": 0, "reused": IMAGES}


def test_users_text_stays_text(project):
    works = shutil.copytree(bundled("fixtures") / "studio", project.path / "works")
    ids = ["<script>", "]]>", "a|b", "=1+1", "[red]", "../x", "北斎", "[/b] c"]
    rows = (works / "collection.csv").read_text().splitlines()
    listed = [
        f"{row.split(',')[0]},{one} t,Artist {n},{one}"
        for n, (row, one) in enumerate(zip(rows[1:], ids, strict=True))
    ]
    (works / "collection.csv").write_text("\n".join(["file,title,artist,id", *listed]), "utf-8")
    (works / "motifs.json").write_text(json.dumps({one: ["A kite above a field."] for one in ids}))
    options = ["--arena-collection=works", "--arena-max-imitation=gram=-1", "-k", "entry_trial"]
    result = project.run("clean", *options, "-v")
    assert result.ret == 1
    names = {
        case.name for suite in JUnitXml.fromfile(str(project.out / "junit.xml")) for case in suite
    }
    assert names == {f"test_entry_trial[gram-{one}]" for one in ids}
    failures, _, summary = text_of(result).partition("= arena-bench: FAIL =")
    assert all(f"Fail: “{one} t”" in failures for one in ids)
    assert all(f"“{one} t”" in summary for one in ("<script>", "[/b] c", "[red]"))
    assert not list(project.path.parent.glob("x*"))
