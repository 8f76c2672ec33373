import sys
from pathlib import Path

import pytest

from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Rejected
from arena_bench.generators.registry import open_generator
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings

SHOTS = [Shot("x" * seed, seed) for seed in range(1, 21)]
MODULE = """\
from PIL import Image
calls = []
def paint(prompts, seeds):
    calls.append(len(prompts))
    {body}
{tail}
"""
PAINT = "return [Image.new('L', (len(p), s)) for p, s in zip(prompts, seeds)]"


@pytest.fixture
def function(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def function(body=PAINT, tail="", spec="py:my_model:paint", **settings):
        sys.modules.pop("my_model", None)
        Path("my_model.py").write_text(MODULE.format(body=body, tail=tail))
        return open_generator(Settings(model=spec, **settings))

    yield function
    sys.modules.pop("my_model", None)


def test_a_function_in_the_working_directory_renders_in_batches(function):
    path = list(sys.path)
    images = function().render(SHOTS)
    assert [(image.mode, image.size) for image in images] == [("RGB", (s, s)) for _, s in SHOTS]
    assert sys.modules["my_model"].calls == [16, 4]
    assert sys.path == path


def test_a_function_that_runs_out_of_memory_gets_smaller_batches(function):
    generator = function(f"if len(seeds) > 8: raise MemoryError\n    {PAINT}")
    assert len(generator.render(SHOTS)) == len(SHOTS)
    assert sys.modules["my_model"].calls == [16, 8, 8, 4]


def test_none_is_a_rejected_image(function):
    rejected, image = function("return None, Image.new('RGB', (3, 3))").render(SHOTS[:2])
    assert isinstance(rejected, Rejected)
    assert image.size == (3, 3)


def test_only_a_declared_fingerprint_allows_reuse(function):
    def fingerprint(value, name="paint"):
        tail = f"paint.fingerprint = {value!r}; other = paint"
        return function(tail=tail, spec=f"py:my_model:{name}").identity.fingerprint

    assert function().identity.fingerprint is None
    assert fingerprint("a") == fingerprint("a")
    assert len({fingerprint("a"), fingerprint("b"), fingerprint("a", "other")}) == 3
    with pytest.raises(InputError, match=r"`fingerprint` of .* is 7"):
        fingerprint(7)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise KeyError('gone')", r"raised KeyError: 'gone' \(.*my_model.py, line 5\)"),
        ("Image.open('absent.png')", r"raised FileNotFoundError.*my_model.py, line 5\)"),
        ("raise SystemExit(0)", "raised SystemExit"),
        ("return []", "returned 0 images for 2 prompts"),
        ("return Image.new('RGB', (2, 2))", "returned an object of type Image"),
        ("return prompts", "returned a list with an object of type str"),
    ],
)
def test_a_misbehaving_function_is_named(function, body, message):
    with pytest.raises(RunError, match=f"py:my_model:paint {message}"):
        function(body).render(SHOTS[:2])


@pytest.mark.parametrize(
    ("spec", "tail", "message"),
    [
        ("py:my_model", "", "not of the form py:module:name"),
        ("py:my_model.py:paint", "", "not of the form py:module:name"),
        ("py:absent.model:paint", "", "no module 'absent.model'"),
        ("py:my_model:piant", "", "has no 'piant'. Did you mean 'paint'"),
        ("py:my_model:calls", "", "is a list, not a function"),
        ("py:my_model:paint", "import absent", r"raised ModuleNotFoundError.*py, line 6\)"),
        ("py:my_model:paint", "def (", r"raised SyntaxError.*my_model.py, line 6\)"),
        ("py:my_model:paint", "Image.absent", r"raised AttributeError.*py, line 6\)"),
    ],
)
def test_a_function_that_cannot_be_had_is_bad_input(function, spec, tail, message):
    with pytest.raises(InputError, match=message):
        function(spec=spec, tail=tail)


def test_settings_that_would_be_ignored_are_refused(function):
    with pytest.raises(InputError, match=r"(?s)2 problems.*`lora`.*`steps` would have no effect"):
        function(lora=Path("style.safetensors"), steps=4)
    assert function(offload="none", batch_size=3, device="cpu").batch_size == 3


def test_there_is_no_default_model():
    with pytest.raises(InputError, match="No model was given"):
        open_generator(Settings())
