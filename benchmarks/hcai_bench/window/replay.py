"""Recorded episodes in a window, with pause, step and seek."""

from collections.abc import Sequence
from typing import Any

from hcai_bench.window.display import Display
from hcai_bench.window.page import WIDTH, Page, key_of
from hcai_envs import drawing as kit
from hcai_envs.drawing import pygame
from hcai_envs.records import Episode

_LEFT, _LENGTH = 24, 1232  # of the seek bar
_STOPS = 308  # places to click on it
_KINDS = {"live": "person", "recorded": "person", "simulated": "simulated person", "ai": "AI"}


class ReplayViewer:
    def __init__(self, display: Display, episodes: Sequence[Episode], index: int = 0, seat: int = 0) -> None:
        self.display, self.episodes, self.seat = display, episodes, seat
        self.open(index)

    @property
    def episode(self) -> Episode:
        return self.episodes[self.index]

    @property
    def turns(self) -> int:
        return len(self.episode.actions)

    def open(self, index: int) -> None:
        self.index, self.playing = index, True
        self.batch, self.turn = self.episode.start.batch(), 0
        self.seek(0)

    def seek(self, turn: int) -> None:
        """A record holds only actions, so going back means playing again from the start."""
        turn = min(max(turn, 0), self.turns)
        if turn < self.turn:
            self.batch, self.turn = self.episode.start.batch(), 0
        for actions in self.episode.actions[self.turn : turn]:
            self.batch.advance(actions[None])
        self.turn = turn
        picture = self.batch.picture(0, min(self.seat, self.batch.seats - 1))
        self._picture = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        self._due = self.display.now() + self.display.pace / self.batch.frames_per_second

    def run(self) -> None:
        """Until the viewer quits."""
        for press in self.display.inputs("replay", self.draw):
            if press is not None:
                self.respond(press)
            elif self.playing and self.display.now() >= self._due:
                self.seek(self.turn + 1)
            self.playing &= self.turn < self.turns

    def respond(self, press: Any) -> None:
        match key_of(press) or press:
            case "toggle":
                self.playing = not self.playing
                self.seek(self.turn if self.turn < self.turns else 0)
            case ("step", by):
                self.playing = False
                self.seek(self.turn + by)
            case ("seek", share):
                self.seek(round(share * self.turns))
            case ("episode", by):
                self.open(self.index + by)
            case "home" | "end" as key:
                self.seek(0 if key == "home" else self.turns)
            case str(digit) if digit.isdecimal():
                self.seek(int(digit) * self.turns // 10)

    def draw(self, page: Page) -> None:
        episode, area = self.episode, page.area((0, 40, WIDTH, 570))
        place = self._picture.get_rect().fit(area.get_rect())
        area.blit(pygame.transform.smoothscale(self._picture, place.size), place)
        roles = ((one.name, _KINDS.get(one.kind) or f"correcting {one.partner}") for one in episode.start.holders)
        team = " + ".join(f"{name} ({role})" for name, role in roles)
        marks = (", practice" if episode.practice else "") + (", unfinished" if episode.score is None else "")
        title = f"Episode {self.index + 1} of {len(self.episodes)}{marks}: {team}"
        page.write(title, (_LEFT, 22), 26, kit.MUTED, "midleft", 1020)
        page.write(f"Turn {self.turn} of {self.turns}", (_LEFT + _LENGTH, 22), 26, anchor="midright")

        share, pitch = self.turn / max(self.turns, 1), _LENGTH / _STOPS
        page.panel((_LEFT, 624, _LENGTH, 10), kit.PANEL, 5)
        page.panel((_LEFT + share * (_LENGTH - 16), 615, 16, 28), kit.SKY, 6)
        for stop in range(_STOPS):
            page.hotspot(page.rect((_LEFT + stop * pitch, 612, pitch + 1, 34)), ("seek", stop / (_STOPS - 1)))

        more = self.index + 1 < len(self.episodes)
        page.button("Previous episode", (24, 656, 240, 50), ("episode", -1), "up", enabled=self.index > 0, size=26)
        page.button("Back", (334, 656, 190, 50), ("step", -1), "left")
        page.button("Pause" if self.playing else "Play", (534, 656, 212, 50), "toggle", "space", lit=True)
        page.button("Step", (756, 656, 190, 50), ("step", 1), "right")
        page.button("Next episode", (1016, 656, 240, 50), ("episode", 1), "down", enabled=more, size=26)
