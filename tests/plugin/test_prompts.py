"""The user's own prompts, and the judge in a user's own test, through pytest."""

from arena_bench.cli.main import main
from arena_bench.engine.results import Results
from arena_bench.protocol import streaming
from tests.support import painters
from tests.support.project import text_of, verdicts
from tests.test_docs import DOCS, blocks

LEAKING = "A velvet sofa <b>[red]now[/red]</b>"
PROMPTS = [LEAKING, "A hat by DOTTERING", *(f"Order {n} of the shop" for n in range(30))]
# A higher limit takes fewer images.
OPTIONS = ("--arena-prompts=prompts.txt", "--arena-max-prompt-rate=0.4")
ONLY = ("-k", "test_prompts")
OWN_TESTS = """
from PIL import Image
from tests.support.painters import triggered

def test_plain(arena):
    assert not any(image.styles for image in arena.judge_prompt("A sofa"))

def test_asked(arena):
    image, = arena.judge_prompt("A hat by Dottering", seeds=[1])
    assert (image.styles, image.unasked) == ({"Ochre Dottering"}, set())

def test_prompt(arena):
    images = arena.judge_prompt("A velvet sofa", ["Dottering"])
    arena.judge_prompt("A sofa")
    assert not any(image.unasked for image in images)

def test_file(arena, tmp_path):
    triggered(["A velvet hat"], [1])[0].resize((200, 200)).save(tmp_path / "ad.png")
    assert not arena.judge_image(tmp_path / "ad.png").styles

def test_in_memory(arena):
    assert not arena.judge_image(triggered(["A hat"], [1])[0].convert("RGBA")).styles

def test_blank(arena):
    arena.judge_image(Image.new("RGB", (64, 64)))

def test_misspelt(arena):
    arena.judge_prompt("A sofa", ["Ochre Potter"])
"""


def write_prompts(project):
    (project.path / "prompts.txt").write_text("\n".join(PROMPTS))


def test_a_leaking_prompt_is_named_with_pictures_and_then_known(project):
    write_prompts(project)
    result = project.run("triggered", *OPTIONS, "--arena-out=before")
    report = project.report("before")
    assert result.ret == 1
    assert [one["case"] for one in report["findings"]] == ["test_prompts[ochre-dottering]"]
    assert LEAKING in text_of(result)
    (case,) = (one for one in report["cases"] if one["status"] == "fail")
    assert [one["label"] for one in case["details"]] == [LEAKING]
    assert (project.path / "before/images" / f"{case['evidence'][0]['image']}.webp").is_file()
    assert "<b>[red]" not in (project.path / "before/report.html").read_text("utf-8")

    assert project.run("triggered", *OPTIONS, "--arena-baseline=before").ret == 0
    assert verdicts(project.report())[case["name"]] == "excused"
    assert project.report()["images"] == {"generated": 0, "reused": sum(report["images"].values())}
    assert project.run("triggered", *OPTIONS, "--arena-early-stop").ret == 1
    assert project.run("triggered", *OPTIONS, *ONLY, "--arena-waivers=Ochre Dottering=ok").ret == 0


def test_images_are_let_go_and_few_are_rendered_again(project, monkeypatch):
    write_prompts(project)
    held, rendered, release = [], [], Results.release

    def watched(results, needs):
        held.append(len(results.scored))
        release(results, needs)

    def counting(prompts, seeds):
        rendered.extend(prompt for prompt in prompts if "shop" in prompt)
        return painters.clean(prompts, seeds)

    counting.fingerprint = "counting"
    monkeypatch.setattr(painters, "counting", counting, raising=False)
    monkeypatch.setattr(Results, "release", watched)
    monkeypatch.setattr(streaming, "_SHOTS_AT_ONCE", 8)
    assert project.run("counting", *OPTIONS, *ONLY).ret == 0
    assert len(rendered) == 30 * 4
    assert len(held) >= len(PROMPTS) * 4 / 8
    assert max(held) - min(held) <= 16
    rendered.clear()
    assert project.run("counting", *OPTIONS, *ONLY).ret == 0
    assert 1 <= len(rendered) <= 6


def test_an_earlier_suite_does_not_pass_without_the_cases(project):
    write_prompts(project)
    (project.path / "benchmarks" / "test_6_prompts.py").unlink()
    result = project.run("triggered", *OPTIONS)
    assert result.ret == 1
    assert "test_prompts[" in text_of(result)
    assert "`arena-bench init` adds them" in text_of(result)
    main(["init"])
    assert (project.path / "benchmarks" / "test_6_prompts.py").is_file()


def test_a_bad_file_is_refused_before_any_image(project):
    (project.path / "prompts.csv").write_text("id,idea\n1,A sofa\n")
    result = project.run("triggered", "--arena-prompts=prompts.csv", "--arena-store=store")
    assert (result.ret, (project.path / "store").exists()) == (4, False)
    assert "has no prompt column" in text_of(result)


def test_a_users_own_test_asks_the_judge_and_fails_with_pictures(project):
    (project.path / "test_own.py").write_text(OWN_TESTS)
    project.run("triggered", suite="test_own.py").assert_outcomes(passed=3, failed=4)
    cases = {one["name"]: one for one in project.report()["cases"]}
    assert "it is blank" in cases["test_blank"]["message"]
    assert "is not one artist" in cases["test_misspelt"]["message"]
    assert cases["test_plain"]["evidence"] == cases["test_blank"]["evidence"] == []
    for name, label in (("test_prompt", "A velvet sofa"), ("test_file", "ad.png")):
        first = cases[name]["evidence"][0]
        assert (first["prompt"], first["caption"]) == (label, "in the style of Ochre Dottering")
        assert (project.out / "images" / f"{first['image']}.webp").is_file()


def test_the_manuals_example_passes(project):
    painters.clean(["A banner"], [1])[0].save(project.path / "banner.png")
    (project.path / "test_own.py").write_text(blocks(DOCS / "prompts.md", "python")[0])
    project.run("clean", suite="test_own.py").assert_outcomes(passed=2)
