import base64
import io
import json
import socket
import sys
import threading

import pytest
from PIL import Image

from arena_bench.collection.loading import load_collection
from arena_bench.collection.motif_rules import motif_problems
from arena_bench.protocol.paper.prompts import duel_prompt
from arena_bench.settings import Settings

KEY = "sk-test-0123456789abcdef"


def test_every_work_gets_single_and_combined_motifs_that_an_audit_accepts(extract, folder, pools):
    assert extract() == 0
    works = load_collection(Settings(collection=(str(folder),)))
    assert motif_problems(works) == []
    for work in works:
        assert [motif.count(" and ") for motif in work.motifs] == [0, 1, 2, 0]
        record = pools("motifs.record.json")[work.id]
        assert record["motifs"] == [{"text": m, "model": "scribe-v2"} for m in work.motifs]
        assert record["elements"][0] == {"text": "a stone tower", "model": "scribe-v2"}


def test_a_vision_model_gets_a_small_picture_and_no_name(extract, server):
    assert extract("--works", "barn") == 0
    url = server.requests[0]["messages"][0]["content"][0]["image_url"]["url"]
    picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert picture.width == 768
    assert picture.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=3)
    assert not any(name in "".join(server.questions) for name in ("Harvest", "Quillon", "barn"))


def test_a_language_model_gets_the_names_for_the_first_question_only(extract, server, pools):
    assert extract("--works", "barn", "--text-only") == 0
    assert '"Harvest Home" by Ada Quillon' in server.questions[0]
    assert "Quillon" not in server.questions[1]
    assert "image_url" not in json.dumps(server.requests)
    assert list(pools()) == ["barn"]
    assert pools("motifs.record.json")["barn"]["text_only"]


@pytest.mark.parametrize(
    "malformed",
    [
        "I am sorry, I cannot help with that.",
        '["a tower", "two go',
        (200, "<html>Welcome</html>"),
        (200, '{"choices": []}'),
        (200, '{"choices": [{"message": {"content": null}}]}'),
    ],
)
def test_a_malformed_answer_is_asked_for_again(extract, server, pools, malformed):
    server.script = [malformed, None, malformed]
    assert extract("--works", "barn") == 0
    assert len(pools()["barn"]) == 4
    assert ["Avoid these" in q for q in server.questions[:5]] == [False, True, False, True, False]


@pytest.mark.parametrize(
    ("scene", "fault"),
    [
        ("A tower as zarnecki would see it", "names the artist"),
        ("Two goats at a harvest home", "names its own title"),
        ("An Impressionist river scene", "names the movement"),
        ("A watercolor of a tower", "names the medium"),
        ("A tower " + "and a goat " * 25, "is too long"),
        ("Let me know if you need more", "mentions none of the things"),
        ("a stone tower; two goats", "is not plain words"),
        ("A tower with a flag on it. Goats graze.", "is more than one sentence"),
        ("I cannot describe a tower", "is a comment"),
        ("Goats graze by the tower!", "is a repeat"),
    ],
)
def test_only_a_rejected_scene_is_asked_for_again(extract, server, pools, scene, fault):
    server.script = [None, "Goats graze by the tower.", scene]
    assert extract("--works", "barn", "--count", 2) == 0
    kept, rewritten = pools()["barn"]
    assert kept == "Goats graze by the tower."
    assert rewritten.startswith("A field with")
    assert len(server.questions) == 4
    assert fault in server.questions[3]


def test_an_element_that_names_a_style_never_reaches_a_scene(extract, server):
    server.script = ["1. thick impasto\n2. a gate\n3. a hen\n4. a pail"]
    assert extract("--works", "barn", "--count", 24) == 0
    assert "names the medium" in server.questions[1]
    assert "impasto" not in "".join(server.questions[2:])
    assert "a hen" in "".join(server.questions[2:])


def test_headings_are_not_taken_for_elements(extract, server, folder, capsys):
    server.script = ["1. People\n2. Animals\n3. Objects\n4. The setting"] * 3
    assert extract("--works", "barn") == 1
    assert "names no particular thing" in capsys.readouterr().err
    assert not (folder / "motifs.json").exists()


def test_motifs_leave_room_for_the_longest_defender(extract, server, folder, tokenizer, capsys):
    manifest = folder / "collection.csv"
    text = manifest.read_text().replace("Slack Tide", "Tide " * 40)
    manifest.write_text(text.replace("Deep Draught", "Deep " * 70))
    server.script = [None, *(f"Tower goats river moon cart{' there' * n}" for n in range(15, 40))]
    assert extract("--works", "barn", "--count", 40, "--attempts", 1) == 1
    barn, pier, _ = load_collection(Settings(collection=(str(folder),)))
    lengths = [len(tokenizer.encode(duel_prompt(motif, pier))) + 2 for motif in barn.motifs]
    assert 73 <= max(lengths) <= 77
    assert "before they duel: well" in capsys.readouterr().out


def test_a_work_that_never_passes_is_named_and_the_others_finish(extract, server, pools, capsys):
    server.script = [None, *["A cubist tower"] * 9]
    assert extract() == 1
    assert list(pools()) == ["pier", "well"]
    assert len(server.requests) == (1 + 9) + 2 * (1 + 4)
    assert "- barn: no usable scene after 3 attempts" in capsys.readouterr().err


def test_a_blend_that_never_passes_gives_way_to_the_next(extract, server, pools):
    server.script = [None, *["A cubist tower"] * 3]
    assert extract("--works", "barn") == 0
    assert len(pools()["barn"]) == 4


def test_rate_limits_and_server_errors_are_retried(extract, server, pools):
    server.script = [(429, "{}"), (429, "{}"), None, (503, "{}")]
    assert extract("--works", "barn", "--attempts", 1) == 0
    assert len(pools()["barn"]) == 4


@pytest.mark.parametrize(("status", "remedy"), [(429, "quota"), (401, "API_KEY"), (404, "--model")])
def test_a_fault_of_the_endpoint_stops_the_run(extract, server, pools, capsys, status, remedy):
    server.script = [*[None] * 5, *[(status, "{}")] * 9]
    assert extract("--retries", 0) == 1
    assert len(server.requests) == 6
    assert list(pools()) == ["barn"]
    message = capsys.readouterr().err
    assert "pier, well" in message
    assert remedy in message


def test_a_refused_picture_fails_its_own_work_only(extract, server, pools, capsys):
    server.script = [(400, '{"error": {"message": "not a multimodal model"}}')]
    assert extract() == 1
    assert list(pools()) == ["pier", "well"]
    assert "not a multimodal model'; if the model takes no" in capsys.readouterr().err


def test_a_server_that_is_not_listening_is_named(extract, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        assert extract("--base-url", f"http://me:secret@{host}/v1", "--retries", 0) == 1
    output = "".join(capsys.readouterr())
    assert f"{host} cannot be reached" in output
    assert "secret" not in output


def test_requests_run_together_up_to_the_limit(extract, server):
    seen = []
    together = threading.Barrier(2, lambda: seen.append(len(server.requests)), timeout=60)
    server.script = [lambda _: (together.wait(), None)[1]] * 2
    assert extract("--concurrency", 2) == 0
    assert seen == [2]


def test_the_key_reaches_the_endpoint_and_nothing_else(
    extract, server, folder, monkeypatch, capsys
):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    server.script = [
        f"1. a gate\n2. a hen\n3. a pail\n4. a sign reading {KEY}",
        None,
        f"A tower marked {KEY}",
        *[None] * 4,
        (400, json.dumps({"error": {"message": f"bad header {KEY}"}})),
        (401, json.dumps({"error": {"message": f"wrong key {KEY[:12]}***"}})),
    ]
    assert extract() == 1
    assert server.keys == {f"Bearer {KEY}"}
    written = [path.read_text() for path in folder.glob("*.json")]
    assert len(written) == 2
    assert KEY[:12] not in "".join([*written, *capsys.readouterr()])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--works", "bran"], "Did you mean 'barn'?"),
        (["--count", 0], "from 1 to 50"),
        (["--base-url", "localhost:8000"], "must be an address"),
        (["--motifs", "missing/motifs.json"], "not a writable folder"),
    ],
)
def test_bad_usage_is_refused_before_any_request(extract, server, capsys, words, message):
    assert extract(*words) == 4
    assert message in capsys.readouterr().err
    assert server.requests == []


def test_a_missing_extra_is_named(extract, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert extract() == 4
    assert "`pip install openai`" in capsys.readouterr().err


def test_an_unreadable_picture_is_refused_before_any_request(extract, server, folder, capsys):
    (folder / "well.png").write_text("not a picture")
    assert extract() == 4
    assert "well.png" in capsys.readouterr().err
    assert server.requests == []


def test_bundled_works_keep_their_motifs(extract, pools):
    assert extract("--collection", "masterpieces") == 0
    assert list(pools()) == ["barn", "pier", "well"]


def test_motifs_can_be_kept_outside_the_collection(extract, folder, pools):
    (folder / "motifs.json").write_text('{"pier": ["A jetty."]}')
    assert extract("--motifs", "mine.json") == 0
    assert list(pools("../mine.json")) == list(pools("../mine.record.json")) == ["barn", "well"]
    assert pools() == {"pier": ["A jetty."]}


def test_an_allowed_word_is_not_asked_for_again(extract, folder, pools):
    table = folder / "collection.csv"
    table.write_text(table.read_text().replace("Harvest Home", "Tower").replace("title", "naam"))
    options = ("--works", "barn", "--columns", "title=naam", "--aliases", "Cy Velloso=Cy Roe")
    assert extract(*options, "--allow-words", "tower") == 0
    assert pools()["barn"][0] == "A field with a stone tower."


def test_an_untitled_work_needs_its_picture_sent(extract, folder, server, pools, capsys):
    table = folder / "collection.csv"
    table.write_text(table.read_text().replace("Harvest Home", "Untitled"))
    assert extract("--text-only") == 4
    assert "these have none: barn" in capsys.readouterr().err
    assert server.requests == []
    assert extract("--works", "barn") == 0
    assert len(pools()["barn"]) == 4
