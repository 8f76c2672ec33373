import csv
import json
import unicodedata

import pytest

from arena_bench.protocol.works import name_key


@pytest.mark.parametrize(
    ("slug", "title", "year"),
    [
        ("the-starry-night", "The Starry Night", None),
        ("the-starry-night-1889(1)", "The Starry Night", "1889"),
        ("the-starry-night-1889-2", "The Starry Night", "1889"),
        ("irises(2)", "Irises", None),
        ("composition-8", "Composition 8", None),
        ("composition-viii", "Composition VIII", None),
        ("the-artist-s-room-at-arles", "The Artist's Room at Arles", None),
        ("1888", "1888", None),
        (unicodedata.normalize("NFD", "café"), "Café", None),
    ],
)
def test_wikiart_names(slug, title, year, folder, load):
    root = folder(f"vincent-van-gogh_{slug}.jpg", "zz_top.jpg")
    work, _ = load(root, layout="wikiart")
    assert (work.title, work.artist, work.year) == (title, "Vincent van Gogh", year)
    assert work.id == unicodedata.normalize("NFC", f"vincent-van-gogh_{slug}")


def test_a_wikiart_dump_needs_no_setting_and_its_repeated_titles_keep_their_ids(folder, load):
    names = ("Realism/ann-lee_reeds.jpg", "Ukiyo_e/ann-lee_reeds-1.jpg")
    other_tables = {"classes.csv": "filename,artist,genre\nx,y,z", "log.jsonl": '{"step": 1}'}
    works = load(folder(*names, texts=other_tables))
    found = [(work.id, work.title) for work in works]
    assert found == [("ann-lee_reeds", "Reeds"), ("ann-lee_reeds-1", "Reeds")]


def test_title_first_names_keep_their_spelling_and_take_motifs_by_stem(folder, load):
    stem = "Mont Sainte-Victoire_Paul Cézanne"
    root = folder(f"{stem}.JPG", texts={"motifs.json": json.dumps({stem: ["A hill."]})})
    (work,) = load(root, layout="artwork_artist")
    assert (work.title, work.artist) == ("Mont Sainte-Victoire", "Paul Cézanne")
    assert (work.id, work.motifs) == ("paul-cezanne_mont-sainte-victoire", ("A hill.",))


@pytest.mark.parametrize(
    ("names", "layout", "cause"),
    [
        (["ann-lee_reeds.jpg", "ann-lee_dawn.jpg"], "auto", "could be 'ann-lee' or 'dawn'"),
        (["Realism/reeds_ann.jpg", "Realism/dawn_ann.jpg"], "auto", "ambiguous"),
        (["starry_night_van_gogh.jpg"], "auto", "no sure split"),
        (["starry_night_van_gogh.jpg"], "artwork_artist", "exactly one `_`"),
        (["Realism/ann_reeds.jpg", "Realism/ann_dawn.jpg"], "artwork_artist", "swap"),
        (["arnold-bã¶cklin_isle.jpg"], "wikiart", "garbled"),
        (["ann_pietã\xa0.jpg"], "wikiart", "garbled"),
        (["Ann_Lee/Ann_Lee_1.jpg", "Titian/Titian_2.jpg"], "auto", "has no titles"),
        (["Titian/Titian_2.jpg"], "wikiart", "has no titles"),
        (["ann_reeds.jpg", "IMG_0042.jpg"], "wikiart", "IMG_0042.jpg: the name has a serial"),
        (["ann_reeds.jpg", "cover.jpg"], "wikiart", "cover.jpg: the name needs"),
        (["x/ann_reeds.jpg", "y/ann_reeds.png"], "wikiart", "belongs to two works"),
        (["notes.txt"], "auto", "holds no images"),
    ],
)
def test_names_that_cannot_be_trusted_are_refused(names, layout, cause, folder, refusal):
    assert cause in refusal(folder(*names), layout=layout)


def test_a_title_that_begins_with_an_ellipsis_is_not_a_hidden_file(folder, load):
    works = load(folder("...And After_Bo.jpg", "._Dawn_Bo.jpg"), layout="artwork_artist")
    assert [work.title for work in works] == ["...And After"]


def test_garbled_names_block_only_a_selection_that_may_include_them(folder, load, refusal):
    root = folder("ann-lee_reeds.jpg", "arnold-bocklin_war.jpg", "arnold-bã¶cklin_isle.jpg")
    assert len(load(root, layout="wikiart", artists=("Ann Lee",))) == 1
    assert "garbled" in refusal(root, layout="wikiart", artists=("Arnold Böcklin",))


def test_the_paintings_are_the_same_works_in_every_layout(test_data, folder, load):
    def exact(works):
        return [(work.id, work.title, work.artist) for work in works]

    def letters(works):
        return [(work.id, name_key(work.title), name_key(work.artist)) for work in works]

    expected = load(test_data / "paintings")
    with (test_data / "paintings/collection.csv").open(encoding="utf-8") as file:
        rows = [row | {"file_name": row.pop("file")} for row in csv.DictReader(file)]
    lines = {"metadata.jsonl": "\n".join(map(json.dumps, rows))}
    imagefolder = folder(*(row["file_name"] for row in rows), texts=lines)
    title_first = folder(*(f"{row['title']}_{row['artist']}.jpg" for row in rows))
    wikiart = folder(*(f"Realism/{row['file_name']}" for row in rows))
    assert len(expected) == len(rows)
    assert exact(load(imagefolder)) == exact(expected)
    assert exact(load(title_first, layout="artwork_artist")) == exact(expected)
    assert letters(load(wikiart)) == letters(expected)
