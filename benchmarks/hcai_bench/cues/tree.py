"""A fast-and-frugal tree for a user's table: built, tested, and put in words and in a picture."""

from dataclasses import dataclass
from textwrap import fill
from typing import NamedTuple, Self

import numpy as np

from hcai_agents.cues.trees import QUESTIONS, Trees, build_trees
from hcai_bench.report.plots import COLOURS, GREY, as_png, as_svg, figure
from hcai_envs.cues import Knowledge, Objects, learn, orient
from hcai_envs.errors import InputError, printable, quote


class Question(NamedTuple):
    """A tree's question.

    Attributes:
        words: What must hold for the answer yes.
        yes: The class that the answer yes gives, or None if the next question is asked.
        no: The same, for the answer no.
    """

    words: str
    yes: str | None
    no: str | None


@dataclass(frozen=True)
class FrugalTree:
    """A tree and the objects that it was built from. Make one with `FrugalTree.of`.

    Args:
        objects: The training objects.
        knowledge: What was learned of their cues.
        trees: The one tree.
    """

    objects: Objects
    knowledge: Knowledge
    trees: Trees

    @classmethod
    def of(cls, objects: Objects, questions: int = QUESTIONS) -> Self:
        """Build the tree that the partner `tree` would build from all these objects.

        Args:
            objects: A table whose criterion has two classes.
            questions: The most questions that the tree may ask, up to 6.
        """
        if not objects.classes:
            raise InputError(f"A tree tells two classes apart, so {quote(objects.criterion)} must have two values.")
        values, classes = np.array([objects.values]), np.array([objects.scores])
        knowledge = learn(values, classes, objects.level_counts, classes=True)
        return cls(objects, knowledge, build_trees(orient(values, knowledge)[0], classes, questions))

    def questions(self) -> list[Question]:
        """In the order asked. The answer yes always speaks for class 1."""
        assert self.objects.classes
        no, yes = (printable(f"{self.objects.criterion}: {name}") for name in self.objects.classes)
        ends = [(yes, None) if leaves else (None, no) for leaves in self.trees.exits()]
        return [Question(printable(self._condition(rank)), *end) for rank, end in enumerate([*ends, (yes, no)])]

    def in_words(self) -> list[str]:
        """A line for each question."""
        lines = []
        for words, yes, no in self.questions():
            both = f"If {words}, then {yes}. Otherwise {no}."
            lines.append(both if yes and no else f"If {words}, then {yes}." if yes else f"Unless {words}, {no}.")
        return lines

    def test(self, objects: Objects) -> dict[str, float]:
        """Its accuracy, sensitivity and specificity, and the mean number of questions that it asks.

        Args:
            objects: A table with the same cues and classes.
        """
        if (objects.cues, objects.classes) != (self.objects.cues, self.objects.classes):
            raise InputError("The tables have different cues or classes. Read the second with like= the first.")
        verdicts, asked = self.trees.classify(orient([objects.values], self.knowledge)[0])
        members = np.array(objects.scores) == 1
        right = (verdicts[0] > 0) == members
        means = {"accuracy": right, "sensitivity": right[members], "specificity": right[~members], "questions": asked}
        return {"cases": len(right)} | {name: float(values.mean()) for name, values in means.items()}

    def picture(self, svg: bool = False, caption: str = "") -> bytes:
        """The content of a PNG file.

        Args:
            svg: Give an SVG file instead.
            caption: What to write under the tree.
        """
        questions = self.questions()
        with figure(8, 1.4 + 1.25 * len(questions)) as plot:
            axes = plot.subplots()
            axes.set(xlim=(-1.5, 1.5), ylim=(len(questions) - 0.05, -0.4))
            axes.axis("off")

            def node(words: str, at: tuple[float, float], colour: str) -> object:
                box = {"boxstyle": "round,pad=0.5", "facecolor": f"{colour}30", "edgecolor": colour}
                return axes.text(*at, fill(words, 28), ha="center", va="center", fontsize=11, bbox=box)

            asked = [node(f"{one.words}?", (0, level), GREY) for level, one in enumerate(questions)]
            for level, question in enumerate(questions):
                for answer, leaf, side, colour in (("no", question.no, -1, "ai"), ("yes", question.yes, 1, "human")):
                    end = (side, level + 0.65) if leaf else (0, level + 1)
                    target = node(leaf, end, COLOURS[colour]) if leaf else asked[level + 1]
                    patches = {"patchA": asked[level].get_bbox_patch(), "patchB": target.get_bbox_patch()}  # type: ignore[attr-defined]
                    axes.annotate("", end, (0, level), arrowprops={"arrowstyle": "-|>", "color": GREY} | patches)
                    middle = (0.55 * side, level + 0.24) if leaf else (0.09 * side, level + 0.5)
                    axes.text(*middle, answer, ha="center", va="center", color=GREY)
            plot.supxlabel(printable(caption), fontsize=9, color=GREY)
            return as_svg(plot) if svg else as_png(plot)

    def _condition(self, rank: int) -> str:
        column, _, _, backwards, cut, _, _, worth = (part[0, rank] for part in self.knowledge)
        cue = self.objects.cues[column]
        if not cue.levels:
            return f"{cue.name} {'<=' if backwards else '>'} {cut:.10g}"
        stands_for = worth if len(cue.levels) > 2 else (0, 1)
        levels = [name for name, value in zip(cue.levels, stands_for, strict=False) if (value > cut) != backwards]
        return f"{cue.name} is {' or '.join(levels) or 'anything else'}"
