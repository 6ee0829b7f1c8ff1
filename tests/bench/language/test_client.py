"""The client, against a mock server."""

import pytest

from hcai_bench.language.client import Completion, LanguageModel, Message, public_name
from hcai_envs import InputError
from support.chat_server import DROP, HANG, TRICKLE, ChatServer, Raw, said

HELLO, KEY = [Message("user", "Hello")], "made-up-key-for-tests"


@pytest.fixture
def server():
    with ChatServer("Hi") as running:
        yield running


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (" Hi\x1b[31m\u202e there\n", Completion("Hi there")),
        ("<think>Hm.\nWell.</think>\nHi", Completion("Hi")),
        (said("<think>Hm", "length"), Completion("", cut_off=True)),
        ("", Completion("")),
        (None, Completion("")),
        (HANG, Completion(failure="no reply in time")),
        (TRICKLE, Completion(failure="no reply in time")),
        (DROP, Completion(failure="no connection")),
        (Raw(500, "It broke"), Completion(failure="HTTP 500")),
        (Raw(429), Completion(failure="HTTP 429")),
        (Raw(400, {"error": {"param": "messages"}}), Completion(failure="HTTP 400")),
        (Raw(200, "<html>"), Completion(failure="not a chat reply")),
        (Raw(200, {"choices": []}), Completion(failure="not a chat reply")),
        (said(["Hi"]), Completion(failure="not a chat reply")),
        pytest.param("a" * 2_100_000, Completion(failure="not a chat reply"), id="huge"),
    ],
)
def test_whatever_the_server_does_there_is_one_request_and_a_completion(server, reply, expected):
    server.reply = reply
    model = LanguageModel(server.url, "small", timeout=0.3 if reply in (HANG, TRICKLE) else 30)
    assert server.requests == []
    assert model.ask(HELLO) == expected
    assert len(server.requests) <= 1


def test_nothing_from_the_environment_is_sent_unasked(server, monkeypatch):
    with ChatServer() as other:
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: Bearer {KEY}")
        for name in ("OPENAI_BASE_URL", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert LanguageModel(server.url + "/chat/completions", "small").ask(HELLO).text == "Hi"
    (request,) = server.requests
    assert request.path == "/v1/chat/completions" and not other.requests
    assert KEY not in repr(request) and "authorization" not in request.headers


def test_a_named_key_goes_only_to_the_named_address_and_never_comes_back(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    model = LanguageModel(server.url, "small", key_variable="MY_KEY")
    with ChatServer() as other:
        for server.reply in (Raw(307, "", [("location", other.url)]), Raw(401, f"Bad key {KEY}"), f"It is {KEY}"):
            reply = model.ask(HELLO)
            assert reply.failure and KEY not in repr(reply) + reply.fix
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"] * 3
    assert not other.requests


def test_a_reasoning_models_settings_are_learned_once(server):
    def reply(request):
        refused = sorted(request.body.keys() & {"max_tokens", "temperature"})
        return Raw(400, {"error": {"param": refused[0]}}) if refused else "Hi"

    server.reply, model = reply, LanguageModel(server.url, "small", max_tokens=77)
    assert [model.ask(HELLO).text, model.ask(HELLO).text] == ["Hi", "Hi"]
    assert len(server.requests) == 4 and server.requests[-1].body["max_completion_tokens"] == 77


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"url": ""}, "must start with"),
        ({"url": f"localhost:{KEY}"}, "must start with"),
        ({"url": f"http://localhost:{KEY}/v1"}, "must start with"),
        ({"url": f"http://me:{KEY}@localhost/v1"}, "no name, password"),
        ({"url": f"http://localhost/v1?key={KEY}"}, "no name, password"),
        ({"key_variable": KEY}, "not the key"),
        ({"url": "http://model.invalid/v1", "key_variable": "MY_KEY"}, "https://"),
        ({"timeout": float("nan")}, "--llm-timeout"),
        ({"name": " "}, "--llm-model"),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_key(server, given, words, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with pytest.raises(InputError, match=words) as refusal:
        LanguageModel(**{"url": server.url, "name": "small"} | given)
    assert KEY not in str(refusal.value)


def test_without_the_extra_the_message_names_it(server, monkeypatch):
    monkeypatch.setattr("hcai_bench.language.client.find_spec", lambda _: None)
    with pytest.raises(InputError, match="extra `text`"):
        LanguageModel(server.url, "small")


def test_a_models_name_keeps_its_publisher_but_not_its_folder():
    names = "org/small", "/home/ann/small.gguf", "C:\\Ann\\small"
    assert list(map(public_name, names)) == ["org/small", "small.gguf", "small"]
