"""Two clips side by side, with the controls that play them and the buttons that judge them."""

from typing import Any

from hcai_bench.live.screens import ClipsScreen
from hcai_bench.window.display import Display
from hcai_bench.window.forms import Play
from hcai_bench.window.page import MIDDLE, Page
from hcai_bench.window.views import ViewLayout
from hcai_envs import drawing as kit

LEAD_IN = 0.6  # seconds for which the first frame stands, before the clips move
_LEFTS, _WIDTH, _TOP, _BOTTOM = (24, 660), 596, 70, 552  # of the two panes
_CAPTION = 46  # its height


class Playback:
    """Where both clips stand, by the display's clock."""

    def __init__(self, screen: ClipsScreen, now: float) -> None:
        self.last, self._step = max(len(screen.left), len(screen.right)) - 1, screen.step_ms / 1000
        self.frame, self.playing, self._due = 0, True, now + LEAD_IN + self._step

    def tick(self, now: float) -> None:
        if self.playing and now >= self._due:
            self.playing = self.frame < self.last
            self.frame, self._due = min(self.frame + 1, self.last), max(self._due + self._step, now + self._step / 2)

    def fraction(self, now: float) -> float:
        """How far things have slid from the last frame's places."""
        return min(max(1 - (self._due - now) / self._step, 0), 1) if self.playing and self.frame else 1.0

    def respond(self, press: Any, now: float) -> None:
        if press == "replay" or (press == "toggle" and not self.playing and self.frame == self.last):
            self.frame, self.playing, self._due = 0, True, now + LEAD_IN + self._step
        elif press == "toggle":
            self.playing, self._due = not self.playing, now
        elif press in ("back", "next"):
            self.frame, self.playing = min(max(self.frame + (1 if press == "next" else -1), 0), self.last), False


def compare_clips(display: Display, screen: ClipsScreen) -> int:
    """The action of the answer that is chosen."""
    playback = Playback(screen, display.now())
    layouts = [[ViewLayout(frame.view) for frame in frames] for frames in (screen.left, screen.right)]
    has_captions = not screen.smooth or any(frame.caption for frame in (*screen.left, *screen.right))

    def draw(page: Page) -> None:
        page.heading(screen.heading, screen.tally)
        page.write(screen.legend, (MIDDLE, 22), 26, kit.YELLOW, fit=860)
        page.panel((MIDDLE - 1, _TOP - 28, 2, _BOTTOM - _TOP + 28), radius=1)
        for side, (name, frames) in enumerate((("Left", screen.left), ("Right", screen.right))):
            left, place = _LEFTS[side], min(playback.frame, len(frames) - 1)
            fraction = playback.fraction(display.now()) if screen.smooth and place == playback.frame else 1.0
            page.write(name, (left + _WIDTH / 2, _TOP - 15), 28, kit.SKY)
            bottom = _BOTTOM - (_CAPTION if has_captions else 0)
            layouts[side][place].draw_within(page, (left, _TOP, _WIDTH, bottom - _TOP), fraction)
            page.paragraph(frames[place].caption, (left, bottom + 2, _WIDTH, _CAPTION), 23, kit.YELLOW, centred=True)
        _draw_controls(page, playback)
        _draw_answers(page, screen)

    for press in display.inputs(screen.kind, draw):
        if isinstance(press, Play):
            break
        playback.respond(press, display.now())
        playback.tick(display.now())
        for own in layouts:
            own[min(playback.frame, len(own) - 1)].scroll(press)
    return int(press.action)


def _draw_controls(page: Page, playback: Playback) -> None:
    page.button("Replay", (24, 562, 140, 40), "replay", "r", size=25)
    page.button("Stop" if playback.playing else "Play", (172, 562, 160, 40), "toggle", "space", size=25)
    page.button("Back", (340, 562, 120, 40), "back", "b", size=25)
    page.button("Next", (468, 562, 120, 40), "next", "n", size=25)
    page.panel((608, 577, 550, 10), radius=5)
    page.panel((608, 577, 10 + 540 * playback.frame / max(playback.last, 1), 10), kit.SKY, 5)
    page.write(f"{playback.frame + 1} of {playback.last + 1}", (1256, 583), 24, kit.MUTED, "midright", 90)


def _draw_answers(page: Page, screen: ClipsScreen) -> None:
    choices = screen.prompt.choices
    pitch = 1244 / len(choices)
    page.write(screen.prompt.text, (MIDDLE, 629), 32)
    for place, choice in enumerate(choices):
        page.button(choice.label, (24 + place * pitch, 652, pitch - 12, 56), Play(choice.action), *choice.keys)
