"""What a screen shows of a game: text, facts, tables and a picture. A front end decides where each goes."""

import base64
import io
from typing import Annotated, Any, Literal, Self

import numpy as np
from PIL import Image as Pillow
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.validation import Settings

Colour = Literal["blue", "orange", "purple", "yellow", "red", "green"]
_PLAIN = frozenset({str, int, float, bool})


class Data(Settings):
    """A frozen value that turns into JSON and back."""

    model_config = ConfigDict(ser_json_inf_nan="strings")


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple([item if type(item) in _PLAIN else _frozen(item) for item in value])
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"A scene holds only Python's numbers, text and tuples; got {quote(value)}.")


class Drawing(Data):
    """A picture that the front end paints from a scene, sharply at any size.

    Attributes:
        painter: A name in the entry point group `hcai.painters`.
        scene: What the painter takes: nested tuples of numbers and text.
        description: The same in words, for someone who cannot see the picture.
    """

    kind: Literal["drawing"] = "drawing"
    painter: str
    scene: Annotated[Any, AfterValidator(_frozen)]
    description: str = ""


class Image(Data):
    """A ready-made picture. Make one with `Image.of`.

    Attributes:
        png: A PNG file, in base 64.
        description: The same in words, for someone who cannot see the picture.
    """

    kind: Literal["image"] = "image"
    png: str
    description: str = ""

    @classmethod
    def of(cls, pixels: np.ndarray, description: str = "") -> Self:
        """Turn an array into an image.

        Args:
            pixels: An array of shape (height, width, 3) and type uint8, such as `Batch.picture` returns.
            description: The same in words, for someone who cannot see the picture.
        """
        file = io.BytesIO()
        Pillow.fromarray(pixels).save(file, "PNG")
        return cls(png=base64.b64encode(file.getvalue()).decode(), description=description)


class Cell(Data):
    """A table's cell that stands out.

    Attributes:
        text: What it says.
        colour: The colour behind the text.
    """

    text: str
    colour: Colour


class Row(Data):
    """A row of a table.

    Attributes:
        cells: A text or a `Cell` for each column.
        name: What the row is about. With a name it can be marked, and picked by a click.
        group: Rows of different groups are set a little apart.
    """

    cells: tuple[str | Cell, ...]
    name: str = ""
    group: str = ""


class Table(Data):
    """A table with a line of headings.

    Attributes:
        columns: The headings.
        rows: The rows, from the top.
    """

    columns: tuple[str, ...] = Field(min_length=1)
    rows: tuple[Row, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(len(row.cells) != len(self.columns) for row in self.rows):
            raise InputError(f"Each row needs {len(self.columns)} cells, one for each column.")
        return self


class Fact(Data):
    """A short labelled value, such as the score, or a partner's advice.

    Attributes:
        label: What it is.
        value: Its value, as text.
        detail: A longer explanation. Only a card shows it.
    """

    label: str
    value: str
    detail: str = ""


class Message(Data):
    """An email. Front ends show every part as plain text, so nothing in it can be clicked, run or loaded.

    Attributes:
        sender: Who it says that it is from.
        subject: Its subject line.
        body: Its text.
        note: A word or two beside it in a list, such as what was made of it.
    """

    sender: str
    subject: str
    body: str = ""
    note: str = ""


class Mailbox(Data):
    """An open email, beside a list of messages.

    Attributes:
        opened: The one that is being read. It heads the list.
        earlier: The rest of the list, newest first. A front end shows as many as fit.
    """

    opened: Message
    earlier: tuple[Message, ...] = ()


class View(Data):
    """All that one seat sees of a game. Every part is optional.

    Attributes:
        title: Where the game stands, such as "Round 3 of 25".
        score: The running score, shown beside the title.
        facts: A few short lines, shown at the top.
        text: A passage to read, such as a question.
        board: Text whose characters line up in columns, such as `Batch.text` returns.
        tables: Tables.
        cards: Facts that deserve a box of their own, such as advice with its explanation.
        picture: A `Drawing` or an `Image`.
        mailbox: An inbox. Only the status and the cards are shown with it.
        marked: The names of the rows, and of the things in a drawing, to outline.
    """

    title: str = ""
    score: Fact | None = None
    facts: tuple[Fact, ...] = ()
    text: str = ""
    board: str = ""
    tables: tuple[Table, ...] = ()
    cards: tuple[Fact, ...] = ()
    picture: Annotated[Drawing | Image, Field(discriminator="kind")] | None = None
    mailbox: Mailbox | None = None
    marked: tuple[str, ...] = ()


def sentence_case(words: str) -> str:
    """The words as they stand at the start of a sentence.

    Args:
        words: Such as "the AI". Only their first letter is changed.
    """
    return words[:1].upper() + words[1:]
