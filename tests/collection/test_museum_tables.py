import pytest

TATE = (
    "id,accession_number,artist,artistRole,artistId,title,dateText,year,thumbnailUrl,url\n"
    '41,A00001,"Marsh, Edith",artist,38,The Weir,1801,1801,http://t.example/A00001_8.jpg,x'
)
TABLES = {
    "semart": ("IMAGE_FILE\tAUTHOR\tTITLE\tDATE\n41.jpg\tMARSH, Edith\tThe Weir\t1801", "41"),
    "nga": (
        "objectid,accessionnum,title,displaydate,attributioninverted,attribution\n"
        '41,1937.1.1,The Weir,1801,"Marsh, Edith",Edith Marsh',
        "41",
    ),
    "painter by numbers": (
        "artist,date,title,in_train,new_filename\nEdith Marsh,1801.0,The Weir,True,41.jpg",
        "41",
    ),
    "met": (
        "Object Number,Object ID,Object Name,Title,Artist Display Name,Object Date\n"
        "1979.486.1,41,Painting,The Weir,Edith Marsh,1801",
        "1979.486.1",
    ),
    "tate by id": (TATE, "41"),
    "tate by accession number": (TATE, "A00001"),
    "tate by thumbnail": (TATE, "A00001_8"),
}
DUTCH = "Bestand;Titel;Maker;Creator\n41.jpg;The Weir;Edith Marsh;A Photographer"
COLUMNS = {"file": "bestand", "title": "Titel", "Artist": "Maker"}


def facts(works):
    return [(work.id, work.title, work.artist, work.year) for work in works]


@pytest.mark.parametrize("museum", TABLES)
def test_a_museums_table_needs_no_setting(museum, folder, load):
    table, image = TABLES[museum]
    works = load(folder(f"images/{image}.jpg", texts={"objects.csv": table}))
    assert facts(works) == [("41", "The Weir", "Edith Marsh", "1801")]


def test_the_splits_of_one_table_are_read_together(folder, load):
    table = TABLES["semart"][0]
    texts = {"semart_train.csv": table, "semart_val.csv": table.replace("41", "42")}
    assert [work.id for work in load(folder("41.jpg", "42.jpg", texts=texts))] == ["41", "42"]


@pytest.mark.parametrize("table", [DUTCH, "Our works\n\n" + DUTCH.replace(";", "\t")])
def test_a_table_that_cannot_be_read_is_named_with_its_columns(table, folder, load, refusal):
    root = folder("41.jpg", texts={"werken.csv": table})
    message = refusal(root)
    assert "werken.csv has no title column (found 'Bestand', 'Titel', 'Maker'" in message
    assert "--arena-columns title=COLUMN" in message
    assert "has no manifest" not in message
    assert facts(load(root, columns=COLUMNS)) == [("41", "The Weir", "Edith Marsh", None)]


def test_a_workbook_beside_the_pictures_is_named(folder, refusal):
    assert "werken.xlsx cannot be read as it is" in refusal(folder("41.jpg", "werken.xlsx"))


def test_chosen_columns_leave_other_collections_readable(folder, load):
    root = folder("41.jpg", texts={"werken.csv": DUTCH})
    assert len(load(root, "studio", columns=COLUMNS)) == len(load("studio")) + 1


def test_chosen_columns_apply_to_json_lines_and_may_swap_the_usual_ones(folder, load):
    line = '{"file_name": "41.jpg", "title": "Edith Marsh", "artist": "The Weir"}'
    root = folder("41.jpg", texts={"metadata.jsonl": line})
    works = load(root, columns={"title": "artist", "artist": "title"})
    assert facts(works) == [("41", "The Weir", "Edith Marsh", None)]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (COLUMNS | {"Artist": "Makr"}, "'Makr' for the artist, but no manifest has it"),
        ({"Maker": "artist"}, "the fields are file, title, artist, id, year"),
        ({"title": "Titel"}, "--arena-columns file=COLUMN"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused(columns, cause, folder, refusal):
    assert cause in refusal(folder("41.jpg", texts={"werken.csv": DUTCH}), columns=columns)
