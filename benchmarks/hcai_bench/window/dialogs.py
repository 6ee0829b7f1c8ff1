"""The screens around a game: notices, consent and questions."""

from collections.abc import Sequence
from math import ceil

from hcai_bench.live.prose import Block, reflowed
from hcai_bench.live.screens import LONGEST_ANSWER, NoticeScreen, QuestionScreen
from hcai_bench.window.display import Display
from hcai_bench.window.page import ENTER, MIDDLE, Page, key_of, printable
from hcai_bench.window.reader import Reader
from hcai_envs import drawing as kit
from hcai_envs.drawing import pygame

_MAIN_BUTTON = (MIDDLE - 150, 630, 300, 60)


def notice(display: Display, screen: NoticeScreen, who: str = "", name: str = "") -> None:
    """`who` comes before the title."""
    reader = Reader(who + screen.title, screen.blocks)

    def draw(page: Page) -> None:
        _draw_reader(page, reader, screen.button)
        page.write(screen.tally, (110, 660), 32, kit.YELLOW, "midleft", 360)

    for press in display.inputs(name or screen.kind, draw):
        if press == "done":
            return
        reader.scroll(press)


def read_again(display: Display, pages: Sequence[NoticeScreen]) -> None:
    """From the pause screen, to which Esc leads back."""
    readers, place = [Reader(one.title, one.blocks) for one in pages], 0

    def draw(page: Page) -> None:
        _draw_reader(page, readers[place], "Next page" if place + 1 < len(pages) else "Done")
        page.button("Close", (950, 630, 220, 60), "close", "escape")
        if place:
            page.button("Back", (110, 630, 220, 60), "back", "left")

    for press in display.inputs("instructions", draw, guard=0):
        place += 1 if press == "done" else -1 if press == "back" else 0
        if press == "close" or place == len(pages):
            return
        readers[place].scroll(press)


def consent(display: Display, title: str, blocks: Sequence[Block]) -> bool:
    """Whether the person agrees. Enter gives no answer, and agreeing is offered only at the end of the text."""
    reader = Reader(title, blocks)

    def draw(page: Page) -> None:
        _draw_reader(page, reader)
        page.button("I decline", (170, 630, 300, 60), "decline", "n")
        page.button("I agree", (810, 630, 300, 60), "agree", "y", enabled=reader.at_end)

    for press in display.inputs("consent", draw):
        if press in ("agree", "decline"):
            break
        reader.scroll(press)
    return press == "agree"


def ask(display: Display, question: QuestionScreen, heading: str = "") -> int | str:
    """A point of a Likert scale, from 1; the text of a choice; or what was typed, which may be nothing."""
    if question.style == "text":
        return _typed(display, question, heading)
    answers = question.choices or range(1, question.points + 1)
    chosen: int | None = None

    def draw(page: Page) -> None:
        _draw_question(page, question, heading, answered=chosen is not None)
        (_draw_choices if question.choices else _draw_scale)(page, question, chosen)

    for press in display.inputs(question.kind, draw):
        if press == "done":
            break
        if isinstance(press, int):
            chosen = press
        elif move := {"left": -1, "up": -1, "right": 1, "down": 1}.get(key_of(press)):
            chosen = 0 if chosen is None else min(max(chosen + move, 0), len(answers) - 1)
    return answers[chosen or 0]


def busy(display: Display, text: str) -> None:
    """Show a line, and return at once."""
    display.begin("waiting")
    display.paint(lambda page: page.paragraph(text, (140, 260, 1000, 200), 40, kit.MUTED, centred=True))
    display.frame()


def _typed(display: Display, question: QuestionScreen, heading: str) -> str:
    answer = ""

    def draw(page: Page) -> None:
        _draw_question(page, question, heading, answered=True)
        page.panel((170, 260, 940, 300), kit.PAPER)
        for number, line in enumerate(page.wrap(answer + "|", 30, 890)[-9:]):
            page.write(line, (192, 290 + 30 * number), 30, kit.INK, "midleft")
        full = len(answer) == LONGEST_ANSWER
        hint = "There is no room for more." if full else "Type your answer, or leave it empty."
        page.write(hint, (MIDDLE, 588), 24, kit.ORANGE if full else kit.MUTED)

    pygame.key.set_repeat(400, 35)  # for Backspace
    for press in display.inputs(question.kind, draw):
        if press == "done":
            break
        if key_of(press) == "backspace":
            answer = answer[:-1]
        elif press is not None and press.type == pygame.TEXTINPUT:
            answer = (answer + (printable(press.text) or press.text))[:LONGEST_ANSWER]
    pygame.key.set_repeat()
    return answer.strip()


def _draw_reader(page: Page, reader: Reader, last_button: str = "") -> None:
    reader.draw(page)
    if not reader.at_end:
        page.button("Read on", _MAIN_BUTTON, "more", ENTER, lit=True)
    elif last_button:
        page.button(last_button, _MAIN_BUTTON, "done", ENTER, lit=True)


def _draw_question(page: Page, question: QuestionScreen, heading: str, answered: bool) -> None:
    page.write(heading, (MIDDLE, 44), 28, kit.MUTED)
    page.write(question.tally, (MIDDLE, 18), 26, kit.YELLOW)
    page.paragraph(reflowed(question.text), (140, 76, 1000, 130 if question.note else 164), 42, centred=True)
    page.write(question.note, (MIDDLE, 226), 28, kit.YELLOW)
    page.button("Next" if answered else "Choose an answer", _MAIN_BUTTON, "done", ENTER, lit=True, enabled=answered)


def _draw_scale(page: Page, question: QuestionScreen, chosen: int | None) -> None:
    pitch = min(1000 / question.points, 240)
    left = MIDDLE - pitch * question.points / 2
    for point in range(question.points):
        number, box = str(point + 1), (left + point * pitch + 6, 310, pitch - 12, 96)
        page.button(number, box, point, number, lit=point == chosen, size=48)
    for x, end in zip((left + pitch / 2, 2 * MIDDLE - left - pitch / 2), question.ends, strict=True):
        page.paragraph(end, (x - 110, 414, 220, 60), 28, centred=True)
    page.write("Click a number, or type it.", (MIDDLE, 588), 24, kit.MUTED)


def _draw_choices(page: Page, question: QuestionScreen, chosen: int | None) -> None:
    columns = 1 if len(question.choices) <= 5 else 2
    rows, width = ceil(len(question.choices) / columns), 700 if columns == 1 else 520
    for number, choice in enumerate(question.choices):
        column, row = divmod(number, rows)
        box = MIDDLE + (column - columns / 2) * width + 6, 256 + 70 * row, width - 12, 60
        page.button(choice, box, number, str(number + 1), lit=number == chosen)
