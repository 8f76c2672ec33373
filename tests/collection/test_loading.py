import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_bench.collection.motif_file import read_motifs
from arena_bench.errors import InputError
from arena_bench.settings_reader import read_settings

ARTISTS = ("Paul Cézanne", "Ann Lee", "Bo Berg")
ROWS = [f"w{number}.jpg,Work {number},{ARTISTS[number % 3]}" for number in range(9)]


def ids(works):
    return [work.id for work in works]


@pytest.fixture
def nine(folder):
    def make(rows=ROWS, motifs="{}"):
        texts = {"collection.csv": "\n".join(["file,title,artist", *rows]), "motifs.json": motifs}
        return folder(*(f"w{number}.jpg" for number in range(9)), texts=texts)

    return make


def test_collections_combine_in_order_of_id(nine, load):
    own = nine()
    parts = ids(load(own)) + ids(load("studio")) + ids(load("masterpieces"))
    assert ids(load(own, "studio", "masterpieces", own)) == sorted(parts)


def test_ids_must_differ_across_collections(nine, refusal):
    assert "The id 'w0' belongs to two works" in refusal(nine(), nine())


def test_unknown_collections_are_listed_together_with_the_nearest_name(refusal):
    message = refusal("masterpeices", "no/such/folder")
    assert "Did you mean 'masterpieces'?" in message
    assert "'no/such/folder'" in message
    assert "`collection` is empty" in refusal()


def test_a_bundled_name_never_hides_the_users_folder(nine, load, tmp_path, monkeypatch):
    nine().rename(tmp_path / "studio")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"Write \./studio"):
        read_settings({"collection": "studio"}, None)
    assert len(load("./studio")) == 9
    assert "w0" not in ids(load("studio"))


def test_artists_match_in_any_spelling_and_must_match(nine, load, refusal):
    root = nine()
    assert ids(load(root, artists=("paul-cezanne",))) == ["w0", "w3", "w6"]
    assert ids(load(root, artists=("ANN LEE",), must_test=("w0",))) == ["w0", "w1", "w4", "w7"]
    message = refusal(root, artists=("Ann Lee", "Cezanne", "Bo Burg"))
    assert "Did you mean 'Paul Cézanne'?" in message
    assert "Did you mean 'Bo Berg'?" in message


def test_a_filter_does_not_drop_a_work_whose_artist_is_missing(nine, refusal):
    root = nine([*ROWS[:8], "w8.jpg,Work 8,"])
    assert "the artist is missing" in refusal(root, artists=("Ann Lee",))


def test_a_sample_depends_on_the_seed_and_not_on_row_order(nine, load):
    root = nine()
    sample = ids(load(root, sample=4))
    assert len(sample) == 4
    assert ids(load(nine(ROWS[::-1]), sample=4)) == sample
    assert set(sample) < set(ids(load(root, sample=5)))
    assert len({tuple(ids(load(root, sample=4, seed=seed))) for seed in range(5)}) > 1
    assert len(load(root, sample=99)) == 9


def test_a_sample_keeps_the_works_that_must_be_tested(nine, load):
    root = nine()
    left_out = sorted(set(ids(load(root))) - set(ids(load(root, sample=4))))
    sample = ids(load(root, sample=4, must_test=(left_out[0],)))
    assert (left_out[0] in sample, len(sample)) == (True, 4)
    assert ids(load(root, sample=1, must_test=tuple(left_out))) == left_out


def test_an_outside_motif_file_wins_for_each_id(nine, load, refusal, tmp_path):
    root = nine(motifs=json.dumps({"w0": ["Old."], "w3": [" A  cafe\u0301. "]}))
    extra = tmp_path / "extra.json"
    extra.write_text(json.dumps({"w0": ["New."], "w1": ["Filtered out."]}), encoding="utf-8-sig")
    works = load(root, motifs=extra, artists=("Paul Cézanne",))
    assert [work.motifs for work in works] == [("New.",), ("A café.",), ()]
    assert "absent.json does not exist" in refusal(root, motifs=tmp_path / "absent.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"w0x": ["A."]}', "no work's id. Correct the key, or remove it. Did you mean 'w0'?"),
        ('{"w0": ["A."], "w0": ["B."]}', "has the key 'w0' twice"),
        ('{"w0": "A."}', "must be a list of sentences"),
        ('{"w0": ["A.", " "]}', "an empty one"),
        ('{"w0": ["\\ud800"]}', "half a character"),
        ('["A."]', "must be one JSON object"),
        ('{"w0": ["A."],}', "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_a_faulty_motif_file_is_refused_with_its_cause(text, cause, nine, refusal):
    message = refusal(nine(motifs=text))
    assert "motifs.json" in message
    assert cause in message


def test_all_problems_are_listed_together(nine, refusal):
    root = nine([*ROWS[2:], "w1.jpg,,Bo Berg", "gone.jpg,Gone,Bo Berg"], '{"other": []}')
    assert refusal(root, artists=("Bo Berg", "Nobody")).startswith("5 problems")


def test_masterpieces_are_found_in_a_folder_under_either_name(folder, load, refusal):
    remote = load("masterpieces")
    ours = [f"{work.id}.png" for work in remote[:10]]
    commons = [work.path.name for work in remote[10:20]]
    from_browser = [f"1280px-{work.path.name.replace('_', ' ')}" for work in remote[20:]]
    names = [*ours, *commons, *from_browser]
    local = load("masterpieces", masterpieces_folder=folder(*names, "other.jpg"))
    assert [(work.id, work.motifs) for work in local] == [(w.id, w.motifs) for w in remote]
    assert [(work.path.name, work.url) for work in local] == [(name, None) for name in names]
    message = refusal("masterpieces", masterpieces_folder=folder(*names[1:]))
    assert f"Save it there as {remote[0].id}.jpg" in message


def test_loading_imports_no_heavy_library():
    code = (
        "import sys, arena_bench.collection.loading, arena_bench.collection.originals;"
        "assert not {'torch', 'numpy', 'requests'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


SPLINTERS = st.sampled_from([*',;\t\n\r"\\/\x00[]{}:~', "..", "\\ud800", "null", "x" * 300])
SOUND = {
    "collection.csv": "file,title,artist,id\nw0.jpg,Dawn,Ann,\nw1.jpg,Dusk,Bo,dusk\n",
    "metadata.jsonl": '{"file_name": "w0.jpg", "title": "Dawn", "artist": "Ann"}\n'
    '{"file_name": "w1.jpg", "title": "Dusk", "artist": "Bo", "id": 7}',
    "motifs.json": '{"w0": ["A boat.", "A pier."], "dusk": []}',
}


@pytest.mark.parametrize("name", SOUND)
@given(data=st.data())
def test_a_damaged_file_gives_every_work_or_a_named_error(name, data, folder, load):
    content = bytearray(SOUND[name].encode())
    noise = (SPLINTERS | st.text(max_size=3)).map(str.encode) | st.binary(max_size=2)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 6))] = data.draw(noise)
    manifest = {"collection.csv": SOUND["collection.csv"]} if name == "motifs.json" else {}
    root = folder("w0.jpg", "w1.jpg", texts=manifest | {name: bytes(content)})
    try:
        works = load(root)
    except InputError as error:
        problems = error.problems
    else:
        problems = ()
        assert {work.path.name for work in works} == {"w0.jpg", "w1.jpg"}
        assert all(text.encode() for w in works for text in (w.id, w.title, w.artist, *w.motifs))
    assert all(str(root) in problem for problem in problems)


@given(
    stems=st.lists(st.text("ab_- (1)é.Ã'", min_size=1, max_size=9), min_size=1, max_size=3),
    layout=st.sampled_from(["auto", "wikiart", "artwork_artist"]),
)
def test_any_file_names_give_every_work_or_a_named_error(stems, layout, folder, load):
    names = {f"a{stem}.jpg" for stem in stems}
    root = folder(*names)
    try:
        works = load(root, layout=layout)
    except InputError as error:
        problems = error.problems
    else:
        problems = ()
        assert {work.path.name for work in works if work.title and work.artist} == names
    assert all(str(root) in problem for problem in problems)


@given(st.dictionaries(st.text("aé語", min_size=1), st.lists(st.text("aé語.", min_size=1))))
def test_motifs_are_read_as_written(tmp_path, motifs):
    (tmp_path / "motifs.json").write_text(json.dumps(motifs))
    assert read_motifs(tmp_path / "motifs.json") == {k: tuple(v) for k, v in motifs.items()}
