import pytest

USUAL = [
    f"Realism/{stem}.jpg"
    for stem in ("ann-lee_the-weir-1889", "ann-lee_the-ford", "ann-lee_low-tide", "bo-park_a-mill")
]


def facts(works, stem):
    return [(work.title, work.artist) for work in works if work.id == stem]


@pytest.mark.parametrize(
    ("slug", "title"),
    [
        ("not_detected_212144", ""),
        ("not_detected_212144(1)", ""),
        ("not_detected_235960-1910", ""),
        ("not-detected-259700", ""),
        ("not-identified-12", ""),
        ("unknown-title(3)", ""),
        ("untitled-no-5-1960", ""),
        ("-1910", ""),
        ("untitled-blue-field-1960", "Untitled Blue Field"),
        ("unknown-woman", "Unknown Woman"),
        ("scarlet_pastorale", "Scarlet Pastorale"),
    ],
)
def test_a_placeholder_is_no_title(slug, title, folder, load):
    works = load(folder(*USUAL, f"Realism/ann-lee_{slug}.jpg"))
    assert facts(works, f"ann-lee_{slug}") == [(title, "Ann Lee")]


def test_a_folder_of_untitled_works_alone_is_usable(folder, load):
    names = [f"{artist}_not_detected_{n}.jpg" for artist in ("a", "b", "c", "d") for n in (1, 2)]
    assert [work.title for work in load(folder(*names), layout="wikiart")] == [""] * 8


@pytest.mark.parametrize("title", ["Untitled", "[title not known]", "Sans titre", "Untitled #4"])
def test_a_manifest_may_say_that_a_work_is_untitled(title, folder, load):
    (work,) = load(folder("a.jpg", texts={"collection.csv": f"file,title,artist\na,{title},Bo"}))
    assert work.title == ""


def test_one_picture_in_two_style_folders_is_one_work(folder, load, refusal, picture):
    root = folder(*USUAL, "Symbolism/ann-lee_the-ford.jpg")
    first, second = root / USUAL[1], root / "Symbolism/ann-lee_the-ford.jpg"
    picture().save(first)
    for copy in (picture(), picture().resize((96, 64))):
        copy.save(second)
        assert [work.path for work in load(root) if "ford" in work.id] == [first]
    picture("another").save(second)
    assert "belongs to two works" in refusal(root)


@pytest.mark.parametrize(
    ("slug", "shown"),
    [("cy-roeâ\xa0", "Cy Roeâ"), ("cã\xady-roe", "Cãy Roe"), ("cy-rÃ¶e", "cy rÃ¶e")],
)
def test_a_garbled_artist_stops_only_himself_until_an_alias_names_him(
    slug, shown, folder, load, refusal
):
    root = folder(*USUAL, f"Symbolism/{slug}_waves.jpg")
    assert len(load(root, artists=("Ann Lee",))) == 3
    assert f"--arena-aliases '{shown}=NAME'" in refusal(root)
    (work,) = load(root, aliases={shown: "Cy Roe"}, artists=("Cy Roe",))
    assert (work.title, work.artist) == ("Waves", "Cy Roe")
