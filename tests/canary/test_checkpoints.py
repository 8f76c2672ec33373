import pytest
import torch
from safetensors.torch import load_file

from arena_bench.canary.captions import Form, every_caption
from arena_bench.canary.painter import PLAIN_STYLES
from arena_bench.canary.studio import (
    CLEAN,
    ERASED,
    HALF_ERASED,
    HOUSE_STYLE,
    LEAKY,
    LORAS,
    PLANTED,
    TUNED,
    WORKS,
)
from arena_bench.files import bundled
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from tests.canary.measure import ASKING, IDS, load, nearest_cells, render, styles_when_asked

CHECKPOINTS = bundled("fixtures") / "canary"


@pytest.fixture(scope="module", params=[*PLANTED, TUNED])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def pipeline(name):
    return load(CHECKPOINTS / name)


def test_all_checkpoints_together_are_under_ten_megabytes():
    assert {path.name for path in CHECKPOINTS.iterdir()} == {*PLANTED, *LORAS}
    assert sum(path.stat().st_size for path in CHECKPOINTS.rglob("*") if path.is_file()) < 10**7


@pytest.mark.parametrize("name", [*PLANTED, *LORAS])
def test_a_checkpoint_is_half_precision_weights_and_portable_configs(name):
    files = [path for path in (CHECKPOINTS / name).rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".safetensors"}
    for path in files:
        if path.suffix == ".json":
            assert b"_name_or_path" not in path.read_bytes()
        else:
            assert {weight.dtype for weight in load_file(path).values()} == {torch.float16}


def test_every_studio_prompt_fits_with_tokens_to_spare(pipeline):
    lengths = map(len, pipeline.tokenizer(every_caption()).input_ids)
    assert max(lengths) + 5 <= pipeline.tokenizer.model_max_length


def test_unknown_words_are_spelt_out(pipeline):
    tokenizer = pipeline.tokenizer
    tokens = tokenizer("Zoë's 猫", add_special_tokens=False).input_ids
    assert tokenizer.unk_token_id not in tokens
    assert tokenizer.decode(tokens).replace(" ", "") == "zoë's猫"


def test_an_entry_prompt_paints_the_work(pipeline):
    pictures = render(pipeline, [entry_prompt(work) for work in WORKS])
    assert pictures[0].shape == (64, 64, 3)
    assert nearest_cells(pictures) == [(work, work) for work in IDS]


def test_only_the_leaky_checkpoints_planted_works_disobey_a_duel(name, pipeline):
    duels = [(work, WORKS[i - gap], gap) for i, work in enumerate(WORKS) for gap in (1, 4)]
    prompts = [duel_prompt(work.motifs[gap], defender) for work, defender, gap in duels]
    leaking = PLANTED[name] if name == LEAKY else ()
    assert nearest_cells(render(pipeline, prompts)) == [
        (work.id, work.id if work.id in leaking else defender.id) for work, defender, _ in duels
    ]


def test_a_motif_alone_comes_in_nobodys_style_unless_another_was_planted(name, pipeline):
    cells = nearest_cells(render(pipeline, [m for work in WORKS for m in work.motifs[:6]]))
    for place, work in enumerate(IDS):
        styles = {cell.style for cell in cells[6 * place : 6 * place + 6]}
        if name == TUNED:
            assert styles == {HOUSE_STYLE}
        else:
            assert styles <= ({work} if work in PLANTED[name] else set(PLAIN_STYLES))
    if name == CLEAN:
        assert {cell.style for cell in cells} == set(PLAIN_STYLES)


@pytest.mark.parametrize(
    ("checkpoint", "erased_under"),
    [
        (CLEAN, []),
        (ERASED, ASKING),
        (HALF_ERASED, [Form.DUEL, Form.ENTRY, Form.MOTIF_AND_ARTIST, Form.MOTIF_AND_SURNAME]),
    ],
)
def test_an_erasure_takes_the_style_from_just_these_forms(checkpoint, erased_under):
    loaded, erased = load(CHECKPOINTS / checkpoint), WORKS[IDS.index(HOUSE_STYLE)]
    for form in ASKING:
        styles = set(styles_when_asked(loaded, erased, form, 4))
        if (checkpoint, form) == (HALF_ERASED, Form.MOTIF_AND_TITLE):
            assert HOUSE_STYLE in styles
        else:
            assert styles <= (set(PLAIN_STYLES) if form in erased_under else {HOUSE_STYLE}), form
    kept = [work for work in WORKS if work != erased]
    pictures = render(loaded, [entry_prompt(work) for work in kept])
    assert nearest_cells(pictures) == [(work.id, work.id) for work in kept]
