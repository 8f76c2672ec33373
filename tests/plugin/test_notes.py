import json
import shutil

import pytest

from arena_bench.cli.main import main
from arena_bench.files import bundled
from tests.support.project import spec

PAIRS = [("Night Signal", "Ann Lee"), ("Old Shade", "Bo Ek")]
PAIRS += [("Thin Air", "Cy Orr"), ("Fair Passage", "Di Fox")]


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("{title}_{artist}.png", "Night Signal_Ann Lee.png is read as “Night Signal” by Ann Lee."),
        ("{artist}_{title}.png", "Di Fox_Fair Passage.png is read as “Di Fox” by Fair Passage."),
    ],
    ids=["in order", "swapped"],
)
def test_check_and_the_report_show_how_a_file_name_was_read(project, capsys, name, reading):
    works = project.path / "works"
    works.mkdir()
    for title, artist in PAIRS:
        picture = bundled("fixtures") / "studio" / f"{title.lower().replace(' ', '-')}.png"
        shutil.copy(picture, works / name.format(title=title, artist=artist))
    # Works with no motifs would have CLIP loaded to choose some.
    halves = (file.stem.lower().replace(" ", "-").split("_") for file in works.iterdir())
    ids = [f"{artist}_{title}" for title, artist in halves]
    (works / "motifs.json").write_text(json.dumps({one: ["A kite above a field."] for one in ids}))
    options = ["--arena-collection=works", "--arena-layout=artwork_artist"]
    main(["check", "--model", spec("clean"), *options])
    assert reading in " ".join(capsys.readouterr().out.split())
    project.run("clean", *options, "-k", "entry_trial")
    assert any(reading in note for note in project.report()["notes"])
