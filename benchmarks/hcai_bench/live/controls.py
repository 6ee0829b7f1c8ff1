"""How a task describes its screens. Register a subclass under the task's name, in the entry points `hcai.controls`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from hcai_bench.language.client import Chat
from hcai_bench.live.inputs import Choice, Entry, Form, Number, Prompt, number_keys
from hcai_bench.live.passages import Passage
from hcai_bench.live.views import Image, View
from hcai_envs.batch import Batch
from hcai_envs.crashes import located_crashes
from hcai_envs.errors import InputError
from hcai_envs.registry import find_extension

MOST_DEFAULT_BUTTONS = 24
PARTNER = "your partner"
Game = TypeVar("Game", bound=Batch)


class Outcome(NamedTuple):
    """How a round ended.

    Attributes:
        view: What the seat sees of it.
        text: A sentence about it.
    """

    view: View
    text: str


class Controls(ABC, Generic[Game]):
    """Describes a game to the person in one seat. Subclass `TurnControls` or `RealTimeControls`.

    Args:
        batch: The batch that holds the game.
        seat: The person's seat.
        people: The ids of the people at this keyboard, by seat. By default the person sits alone.
        row: Which game of the batch it is.

    Attributes:
        ai_seats: The seats that no live person fills.
        partner_name: What to call the partner, as it stands in the middle of a sentence.
        partner_named: Whether the study gave that name. If it did, say nothing else about who the partner is.
        guided: Whether this is the person's first episode of the game, and is not a study's scored one.
        judged_seat: In a clip that is being rated, the seat of the AI that is judged. Mark it, if the picture has it.
        passage_text: What to show for the latest `passage`. It is empty while that is being written, and None where
            nothing has written it, as in a clip.
    """

    partner_name: str = PARTNER
    partner_named: bool = False
    guided: bool = False
    judged_seat: int | None = None
    passage_text: str | None = None

    def __init__(self, batch: Game, seat: int, people: Mapping[int, str] | None = None, row: int = 0) -> None:
        self.batch, self.seat, self.row = batch, seat, row
        self.people = people or {seat: ""}
        self.ai_seats = set(range(batch.seats)) - self.people.keys()

    @property
    def title(self) -> str:
        """The title of the start screen."""
        return self.batch.name.replace("_", " ").capitalize()

    @property
    def episode_noun(self) -> str:
        """What a session's headings call an episode."""
        return "Episode"

    @property
    def private(self) -> bool:
        """Whether two people must not see each other's screens."""
        return True

    @property
    def distinct_games(self) -> int | None:
        """If the options list the games to be played: after how many episodes the list begins again."""
        return None

    @classmethod
    def shows_score(cls, options: Any) -> bool:
        """Whether a player learns each episode's score. If not, no running total or bonus gives it away.

        Args:
            options: The game's options.
        """
        return True

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        """A study's running total, in a few words.

        Args:
            scores: Those of the scored episodes so far, which may be none.
        """
        return f"Total score {round(sum(scores), 2) + 0:.10g}"

    def goal(self) -> str:
        """The rules, in Markdown, for someone who has never played."""
        return f"Score as highly as you can. The score counts: {self.batch.scale}."

    @abstractmethod
    def keys(self) -> str:
        """A sentence or two on the keys and buttons."""

    def view(self) -> View:
        """What the seat may see now. By default it is the task's own picture or, if it has none, its text."""
        text = self.batch.text(self.row, self.seat)
        if type(self.batch).picture is Batch.picture:
            return View(board=text)
        return View(picture=Image.of(self.batch.picture(self.row, self.seat), text))

    def outcome(self) -> str:
        """A sentence about the finished game. If it is empty, the next game follows with no screen between."""
        return f"The game is over. Your score is {self.batch.ledger.score[self.row]:g}."

    def round_outcome(self) -> Outcome | None:
        """What to show after a turn that did not end the game, if anything. The game waits until it has been read."""
        return None

    def passage(self) -> Passage | None:
        """Written feedback that the `round_outcome` holds. The record keeps it, and a language model may write it."""
        return None

    def next_chat(self) -> Chat:
        """The `chat` of the coming passage, if that is known before the person answers. It is then sent at once."""
        return ()

    @classmethod
    def asks_model(cls, options: Any) -> bool:
        """Whether the game needs a language model for its passages.

        Args:
            options: The game's options.
        """
        return False

    def require_fair(self) -> None:
        """Raise `InputError` if the options would show a participant what the rules hide. By default none does."""

    def begin_episode(self) -> None:
        """Called when the game is at its start."""

    def stepped(self) -> None:
        """Called after each turn or step."""


class TurnControls(Controls[Game]):
    """For a game that waits for its players. As it stands, it serves any task that has no controls of its own."""

    def keys(self) -> str:
        """By default, how to use the buttons or the ruler of the default prompt."""
        if self.batch.action_counts[self.seat] > MOST_DEFAULT_BUTTONS:
            return "Click the ruler or type an action's number, then press Enter."
        return "Click a button, or press the key that is shown on it."

    def prompt(self) -> Prompt:
        """What the seat is asked in its turn. By default it offers the actions that the task's mask allows."""
        names, mask = self.batch.action_names[self.seat], self.batch.action_mask(self.seat)
        allowed = [True] * len(names) if mask is None else mask[self.row].tolist()
        question = "What will you do?"
        if len(names) > MOST_DEFAULT_BUTTONS:
            entries = (Entry(values=(one,), action=one, label=name) for one, name in enumerate(names) if allowed[one])
            field = Number(label="Choose an action", high=len(names) - 1)
            return Prompt(text=question, form=Form(fields=(field,), entries=tuple(entries)))
        choices = (
            Choice(label=name, action=one, keys=number_keys(one), enabled=allowed[one])
            for one, name in enumerate(names)
        )
        return Prompt(text=question, choices=tuple(choices))


class RealTimeControls(Controls[Game]):
    """For a game that moves on at every step of a clock.

    Attributes:
        step_ms: How long a step lasts, unless the user says otherwise.
        repeating: The actions that go on while their key is held.
    """

    step_ms: ClassVar[int]
    repeating: ClassVar[frozenset[int]] = frozenset()

    @abstractmethod
    def bindings(self) -> Mapping[str, int]:
        """The action of each of this person's keys, such as "w", "up", "space" or "return"."""

    def can_act(self) -> bool:
        """Whether the task's mask allows more than idling in this step."""
        mask = self.batch.action_mask(self.seat)
        return mask is None or mask[self.row].sum() > mask[self.row, self.batch.idle_action]


def find_controls(task: str) -> type[TurnControls] | type[RealTimeControls]:
    """A task's registered controls, or the default ones.

    Args:
        task: The task's name.
    """
    with located_crashes(f"Importing the controls of {task}"):
        try:
            controls = find_extension("controls", task)
        except InputError:
            return TurnControls
    if not (isinstance(controls, type) and issubclass(controls, TurnControls | RealTimeControls)):
        raise InputError(f"The controls of {task} must subclass TurnControls or RealTimeControls.")
    if hasattr(controls, "draw"):
        raise InputError(
            f"The controls of {task} draw, but must describe screens: see the upgrade step in CHANGELOG.md."
        )
    return controls
