import json
import unicodedata

import pytest

from arena_bench import limits

HEADER = "file,title,artist,year\n"
ROWS = 'a.jpg,"Dawn, Harbour",Zoë Lind,1872\nb.png,神奈川沖浪裏,葛飾北斎,\n'
CLEAN = HEADER + ROWS
FACTS = [("a", "Dawn, Harbour", "Zoë Lind", "1872"), ("b", "神奈川沖浪裏", "葛飾北斎", None)]
JSON_LINES = (
    '{"file_name": "a.jpg", "title": "Dawn, Harbour", "artist": "Zo\\u00eb Lind", "year": 1872}\n\n'
    '{"file_name": "b.png", "title": "神奈川沖浪裏", "artist": "葛飾北斎", "year": NaN, "x": [1]}'
)


def facts(artworks):
    return [(work.id, work.title, work.artist, work.year) for work in artworks]


def delimited(mark):
    return CLEAN.replace(",", mark).replace(f'"Dawn{mark} Harbour"', "Dawn, Harbour")


SAVED_FORMS = {
    "clean": CLEAN,
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "separator hint": "sep=;\n" + delimited(";"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "classic mac": CLEAN.replace("\n", "\r"),
    "header case": " File , TITLE,Artist Name,Year\n" + ROWS,
    "spaces": HEADER + 'a.jpg , "Dawn,  Harbour", Zoë\xa0Lind ,1872\n' + ROWS.splitlines()[1],
    "empty rows": "\n,,,\n" + HEADER + ",,,\n" + ROWS + "\n \n",
    "title row": 'Our "best" works; by title, artist\n\n' + delimited(";"),
    "trailing delimiters": HEADER + ROWS.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("b.png", HEADER + "b.png"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "line break in a cell": CLEAN.replace(", H", ",\nH"),
    "windows paths": CLEAN.replace("a.jpg", ".\\A.JPG"),
    "no suffixes": CLEAN.replace(".jpg", "").replace(".png", ""),
    "data frame": ",file,title,artist,year\n0,"
    + ROWS.replace("b.png", "1,b.png").replace("1872", "1872.0"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_spreadsheet_reads_as_the_clean_one(form, folder, load):
    root = folder("a.jpg", "b.png", texts={"collection.csv": SAVED_FORMS[form]})
    assert facts(load(root)) == FACTS
    assert load(root / "collection.csv") == load(root)


@pytest.mark.parametrize(
    ("manifest", "text", "images"),
    [
        ("metadata.jsonl", JSON_LINES, ""),
        ("train/metadata.csv", CLEAN.replace("file", "file_name"), "train/"),
        ("train_info.csv", "filename,title,artist,date\n" + ROWS, "train/"),
        (
            "MetObjects.csv",
            "\ufeffObject ID,Title,Artist Display Name,Object Date\n"
            + SAVED_FORMS["no suffixes"].removeprefix(HEADER),
            "images/",
        ),
    ],
    ids=["imagefolder", "split", "painter-by-numbers", "met"],
)
def test_other_manifests_give_the_same_works(manifest, text, images, folder, load):
    assert facts(load(folder(f"{images}a.jpg", f"{images}b.png", texts={manifest: text}))) == FACTS


def test_every_split_of_an_imagefolder_is_read_with_its_motifs(folder, load):
    texts = {
        "train/metadata.csv": "file_name,title,artist,id\n1.jpg,Dawn,Ann,dawn",
        "test/metadata.csv": "file_name,title,artist,id\n1.jpg,Dusk,Bo,dusk",
        "test/motifs.json": json.dumps({"dusk": ["A moon."]}),
    }
    works = load(folder("train/1.jpg", "test/1.jpg", texts=texts))
    found = [(work.id, work.path.parent.name, work.motifs) for work in works]
    assert found == [("dawn", "train", ()), ("dusk", "test", ("A moon.",))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (CLEAN.encode("cp1252", "replace"), "Save it as UTF-8"),
        ("", "is empty"),
        (HEADER, "lists no works"),
        (CLEAN.replace("title", "text"), "no title column (found 'file', 'text'"),
        (CLEAN.replace("file", "link"), "no file column"),
        (CLEAN.replace("year", "Title"), "more than one title column"),
        (CLEAN.replace('"', ""), "line 2 has more cells"),
        (CLEAN.replace('"', "").replace("1872", ""), "line 2 has more cells"),
        (HEADER + "a.jpg,Dawn, Harbour,Bo\nb.png,Dusk,Bo", "line 2: the year is 'Bo'"),
        (CLEAN.replace('Harbour"', "Harbour"), "line 2 is not valid CSV"),
        (CLEAN.replace("神奈川沖浪裏", " "), "line 3: the title is missing"),
        (CLEAN.replace("神奈川沖浪裏", "#N/A"), "line 3: the title is missing"),
        (CLEAN.replace("神奈川沖浪裏", "??????"), "line 3: the title '??????' is garbled"),
        (CLEAN.replace("ë", "Ã«"), "line 2: the artist 'ZoÃ« Lind' is garbled"),
        (CLEAN.replace("Zoë Lind", "5b39c876" * 4), "is a code"),
        (CLEAN.replace("Zoë Lind", "Arnold Bã¶Cklin"), "'Arnold Bã¶Cklin' is garbled"),
        (CLEAN.replace("Zoë", "Jo√£o"), "'Jo√£o Lind' is garbled"),
        (CLEAN.replace("Zoë Lind", "Ann|Bo"), "is a list"),
        (CLEAN.replace("a.jpg", ""), "line 2: no file is named"),
        (CLEAN + "c.jpg,Noon,Bo,", "line 4: there is no image 'c.jpg'"),
        (CLEAN + "a.jpg,Noon,Bo,", "The id 'a' belongs to two works"),
        (HEADER + ROWS.splitlines()[0], "b.png is not in collection.csv"),
    ],
    ids=lambda value: value[:30] if "\n" not in str(value) and isinstance(value, str) else "",
)
def test_a_faulty_manifest_is_refused_with_its_cause(text, cause, folder, refusal):
    message = refusal(folder("a.jpg", "b.png", texts={"collection.csv": text}))
    assert "collection.csv" in message
    assert cause in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (JSON_LINES.replace('"year"', '"title"', 1), "line 1 has the key 'title' twice"),
        (JSON_LINES.replace('"葛飾北斎"', '["A", "B"]'), "line 3: the artist must be one piece"),
        (JSON_LINES.replace('"葛飾北斎"', "22"), "the artist '22' is a code"),
        (JSON_LINES[:-1], "line 3 is not valid JSON"),
        (f"[{JSON_LINES}]", "holds a JSON list"),
        ('{"file_name": "a.jpg", "text": "a harbour"}', "no title or artist column"),
    ],
    ids=range(6),
)
def test_faulty_json_lines_are_refused_with_their_cause(text, cause, folder, refusal):
    assert cause in refusal(folder("a.jpg", "b.png", texts={"metadata.jsonl": text}))


@pytest.mark.parametrize(
    "title", ["«Irmã»", "NESTLÉ’S", "Грачи", "می‌خواهم", "D'où ? Où ?", "1814", "Nan", "🌻 Nº 5"]
)
def test_unusual_titles_are_not_taken_for_faults(title, folder, load):
    (work,) = load(folder("a.jpg", texts={"collection.csv": f"{HEADER}a.jpg,{title},Bo,"}))
    assert work.title == title


def test_a_decomposed_file_name_is_found_and_gives_a_composed_id(folder, load):
    on_disk = unicodedata.normalize("NFD", "café.jpg")
    (work,) = load(folder(on_disk, texts={"collection.csv": f"{HEADER}café.jpg,Dawn,Bo,"}))
    assert (work.id, work.path.exists()) == ("café", True)


def test_a_bare_name_that_fits_two_images_is_not_guessed(folder, refusal):
    root = folder("x/a.jpg", "y/a.jpg", "b.png", texts={"collection.csv": CLEAN})
    assert "'a.jpg' could be" in refusal(root)


def test_hidden_files_reports_and_looping_links_are_not_works(folder, load):
    extras = ("._a.jpg", "__MACOSX/a.jpg", ".git/x.png", "out/images/x.png")
    root = folder("a.jpg", "b.png", *extras, texts={"collection.csv": CLEAN})
    (root / "loop").symlink_to(root)
    assert facts(load(root, out=root / "out")) == FACTS


def test_a_shortlist_in_its_own_folder_points_into_a_larger_store(folder, load):
    shortlist = {"short/list.csv": f"{HEADER}../all/a.jpg,Dawn,Bo,"}
    root = folder("all/a.jpg", "all/b.jpg", texts=shortlist)
    assert [work.path for work in load(root / "short")] == [root / "all/a.jpg"]


def test_which_manifest_is_meant_is_never_guessed(folder, load, refusal):
    root = folder("a.jpg", "b.png", texts={"metadata.csv": CLEAN, "metadata.jsonl": JSON_LINES})
    assert "several manifests" in refusal(root)
    assert facts(load(root / "metadata.jsonl")) == FACTS
    assert "Save it as collection.csv" in refusal(folder("a.jpg", "collection.xlsx"))
    assert "is one image" in refusal(root / "a.jpg")


def test_a_manifest_past_the_size_limit_is_refused_unread(folder, refusal):
    root = folder("a.jpg", texts={"collection.csv": b"\xff"})
    with (root / "collection.csv").open("ab") as file:
        file.truncate(limits.MAX_MANIFEST_BYTES + 1)
    assert "over the limit of 64 MiB" in refusal(root)


def test_too_many_works_are_refused(folder, load, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKS", 2)
    root = folder("a.jpg", "b.png", texts={"collection.csv": CLEAN})
    assert len(load(root)) == 2
    assert "limit of 2 works together" in refusal(root, root / "collection.csv")
    assert "limit of 2 rows" in refusal(folder(texts={"collection.csv": CLEAN + ROWS}))
    assert "limit of 2 images" in refusal(folder("a.jpg", "b.jpg", "c.jpg"))
