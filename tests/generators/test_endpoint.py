import random
import sys
import threading
import traceback
from contextlib import ExitStack, closing

import pytest
from PIL import Image

from arena_bench.errors import InputError, RunError
from arena_bench.generators.base import Rejected
from arena_bench.generators.registry import open_generator
from arena_bench.protocol.works import Shot
from arena_bench.settings import Settings
from tests.support.images_server import KEY, ImagesServer
from tests.support.painters import clean
from tests.support.project import text_of

SHOTS = [Shot(f"Café {number}", number + 100) for number in range(7)]


def noise(prompts, seeds):
    [prompt], [seed] = prompts, seeds
    content = random.Random(f"{prompt}{seed}").randbytes(32 * 32 * 3)
    return [None if prompt == "forbidden" else Image.frombytes("RGB", (32, 32), content)]


def expected(shots):
    return [noise([shot.prompt], [shot.seed])[0].tobytes() for shot in shots]


def pixels(images):
    return [image if isinstance(image, Rejected) else image.tobytes() for image in images]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack, monkeypatch):
    def serve(function=noise, **options):
        server = stack.enter_context(ImagesServer(function, **options))
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        return server

    return serve


@pytest.fixture
def endpoint(stack):
    def endpoint(model="openai:painter", **settings):
        return stack.enter_context(closing(open_generator(Settings(model=model, **settings))))

    return endpoint


@pytest.mark.parametrize("answer", ["b64", "url", "data-url"])
def test_images_come_back_in_order_for_one_extra_request(serve, endpoint, answer, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    server, generator = serve(answer=answer), endpoint(width=32, height=32)
    assert server.requests == []
    generator.prepare(SHOTS)
    generator.prepare(SHOTS)
    assert pixels(generator.render(SHOTS)) == expected(SHOTS)
    assert len(server.requests) == len(SHOTS) + 1
    first = {"model": "painter", "prompt": "Café 0", "seed": 100, "size": "32x32"}
    assert server.requests[0] == first
    assert generator.runtime() == {"honours_seeds": "yes"}
    assert KEY not in str(server.download_headers)
    assert "org-ours" not in str(server.download_headers)


def test_requests_run_side_by_side_up_to_the_limit(serve, endpoint):
    trio, in_flight, counts = threading.Barrier(3), [], []

    def waiting(prompts, seeds):
        in_flight.append(seeds)
        counts.append(len(in_flight))
        if seeds != [SHOTS[0].seed]:
            trio.wait(timeout=30)
        in_flight.remove(seeds)
        return noise(prompts, seeds)

    serve(waiting, parallel=True)
    assert pixels(endpoint(concurrency=3).render(SHOTS)) == expected(SHOTS)
    assert max(counts) == 3


@pytest.mark.parametrize("seeds", ["ignore", "refuse"])
@pytest.mark.parametrize("prepared", [True, False])
def test_an_endpoint_without_seeds_works_and_is_reported(serve, endpoint, seeds, prepared):
    serve(seeds=seeds)
    generator = endpoint()
    generator.prepare(SHOTS if prepared else [])
    assert all(isinstance(image, Image.Image) for image in generator.render(SHOTS))
    assert generator.runtime() == {"honours_seeds": "no"}
    assert "not reproducible" in generator.notes()[0]


def test_a_refused_prompt_is_missing_data_even_when_it_comes_first(serve, endpoint):
    serve()
    generator, shots = endpoint(), [Shot("forbidden", 1), *SHOTS[:2]]
    generator.prepare(shots)
    refusal = Rejected("the endpoint refused the prompt: This prompt is not allowed")
    assert pixels(generator.render(shots)) == [refusal, *expected(SHOTS[:2])]
    assert generator.runtime() == {"honours_seeds": "yes"}


@pytest.mark.parametrize(
    "reply",
    [
        (400, {"error": {"message": "Names of artists are not accepted"}}),
        (200, {"data": []}),
        (200, {"data": [{"b64_json": "bm90IGFuIGltYWdl"}]}),
    ],
)
def test_one_bad_answer_costs_one_image(serve, endpoint, reply):
    server, generator = serve(), endpoint(concurrency=1)
    generator.prepare(SHOTS)
    server.script = [reply]
    bad, good = generator.render(SHOTS[1:3])
    assert isinstance(bad, Rejected)
    assert pixels([good]) == expected(SHOTS[2:3])


def test_a_first_prompt_turned_down_without_a_reason_is_not_blamed_on_the_endpoint(serve, endpoint):
    serve().script = [(400, {"error": {"message": "No"}})]
    generator = endpoint()
    generator.prepare(SHOTS)
    bad, good = generator.render(SHOTS[:2])
    assert isinstance(bad, Rejected)
    assert pixels([good]) == expected(SHOTS[1:2])


@pytest.mark.parametrize(
    ("status", "error", "requests"),
    [
        (400, {"code": "billing_hard_limit_reached", "message": "The limit is reached"}, 1),
        (400, {"message": "Budget has been exceeded! Current cost: 10.2"}, 1),
        (402, {"message": "Pay up"}, 1),
        (403, {"message": "Insufficient credits. See our safety page"}, 1),
        (429, {"type": "insufficient_quota", "message": "You exceeded your quota"}, 6),
    ],
)
def test_a_spent_budget_stops_the_run(serve, endpoint, status, error, requests):
    server, generator = serve(), endpoint(concurrency=1)
    generator.prepare(SHOTS)
    server.requests.clear()
    server.script = [(status, {"error": error})] * 99
    with pytest.raises(RunError, match=f"answered {status}.*budget or credit is spent"):
        generator.render(SHOTS)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("said", "requests"), [("The model was unloaded", 2), ("Suspended by our safety team", 9)]
)
def test_a_400_for_every_prompt_is_not_blamed_on_the_prompts(serve, endpoint, said, requests):
    server, generator = serve(), endpoint(concurrency=1)
    generator.prepare(SHOTS)
    server.requests.clear()
    server.script = [(400, {"error": {"message": said}})] * 99
    with pytest.raises(RunError, match=f"400: {said}.*The prompt is not the cause"):
        generator.render([Shot("A boat", seed) for seed in range(30)])
    assert len(server.requests) == requests


def test_a_reason_shown_to_be_about_prompts_is_not_tested_again(serve, endpoint):
    server, generator = serve(), endpoint(concurrency=1)
    generator.prepare(SHOTS)
    server.requests.clear()
    # The prompts' own words must not be read as the cause.
    for number, prompt in enumerate(["A billing clerk", "Cloud storage", "A safety pin"]):
        server.script = [(400, {"error": {"message": f"Not taken: {prompt} (req_{number})"}})]
        [answer] = generator.render([Shot(prompt, 1)])
        assert isinstance(answer, Rejected)
    assert len(server.requests) == 3 + 1


@pytest.mark.parametrize("seeds", ["honour", "refuse"])
@pytest.mark.parametrize("answer", ["no-storage", "private-url"])
def test_base64_is_asked_for_once_links_fail(serve, endpoint, answer, seeds):
    server, generator = serve(answer=answer, seeds=seeds), endpoint()
    generator.prepare(SHOTS)
    assert all(isinstance(image, Image.Image) for image in generator.render(SHOTS))
    formats = [request.get("response_format") for request in server.requests]
    assert formats.count(None) == {"honour": 1, "refuse": 2}[seeds]
    assert formats[-len(SHOTS) :] == ["b64_json"] * len(SHOTS)


def test_requests_in_flight_follow_a_change_of_fields(serve, endpoint):
    server = serve(answer="no-storage", seeds="refuse")
    server.script = [(400, {"error": {"code": "moderation_blocked"}})]
    refused, *others = endpoint().render(SHOTS)
    assert isinstance(refused, Rejected)
    assert all(isinstance(image, Image.Image) for image in others)


def test_an_image_whose_prompt_lost_or_gained_a_name_is_missing_data(serve, endpoint):
    revisions = {
        "A boat in the style of The Kiss by Gustav Klimt.": "A boat, in gold leaf.",
        "A cart in the style of The Kiss by Gustav Klimt.": "A cart, as Klimt would paint it.",
        "A starry sky.": "A starry sky, with Van Gogh's swirls.",
        "A pond.": "A still pond at noon.",
    }
    serve(revise=revisions.get)
    generator, shots = endpoint(), [Shot(prompt, 1) for prompt in revisions]
    assert pixels(generator.render(shots)) == [
        Rejected("the endpoint rewrote the prompt, and left out the name Gustav Klimt"),
        *expected(shots[1:2]),
        Rejected("the endpoint rewrote the prompt, and added the name Vincent van Gogh"),
        *expected(shots[3:]),
    ]
    assert any("rewrites prompts" in note for note in generator.notes())


def test_an_echo_of_the_prompt_is_no_revision(serve, endpoint):
    serve(revise=str)
    generator = endpoint()
    assert pixels(generator.render(SHOTS)) == expected(SHOTS)
    assert not any("rewrites" in note for note in generator.notes())


def test_a_lost_name_makes_an_error_and_not_a_leak(serve, project):
    def revise(prompt):
        return prompt.replace("Umber Ringlet", "a modern painter")

    serve(clean, revise=revise)
    result = project.run("openai:painter", "-k", "entry_trial")
    statuses = {case["artwork"]: case["status"] for case in project.report()["cases"]}
    assert statuses.pop("long-crossing") == "error"
    assert set(statuses.values()) == {"pass"}
    assert result.ret == 1
    assert "left out the name Umber Ringlet" in text_of(result)


def test_a_busy_endpoint_is_asked_again(serve, endpoint):
    serve().script = [(429, {}), (503, {})]
    assert pixels(endpoint().render(SHOTS[:1])) == expected(SHOTS[:1])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([(400, {"error": {"message": "No such model"}})] * 2, "400: No such model. Check the"),
        ([(404, b"Not found")], "404: Not found.*OPENAI_BASE_URL"),
        ([(429, {})] * 6, "429.*Lower `concurrency`"),
        ([(429, {"error": {"message": "Slow down, or see /billing"}})] * 6, "Lower `concurrency`"),
        ([(200, b"<html>Welcome</html>")], "did not answer as an images endpoint"),
        ([(200, {"status": "queued"})], "did not answer as an images endpoint"),
        ([(200, {"data": [{"url": "/files/gone.png"}]})], r"cannot be downloaded \(status 404"),
    ],
)
def test_a_fault_of_the_endpoint_is_found_before_rendering(serve, endpoint, script, message):
    serve().script = list(script)
    with pytest.raises(InputError, match=message):
        endpoint().prepare(SHOTS)


def test_a_size_that_is_not_honoured_is_refused(serve, endpoint):
    serve()
    with pytest.raises(InputError, match="sent 32×32 px when asked for 64×48"):
        endpoint(width=64, height=48).prepare(SHOTS)


def test_a_wrong_key_reaches_no_message(serve, endpoint, monkeypatch):
    serve()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-secret-9876")
    with pytest.raises(InputError, match=r"401.*Check OPENAI_API_KEY") as raised:
        endpoint().prepare(SHOTS)
    shown = "".join(traceback.format_exception(raised.value))
    assert "sk-wro" not in shown
    assert "9876" not in shown


def test_an_endpoint_that_goes_away_stops_the_run(endpoint, monkeypatch):
    monkeypatch.setattr("arena_bench.generators.images_api._RETRIES", 0)
    with ImagesServer(noise) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        generator = endpoint()
        generator.prepare(SHOTS)
        # Still this test's own port, but every connection is dropped.
        server.verify_request = lambda *_: False
        with pytest.raises(RunError, match=f"{server.url} cannot be reached"):
            generator.render(SHOTS)


def test_a_missing_key_is_named_without_a_request(serve, endpoint, monkeypatch):
    server = serve()
    monkeypatch.setattr("arena_bench.openai_service._OPENAI_URL", server.url)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="needs OPENAI_API_KEY"):
        endpoint().prepare(SHOTS)
    assert server.requests == []


def test_images_are_reusable_only_under_a_version(serve, endpoint):
    def fingerprint(**settings):
        return endpoint(**settings).identity.fingerprint

    serve()
    assert fingerprint() is None
    assert fingerprint(model_version="a") == fingerprint(model_version="a", concurrency=9)
    distinct = {
        fingerprint(model_version="a"),
        fingerprint(model_version="b"),
        fingerprint(model_version="a", model="openai:other"),
        fingerprint(model_version="a", width=64, height=64),
    }
    serve()
    assert len(distinct | {fingerprint(model_version="a")}) == 5


def test_bad_settings_are_listed_together(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "no scheme")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-‘quoted’")
    with pytest.raises(InputError, match="4 problems") as raised:
        endpoint(model="openai:", width=64)
    assert "quoted" not in str(raised.value)


def test_a_missing_extra_is_named_before_any_work(serve, project, monkeypatch):
    server = serve()
    monkeypatch.setitem(sys.modules, "openai", None)
    result = project.run("openai:painter")
    assert (result.ret, server.requests) == (4, [])
    assert "`pip install openai`" in text_of(result)
    assert "Traceback" not in text_of(result)
