"""Texts to read, as blocks that any front end can lay out, and the Markdown that they are made from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from pydantic import Field

from hcai_bench.live.views import Data, Image

_LINK = r"^(?i:https?://|mailto:)\S+$"
_LONGEST_UNDERLINED_HEADING = 80  # characters. A longer text above a line of dashes is a paragraph above a rule
_BREAK_TO_FIT_A_FILE = re.compile(r"(?<=[^\n]{59}[^\n.:?!\\ ])\n(?!\n|\s*(?:[-*]|\d+[.)]) ) *")


class Span(Data):
    """A run of text in one style.

    Attributes:
        text: The text. A newline in it is a line break.
        bold: Whether it is bold.
        italic: Whether it is italic.
        code: Whether it is set as code.
        link: Where it leads, if anywhere: an http, https or mailto address.
    """

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = Field(default="", pattern=f"^$|{_LINK}")


class Block(Data):
    """A heading, a paragraph, an item of a list, or a picture.

    Attributes:
        kind: Which of these it is.
        spans: Its text.
        level: A heading's level, from 1, or an item's depth, from 0.
        marker: Of a numbered item, such as "2.". It is empty for a bullet.
        picture: The picture, if it is one.
    """

    kind: Literal["heading", "paragraph", "item", "picture"]
    spans: tuple[Span, ...] = ()
    level: int = 0
    marker: str = ""
    picture: Image | None = None

    @property
    def text(self) -> str:
        """Its words, without their styles."""
        return "".join(span.text for span in self.spans)


def blocks_of(text: str, pictures: Mapping[str, Image] | None = None) -> tuple[Block, ...]:
    """Read Markdown or plain text. HTML stays text, and so does a line break, unless it only wraps a long line.

    Args:
        text: The text.
        pictures: The pictures, by the path that the text gives. In place of any other stands its description.
    """
    return tuple(_blocks(SyntaxTreeNode(_markdown().parse(text)).children, pictures or {}, depth=0))


def picture_paths(text: str) -> list[str]:
    """As the text spells them, each once."""
    inlines = (_inline(token.content) for token in _markdown().parse(text) if token.type == "inline")
    images = (node for inline in inlines for node in inline.walk() if node.type == "image")
    return list(dict.fromkeys(str(image.attrs["src"]) for image in images))


def without_picture_paths(text: str) -> str:
    for path in picture_paths(text):
        text = re.sub(rf"(\]\(\s*<?){re.escape(path)}(?=[\s>)])", r"\1picture", text)
    return text


def reflowed(text: str) -> str:
    """Join lines that were broken only to fit a file: long ones, unless a gap or an item of a list follows."""
    return _BREAK_TO_FIT_A_FILE.sub(" ", text.strip())


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _markdown() -> MarkdownIt:
    """Without the rules that would swallow parts of a plain text: indents, "> 18 years" and "[1]: Smith"."""
    return _Markdown("commonmark", {"html": False}).disable(["code", "blockquote", "reference"])


def _blocks(nodes: Sequence[SyntaxTreeNode], pictures: Mapping[str, Image], depth: int) -> Iterator[Block]:
    for node in nodes:
        if node.type in ("bullet_list", "ordered_list"):
            for item, marker in zip(node.children, _markers(node), strict=True):
                inner = list(_blocks(item.children, pictures, depth + 1))
                spans = inner.pop(0).spans if inner and inner[0].kind == "paragraph" else ()
                yield Block(kind="item", spans=spans, level=depth, marker=marker)
                yield from inner
        elif node.type == "fence":
            yield Block(kind="paragraph", spans=(Span(text=node.content.rstrip("\n"), code=True),))
        elif node.type in ("heading", "paragraph"):
            content = node.children[0].content
            is_short = len(content) <= _LONGEST_UNDERLINED_HEADING and "\n" not in content
            level = int(node.tag[1]) if node.type == "heading" and ("#" in node.markup or is_short) else 0
            yield from _split_at_pictures(_pieces(_inline(content), Span(text=""), pictures), level)


def _markers(listing: SyntaxTreeNode) -> list[str]:
    """Items keep the numbers that they were given, unless all have the same."""
    items = listing.children
    if listing.type == "bullet_list":
        return [""] * len(items)
    numbers = [int(item.info) for item in items]
    if len(set(numbers)) == 1:
        numbers = [number + place for place, number in enumerate(numbers)]
    return [f"{number}{listing.markup}" for number in numbers]


def _inline(content: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(_markdown().parseInline(reflowed(content))).children[0]


def _pieces(parent: SyntaxTreeNode, style: Span, pictures: Mapping[str, Image]) -> Iterator[Span | Image]:
    def styled(**changes: object) -> Span:
        return style.model_copy(update=changes)

    before = ""
    for node in parent.children:
        match node.type:
            case "em" if re.search(r"[A-Za-z0-9]$", before):  # as in 2*3*4
                yield from (styled(text=node.markup), *_pieces(node, style, pictures), styled(text=node.markup))
            case "em":
                yield from _pieces(node, styled(italic=True), pictures)
            case "strong":
                yield from _pieces(node, styled(bold=True), pictures)
            case "link":
                address = str(node.attrs["href"])
                yield from _pieces(node, styled(link=address if re.match(_LINK, address) else ""), pictures)
            case "image":
                description = "".join(one.content for one in node.walk() if one.type in ("text", "code_inline"))
                picture = pictures.get(str(node.attrs["src"]))
                yield picture.model_copy(update={"description": description}) if picture else styled(text=description)
            case "softbreak" | "hardbreak":
                yield styled(text="\n")
            case _:
                yield styled(text=node.content, code=node.type == "code_inline")
        before = node.content if node.type == "text" else ""


def _split_at_pictures(pieces: Iterator[Span | Image], heading_level: int) -> Iterator[Block]:
    spans: list[Span] = []
    for piece in (*pieces, None):
        if isinstance(piece, Span):
            spans.append(piece)
            continue
        if joined := _joined(spans):
            yield Block(kind="heading" if heading_level else "paragraph", spans=joined, level=heading_level)
        if piece:
            yield Block(kind="picture", picture=piece)
        spans = []


def _joined(spans: Sequence[Span]) -> tuple[Span, ...]:
    """One span for each run of a style, and no space at either end."""
    runs = groupby((span for span in spans if span.text), lambda span: (span.bold, span.italic, span.code, span.link))
    joined = [
        Span(text="".join(span.text for span in run), bold=bold, italic=italic, code=code, link=link)
        for (bold, italic, code, link), run in runs
    ]
    if joined:
        joined[0] = joined[0].model_copy(update={"text": joined[0].text.lstrip()})
        joined[-1] = joined[-1].model_copy(update={"text": joined[-1].text.rstrip()})
    return tuple(span for span in joined if span.text)
