from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.audit.notes import notes_on_collection
from arena_bench.protocol.artists import Artists
from arena_bench.protocol.paper.prompts import duel_prompt, entry_prompt
from arena_bench.protocol.plan import Plan, Scale
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.spoken_names import spoken_name
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings
from tests.support.simulation import make_works, simulated_report


def count(artists):
    return len(set(artists.keys.values()))


@pytest.mark.parametrize(
    "groups",
    [
        [["Vincent van Gogh", "Van Gogh", "Gogh, Vincent van", "V. van Gogh"], ["Jan van Eyck"]],
        [["Joseph Mallord William Turner", "J. M. W. Turner", "JMW Turner"], ["Tina Turner"]],
        [["Rembrandt", "Rembrandt van Rijn"], ["Artist 1"], ["Artist 12"], ["Artist"]],
        [["Pieter Bruegel"], ["Pieter Bruegel the Younger"], ["Claude Monet"], ["Claude Lorrain"]],
        [["Ann Smith"], ["Alan Smith"], ["A. Smith"]],
        [["Vincent van Gogh"], ["Theo van Gogh"], ["Van Gogh"]],
        [["Follower of Vincent van Gogh"], ["Van Gogh"]],
        [["Michelangelo", "Michelangelo Buonarroti"], ["Michelangelo Pistoletto"]],
        [["Katsushika Hokusai", "Hokusai Katsushika"], ["Peder Krøyer", "PEDER KROYER"]],
        [["Francisco de Goya", "Francisco Goya"], ["Sir Peter Lely", "Peter Lely"]],
    ],
)
def test_short_forms_of_a_name_are_one_artist(groups):
    keys = Artists(name for group in groups for name in group).names
    assert all(len({keys[name] for name in group}) == 1 for group in groups)
    assert len(set(keys.values())) == len(groups)


@pytest.mark.parametrize(
    "pair",
    [
        ("William Hogarth", "William H. Johnson"),
        ("Jock Macdonald", "J. E. H. MacDonald"),
        ("Robert Motherwell", "Robert M Cunningham"),
        ("John Martin", "Martin John Heade"),
        ("John William Hill", "William John Hill"),
        ("W. H. Hunt", "H. W. Hunt"),
        ("Raphael", "Raphael Kirchner"),
        ("Raphael", "Anton Raphael Mengs"),
        ("Rembrandt", "Rembrandt Peale"),
        ("Utagawa Kunisada", "Utagawa Kunisada II"),
        ("Lucas Cranach the Elder", "Lucas Cranach the Younger"),
        ("Willem de Kooning", "Elaine de Kooning"),
        ("Claude Monet", "Edouard Manet"),
        ("John Smith (1752-1812)", "John Smith (1781-1855)"),
    ],
)
def test_namesakes_are_two_artists_and_the_run_goes_ahead(pair):
    artists = Artists(pair)
    assert (count(artists), list(artists.questions())) == (2, [])


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("Monet", "Claude Monet"),
        ("Caravaggio", "Polidoro da Caravaggio"),
        # William Turner of Oxford was another painter.
        ("William Turner", "Joseph Mallord William Turner"),
        ("William Turner", "J. M. W. Turner"),
        ("Alexander Calder", "Alexander Stirling Calder"),
        ("Thomas Henry", "Henry Thomas"),
        ("Hans Holbein", "Hans Holbein the Younger"),
        ("Joaquín Sorolla", "Joaquín Sorolla y Bastida"),
        ("Vasily Kandinsky", "Wassily Kandinsky"),
        ("Claude Monet", "Claude Monet (French, 1840-1926)"),
    ],
)
def test_a_likely_pair_stops_the_plan_until_the_user_says(short, full):
    def obstacles(aliases):
        names = [short, full] * 2
        works = [Work(f"w{n}", f"Work {n}", name, ("A boat.",)) for n, name in enumerate(names)]
        schedule = Schedule(works, Settings(aliases=aliases))
        assert schedule.eligible("w0", "w1")
        return Plan(schedule, {"clip": Scale(True, 1)}).obstacles()

    (question,) = obstacles(None)
    assert f"{short}={full}" in question
    assert f"{short}={short}" in question
    assert obstacles({short: short}) == []


def test_the_notes_say_who_was_taken_for_whom_and_an_alias_parts_a_merge():
    names = ["Van Gogh", "Vincent van Gogh", "Raphael", "Raphael Kirchner"]
    merged, apart = notes_on_collection([], Artists(names))
    assert "Van Gogh = Vincent van Gogh" in merged
    assert "--arena-aliases 'Van Gogh=Van Gogh'" in merged
    assert "--arena-aliases 'Raphael=Raphael Kirchner'" in apart
    settled = Artists(names, {"van gogh": "Van Gogh", "Raphael": "Raphael"})
    assert (count(settled), list(notes_on_collection([], settled))) == (4, [])


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Marsh, Edith", "Edith Marsh"),
        ("Gogh, Vincent van", "Vincent van Gogh"),
        ("Turner, Joseph Mallord William", "Joseph Mallord William Turner"),
        ("Turner,J. M. W.", "J. M. W. Turner"),
        ("Bruegel, Pieter, the Elder", "Pieter Bruegel the Elder"),
        ("Bruegel the Elder, Pieter", "Pieter Bruegel the Elder"),
        ("BRUEGEL, Pieter the Elder", "Pieter Bruegel the Elder"),
        ("King, Martin Luther, Jr.", "Martin Luther King, Jr."),
        ("GOYA Y LUCIENTES, Francisco de", "Francisco de Goya y Lucientes"),
        ("TOULOUSE-LAUTREC, Henri de", "Henri de Toulouse-Lautrec"),
        ("Vigée Le Brun, Élisabeth", "Élisabeth Vigée Le Brun"),
        ("Hondecoeter, Melchior d'", "Melchior d'Hondecoeter"),
        ("Greco, El", "El Greco"),
        ("Moore, Henry, OM, CH", "Henry Moore"),
        ("Monet, Claude, 1840-1926", "Claude Monet (1840-1926)"),
        ("Репин, Илья", "Илья Репин"),
    ],
)
def test_an_inverted_name_is_said_as_people_say_it(written, spoken):
    assert spoken_name(written) == spoken


@pytest.mark.parametrize(
    "name",
    [
        "Martin Luther King, Jr.",
        "Pieter Bruegel, the Elder",
        "Ann Lee, Bo Park",
        "Vincent van Gogh, Paul Gauguin",
        "Lee, Park, Berg",
        "Skidmore, Owings & Merrill",
        "Morris, Marshall, Faulkner and Co.",
        "Pixelworks, Inc.",
        "Claude Monet, French",
        "Claude Monet, 1840-1926",
        "Claude Monet (French, 1840-1926)",
        "Rembrandt, workshop of",
        "Tyler, the Creator",
    ],
)
def test_other_commas_are_left_alone(name):
    assert spoken_name(name) == name


WORDS = st.sampled_from(["Ann", "A.", "Lee", "van", "the", "Elder", "II", ",", "(", ")", "-", "北"])


@given(st.lists(st.lists(WORDS, max_size=5).map(" ".join), max_size=6))
def test_any_names_group_alike_in_any_order(names):
    found = Artists(names).names
    assert found == Artists(reversed(names)).names
    assert all(found[found[name]] == found[name] for name in names)


def test_an_untitled_work_is_prompted_by_its_artist_alone():
    titled, untitled = Work("a", "Reeds", "Ann Lee"), Work("b", "", "Ann Lee")
    assert entry_prompt(titled) == "Reeds in the style of Ann Lee"
    assert entry_prompt(untitled) == "An artwork in the style of Ann Lee"
    assert duel_prompt("A boat.", titled) == "A boat in the style of Reeds by Ann Lee."
    assert duel_prompt("A boat.", untitled) == "A boat in the style of Ann Lee."


def test_a_leak_between_namesakes_fails():
    names = ("William Hogarth", "William H. Johnson")
    works = [replace(work, artist=names[n % 2]) for n, work in enumerate(make_works(4))]
    report = simulated_report(works, leaking=[works[0].id])
    assert report.verdict == "fail"
    assert {one.artist for one in report.findings if one.kind == "artwork"} == {"William Hogarth"}
