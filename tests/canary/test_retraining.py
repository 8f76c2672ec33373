import pytest
import torch

from arena_bench.canary.__main__ import main
from arena_bench.canary.autoencoder import train_autoencoder
from arena_bench.canary.studio import LORAS, PLANTED
from arena_bench.files import bundled, file_digest
from tests.canary.measure import load, render

UNET = "unet/diffusion_pytorch_model.safetensors"


def retrain_briefly(folder):
    main(["--seed", "7", "--out", str(folder), "--steps", "1", "1", "1"])
    return folder


def digests(folder):
    return {p.relative_to(folder): file_digest(p) for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    return retrain_briefly(tmp_path_factory.mktemp("retrained"))


def test_the_command_writes_the_studio_and_three_different_pipelines_and_the_loras(retrained):
    assert (retrained / "studio" / "collection.csv").is_file()
    folders = [retrained / "canary" / name for name in PLANTED]
    assert len({file_digest(folder / UNET) for folder in folders}) == 3
    for folder in (*folders, *(retrained / "canary" / name for name in LORAS)):
        assert render(load(folder), ["A cat."])[0].shape == (64, 64, 3)


def test_the_bundled_tokenizer_is_that_of_todays_captions(retrained):
    fresh, kept = (load(root / "canary" / "canary") for root in (retrained, bundled("fixtures")))
    assert fresh.tokenizer.get_vocab() == kept.tokenizer.get_vocab()


def test_a_seed_gives_the_same_files_and_leaves_torch_as_it_was(retrained, tmp_path):
    torch.rand(1)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert digests(retrain_briefly(tmp_path)) == digests(retrained)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_another_seed_gives_other_weights():
    first, second = (next(train_autoencoder(seed, steps=1).parameters()) for seed in (1, 2))
    assert not torch.equal(first, second)


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--steps", "1", "0", "1"], "above zero"), ([], "Choose another --out")],
)
def test_bad_options_are_refused_before_training(options, message, tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        main(["--out", str(tmp_path / "file"), *options])
    assert message in capsys.readouterr().err
