"""Reading the user's prompts, and whom they ask for."""

import pytest

from arena_bench import limits
from arena_bench.collection.asking import Asking
from arena_bench.collection.prompt_file import read_prompts
from arena_bench.errors import InputError
from arena_bench.protocol.schedule import Schedule
from arena_bench.protocol.works import Work
from arena_bench.settings import Settings

PROMPTS = ('A b c, "bold"; text', "# 1 fan, café")
FILES = {
    "a.txt": '\ufeffA b c, "bold"; text\r\n\r\n # 1 fan, cafe\u0301 \r\nA b c, "bold"; text',
    "b.txt": 'Prompts:\nA b c, "bold"; text\r# 1 fan, café\n',
    "a.csv": 'prompt\n"A b c, ""bold""; text"\n"# 1 fan, café"\n',
    "b.CSV": 'Q3;;\nid;Negative prompt;Prompt\n1;x;"A b c, ""bold""; text"\n2;;\n3;;# 1 fan, café',
    "c.csv": '```csv\nprompt\n"A b c, ""bold""; text"\n# 1 fan, café\n```',
    "a.tsv": 'Text\tseed\nA b c, "bold"; text\t1\n"# 1 fan,\ncafé"\t2\n',
    "a.jsonl": '{"text": "x", "prompt": "A b c, \\"bold\\"; text"}\n{"prompt": "# 1 fan, café"}',
}
REFUSED = [
    ("a.txt", b"\n \n", "holds no prompts"),
    ("a.txt", "A sofa".encode("utf-16"), "not UTF-8"),
    ("a.txt", "A sofa".encode("utf-16-le"), "not text"),
    ("a.txt", b'{"prompt": "A sofa"}', "looks like a table"),
    ("a.txt", b"id,prompt\n1,A sofa", "looks like a table"),
    ("a.txt", b"id\tprompt\n1\tA sofa", "looks like a table"),
    ("a.txt", b"a" * (limits.MAX_PROMPT_CHARACTERS + 1), "line 1 is over the limit"),
    ("a.txt", b"a\nb\nc\nd", "over the limit of 3 rows"),
    ("a.csv", b"A sofa\nA hat", "has no prompt column"),
    ("a.csv", b"id,prompt\n1,A sofa, red", "Put double quotes around"),
    ("a.csv", b"Prompts\nid,caption\n1,A sofa", "line 2 looks like a table"),
    ("a.jsonl", b'{"prompt": "A sofa"}\n{"idea": "A hat"}', "line 2 has no prompt column"),
    ("a.jsonl", b'{"prompt": ["A sofa"]}', "one piece of text"),
    ("a.jsonl", b'{"prompt": "\\ud800"}', "not text"),
]
WORKS = [
    Work("g1", "Sunflowers", "Vincent van Gogh"),
    Work("g2", "The Starry Night", "Vincent van Gogh"),
    Work("t", "Rain, Steam and Speed", "J. M. W. Turner"),
    Work("c", "", "Paul Cézanne"),
    Work("k", "The Kiss", "Gustav Klimt"),
    Work("r", "The Kiss", "Auguste Rodin"),
]
ASKS = {
    "a cat by VAN GOGH": "g",
    "vangogh's bedroom": "g",
    "a cat, vincent van gogh, klimt": "gk",
    "a klimtesque cat": "k",
    "cezanne apples": "c",
    "a cat by the master of aix": "c",
    "paul and vincent at the beach": "",
    "a wood turner at his lathe": "",
    "the wood turner's lathe": "",
    "Turner seascape": "t",
    "a ship by turner": "t",
    "a ship, turner, 4k": "t",
    "a ship in the style of turner": "t",
    "a turner painting of a ship": "t",
    "a ship like Turner would paint": "t",
    "sunflowers in a vase": "",
    "Sunflowers in a vase": "",
    "a field, sunflowers, 4k": "",
    'a poster of "sunflowers"': "g",
    "a cat in the style of sunflowers": "g",
    "a tent on a starry night": "",
    "a cat in Starry Night": "g",
    "the starry night": "g",
    "a cat in the starry night painting": "g",
    "rain, steam and speed, but with a bus": "t",
    "the kiss of the sun on a lake": "",
    "a poster of The Kiss": "kr",
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_prompts(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert read_prompts(tmp_path / name) == PROMPTS


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_a_file_that_could_be_misread_is_refused(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "MAX_PROMPTS", 3)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_prompts(tmp_path / name)


def test_a_prompt_asks_by_a_name_or_a_title_and_not_by_plain_words():
    asking = Asking(Schedule(WORKS, Settings(aliases={"Master of Aix": "Paul Cézanne"})))
    found = {prompt: "".join(sorted(w[0] for w in asking(prompt).values())) for prompt in ASKS}
    assert found == ASKS
