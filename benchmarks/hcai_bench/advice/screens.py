"""The advice task's screens: answering, advising, deciding, and feedback."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from hcai_bench.advice.items.pictures import pixels_of
from hcai_bench.live.questions import QuestionControls
from hcai_bench.live.trials import Named
from hcai_bench.live.views import Drawing, Fact, Image, View
from hcai_envs.advice import CARDS_SEEN, Advice, Scene
from hcai_envs.advice.cards import PILE
from hcai_envs.trials import AI
from hcai_envs.trials.scene import Said


class AdviceControls(QuestionControls[Advice]):
    @property
    def title(self) -> str:
        return "Questions" if self.batch.options.bank else "Red or black?"

    def goal(self) -> str:
        return "\n\n".join(filter(None, [self._task(), self.teamwork(), self._feedback_rule()]))

    def keys(self) -> str:
        letter = "an answer's letter" if self.batch.options.bank else "B for black or R for red"
        scrolling = " Long text scrolls with the wheel or Page Down." if self.batch.options.bank else ""
        return f"Click, or press {letter}, type how sure you are, and press Enter.{scrolling}"

    def choices(self) -> list[Named]:
        return _named(self.batch.scene(self.row, self.seat))

    def opinion(self) -> Said | None:
        return self.batch.scene(self.row, self.seat).opinion

    def trial_view(self) -> View:
        scene = self.batch.scene(self.row, self.seat)
        return self._view(scene, self.answer_cards(scene.explanation))

    def ended_view(self) -> View:
        scene = self.batch.scene(self.row, self.seat, ended=True)
        truth_label = "The card drawn" if scene.is_cards else "The right answer"
        return self._view(scene, self.result_cards(_named(scene), truth_label))

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Average score {sum(scores) / len(scores):.0%}" if scores else ""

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
        return View(
            title=self.heading(scene.trial),
            score=self.tally(),
            text=scene.question,
            cards=tuple(cards),
            picture=picture,
        )


def _named(scene: Scene) -> list[Named]:
    return [Named(scene.label(option), " ".join(words.split())) for option, words in enumerate(scene.options)]


@lru_cache(maxsize=2)
def _image(content: str) -> Image:
    """Only its pixels go to the screen, since a file's name or notes may give the answer away."""
    return Image.of(pixels_of(base64.b64decode(content)), "The question's picture")
