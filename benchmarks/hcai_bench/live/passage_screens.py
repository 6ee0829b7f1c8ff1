"""A live game's passages: asking ahead, waiting for the reply, and recording what was shown."""

import time
from collections.abc import Callable, Iterable, Mapping

from hcai_bench.language.client import Chat, Pending
from hcai_bench.live.controls import Controls, find_controls
from hcai_bench.live.machine import Script, State
from hcai_bench.live.passages import FeedbackModel, PassageNote, settle
from hcai_bench.live.screens import Screen
from hcai_envs import InputError, Options
from hcai_envs.records import RecordWriter

_GLANCE = 0.002  # seconds. A longer wait would keep one of the server's few threads from other participants


class Passages:
    def __init__(self, controls: Mapping[str, Controls], model: FeedbackModel | None) -> None:
        self._controls, self._model = controls, model
        self._asked: dict[Chat, Pending] = {}  # kept until it is used, so nobody waits for a second try

    def ask_ahead(self) -> None:
        """The model writes while the person reads."""
        for controls in self._controls.values() if self._model else ():
            self._ask(controls.next_chat())

    def write(
        self, names: Iterable[str], record: RecordWriter, turn: int, waiting: Callable[[], Mapping[str, Screen]]
    ) -> Script[bool]:
        """Set the `passage_text` of these people's controls. Returns whether any has one."""
        passages = {name: passage for name in names if (passage := self._controls[name].passage())}
        replies = {name: self._ask(passage.chat) for name, passage in passages.items()}
        began = time.monotonic()

        def ready(timeout: float) -> bool:
            return all(reply.ready(min(timeout, _GLANCE)) for reply in replies.values() if reply)

        if not ready(0):
            for name in passages:
                self._controls[name].passage_text = ""
            yield State(waiting(), ready=ready)
        ms = round(1000 * (time.monotonic() - began))
        for name, passage in passages.items():
            controls, written = self._controls[name], settle(passage, self._model, replies[name])
            controls.passage_text, seeds = written.text, controls.batch.seeds
            place = {"seat": controls.seat, "row": int(seeds.row[0]), "episode": int(seeds.episode[0]), "turn": turn}
            note = PassageNote.parse(written.model_dump() | place | {"participant": name, "ms": ms})
            record.note(note.model_dump(exclude_none=True))
            self._asked.pop(passage.chat, None)
        return bool(passages)

    def _ask(self, chat: Chat) -> Pending | None:
        if chat and self._model and chat not in self._asked:
            self._asked[chat] = self._model.begin(chat)
        return self._asked.get(chat)


def require_matching(games: Iterable[tuple[str, Options]], model: FeedbackModel | None) -> None:
    """A forgotten address must not quietly turn one condition of a study into another."""
    is_needed = any(find_controls(task).asks_model(options) for task, options in games)
    if is_needed and not model:
        raise InputError("This game's feedback is written by a language model. Give --llm-url and --llm-model.")
    if model and not is_needed:
        raise InputError("No game here asks a language model. Leave --llm-url out, or in phishing set lesson=model.")
