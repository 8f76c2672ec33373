"""What `protect` reads, and whom it leaves for comparison."""

import shutil
from collections import Counter

import pytest
from PIL import Image

from arena_bench.collection.loading import load_collection
from arena_bench.collection.originals import open_originals
from arena_bench.errors import InputError
from arena_bench.files import bundled
from arena_bench.settings import Settings

STUDIO = bundled("fixtures") / "studio"


@pytest.fixture
def holder(tmp_path):
    def write(*names):
        for name in names:
            path = tmp_path / "holder" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.effect_noise((40, 40), 60).save(path)
        return tmp_path / "holder"

    return write


def load(*protect, collection=("studio",), **options):
    return load_collection(
        Settings(protect=tuple(map(str, protect)), collection=collection, **options)
    )


def protected(works):
    return {work.id: (work.artist, work.title) for work in works if work.protected}


@pytest.mark.parametrize("folder", ["Ann Lee", "Ann_Lee", "ann-lee", "Lee, Ann"])
def test_bare_folders_are_untitled_works_by_the_folders_artist(folder, holder):
    path = holder(f"{folder}/IMG_001.jpg", f"{folder}/2019/IMG_001.JPG", "Bo Park/IMG_001.png")
    works = load(path)
    assert sorted(protected(works).values()) == [("Ann Lee", "")] * 2 + [("Bo Park", "")]
    assert "bo-park_img-001" in protected(works)
    assert len(works) == 3 + 8


def test_one_artists_own_folder(holder):
    path = holder("Ann Lee/a_b.jpg", "Bo Park/1.jpg")
    assert protected(load(path / "Ann Lee")) == {"ann-lee_a-b": ("Ann Lee", "")}


@pytest.mark.parametrize("names", [["1.jpg"], ["1.jpg", "Ann Lee/2.jpg"], ["My pictures/1.jpg"]])
def test_a_picture_of_no_known_artist_is_refused(names, holder):
    with pytest.raises(InputError, match=r"1\.jpg: nothing says whose it is"):
        load(holder(*names))


def test_a_holders_pictures_replace_the_collections_by_that_artist(holder):
    path = holder("Ochre Dottering/IMG_2.jpg")
    shutil.copy(next(STUDIO.glob("old-shade.*")), path / "Ochre Dottering" / "IMG_1.png")
    works = load(path)
    assert len(protected(works)) == 2
    assert "old-shade" not in open_originals(works)


def test_a_collection_or_a_name_can_be_protected(tmp_path):
    assert len(protected(load("studio"))) == 8
    copy = shutil.copytree(STUDIO, tmp_path / "copy")
    assert [work.path.parent for work in load(copy)] == [copy] * 8
    assert protected(load("ringlet", "Slate Gridlow")).keys() == {"long-crossing", "thin-air"}
    with pytest.raises(InputError, match="Did you mean 'Umber Ringlet'"):
        load("Amber Ringlets")


def test_filters_never_drop_a_protected_artist(holder):
    path = holder(*(f"Ann Lee/{n}.jpg" for n in range(9)), "Bo Park/1.jpg")
    works = load(path, artists=("Umber Ringlet",), sample=2)
    assert Counter(work.artist for work in works) == {
        "Ann Lee": 1,
        "Bo Park": 1,
        "Umber Ringlet": 1,
    }
    with pytest.raises(InputError, match="leaves out"):
        load(path, sample=1)


def test_the_default_paintings_are_added_only_to_a_few_artists(holder):
    names = [f"{letter}{'aeiouyae'[n]}ra {letter * 2}ston" for n, letter in enumerate("BCDFGHJK")]
    path = holder(*(f"{name}/1.jpg" for name in names[:7]))
    assert any(work.url for work in load(path, collection=Settings.collection))
    holder(f"{names[7]}/1.jpg")
    assert len(load(path, collection=Settings.collection)) == 8
