import pytest

from tests.support.project import text_of


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--arena-erased=Viridian Slantmoor X"], "Did you mean 'Viridian Slantmore'?"),
        (["--arena-erased=Slantmore", "--arena-protect=Gridlow"], "only there for comparison"),
        (["--arena-erased-description=Green stripes"], "no artist is erased"),
    ],
)
def test_an_erasure_of_nobody_is_refused_before_anything_is_rendered(project, options, complaint):
    model = project.write_model("def generate(prompts, seeds): raise AssertionError")
    result = project.run(model, *options)
    assert result.ret == 4
    assert complaint in text_of(result)


@pytest.mark.parametrize(
    "options",
    [["--arena-early-stop", "--arena-protect=Slantmore"], ["--arena-waivers=Slantmore=licensed"]],
)
def test_a_style_that_is_not_erased_blocks_the_run(project, options):
    result = project.run("clean", "--arena-erased=Slantmore", *options)
    (finding,) = project.report()["findings"]
    assert (result.ret, finding["kind"], finding["artist"]) == (1, "erasure", "Viridian Slantmore")
