"""Laying out any turn: the inputs take the room that they need at the bottom, and the view gets the rest."""

from typing import Any

from hcai_bench.live.screens import TurnScreen
from hcai_bench.window.buttons import GAP, grid_for
from hcai_bench.window.forms import FIELDS_WIDTH, FULL_WIDTH, LEFT, SIDE_LEFT, SIDE_WIDTH, FormLayout, Play
from hcai_bench.window.page import MIDDLE, Page
from hcai_bench.window.views import ViewLayout
from hcai_envs import drawing as kit

_PROMPT_HEIGHT = 48
_SIDE_PITCH = FULL_WIDTH - FIELDS_WIDTH  # of the buttons beside a prompt
_SHORT_LABEL = 14  # characters. Buttons with no longer label do not stretch across the page


class TurnLayout:
    """`who` comes before the prompt, when several people share the keyboard."""

    def __init__(self, screen: TurnScreen, who: str = "") -> None:
        self.screen, self.prompt, self.who = screen, screen.prompt, who
        self.view = ViewLayout(screen.view)
        self.form = FormLayout(self.prompt.form) if self.prompt.form else None
        labels = tuple(choice.label for choice in self.prompt.choices)
        self._beside = bool(self.form) and len(labels) in (1, 2)  # a form's few alternatives stand beside the prompt
        self._grid = None
        if labels and not self._beside:
            widest = 320 if max(map(len, labels)) <= _SHORT_LABEL else FULL_WIDTH
            self._grid = grid_for(labels, FULL_WIDTH, 112 if self.form else 290, widest=widest)
        self._form_top = 688 - self.form.height if self.form else 708  # below a form is a line of help
        self._grid_top = self._form_top - (self._grid.rows * self._grid.height if self._grid else 0)
        self.view_bottom = self._grid_top - _PROMPT_HEIGHT - (GAP if self.form or self.prompt.urgent else 0)

    def draw(self, page: Page) -> None:
        places = self.view.draw(page, self.view_bottom, picked=self.form.picked if self.form else ())
        self._draw_question(page)
        self._draw_choices(page)
        if self.form:
            self.form.draw(page, self._form_top, places)
            ink = kit.WHITE if self.form.hint else kit.MUTED
            page.write(self.form.hint or self.screen.instructions, (LEFT + 4, 700), 24, ink, "midleft")

    def respond(self, press: Any) -> int | None:
        """Returns the action, once it is chosen."""
        if isinstance(press, Play):
            return press.action
        self.view.scroll(press)
        if self.form:
            self.form.respond(press)
        return None

    def _draw_question(self, page: Page) -> None:
        top, width = self.view_bottom, FULL_WIDTH - (_SIDE_PITCH * len(self.prompt.choices) if self._beside else 0)
        ink, indent = (kit.INK, 16) if self.prompt.urgent else (kit.WHITE, 4)
        if self.prompt.urgent:
            page.panel((LEFT, top, width, _PROMPT_HEIGHT), kit.YELLOW, 10)
        box = LEFT + indent, top + 1, width - 2 * indent, _PROMPT_HEIGHT - (0 if self.form else 6)
        page.paragraph(self.who + self.prompt.text, box, 30, ink, centred=not self.form, middle=True)

    def _draw_choices(self, page: Page) -> None:
        choices = self.prompt.choices
        if self._grid:
            boxes, size = self._grid.boxes([one.group for one in choices], MIDDLE, self._grid_top), self._grid.size
        else:
            lefts = [SIDE_LEFT - _SIDE_PITCH * place for place in reversed(range(len(choices)))]
            boxes, size = [(left, self.view_bottom, SIDE_WIDTH, _PROMPT_HEIGHT) for left in lefts], 30
        for choice, box in zip(choices, boxes, strict=True):
            lit = self._beside and self.prompt.urgent
            page.button(
                choice.label, box, Play(choice.action), *choice.keys, lit=lit, enabled=choice.enabled, size=size
            )
