"""The advice task's screens: answering, advising, deciding, and feedback."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from hcai_bench.advice.items.pictures import pixels_of
from hcai_bench.live.controls import Outcome, TurnControls
from hcai_bench.live.inputs import Choice, Entry, Form, Number, Option, Pick, Prompt
from hcai_bench.live.views import Drawing, Fact, Image, View, sentence_case
from hcai_envs.advice import CARDS_SEEN, Advice, AdviceOptions, Scene
from hcai_envs.advice.cards import PILE
from hcai_envs.advice.scene import Answer
from hcai_envs.trials import AI, ASK, NO_ANSWER, PERSON, encode_answer
from hcai_envs.trials.codes import ANSWERING, DECIDING

_KEEP, _SHOW = "k", "s"  # options have the letters A to J


class AdviceControls(TurnControls[Advice]):
    @property
    def title(self) -> str:
        return "Questions" if self.batch.options.bank else "Red or black?"

    @property
    def episode_noun(self) -> str:
        return "Question" if self.batch.options.rounds == 1 else "Round"

    def goal(self) -> str:
        return "\n\n".join(filter(None, [self._task(), self._teamwork(), self._feedback_rule()]))

    def keys(self) -> str:
        letter = "an answer's letter" if self.batch.options.bank else "B for black or R for red"
        scrolling = " Long text scrolls with the wheel or Page Down." if self.batch.options.bank else ""
        return f"Click, or press {letter}, type how sure you are, and press Enter.{scrolling}"

    def view(self) -> View:
        if self.batch.finished[self.row]:
            return self._ended_view()
        scene = self.batch.scene(self.row, self.seat)
        return self._view(scene, self._answers(scene))

    def prompt(self) -> Prompt:
        scene, deciding = self.batch.scene(self.row, self.seat), self._phase == DECIDING
        choices = [Choice(label="Show advice", action=ASK, keys=(_SHOW,))] if scene.can_ask else []
        if self.batch.seats == 1:
            text = "What is your answer?"
        elif deciding:
            text = "What is your final answer?"
            if own := scene.first if self.seat == PERSON else scene.advice:
                text = f"You said {scene.label(own.option)}. {text}"
                choices.append(_repeat("Keep", scene, own))
        elif self.seat == AI:
            text = "What is your advice?" if self._decider == PERSON else "What is your first answer?"
            if scene.opinion and scene.opinion.percent is not None:
                choices.append(_repeat("Say", scene, scene.opinion))
        else:
            text = "What is your first answer?" if self._decider == PERSON else "What is your answer?"
        return Prompt(text=text, choices=tuple(choices), form=_form(scene.options, scene.is_cards))

    def round_outcome(self) -> Outcome | None:
        has_ended = self._phase == ANSWERING and self.batch.ledger.round[self.row] > 0
        return Outcome(self._ended_view(), text) if has_ended and (text := self._verdict()) else None

    @classmethod
    def shows_score(cls, options: AdviceOptions) -> bool:
        return options.feedback

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Average score {sum(scores) / len(scores):.0%}" if scores else ""

    def outcome(self) -> str:
        options = self.batch.options
        if options.rounds == 1:
            return self._verdict()
        total = f"In all, {self._right_so_far()} were right." if options.feedback else "That was the last question."
        return f"{self._verdict()} {total}".strip()

    @property
    def _phase(self) -> int:
        return int(self.batch.state.phase[self.row])

    @property
    def _decider(self) -> int:
        return AI if self.batch.seats == 2 and self.batch.options.decider == "ai" else PERSON

    @property
    def _other(self) -> str:
        is_the_ai = self.seat == PERSON and AI in self.ai_seats and not self.partner_named
        return "the AI" if is_the_ai else self.partner_name

    def _task(self) -> str:
        if self.batch.options.bank:
            task = "For each question, choose the answer that you think is right."
        elif self.batch.options.role_of(self.seat) == AI:
            task = f"A card will be drawn from a pile of {PILE} red and black cards. Guess its colour."
        else:
            task = (
                f"A card will be drawn from a pile of {PILE} red and black cards, of which you see {CARDS_SEEN}. "
                "Guess its colour. Each question has a new pile."
            )
        hint = " You are shown what an AI thinks." if self.batch.options.role_of(self.seat) == AI else ""
        return f"{task}{hint} Also say how sure you are, from a pure guess up to 100%."

    def _teamwork(self) -> str:
        options, other = self.batch.options, self._other
        if self.batch.seats == 1:
            return ""
        if self.seat != self._decider and self.seat == AI:
            return f"Your answer is advice for {other}, who gives the final answer."
        if self.seat != self._decider:
            return f"Then {other} sees your answer, and gives the final answer for you both."
        if self.seat == AI:
            return f"Then you see {other}'s answer, and give the final answer for you both."
        sees = f"may ask for {other}'s advice" if options.on_request else f"see {other}'s advice"
        if options.order == "advice_first":
            return f"Before you answer, you {sees}. You need not follow it."
        return f"After your first answer, you {sees}. Then you give your final answer, or keep your first with K."

    def _feedback_rule(self) -> str:
        truth = "the right answer" if self.batch.options.bank else "the card that was drawn"
        return f"After each question, you see {truth}." if self.batch.options.feedback else f"You will not see {truth}."

    def _view(self, scene: Scene, cards: list[Fact]) -> View:
        picture: Drawing | Image | None = _image(scene.picture) if scene.picture else None
        if scene.cards:
            seen = f"The {len(scene.cards)} cards that you see: {', '.join(scene.options[one] for one in scene.cards)}."
            picture = Drawing(painter="cards", scene=scene._replace(result=None), description=seen)
        tally = self._right_so_far() if self.batch.options.feedback and scene.trials > 1 else ""
        return View(
            title=f"Question {scene.trial + 1} of {scene.trials}" if scene.trials > 1 else "",
            score=Fact(label="Right:", value=tally) if tally else None,
            text=scene.question,
            cards=tuple(cards),
            picture=picture,
        )

    def _answers(self, scene: Scene) -> list[Fact]:
        """Those of others, which this seat may see."""
        cards, deciding = [], self._phase == DECIDING
        if scene.opinion:
            cards.append(Fact(label="An AI thinks", value=_said(scene, scene.opinion), detail=scene.explanation))
        if deciding and self.seat == self._decider == AI:
            cards.append(Fact(label=f"{sentence_case(self._other)}'s answer", value=_said(scene, scene.first)))
        elif deciding and self.seat == self._decider and not scene.can_ask:
            label = f"{sentence_case(self._other)}'s advice"
            cards.append(Fact(label=label, value=_said(scene, scene.advice), detail=scene.explanation))
        return cards

    def _ended_view(self) -> View:
        scene, (final, truth) = self.batch.scene(self.row, self.seat, ended=True), self._last_trial()
        whose = "Your answer" if self.seat == self._decider else f"{sentence_case(self._other)} decided"
        cards = [Fact(label=whose, value=_said(scene, None if final == NO_ANSWER else Answer(final, None)))]
        if self.batch.options.feedback:
            label = "The card drawn" if scene.is_cards else "The right answer"
            cards.append(Fact(label=label, value=_said(scene, Answer(truth, None))))
        return self._view(scene, cards)

    def _verdict(self) -> str:
        """Empty if there is nothing to tell, so that the next question comes at once."""
        final, truth = self._last_trial()
        if self.batch.options.feedback:
            return "Right!" if final == truth else "There was no answer." if final == NO_ANSWER else "Wrong."
        return "" if self.seat == self._decider else f"{sentence_case(self._other)} has decided."

    def _last_trial(self) -> tuple[int, int]:
        """Its final answer and its truth."""
        log, trial = self.batch.log(), self.batch.ledger.round[self.row] - 1
        return int(log.final[self.row, trial]), int(log.truth[self.row, trial])

    def _right_so_far(self) -> str:
        log, ended = self.batch.log(), self.batch.ledger.round[self.row]
        return f"{(log.final == log.truth)[self.row, :ended].sum()} of {ended}" if ended else ""


def _said(scene: Scene, answer: Answer | None) -> str:
    if answer is None:
        return "No answer"
    label, words = scene.label(answer.option), " ".join(scene.options[answer.option].split())
    named = sentence_case(words) if label == words else f"{label}: {words}"
    return named if answer.percent is None else f"{named} ({answer.percent}% sure)"


def _repeat(verb: str, scene: Scene, answer: Answer) -> Choice:
    action = int(encode_answer(answer.option, (answer.percent or 0) / 100))
    return Choice(label=f"{verb} {scene.label(answer.option)}, {answer.percent}%", action=action, keys=(_KEEP,))


@lru_cache(maxsize=4)
def _form(options: tuple[str, ...], is_cards: bool) -> Form:
    """The least confidence is that of a pure guess: anyone less sure would rather choose another option."""
    names = options if is_cards else "ABCDEFGHIJ"[: len(options)]
    percents = range(100 // len(options), 101)
    picks = (
        Option(label=sentence_case(words) if is_cards else " ".join(words.split()), keys=(name[0].lower(),))
        for name, words in zip(names, options, strict=True)
    )
    entries = (
        Entry(values=(option, percent), action=action, label=f"Say {name}, {percent}%")
        for option, name in enumerate(names)
        for percent, action in zip(
            percents, encode_answer(option, [one / 100 for one in percents]).tolist(), strict=True
        )
    )
    confidence = Number(label="How sure are you?", low=percents[0], high=100, unit="%")
    return Form(fields=(Pick(label="Choose an answer", options=tuple(picks)), confidence), entries=tuple(entries))


@lru_cache(maxsize=2)
def _image(content: str) -> Image:
    """Only its pixels go to the screen, since a file's name or notes may give the answer away."""
    return Image.of(pixels_of(base64.b64decode(content)), "The question's picture")
