"""What a browser may send, and how screens are written for it."""

from dataclasses import dataclass
from math import inf
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic_core import to_json

from hcai_bench.live.prose import Block
from hcai_bench.live.screens import LONGEST_RESPONSE_MS, BaseScreen, ClipsScreen, Value
from hcai_bench.web.pictures import Pictures

Attention = Literal["active", "blurred", "hidden", "paused"]
_KEPT_BACK: Any = dict.fromkeys(("number", "private", "name", "takes_keys", "is_last"), True) | {"view": {"picture"}}
_KEPT_BACK |= {side: {"__all__": {"view": {"picture"}}} for side in ("left", "right")}  # of each frame of two clips


class _Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    seq: int  # it rises with each message of a connection


class Hello(_Message):
    type: Literal["hello"]
    touch_only: bool = False


class Answered(_Message):
    type: Literal["reply"]
    screen: int
    value: Value = None
    ms: float = Field(ge=0, le=LONGEST_RESPONSE_MS)


class Key(_Message):
    type: Literal["key"]
    key: str
    down: bool


class Attending(_Message):
    type: Literal["attention"]
    state: Attention


class Pong(_Message):
    type: Literal["pong"]
    number: int


Message = Hello | Answered | Key | Attending | Pong
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


class ExitScreen(BaseScreen):
    """The last page of a visit."""

    takes_reply = False
    kind: Literal["exit"] = "exit"
    outcome: str
    title: str
    blocks: tuple[Block, ...]
    code: str = ""
    url: str = ""

    def accepts(self, value: Value) -> bool:
        return False


@dataclass(frozen=True)
class Hold:
    """A banner over a screen."""

    text: str
    until: float = inf  # by `time.monotonic`
    blocking: bool = False  # whether a game's clock has stopped


@dataclass(frozen=True, eq=False)
class Page:
    """A screen, and the JSON that is sent for it."""

    screen: BaseScreen
    json: bytes

    @classmethod
    def of(cls, screen: BaseScreen, pictures: Pictures) -> "Page":
        """A scene stays here: only what is drawn of it is sent."""
        content = screen.model_dump(exclude=_KEPT_BACK)
        if view := getattr(screen, "view", None):
            content["view"]["picture"] = view.picture and pictures.encode(view.picture)
        if isinstance(screen, ClipsScreen):
            for frame, sent in zip((*screen.left, *screen.right), (*content["left"], *content["right"]), strict=True):
                sent["view"]["picture"] = frame.view.picture and pictures.encode(frame.view.picture)
        if "blocks" in content:
            content.pop("text", None)
            for block, sent in zip(dict(screen)["blocks"], content["blocks"], strict=True):
                sent["picture"] = block.picture and pictures.encode(block.picture)
        return cls(screen, to_json(content))
