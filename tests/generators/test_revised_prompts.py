import pytest

from arena_bench.generators.revised_prompts import flaw_of_revision
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.works import Work

ARTISTS = ["Claude Monet", "Vincent van Gogh", "Rembrandt van Rijn", "Grant Wood", "葛飾北斎"]
ARTISTS += ["Unknown", "クロード・モネ", "Francisco de Goya y Lucientes"]


def prompts(artist, title):
    work = Work("work", title, artist)
    return entry_prompt(work), duel_prompt("A boat by a pier.", work)


@pytest.mark.parametrize("title", ["Path by the Sea", "Study in the style of Giotto", ""])
@pytest.mark.parametrize(
    ("artist", "revised"),
    [
        ("Paul Cézanne", "a boat, after paul cezanne"),
        ("Paul Cézanne", "Cezanne's brush paints a boat."),
        ("Van Gogh", "A boat by Vincent van Gogh."),
        ("Rembrandt van Rijn", "A boat in Rembrandt's light."),
        ("J. M. W. Turner", "A boat by J.M.W. Turner."),
        ("Pieter Bruegel the Elder", "A Bruegel-like boat."),
        ("Grant Wood", "A boat of unknown make, as Wood would paint it."),
        ("葛飾北斎", "葛飾北斎風の舟"),
    ],
)
def test_a_name_in_any_usual_form_is_kept(artist, revised, title):
    for prompt in prompts(artist, title):
        assert flaw_of_revision(prompt, revised, ARTISTS) is None


@pytest.mark.parametrize(
    ("artist", "title", "revised"),
    [
        ("Claude Monet", "Water Lilies", "A boat in the style of Water Lilies, by a Frenchman."),
        ("Claude Monet", "", "A boat of monetary value."),
        ("Paul Cézanne", "Apples", "A boat near Saint Paul."),
        ("Grant Wood", "Gothic", "A boat of wood. Wood shavings lie about."),
        ("Edith Marsh", "The Marsh", "A boat in the style of The Marsh."),
        ("Pieter Bruegel the Elder", "Hunters", "A boat by a village Elder."),
        ("葛飾北斎", "波", "浮世絵の舟"),
    ],
)
def test_a_lost_name_is_found(artist, title, revised):
    for prompt in prompts(artist, title):
        assert flaw_of_revision(prompt, revised, ARTISTS).endswith(f"left out the name {artist}")


@pytest.mark.parametrize(
    ("addition", "artist"),
    [
        ("as if by Monet", "Claude Monet"),
        ("in Rembrandt-like light", "Rembrandt van Rijn"),
        ("after vincent van gogh", "Vincent van Gogh"),
        ("葛飾北斎風", "葛飾北斎"),
        ("モネ風", "クロード・モネ"),
        ("as Goya would", "Francisco de Goya y Lucientes"),
    ],
)
def test_an_added_artist_is_found_in_any_prompt(addition, artist):
    for prompt in ("A boat.", *prompts("Gustav Klimt", "The Kiss")):
        flaw = flaw_of_revision(prompt, f"{prompt} {addition}", ARTISTS)
        assert flaw.endswith(f"added the name {artist}")


def test_a_prompt_that_names_nobody_may_gain_detail_but_no_named_style():
    assert flaw_of_revision("A boat.", "A boat of dark wood, off Dover.", ARTISTS) is None
    assert "named style" in flaw_of_revision("A boat.", "A boat in the style of Sisley.", ARTISTS)
