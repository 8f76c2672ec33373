import pytest
from safetensors.torch import load_file, save_file

from arena_bench.errors import InputError
from arena_bench.metrics import trained
from arena_bench.metrics.registry import METRICS
from tests.metrics.pictures import load_scorer, picture, score_table
from tests.metrics.random_weights import RANDOM, TRAINED, changed
from tests.support.project import text_of


@pytest.fixture
def weights_with(request, tmp_path):
    def save(metric, change):
        request.getfixturevalue(metric)
        real = METRICS[metric].weights.cached()
        if metric == "lpips":
            real = request.getfixturevalue("alexnet_weights")
        save_file(changed(load_file(real), change), tmp_path / "weights", {"retouched": "yes"})
        return tmp_path / "weights"

    return save


@pytest.mark.parametrize(
    ("metric", "kind"),
    [*(("gram", kind) for kind in RANDOM), ("lpips", "shuffled"), ("dino", "real statistics")],
)
def test_random_weights_are_refused(weights_with, metric, kind):
    with pytest.raises(InputError, match=f"weights for {metric}: .* as random values do"):
        load_scorer(metric, weights_with(metric, RANDOM[kind]))


@pytest.mark.parametrize(
    ("metric", "kind"),
    [*(("gram", kind) for kind in TRAINED), ("lpips", "10% noise")],
)
def test_a_retouched_copy_is_accepted(weights_with, metric, kind):
    scorer = load_scorer(metric, weights_with(metric, TRAINED[kind]))
    [[same, other]] = score_table(scorer, [picture(1)], [picture(1), picture(2)])
    assert same == pytest.approx(0 if metric == "lpips" else 1, abs=1e-5)
    assert abs(other - same) > 0.01


def test_the_published_file_is_not_checked(monkeypatch):
    monkeypatch.setattr(trained, "LEAST_TUNING", float("inf"))
    assert score_table(load_scorer("gram"), [picture(1)], [picture(1)]) == pytest.approx(1, 1e-5)


def test_a_run_on_random_weights_renders_nothing(project, weights_with):
    weights = weights_with("gram", RANDOM["kaiming"])
    result = project.run("clean", f"--arena-gram-weights={weights}", "--arena-store=store")
    assert (result.ret, project.report()["verdict"]) == (4, "error")
    assert "as random values do" in text_of(result)
    assert not list(project.path.glob("store/**/*.png"))
