"""What the screens of every task of trials share: answering with a confidence, advising and deciding."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from hcai_bench.live.controls import Outcome, TurnControls
from hcai_bench.live.inputs import Choice, Entry, Form, Number, Option, Pick, Prompt
from hcai_bench.live.views import Fact, View, sentence_case
from hcai_envs.trials import AI, ASK, PERSON, Sight, TrialBatch, TrialOptions, encode_answer
from hcai_envs.trials.codes import ANSWERING, DECIDING
from hcai_envs.trials.scene import Said, answers_in

_KEEP, _SHOW = "k", "s"  # options have the letters A to J
Trials = TypeVar("Trials", bound=TrialBatch)


class Named(NamedTuple):
    """An option. Its key is the first letter of its label.

    Attributes:
        label: A short name, such as "A".
        words: What it is. It may be the label again.
    """

    label: str
    words: str

    @property
    def in_full(self) -> str:
        return sentence_case(self.words) if self.label == self.words else f"{self.label}: {self.words}"


class TrialControls(TurnControls[Trials]):
    """A subclass names the options and describes a trial. This asks for the answers."""

    @abstractmethod
    def choices(self) -> Sequence[Named]:
        """The current trial's options."""

    @abstractmethod
    def trial_view(self) -> View:
        """The current trial. Its cards should include `answer_cards`."""

    @abstractmethod
    def ended_view(self) -> View:
        """The latest trial that has ended, with any feedback."""

    @abstractmethod
    def verdict(self) -> str:
        """A sentence on that trial. If it is empty, the next trial comes at once."""

    def looks(self) -> Sequence[Choice]:
        """Buttons for the task's looks. By default it has none."""
        return ()

    def opinion(self) -> Said | None:
        """What the task's own AI thinks, for a seat that is shown it. By default none is."""
        return None

    @property
    def asks_confidence(self) -> bool:
        """If not, one key gives an answer, and its confidence is recorded as that of a guess."""
        return True

    @classmethod
    def shows_score(cls, options: TrialOptions) -> bool:
        return options.feedback

    def view(self) -> View:
        return self.ended_view() if self.batch.finished[self.row] else self.trial_view()

    def prompt(self) -> Prompt:
        names, sight, buttons = tuple(self.choices()), self._sight(), list(self.looks())
        if sight.can_ask:
            buttons.append(Choice(label="Show advice", action=ASK, keys=(_SHOW,)))
        if self.batch.options.answerers == 1:
            text = "What is your answer?"
        elif self.phase == DECIDING:
            text = "What is your final answer?"
            if own := answers_in(sight)[self.seat]:
                text = f"You said {names[own.option].label}. {text}"
                buttons.append(_repeat("Keep", names, own))
        elif self.seat == AI:
            text = "What is your advice?" if self.decider == PERSON else "What is your first answer?"
            if (opinion := self.opinion()) and opinion.percent is not None:
                buttons.append(_repeat("Say", names, opinion))
        else:
            text = "What is your first answer?" if self.decider == PERSON else "What is your answer?"
        if self.asks_confidence:
            return Prompt(text=text, choices=tuple(buttons), form=_form(names))
        actions = encode_answer(range(len(names)), 1 / len(names)).tolist()
        answers = (
            Choice(label=f"Choose {name.label}", action=action, keys=(name.label[0].lower(),), group="answers")
            for name, action in zip(names, actions, strict=True)
        )
        return Prompt(text=text, choices=(*buttons, *answers))

    def round_outcome(self) -> Outcome | None:
        state, ledger = self.batch.state, self.batch.ledger
        has_ended = self.phase == ANSWERING and ledger.round[self.row] > 0 and not state.looking[self.row].any()
        return Outcome(self.ended_view(), text) if has_ended and (text := self.verdict()) else None

    def answer_cards(self, explanation: str = "") -> list[Fact]:
        """The answers of others that this seat may see.

        Args:
            explanation: The AI's, if the seat is shown it.
        """
        cards, names, sight = [], self.choices(), self._sight()
        first, advice = answers_in(sight)
        if opinion := self.opinion():
            cards.append(Fact(label="An AI thinks", value=_in_words(names, opinion), detail=explanation))
        if self.phase == DECIDING and self.seat == self.decider == AI:
            cards.append(Fact(label=f"{sentence_case(self.other)}'s answer", value=_in_words(names, first)))
        elif self.phase == DECIDING and self.seat == self.decider and not sight.can_ask:
            label = f"{sentence_case(self.other)}'s advice"
            cards.append(Fact(label=label, value=_in_words(names, advice), detail=explanation))
        return cards

    @property
    def phase(self) -> int:
        return int(self.batch.state.phase[self.row])

    @property
    def decider(self) -> int:
        return AI if self.batch.options.answerers == 2 and self.batch.options.decider == "ai" else PERSON

    @property
    def other(self) -> str:
        is_the_ai = self.seat == PERSON and AI in self.ai_seats and not self.partner_named
        return "the AI" if is_the_ai else self.partner_name

    def teamwork(self) -> str:
        """The rules of working together, for `goal`."""
        options, other = self.batch.options, self.other
        if self.batch.options.answerers == 1:
            return ""
        if self.seat != self.decider and self.seat == AI:
            return f"Your answer is advice for {other}, who gives the final answer."
        if self.seat != self.decider:
            return f"Then {other} sees your answer, and gives the final answer for you both."
        if self.seat == AI:
            return f"Then you see {other}'s answer, and give the final answer for you both."
        sees = f"may ask for {other}'s advice" if options.on_request else f"see {other}'s advice"
        if options.order == "advice_first":
            return f"Before you answer, you {sees}. You need not follow it."
        return f"After your first answer, you {sees}. Then you give your final answer, or keep your first with K."

    def _sight(self) -> Sight:
        return Sight(*(array[self.row] for array in self.batch.view("sight", self.seat)))


def _in_words(names: Sequence[Named], answer: Said | None) -> str:
    if answer is None:
        return "No answer"
    return names[answer.option].in_full + ("" if answer.percent is None else f" ({answer.percent}% sure)")


def _repeat(verb: str, names: Sequence[Named], answer: Said) -> Choice:
    action = int(encode_answer(answer.option, (answer.percent or 0) / 100))
    return Choice(label=f"{verb} {names[answer.option].label}, {answer.percent}%", action=action, keys=(_KEEP,))


@lru_cache(maxsize=4)
def _form(names: tuple[Named, ...]) -> Form:
    """The least confidence is that of a pure guess: anyone less sure would rather choose another option."""
    percents = range(100 // len(names), 101)
    picks = (
        Option(label=sentence_case(words) if label == words else words, keys=(label[0].lower(),))
        for label, words in names
    )
    entries = (
        Entry(values=(option, percent), action=action, label=f"Say {name.label}, {percent}%")
        for option, name in enumerate(names)
        for percent, action in zip(
            percents, encode_answer(option, [one / 100 for one in percents]).tolist(), strict=True
        )
    )
    confidence = Number(label="How sure are you?", low=percents[0], high=100, unit="%")
    return Form(fields=(Pick(label="Choose an answer", options=tuple(picks)), confidence), entries=tuple(entries))
