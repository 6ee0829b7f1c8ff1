"""The client for any server that speaks OpenAI's chat API."""

import json
import re
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from importlib.util import find_spec
from threading import Thread
from typing import Any, Literal, NamedTuple

from hcai_bench.language.address import checked_url, is_local, key_for
from hcai_envs.errors import InputError, printable, quote
from hcai_envs.validation import whole_number

MAX_TOKENS = 300
LONGEST_TIMEOUT = 3600  # seconds
LARGEST_RESPONSE = 2_000_000  # bytes
SLOW, UNREACHABLE, MALFORMED = "no reply in time", "no connection", "not a chat reply"
_FIXES = {
    SLOW: "Raise --llm-timeout, or use a faster model.",
    UNREACHABLE: "Check --llm-url, and that the server is running.",
    MALFORMED: "Check --llm-url, which usually ends in /v1.",
    "HTTP 400": "Check --llm-model. The text may also be too long for the model.",
    "HTTP 401": "Put a valid key in an environment variable, and name that with --llm-key-env.",
    "HTTP 403": "Check that --llm-key-env names a key that may use this model.",
    "HTTP 404": "Check --llm-model, and --llm-url, which usually ends in /v1.",
    "HTTP 429": "The server wants fewer requests, or the account has no credit.",
}
# The library would add more from the environment, such as an organisation's id or another service's key.
_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent", "x-stainless-raw-response"}
)
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class Message(NamedTuple):
    """One turn of a chat.

    Attributes:
        role: Who says it.
        content: What they say.
    """

    role: Literal["system", "user", "assistant"]
    content: str


Chat = tuple[Message, ...]


class Completion(NamedTuple):
    """What came of asking a model.

    Attributes:
        text: The reply, without control characters or the model's thoughts. It may be empty.
        cut_off: Whether the server stopped it before its end.
        failure: If there was no reply, a few words on why. They never quote the server.
    """

    text: str = ""
    cut_off: bool = False
    failure: str = ""

    @property
    def fix(self) -> str:
        """A sentence on what to do about the failure."""
        if self.failure.startswith("HTTP 3"):
            return "The server redirects, and a redirect is never followed. Give the final address as --llm-url."
        return _FIXES.get(self.failure, "See the server's own log.")


class Pending:
    """A reply that is on its way. Its deadline holds however slowly the server trickles."""

    def __init__(self, future: Future[Completion], deadline: float) -> None:
        self._future, self._deadline = future, deadline

    def ready(self, timeout: float = 0.0) -> bool:
        """Whether `result` would return at once, after waiting at most this many seconds."""
        wait([self._future], max(min(timeout, self._deadline - time.monotonic()), 0))
        return self._future.done() or time.monotonic() >= self._deadline

    def result(self) -> Completion:
        while not self.ready(LONGEST_TIMEOUT):
            pass
        return self._future.result() if self._future.done() else Completion(failure=SLOW)


class LanguageModel:
    """A model at an address that you name. Making one sends nothing. Threads may share it.

    Args:
        url: The server's address, such as "http://127.0.0.1:8080/v1".
        name: The model's name on that server.
        timeout: How many seconds a whole reply may take.
        key_variable: The environment variable that holds the server's key. Without it, no key is sent.
        max_tokens: The length at which the server cuts a reply off.
    """

    def __init__(
        self, url: str, name: str, timeout: float = 20.0, key_variable: str | None = None, max_tokens: int = MAX_TOKENS
    ) -> None:
        url = checked_url(url)
        if not 0 < timeout <= LONGEST_TIMEOUT:
            raise InputError(f"--llm-timeout must be above 0 and at most {LONGEST_TIMEOUT}; got {quote(timeout)}.")
        self.name, self.timeout = checked_name(name), timeout
        self.max_tokens = whole_number("--llm-max-tokens", max_tokens, 1, 100_000)
        self._key = key_for(url, key_variable)
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": self.max_tokens}
        if find_spec("openai") is None:
            raise InputError('A language model needs the extra `text`. In the repository, run pip install ".[text]".')
        import openai

        transport = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not is_local(url), event_hooks={"request": [self._set_headers]}
        )
        client = openai.OpenAI(base_url=url, api_key="unused", timeout=timeout, max_retries=0, http_client=transport)
        self._completions = client.chat.completions.with_streaming_response

    def ask(self, chat: Sequence[Message]) -> Completion:
        """Wait for a reply. Whatever the server does, this returns within the time-out.

        Args:
            chat: The messages so far.
        """
        return self.begin(chat).result()

    def begin(self, chat: Sequence[Message]) -> Pending:
        """Ask on a thread of its own, and return at once.

        Args:
            chat: The messages so far.
        """
        future: Future[Completion] = Future()
        deadline = time.monotonic() + self.timeout

        def work() -> None:
            try:
                future.set_result(self._complete(chat, deadline))
            except Exception as error:  # its message might quote the server
                future.set_result(Completion(failure=_failure(error)))

        Thread(target=work, daemon=True).start()  # a daemon lets the user quit while a server is stuck
        return Pending(future, deadline)

    def _complete(self, chat: Sequence[Message], deadline: float) -> Completion:
        from openai import BadRequestError

        messages: Any = [message._asdict() for message in chat]
        settings, body = self._settings, bytearray()
        while True:
            try:
                with self._completions.create(model=self.name, messages=messages, **settings) as response:
                    for part in response.iter_bytes():
                        body += part
                        if time.monotonic() > deadline or len(body) > LARGEST_RESPONSE:
                            return Completion(failure=SLOW if len(body) <= LARGEST_RESPONSE else MALFORMED)
                return self._read(body)
            except BadRequestError as error:  # reasoning models take no temperature, and name the length otherwise
                if error.param not in ("temperature", "max_tokens") or error.param not in settings:
                    raise
                renamed = {"max_completion_tokens": self.max_tokens} if error.param == "max_tokens" else {}
                self._settings = settings = {k: v for k, v in settings.items() if k != error.param} | renamed

    def _read(self, body: bytearray) -> Completion:
        try:
            choice = json.loads(body)["choices"][0]
            text = _THOUGHTS.sub("", printable(choice["message"].get("content") or "")).strip()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Completion(failure=MALFORMED)
        if len(self._key) >= 8 and self._key in text:  # a shorter one is a placeholder, and may be a word
            return Completion(failure="the reply held the key")
        return Completion(text, cut_off=choice.get("finish_reason") in ("length", "content_filter"))

    def _set_headers(self, request: Any) -> None:
        for header in set(request.headers) - _HEADERS:
            del request.headers[header]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"


def checked_name(name: str) -> str:
    if not (name := name.strip()) or len(name) > 200 or not name.isprintable():
        raise InputError("--llm-model must be the model's name on its server, in up to 200 characters.")
    return name


def public_name(name: str) -> str:
    """Some servers name a model by its file's path, which a record or a table should not hold."""
    is_path = name.startswith(("/", "~", ".")) or "\\" in name or name.endswith(".gguf")
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if is_path else name


def _failure(error: Exception) -> str:
    from openai import APIStatusError

    if isinstance(error, APIStatusError):
        return f"HTTP {error.status_code}"
    return SLOW if "Timeout" in type(error).__name__ else UNREACHABLE  # the library's, or its transport's in a body
