"""No model is sampled wrongly by default, and no setting is without effect."""

import json
import shutil

import diffusers
import pytest
import sentencepiece
import torch

from arena_bench.errors import InputError
from arena_bench.generators.diffusion.families import FAMILIES, PAPER_SAMPLING
from arena_bench.generators.diffusion.introspection import defaults_of
from arena_bench.generators.diffusion.opening import borrow_pipeline
from arena_bench.generators.diffusion.traits import Traits
from arena_bench.protocol.works import Shot
from tests.generators.diffusion.rendering import (
    SHOTS,
    edit_json,
    gap,
    opened,
    ours,
    plain,
    refusal,
    run,
    settings_for,
)
from tests.support.tiny_pipelines import build_pipeline

SIZE = {"width": 64, "height": 64}
SCHEDULER = "scheduler/scheduler_config.json"


def edited(folder, tmp_path, file, **changes):
    copy = shutil.copytree(folder, tmp_path / "model")
    edit_json(copy / file, **changes)
    return copy


@pytest.mark.parametrize("name", [n for n in FAMILIES if FAMILIES[n].sampling != PAPER_SAMPLING])
def test_a_known_classes_sampling_is_that_of_its_call(name):
    called, family = defaults_of(getattr(diffusers, name).__call__), FAMILIES[name]
    assert family.sampling == (called["num_inference_steps"], called[family.guidance_argument])


@pytest.mark.parametrize(
    ("family", "file", "changes", "sign"),
    [
        ("sdxl", "model_index.json", {"scheduler": ["diffusers", "LCMScheduler"]}, "LCMScheduler"),
        ("sdxl", SCHEDULER, {"timestep_spacing": "trailing"}, "trailing"),
        ("sd", "unet/config.json", {"time_cond_proj_dim": 8}, "consistency"),
        ("flux", "transformer/config.json", {"guidance_embeds": False}, "distilled"),
        ("klein", "model_index.json", {"is_distilled": True}, "distilled"),
    ],
)
def test_a_distilled_model_is_asked_for_its_sampling(family, file, changes, sign, saved, tmp_path):
    folder = edited(saved(family), tmp_path, file, **changes)
    for unset in ({"steps": None}, {"steps": None, "guidance": 1}):
        message = refusal(folder, **unset)
        assert sign in message
        assert "`steps` and `guidance`" in message
    assert "few-step" in refusal(folder, steps=25, guidance=1, sampling_is_inherited=True)
    generation = opened(folder, steps=4, guidance=0).identity.generation
    assert (generation["steps"], generation["guidance"]) == (4, 0)
    if sign == "distilled":
        assert "would have no effect" in refusal(folder, guidance=3.5)
        assert opened(folder).identity.generation["guidance"] == 1
    else:
        assert "few-step" in refusal(folder, steps=4)


def test_the_name_of_a_model_its_run_or_its_lora_is_a_sign(saved, tmp_path):
    base = str(saved("sd"))
    turbo = shutil.copytree(saved("z_image"), tmp_path / "Z-Image-Turbo")
    assert "'Z-Image-Turbo'" in refusal(turbo)
    step = shutil.copytree(saved("sd") / "unet", tmp_path / "lcm-run" / "checkpoint-9" / "unet")
    assert "'lcm-run'" in refusal(step.parent, base=base)
    lora = shutil.copy(next(step.glob("*.safetensors")), tmp_path / "lightning_4step.safetensors")
    assert "lightning_4step" in refusal(base, lora=lora)
    assert "TCDScheduler" in refusal(base, scheduler="TCDScheduler")


@pytest.mark.parametrize(
    ("name", "few"),
    [
        ("FLUX.1-schnell", True),
        ("dreamshaperXL_v21TurboDPMSDE.safetensors", True),
        ("LCM_Dreamshaper_v7", True),
        ("dmd2_sdxl_4step_unet.safetensors", True),
        ("Hyper-SDXL-2steps-lora.safetensors", True),
        ("hyperrealism_v3.safetensors", False),
        ("stable-diffusion-xl-base-1.0", False),
        ("calcmix", False),
    ],
)
def test_which_names_are_signs(name, few):
    traits = Traits("StableDiffusionPipeline", {}, {}, {}, "DDIMScheduler", (name,))
    assert bool(traits.sign_of_few_steps(settings_for())) == few


def test_a_live_pipeline_is_asked_too():
    pipeline = build_pipeline("sd")
    pipeline.scheduler = diffusers.LCMScheduler.from_config(pipeline.scheduler.config)
    with pytest.raises(InputError, match="few-step"):
        borrow_pipeline(pipeline, settings_for(steps=None))


@pytest.mark.parametrize("steps", [None, 1, 4])
def test_sana_sprint_at_any_number_of_steps(steps, saved):
    free = {} if steps is None else {"num_inference_steps": steps, "intermediate_timesteps": None}
    pipeline, arguments = build_pipeline("sprint"), SIZE | {"use_resolution_binning": False} | free
    expected = [
        pipeline(prompt, generator=torch.Generator().manual_seed(seed), **arguments).images[0]
        for prompt, seed in SHOTS
    ]
    assert gap(ours(saved("sprint"), SHOTS, steps=steps), expected) <= 1


def test_a_plain_sanas_transformer_on_sana_sprint_is_refused(saved):
    assert "plain SANA" in refusal(saved("sana") / "transformer", base=str(saved("sprint")))


def test_qwen_images_guidance_is_true_guidance(saved):
    pipeline = build_pipeline("qwen")

    def expected(scale, negative=" "):
        given = {"true_cfg_scale": scale, "negative_prompt": negative, "guidance_scale": None}
        return plain(pipeline, SHOTS, **given, **SIZE)

    usual = ours(saved("qwen"), SHOTS, **SIZE)
    assert gap(usual, expected(4.0)) <= 1 < gap(usual, expected(4.0, None))
    strong = ours(saved("qwen"), SHOTS, guidance=9, negative_prompt="blurry", **SIZE)
    assert gap(strong, expected(9.0, "blurry")) <= 1 < gap(strong, expected(4.0, "blurry"))


@pytest.mark.parametrize(("family", "guidance"), [("flux2", 4), ("klein", 4), ("z_image", 5)])
def test_a_model_that_reads_a_chat(family, guidance, saved):
    generator, pipeline = opened(saved(family), **SIZE), build_pipeline(family)
    (room,) = generator.spare_tokens(["A"])
    assert gap(run(generator), plain(pipeline, SHOTS, guidance_scale=guidance, **SIZE)) <= 1
    assert generator.identity.generation["guidance"] == guidance
    seen = []
    pipeline.text_encoder.register_forward_pre_hook(
        lambda _module, _inputs, named: seen.append(named["input_ids"].tolist()), with_kwargs=True
    )
    shots = [Shot("A" * (room + extra), 0) for extra in range(3)]
    plain(pipeline, shots, guidance_scale=0, num_inference_steps=1, **SIZE)
    assert seen[0] != seen[1] == seen[2]


@pytest.mark.parametrize(
    ("family", "guidance"), [("sd", 1), ("sdxl", 0), ("sana", 1), ("qwen", 1), ("z_image", 0)]
)
def test_a_negative_prompt_without_guidance_is_refused(family, guidance, saved):
    options = {"negative_prompt": "blurry"}
    assert "would have no effect" in refusal(saved(family), guidance=guidance, **options)
    assert opened(saved(family), guidance=guidance + 2, **options).identity.fingerprint


class Deaf(diffusers.StableDiffusionPipeline):
    def __call__(
        self,
        prompt,
        generator,
        output_type,
        num_inference_steps=2,
        guidance_scale=3.0,
        negative_prompt=None,
        width=None,
        height=None,
    ):
        given = {"generator": generator, "output_type": output_type}
        return super().__call__(prompt, num_inference_steps=num_inference_steps, **given)


def test_an_unknown_class_is_tried_with_the_settings():
    pipeline = Deaf(**build_pipeline("sd").components, requires_safety_checker=False)
    settings = settings_for(guidance=5, negative_prompt="blurry", width=96)
    with pytest.raises(InputError) as caught:
        run(borrow_pipeline(pipeline, settings))
    assert [
        next(word for word in problem.split() if word[0] == "`")
        for problem in caught.value.problems
    ] == ["`width`", "`guidance`", "`negative_prompt`"]
    generator = borrow_pipeline(pipeline, settings_for(steps=None))
    run(generator, SHOTS[:1])
    assert generator.runtime().items() >= {"steps": "2", "guidance": "3.0"}.items()


def test_pixart_with_only_a_sentencepiece_model(saved, tmp_path):
    """As the published tokenizer is."""
    folder = shutil.copytree(saved("pixart"), tmp_path / "model")
    shutil.rmtree(folder / "tokenizer")
    (folder / "tokenizer").mkdir()
    with (folder / "tokenizer" / "spiece.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["two boats at sea", "a boat and two trees"] * 5),
            model_writer=file,
            vocab_size=18,
            hard_vocab_limit=False,
            minloglevel=2,
            **{"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1},
        )
    config = {"tokenizer_class": "T5Tokenizer", "extra_ids": 0}
    (folder / "tokenizer" / "tokenizer_config.json").write_text(json.dumps(config))
    boats, trees = ours(folder, [Shot("two boats", 1), Shot("a tree", 1)])
    assert gap([boats], [trees]) > 1
