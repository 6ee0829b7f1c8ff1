"""The advice task's screens: answering, advising, deciding, and feedback."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from hcai_bench.advice.items.pictures import pixels_of
from hcai_bench.live.trials import Named, Said, TrialControls
from hcai_bench.live.views import Drawing, Fact, Image, View, sentence_case
from hcai_envs.advice import CARDS_SEEN, Advice, AdviceOptions, Scene
from hcai_envs.advice.cards import PILE
from hcai_envs.trials import AI, NO_ANSWER


class AdviceControls(TrialControls[Advice]):
    @property
    def title(self) -> str:
        return "Questions" if self.batch.options.bank else "Red or black?"

    @property
    def episode_noun(self) -> str:
        return "Question" if self.batch.options.rounds == 1 else "Round"

    def goal(self) -> str:
        return "\n\n".join(filter(None, [self._task(), self.teamwork(), self._feedback_rule()]))

    def keys(self) -> str:
        letter = "an answer's letter" if self.batch.options.bank else "B for black or R for red"
        scrolling = " Long text scrolls with the wheel or Page Down." if self.batch.options.bank else ""
        return f"Click, or press {letter}, type how sure you are, and press Enter.{scrolling}"

    def choices(self) -> list[Named]:
        return _named(self.batch.scene(self.row, self.seat))

    def opinion(self) -> Said | None:
        opinion = self.batch.scene(self.row, self.seat).opinion
        return Said(*opinion) if opinion else None

    def trial_view(self) -> View:
        scene = self.batch.scene(self.row, self.seat)
        return self._view(scene, self.answer_cards(scene.explanation))

    @classmethod
    def shows_score(cls, options: AdviceOptions) -> bool:
        return options.feedback

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Average score {sum(scores) / len(scores):.0%}" if scores else ""

    def outcome(self) -> str:
        options = self.batch.options
        if options.rounds == 1:
            return self.verdict()
        total = f"In all, {self._right_so_far()} were right." if options.feedback else "That was the last question."
        return f"{self.verdict()} {total}".strip()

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

    def ended_view(self) -> View:
        scene, (final, truth) = self.batch.scene(self.row, self.seat, ended=True), self._last_trial()
        names = _named(scene)
        whose = "Your answer" if self.seat == self.decider else f"{sentence_case(self.other)} decided"
        cards = [Fact(label=whose, value="No answer" if final == NO_ANSWER else names[final].in_full)]
        if self.batch.options.feedback:
            cards.append(
                Fact(label="The card drawn" if scene.is_cards else "The right answer", value=names[truth].in_full)
            )
        return self._view(scene, cards)

    def verdict(self) -> str:
        final, truth = self._last_trial()
        if self.batch.options.feedback:
            return "Right!" if final == truth else "There was no answer." if final == NO_ANSWER else "Wrong."
        return "" if self.seat == self.decider else f"{sentence_case(self.other)} has decided."

    def _last_trial(self) -> tuple[int, int]:
        """Its final answer and its truth."""
        log, trial = self.batch.log(), self.batch.ledger.round[self.row] - 1
        return int(log.final[self.row, trial]), int(log.truth[self.row, trial])

    def _right_so_far(self) -> str:
        log, ended = self.batch.log(), self.batch.ledger.round[self.row]
        return f"{(log.final == log.truth)[self.row, :ended].sum()} of {ended}" if ended else ""


def _named(scene: Scene) -> list[Named]:
    return [Named(scene.label(option), " ".join(words.split())) for option, words in enumerate(scene.options)]


@lru_cache(maxsize=2)
def _image(content: str) -> Image:
    """Only its pixels go to the screen, since a file's name or notes may give the answer away."""
    return Image.of(pixels_of(base64.b64decode(content)), "The question's picture")
