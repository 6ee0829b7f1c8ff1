"""The cues task's screens: a table of cues to open and read, and the answers."""

from collections.abc import Sequence
from itertools import zip_longest

from hcai_bench.live.inputs import Choice, Prompt
from hcai_bench.live.questions import QuestionControls
from hcai_bench.live.trials import Named
from hcai_bench.live.views import Cell, Colour, Fact, Row, Table, View
from hcai_envs.cues import Cues, Scene
from hcai_envs.cues.scene import AGAINST, FOR, LETTERS

OPENING_KEYS = "qwrtyuiopghjlzxv"  # the letters A to F answer, K keeps, S asks, and digits give a confidence
_LONGEST_COLUMN = 7
POINTS = 100  # for a right answer


class CuesControls(QuestionControls[Cues]):
    @property
    def title(self) -> str:
        return "Judge by the cues" if self.batch.options.classifies else "Choose by the cues"

    @property
    def asks_confidence(self) -> bool:
        return self.batch.seats == 2

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Average {POINTS * sum(scores) / len(scores):.0f} points a question" if scores else ""

    def goal(self) -> str:
        feedback = "After each question, you see" if self.batch.options.feedback else "You will not see"
        parts = self._task(), self._costs(), self.teamwork(), f"{feedback} the right answer."
        return "\n\n".join(filter(None, parts))

    def keys(self) -> str:
        answer = ", type how sure you are, and press Enter" if self.asks_confidence else ""
        opening = " Each cue opens with the key on its button." if self.batch.options.closed else ""
        return f"Click, or press an answer's letter{answer}.{opening}"

    def choices(self) -> list[Named]:
        return _named(self._scene())

    def looks(self) -> list[Choice]:
        """A cue's button keeps its place and its key once it is open."""
        rows, first = self._scene().rows if self.batch.options.closed else (), self.batch.first_look
        label = "Open {0.name}" + (", {0.validity:.0%}" if len(rows) > _LONGEST_COLUMN else "")
        return [
            Choice(label=label.format(row), action=first + rank, keys=(key,), enabled=row.closed)
            for rank, (row, key) in enumerate(zip(rows, OPENING_KEYS, strict=False))
        ]

    def prompt(self) -> Prompt:
        """The question stands here, to leave the table more room."""
        prompt, question = super().prompt(), self._scene().question
        return prompt.model_copy(update={"text": question if self.batch.seats == 1 else f"{question} {prompt.text}"})

    def trial_view(self) -> View:
        return self._view(self._scene(), self.answer_cards())

    def ended_view(self) -> View:
        scene = self.batch.scene(self.row, self.seat, ended=True)
        return self._view(scene, self.result_cards(_named(scene)))

    def outcome(self) -> str:
        options = self.batch.options
        if not (options.cost and options.feedback and options.rounds > 1):
            return super().outcome()
        points = POINTS * self.batch.ledger.score[self.row]
        return f"{super().outcome()} After costs, that is {points:.0f} points a question."

    def _scene(self) -> Scene:
        return self.batch.scene(self.row, self.seat)

    def _task(self) -> str:
        options = self.batch.options
        seen = "one case. Each cue speaks for answer A or for answer B."
        if not options.classifies:
            seen = f"{options.alternatives} options. Each cue speaks for an option ({FOR}) or against it ({AGAINST})."
        source = "." if options.training == "all" else f", among {options.training_size} other examples."
        pointed = "it was right" if options.classifies else "it picked the better of two that differed in it"
        unknown = " You cannot see the cues of an unknown option." if options.has_recognition else ""
        return (
            f"Each question shows {seen} No cue is sure to be right. "
            f"A cue's **validity** says how often {pointed}{source}{unknown}"
        )

    def _costs(self) -> str:
        cost = self.batch.options.cost
        if not cost:
            return "" if cost is None else "The cues are closed. You may open as many as you like, for free."
        both = " You each open your own cues, and you share all the costs." if self.batch.seats == 2 else ""
        return (
            f"The cues are closed. A right answer earns {POINTS} points, and opening a cue costs {self._price}.{both}"
        )

    @property
    def _price(self) -> str:
        return f"{POINTS * (self.batch.options.cost or 0):.4g}"

    def _view(self, scene: Scene, cards: list[Fact]) -> View:
        options = self.batch.options
        price = Fact(label="Opening a cue costs", value=f"{self._price} of {POINTS} points")
        return View(
            title=self.heading(scene.trial),
            score=self.tally(),
            facts=(price,) if options.cost else (),
            tables=(_table(scene),),
            cards=tuple(cards),
        )


def _named(scene: Scene) -> list[Named]:
    return [Named(*named) for named in zip(LETTERS, scene.options, strict=False)]


def _table(scene: Scene) -> Table:
    """A long list of cues leaves the closed ones to their buttons, and goes on in further columns if there is room."""
    rows = scene.rows
    if len(rows) > _LONGEST_COLUMN:
        rows = tuple(row for row in rows if not row.closed) or rows[:1]
    colours: dict[bool | None, Colour] = {True: "blue", False: "orange"} if scene.classifies else {True: "blue"}
    is_folded = len(rows) > _LONGEST_COLUMN and len(scene.options) == 2
    headings, lines = scene.headings(), []
    for row in rows:
        name, validity, *texts = scene.cells(row)
        cells = (
            Cell(text=text, colour=colours[value.positive]) if value.positive in colours else text
            for text, value in zip(texts, row.values, strict=True)
        )
        lines.append((f"{name}, {validity}", *cells) if is_folded else (name, validity, *cells))
    if is_folded:
        headings, half = ("Cue, validity", *headings[2:]) * 2, (len(lines) + 1) // 2
        pairs = zip_longest(lines[:half], lines[half:], fillvalue=("",) * len(lines[0]))
        lines = [(*left, *right) for left, right in pairs]
    return Table(columns=headings, rows=tuple(Row(cells=line) for line in lines))
