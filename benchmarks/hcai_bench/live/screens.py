"""Every kind of screen, as plain data, and the reply that a front end sends back."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StrictBool, StrictInt, StrictStr, model_validator

from hcai_bench.live.inputs import Prompt
from hcai_bench.live.prose import Block, blocks_of
from hcai_bench.live.views import Data, View

LONGEST_ANSWER = 2000  # characters
LONGEST_RESPONSE_MS = 2**31 - 1  # over three weeks
Value = StrictBool | StrictInt | StrictStr | None


class Reply(Data):
    """What a person did on a screen. `Reply.parse` makes one from a dictionary.

    Attributes:
        screen: The `number` of the screen.
        value: An action's number, the answer to a question, whether the person consents, or None to go on.
        ms: The response time in milliseconds, as the front end measured it.
    """

    screen: StrictInt
    value: Value = None
    ms: float = Field(ge=0, le=LONGEST_RESPONSE_MS)


class BaseScreen(Data):
    """What all screens have.

    Attributes:
        number: It rises with each screen that takes a reply from this person, and the reply must quote it.
        heading: Where the person is, such as "Episode 2 of 5".
        tally: The running total and bonus, such as "Total 140 points. Bonus $0.70", to show near the heading.
        instructions: How to play, for as long as a game is shown.
        private: Whether others at the same keyboard must look away.
    """

    takes_reply: ClassVar[bool] = True
    number: int = 0
    heading: str = ""
    tally: str = ""
    instructions: str = ""
    private: bool = False

    def accepts(self, value: Value) -> bool:
        """Whether a reply may have this value.

        Args:
            value: The reply's value.
        """
        return value is None


class _ProseScreen(BaseScreen):
    text: str
    blocks: tuple[Block, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _fill_blocks(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("blocks") and isinstance(data.get("text"), str):
            return data | {"blocks": blocks_of(data["text"])}
        return data


class NoticeScreen(_ProseScreen):
    """A text to read. The reply has no value.

    Attributes:
        kind: "explain" for the start screen of a game, and otherwise "notice".
        title: Its title.
        text: The text, in Markdown.
        blocks: What a front end shows. They are made from the text, unless they are given.
        button: The label of the button that goes on.
    """

    kind: Literal["notice", "explain"] = "notice"
    title: str
    button: str = "Go on"


class ConsentScreen(_ProseScreen):
    """The consent form. The reply is True to agree, or False to decline.

    Attributes:
        text: The form's text, in Markdown.
        blocks: What a front end shows. They are made from the text, unless they are given.
    """

    kind: Literal["consent"] = "consent"

    def accepts(self, value: Value) -> bool:
        return isinstance(value, bool)


class QuestionScreen(BaseScreen):
    """A question of a questionnaire. The reply is a point of the scale, the text of a choice, or what was typed.

    Attributes:
        name: The question's name in the study file.
        text: The question.
        style: "likert", "choice" or "text".
        points: How many points a Likert scale has. They count from 1.
        ends: The labels of the scale's two ends.
        choices: The possible answers, if the style is "choice".
        note: A line to show with the question, such as how many tries a quiz has left.
    """

    kind: Literal["question"] = "question"
    name: str
    text: str
    style: Literal["likert", "choice", "text"]
    points: int = 7
    ends: tuple[str, str] = ("", "")
    choices: tuple[str, ...] = ()
    note: str = ""

    def accepts(self, value: Value) -> bool:
        if self.style == "likert":
            return type(value) is int and 1 <= value <= self.points
        if self.style == "choice":
            return value in self.choices
        return isinstance(value, str) and len(value) <= LONGEST_ANSWER and not _has_surrogates(value)


class TurnScreen(BaseScreen):
    """A seat's turn. The reply is one of `prompt.actions`.

    Attributes:
        view: What the seat sees.
        prompt: What it is asked, and how it can answer.
    """

    kind: Literal["turn"] = "turn"
    view: View
    prompt: Prompt

    def accepts(self, value: Value) -> bool:
        return type(value) is int and value in self.prompt.actions


class RealTimeScreen(BaseScreen):
    """One step of a game that the front end's clock moves on. The reply is one of the bound actions.

    Attributes:
        view: What the seat sees.
        step_ms: How long a step lasts.
        bindings: Pairs of a key and its action.
        repeating: The actions that go on while their key is held.
        takes_keys: Whether the seat can act in this step. If not, the keys that were pressed wait for a later one.
        is_last: Whether the horizon ends the episode with this step.
    """

    kind: Literal["real_time"] = "real_time"
    view: View
    step_ms: int
    bindings: tuple[tuple[str, int], ...]
    repeating: tuple[int, ...]
    takes_keys: bool = True
    is_last: bool = False

    def accepts(self, value: Value) -> bool:
        return type(value) is int and any(value == action for _, action in self.bindings)


class WaitingScreen(BaseScreen):
    """Somebody or something else must go first. It takes no reply.

    Attributes:
        text: What the person is waiting for.
        view: What the seat sees meanwhile, if a game is under way.
    """

    takes_reply = False
    kind: Literal["waiting"] = "waiting"
    text: str
    view: View | None = None

    def accepts(self, value: Value) -> bool:
        return False


class OutcomeScreen(BaseScreen):
    """How an episode ended. The reply has no value.

    Attributes:
        view: What the seat sees of the finished game.
        text: A sentence about it.
    """

    kind: Literal["outcome"] = "outcome"
    view: View
    text: str


class Frame(Data):
    """One moment of a clip.

    Attributes:
        view: What the seat sees.
        caption: What it then does, or how things turned out.
    """

    view: View
    caption: str = ""


class ClipsScreen(BaseScreen):
    """Two clips that play side by side, as often as the person likes. The reply is one of `prompt.actions`.

    Attributes:
        left: The frames of one clip. The shorter clip stays on its last frame.
        right: Those of the other.
        step_ms: How long a frame lasts.
        smooth: Whether things slide from each frame to the next, as in a real-time game.
        legend: Who is who in the clips.
        prompt: The question, and a button for each answer.
    """

    kind: Literal["clips"] = "clips"
    left: tuple[Frame, ...] = Field(min_length=1)
    right: tuple[Frame, ...] = Field(min_length=1)
    step_ms: int = Field(ge=1)
    smooth: bool = False
    legend: str
    prompt: Prompt

    def accepts(self, value: Value) -> bool:
        return type(value) is int and value in self.prompt.actions


Screen = Annotated[
    NoticeScreen
    | ConsentScreen
    | QuestionScreen
    | TurnScreen
    | RealTimeScreen
    | WaitingScreen
    | OutcomeScreen
    | ClipsScreen,
    Field(discriminator="kind"),
]


def _has_surrogates(text: str) -> bool:
    """JSON can spell half a character, which no file can hold."""
    return any("\ud800" <= letter <= "\udfff" for letter in text)
