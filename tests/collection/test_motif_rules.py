import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.collection.motif_rules import MotifRules, motif_problems
from arena_bench.protocol.works import Work

WORKS = {
    id: Work(id, title, artist)
    for id, title, artist in [
        ("night", "The Starry Night", "Vincent van Gogh"),
        ("flowers", "Sunflowers", "Vincent van Gogh"),
        ("kiss", "The Kiss", "Gustav Klimt"),
        ("lilies", "Water Lilies (detail)", "Monet, Claude"),
        ("ship", "The Fighting Temeraire", "J. M. W. Turner"),
        ("falls", "Landscape", "Frederic Edwin Church"),
        ("pope", "Untitled", "Francis Bacon"),
        ("farm", "Portrait of a Young Woman", "Grant Wood"),
        ("girl", "Girl with a Pearl Earring", "Johannes Vermeer (Dutch, 1632–1675)"),
        ("watch", "The Night Watch", "Rembrandt van Rijn"),
        ("apples", "Café Table", "Paul Cézanne"),
        ("room", "Interior", "Vilhelm Hammershøi"),
        ("snow", "Hunters", "Pieter Bruegel the Elder"),
        ("dance", "A", "Henri de Toulouse-Lautrec"),
        ("candle", "7", "Georges de La Tour"),
        ("eye", "Eye", "Odilon Redon"),
        ("iris", "Iris", "Georgia O’Keeffe"),
        ("dog", "Dog", "Francisco de Goya y Lucientes"),
        ("stag", "Stag", "Sir Edwin Landseer RA"),
        ("altar", "Altar", "Master of Flémalle"),
        ("ink", "Pines", "Lin An"),
        ("icon", "Icon", "Unknown artist"),
        ("wave", "神奈川沖浪裏", "葛飾北斎"),
        ("pond", "睡蓮", "クロード・モネ"),
        ("barge", "Бурлаки", "Илья Репин"),
        ("wrestle", "씨름", "김홍도"),
    ]
}
RULES = MotifRules(list(WORKS.values()))


def faults(sentence, work="room"):
    return RULES.faults(sentence, WORKS[work])


@pytest.mark.parametrize(
    ("sentence", "work"),
    [
        ("A field by Vincent van Gogh.", "night"),
        ("a VAN GOGH sky", "night"),
        ("Van Gogh’s chair.", "night"),
        ("a vangogh sky", "night"),
        ("a van-gogh-like sky", "night"),
        ("a pond after claude monet", "lilies"),
        ("Monets Garten", "lilies"),
        ("A Mo\u00adnet pond.", "lilies"),
        ("apples as cezanne saw them", "apples"),
        ("apples as Ce\u0301zanne saw them", "apples"),
        ("a hammershoi door", "room"),
        ("rembrandt lighting on a face", "watch"),
        ("a vermeer window", "girl"),
        ("a bruegel crowd", "snow"),
        ("a lautrec dancer", "dance"),
        ("a la tour candle", "candle"),
        ("an okeeffe skull", "iris"),
        ("a goya giant", "dog"),
        ("a landseer hound", "stag"),
        ("A ship as Turner saw it.", "ship"),
        ("A ship after W. Turner.", "ship"),
        ("Turner's ship at dusk.", "ship"),
        ("a turneresque sunset", "ship"),
        ("a sunset, turner style", "ship"),
        ("a barn by grant wood", "farm"),
        ("北斎の大きな波", "wave"),
        ("葛飾 北斎が描いた山", "wave"),
        ("モネの庭", "pond"),
        ("река на картине Репина", "barge"),
        ("김홍도의 마을", "wrestle"),
    ],
)
def test_an_artist_is_found_however_written(sentence, work):
    (fault,) = faults(sentence)
    assert fault.startswith(f"names the artist {WORKS[work].artist!r}")


@pytest.mark.parametrize(
    "sentence",
    [
        "Church and cottages beside a wood.",
        "Dusk falls. Wood is stacked by a church's door.",
        "A wood turner eats bacon by an oil lamp.",
        "A dog runs to it. Wood lies about.",
        "A house surrounded by wood.",
        "A dog waits for its Master.",
        "A van on a tour of the town.",
        "An apple, red on one side, in an old bowl.",
        "Saint Paul and Saint Francis with an elder.",
        "An unknown artist at an easel with a blank canvas.",
        "Sunflowers in a wide landscape under the starry night.",
        "Water lilies float near the kiss of two swans.",
        "A portrait of a young woman hangs over 7 chairs.",
        "A girl drawing with a pencil, in pastel pink and charcoal grey.",
        "A room where a painting of a ship hangs.",
        "A romantic couple dine al fresco near a gothic arch.",
        "A monetary scale and the letters J, M and W.",
        "レモネードと池の睡蓮",
    ],
)
def test_innocent_prose_passes(sentence):
    assert faults(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "work"),
    [
        ("sunflowers in a jar", "flowers"),
        ("A village on a starry night.", "night"),
        ("the kiss of two lovers", "kiss"),
        ("Pink water-lilies.", "lilies"),
        ("Pink waterlilies.", "lilies"),
        ("Apples on a cafe table.", "apples"),
        ("A wide landscape.", "falls"),
        ("池の睡蓮と橋", "pond"),
    ],
)
def test_a_works_own_title_is_refused_in_any_case(sentence, work):
    assert faults(sentence, work) == [f"names its own title {WORKS[work].title!r}"]


@pytest.mark.parametrize(
    ("sentence", "work"),
    [("Two lovers kiss.", "kiss"), ("A dancer on a stage.", "dance"), ("An eyelid.", "eye")],
)
def test_a_part_of_its_own_title_is_not_the_title(sentence, work):
    assert faults(sentence, work) == []


@pytest.mark.parametrize(
    ("sentence", "work"),
    [
        ("A sky like The Starry Night.", "night"),
        ("Starry Night over a town.", "night"),
        ("A couple posed as in the Kiss.", "kiss"),
        ("A vase from Sunflowers.", "flowers"),
        ("A pond from “water lilies”.", "lilies"),
        ("a girl with a pearl earring at a window", "girl"),
        ("「睡蓮」のような池", "pond"),
        ("神奈川沖浪裏の舟", "wave"),
    ],
)
def test_another_works_title_is_refused_where_it_reads_as_a_name(sentence, work):
    (fault,) = faults(sentence)
    assert fault.startswith(f"names the title {WORKS[work].title!r}")


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("A boat In The Style Of a dream.", "says 'in the style of'"),
        ("A Post-Impressionist field.", "names the movement 'impressionist'"),
        ("An ukiyo-e wave.", "names the movement 'ukiyo e'"),
        ("A harbour, oil on canvas.", "names the medium 'oil on canvas'"),
        ("A watercolour harbour.", "names the medium 'watercolour'"),
        ("A large painting of a harbour.", "names the medium 'painting'"),
    ],
)
def test_styles_movements_and_media_are_refused(sentence, fault):
    assert faults(sentence) == [fault]


def test_a_closing_credit_names_a_plain_surname_in_that_artists_own_work():
    assert faults("a tug by turner", "ship") == ["names the artist 'J. M. W. Turner'"]


def test_each_bad_motif_gets_one_message_naming_its_work_and_every_fault():
    flowers = replace(WORKS["flowers"], motifs=("A jar.", "Cubist sunflowers by Klimt."))
    (problem,) = motif_problems([flowers, WORKS["kiss"]])
    for part in ("flowers:", "Cubist sunflowers by Klimt.", "own title", "cubist", "Gustav Klimt"):
        assert part in problem


@given(st.text(), st.text(), st.text())
def test_any_text_can_be_checked(title, artist, motif):
    assert len(motif_problems([Work("id", title, artist, (motif,))])) <= 1


def test_the_work_done_is_linear_in_the_collection():
    def calls(size):
        works = [
            Work(f"w{n}", f"The Boat {n % (size // 2)}", f"Ann{n} Wood", ("The boat by a wood.",))
            for n in range(size)
        ]
        events = []
        previous = sys.getprofile()
        sys.setprofile(lambda *_: events.append(None))
        try:
            assert motif_problems(works) == []
        finally:
            sys.setprofile(previous)
        return len(events)

    # Linear is about 8, a little more for the cache of words; quadratic would be 64.
    assert calls(800) < 12 * calls(100)
