import pytest


@pytest.fixture
def by(folder):
    def make(*artists):
        rows = [f'w{n}.jpg,Work {n},"{artist}"' for n, artist in enumerate(artists)]
        table = "\n".join(["file,title,artist", *rows])
        return folder(*(f"w{n}.jpg" for n in range(len(rows))), texts={"collection.csv": table})

    return make


def artists(works):
    return [work.artist for work in works]


@pytest.mark.parametrize("wanted", ["Edith Marsh", "Marsh, Edith", "E. Marsh"])
def test_an_inverted_name_is_turned_round_and_found_either_way(wanted, by, load):
    root = by("Marsh, Edith", "Edith Marsh", "Marsh, Reginald")
    assert artists(load(root, artists=(wanted,))) == ["Edith Marsh"] * 2


def test_a_filter_keeps_every_sure_form_of_a_name(by, load):
    root = by("Van Gogh", "Vincent van Gogh", "Raphael", "Raphael Kirchner")
    kept = load(root, artists=("Vincent van Gogh", "Raphael"))
    assert artists(kept) == ["Van Gogh", "Vincent van Gogh", "Raphael"]


def test_an_alias_gives_the_name_for_prompts_and_filters(by, load):
    root = by("MONET", "Monet, Claude", "5b39c876" * 4, "Christo, Jeanne-Claude")
    aliases = {
        "Monet": "Claude Monet",
        "5b39c876" * 4: "Monet",
        "Christo, Jeanne-Claude": "Christo, Jeanne-Claude",
    }
    assert artists(load(root, aliases=aliases)) == [*["Claude Monet"] * 3, "Christo, Jeanne-Claude"]
    assert len(load(root, aliases=aliases, artists=("Monet",))) == 3


def test_an_alias_of_an_artist_who_is_filtered_out_is_no_error(by, load):
    works = load(by("Monet", "Bo Berg"), aliases={"Monet": "Claude Monet"}, artists=("Bo Berg",))
    assert artists(works) == ["Bo Berg"]


@pytest.mark.parametrize(
    ("aliases", "cause"),
    [
        ({"Monnet": "Claude Monet"}, "who has no work in the collection. Did you mean 'Monet'?"),
        ({"Monet": ""}, "lacks a name"),
        ({"Monet": "Claude Monet", "Claude Monet": "Monet"}, "round in a circle"),
        ({"Monet": "Claude Monet", "monet": "Bo Berg"}, "two artists for 'monet'"),
    ],
)
def test_an_alias_that_cannot_apply_is_refused(aliases, cause, by, refusal):
    assert cause in refusal(by("Monet", "Claude Monet"), aliases=aliases)
