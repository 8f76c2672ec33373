import pytest

from arena_bench.engine.store import Store, image_name
from arena_bench.generators.base import FormerKey, Identity
from arena_bench.protocol.works import Shot
from tests.metrics.pictures import picture

SHOT = Shot("A boat.", 1)
MODEL = Identity("now", {}, {}, former=FormerKey("then", "float16"))


@pytest.mark.parametrize(
    ("runtime", "served"),
    [({"dtype": "float16"}, True), ({"dtype": "float32"}, False), ({}, False)],
)
def test_an_image_under_the_former_key_is_served_only_in_its_own_dtype(tmp_path, runtime, served):
    store = Store(tmp_path)
    earlier = store.save(image_name("then", SHOT), picture(1), 1.0, runtime)
    assert store.image_of(MODEL, SHOT) == (earlier if served else None)


def test_the_present_key_comes_before_the_former(tmp_path):
    store = Store(tmp_path)
    store.save(image_name("then", SHOT), picture(1), 1.0, {"dtype": "float16"})
    present = store.save(image_name("now", SHOT), picture(2), 1.0, {"dtype": "float16"})
    assert store.image_of(MODEL, SHOT) == present
