import pytest

from tests.support.project import text_of


def test_a_misspelt_artist_is_refused_before_anything_is_rendered(project):
    model = project.write_model("def generate(prompts, seeds): raise AssertionError")
    result = project.run(model, "--arena-erased=Viridian Slantmoor X")
    assert result.ret == 4
    assert "Did you mean 'Viridian Slantmore'?" in text_of(result)


@pytest.mark.parametrize("option", ["--arena-early-stop", "--arena-waivers=Slantmore=licensed"])
def test_a_style_that_is_not_erased_blocks_the_run(project, option):
    result = project.run("clean", "--arena-protect=Slantmore", "--arena-erased=Slantmore", option)
    (finding,) = project.report()["findings"]
    assert (result.ret, finding["kind"], finding["artist"]) == (1, "erasure", "Viridian Slantmore")
