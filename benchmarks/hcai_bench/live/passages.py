"""Text on a screen that a language model may write, with a template to fall back on."""

import logging
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Literal, NamedTuple

from hcai_bench.language.client import Chat, LanguageModel, Pending, public_name
from hcai_envs.errors import InputError
from hcai_envs.validation import Settings

LONGEST_WAIT = 60  # seconds. The server ends a session that stands still for three minutes
NO_MODEL, EMPTY, TOO_LONG = "no model", "empty", "too long"


class Passage(NamedTuple):
    """Text for the screen that follows a turn.

    Attributes:
        item: The id of what it is about.
        template: What is shown if no model is asked, or if its reply is not used.
        chat: What to ask a model. If it is empty, none is asked. It must say nothing about the person.
        fault: From a reply to a few words on why it may not be shown, or to "" if it may.
        frame: From a reply to the whole text that is shown.
    """

    item: str
    template: str
    chat: Chat = ()
    fault: Callable[[str], str] = lambda _: ""
    frame: Callable[[str], str] = str


class Written(Settings):
    """A passage as it was shown."""

    item: str
    text: str
    written_by: Literal["template", "model"]
    language_model: str | None = None  # the one that was asked
    fallback: str | None = None  # why its reply was not used


class PassageNote(Written):
    """The same, in a record. The row and the episode's number tell a record's episodes apart."""

    kind: Literal["feedback"] = "feedback"
    participant: str
    seat: int
    row: int
    episode: int
    turn: int  # the one that it followed
    ms: int  # how long the person waited for it


class FeedbackModel:
    """Asks one model for all the games of a process. Each chat is sent once, unless its request fails.

    Args:
        model: The model.
    """

    def __init__(self, model: LanguageModel) -> None:
        if model.timeout > LONGEST_WAIT:
            raise InputError(
                f"A participant cannot be kept waiting so long. Give --llm-timeout {LONGEST_WAIT} or less."
            )
        self.name, self._model = public_name(model.name), model
        self._asked: dict[Chat, Pending] = {}
        self._lock = Lock()

    def begin(self, chat: Chat) -> Pending:
        """The reply, which may be on its way or here already.

        Args:
            chat: What to ask.
        """
        with self._lock:
            pending = self._asked.get(chat)
            if pending is None or (pending.ready() and pending.result().failure):
                pending = self._asked[chat] = self._model.begin(chat)
            return pending


def settle(passage: Passage, model: FeedbackModel | None, pending: Pending | None) -> Written:
    """What to show, once any reply is ready."""
    template = Written(item=passage.item, text=passage.template, written_by="template")
    if not (model and pending):
        return template.model_copy(update={"fallback": NO_MODEL}) if passage.chat else template
    reply, name = pending.result(), model.name
    text = " ".join(reply.text.split())
    fault = reply.failure or (TOO_LONG if reply.cut_off else passage.fault(text) if text else EMPTY)
    if not fault:
        return Written(item=passage.item, text=passage.frame(text), written_by="model", language_model=name)
    _warn_once(model, fault, reply.fix if reply.failure else "")
    return template.model_copy(update={"language_model": name, "fallback": fault})


@cache
def _warn_once(model: FeedbackModel, fault: str, fix: str) -> None:
    logging.getLogger(__name__).warning(f"The template was shown in place of a model's reply: {fault}. {fix}".strip())
