from dataclasses import replace
from itertools import combinations

import pytest
from PIL import Image, ImageDraw

from arena_bench.collection import originals
from arena_bench.collection.artwork import Artwork
from arena_bench.collection.images import load_image
from arena_bench.collection.originals import open_originals
from arena_bench.collection.thumbprints import same_picture
from arena_bench.errors import InputError
from arena_bench.files import cache_folder


@pytest.fixture
def artwork(tmp_path):
    def save(name, image, **options):
        image.save(tmp_path / name, **options)
        return Artwork(name, name, "Ann", path=tmp_path / name)

    return save


def test_a_rerun_decodes_only_what_changed(artwork, picture, monkeypatch):
    works = [artwork(name, picture(name)) for name in ("a.png", "b.png")]
    first = open_originals(works)
    decoded = []
    monkeypatch.setattr(originals, "load_image", lambda p: decoded.append(p.name) or load_image(p))
    assert open_originals(works) == first
    artwork("b.png", picture("repainted"))
    second = open_originals(works)
    assert decoded == ["b.png"]
    assert second["b.png"].digest != first["b.png"].digest
    assert not same_picture(second["b.png"].thumbprint, first["b.png"].thumbprint)


def test_a_damaged_or_unwritable_cache_changes_nothing(artwork, picture, monkeypatch):
    works = [artwork("a.png", picture())]
    expected = open_originals(works)
    (memo,) = cache_folder().glob("thumbprints*/*")
    memo.write_bytes(memo.read_bytes()[:-9])
    assert open_originals(works) == expected
    monkeypatch.setenv("ARENA_CACHE", str(memo))
    assert open_originals(works) == expected


def test_all_problems_are_listed_together(artwork, picture):
    cut, gone = artwork("cut.jpg", picture("cut")), artwork("gone.jpg", picture("gone"))
    cut.path.write_bytes(cut.path.read_bytes()[:-60])
    gone.path.unlink()
    with pytest.raises(InputError) as raised:
        open_originals([cut, gone, artwork("a.png", picture()), artwork("b.tif", picture())])
    damaged, missing, twins = raised.value.problems
    assert "cut.jpg is damaged" in damaged
    assert "gone.jpg is missing" in missing
    assert "'a.png' and 'b.tif' have the very same picture" in twins


def flat_pictures():
    for left, colour in [(8, "red"), (14, "red"), (40, "red"), (8, "green"), (8, "wheat")]:
        image = Image.new("RGB", (64, 64), "beige")
        ImageDraw.Draw(image).ellipse((left, 20, left + 12, 32), fill=colour)
        yield image


@pytest.mark.parametrize("source", ["flat", "studio", "paintings"])
def test_copies_match_and_other_works_do_not(source, request, artwork, load):
    if source == "flat":
        works = [artwork(f"{n}.png", image) for n, image in enumerate(flat_pictures())]
    else:
        works = load(
            source if source == "studio" else request.getfixturevalue("test_data") / source
        )
    prints = {name: original.thumbprint for name, original in open_originals(works).items()}
    assert all(len(thumbprint) < 600 for thumbprint in prints.values())
    assert not any(same_picture(a, b) for a, b in combinations(prints.values(), 2))
    for work in works:
        smaller = load_image(work.path).reduce(2)
        copy = artwork(f"copy of {work.id}.jpg", smaller, quality=75)
        assert same_picture(prints[work.id], open_originals([copy])[copy.id].thumbprint), work.id


@pytest.mark.parametrize("text", ["", "AAAA", "é"])
def test_what_is_not_a_thumbprint_matches_nothing(text, artwork, picture):
    (original,) = open_originals([artwork("a.png", picture())]).values()
    assert not same_picture(original.thumbprint, text)


@pytest.mark.parametrize(
    ("name", "image", "cause"),
    [
        ("white.png", Image.new("RGB", (640, 480), "white"), "is blank"),
        ("teal.jpg", Image.new("RGB", (333, 333), "teal"), "is blank"),
        ("clear.png", Image.new("RGBA", (640, 480)), "is blank"),
        ("dot.png", Image.new("RGB", (1, 1)), "only 1 × 1 pixels"),
        ("icon.png", Image.linear_gradient("L").resize((16, 16)), "only 16 × 16 pixels"),
        ("strip.png", Image.linear_gradient("L").resize((900, 2)), "only 900 × 2 pixels"),
    ],
)
def test_what_a_failed_download_leaves_is_refused(name, image, cause, artwork):
    with pytest.raises(InputError, match=f"{name}.* {cause}"):
        open_originals([artwork(name, image)])


def test_near_monochromes_by_different_artists_are_usable(artwork, picture):
    def white_on_white(name):
        return picture(name).convert("L").point(lambda level: 240 + level // 32)

    works = [replace(artwork(f"{n}.png", white_on_white(n)), artist=n) for n in ("Ann", "Bo", "Cy")]
    first, second, _ = open_originals(works).values()
    # Their levels alone would not tell them apart.
    assert same_picture(first.thumbprint, second.thumbprint)


@pytest.mark.parametrize("source", ["studio", "paintings"])
def test_a_rescaled_copy_is_refused_under_another_artist_only(source, request, artwork, load):
    works = load(source if source == "studio" else request.getfixturevalue("test_data") / source)
    copies = [
        artwork(f"copy of {work.id}.jpg", load_image(work.path).reduce(2), quality=75)
        for work in works
    ]
    own = [replace(copy, artist=work.artist) for copy, work in zip(copies, works, strict=True)]
    assert len(open_originals([*works, *own])) == 2 * len(works)
    with pytest.raises(InputError) as raised:
        open_originals([*works, *copies])
    for work, problem in zip(works, raised.value.problems, strict=True):
        assert problem.startswith(
            f"{work.id!r} by {work.artist} and 'copy of {work.id}.jpg' by Ann"
        )


def test_fine_textures_that_shrink_to_one_flat_colour_are_not_copies(artwork):
    def weave(size):
        image = Image.new("L", (size, size), 200)
        image.putpixel((size // 2, size // 2), 190)
        return image

    blue = Image.merge("RGB", [weave(600).point(lambda level: level - 5), *[weave(600)] * 2])
    works = [artwork("a.png", weave(512)), replace(artwork("b.png", blue), artist="Bo")]
    assert set(open_originals(works)) == {"a.png", "b.png"}
