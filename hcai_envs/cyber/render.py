"""The cyber games as a picture: the host table beside a map of the three subnets."""

from functools import lru_cache

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.cyber.network import CROWN, FOOTHOLD, HOSTS, SUBNETS
from hcai_envs.cyber.observe import CLEAN, QUIET
from hcai_envs.cyber.scene import Line, Scene
from hcai_envs.cyber.task import BoardGame
from hcai_envs.drawing import Canvas, Colour, Rect, Surface, panel, stamp, write

WIDTH, HEIGHT = 64, 32  # in a unit that follows the surface's size
ROW_ORDER = sorted(range(len(HOSTS)), key=lambda host: SUBNETS.index(HOSTS[host].subnet))
_ACTIVITY_COLOURS = (kit.MUTED, kit.SKY, kit.ORANGE)
_COMPROMISE_COLOURS = (kit.MUTED, kit.PURPLE, kit.YELLOW, kit.VERMILION)
_COMPROMISE_SIGNS = ("", "?", "!", "!!")  # so that no state is told by colour alone
_COLUMNS = {"Subnet": 0.8, "Host": 8.0, "Activity": 15.6, "Compromised": 22.2}


def picture(batch: BoardGame, row: int = 0, seat: int = 0) -> np.ndarray:
    surface = Surface((1120, 560), depth=32)
    draw(surface, Scene.of(batch, row, seat))
    return kit.to_array(surface)


def draw(surface: Surface, scene: Scene, marks: dict[int, Colour] | None = None) -> list[list[Rect]]:
    """`marks` outlines some hosts. Returns where each host was drawn: its line, and its place on the map."""
    surface.fill(kit.BACKDROP)
    unit = min(surface.get_width() / WIDTH, surface.get_height() / HEIGHT)
    left, top = (surface.get_width() - WIDTH * unit) / 2, (surface.get_height() - HEIGHT * unit) / 2

    def box(x: float, y: float, width: float, height: float) -> Rect:
        return Rect(left + x * unit, top + y * unit, width * unit, height * unit)

    write(surface, scene.status, box(1, 2, 0, 0).topleft, 2.4 * unit, kit.WHITE, "midleft")
    loss = f"Loss {scene.loss:.1f}" + f"  (+{scene.last_loss:.1f})" * (scene.last_loss > 0)
    write(surface, loss, box(31, 2, 0, 0).topleft, 2.4 * unit, kit.YELLOW, "midright")
    for index, (who, action) in enumerate(scene.spoken.items()):
        write(surface, f"{who}: {action}", box(33, 1.3 + 1.6 * index, 0, 0).topleft, 1.6 * unit, kit.WHITE, "midleft")
    for title, x in _COLUMNS.items():
        write(surface, title, box(1 + x, 4.9, 0, 0).topleft, 1.4 * unit, kit.MUTED, "midleft")
    places: list[list[Rect]] = [[] for _ in HOSTS]
    for order, host in enumerate(ROW_ORDER):
        y = 6 + 1.87 * order + 0.4 * SUBNETS.index(HOSTS[host].subnet)
        places[host].append(box(1, y, 30, 1.7))
    for level, subnet in enumerate(SUBNETS):
        zone = box(32.5, 4.4 + 9.2 * level, 30.5, 8.3)
        if level:
            panel(surface, (zone.centerx - unit / 4, zone.top - unit, unit / 2, unit), kit.MUTED, 0)
        panel(surface, zone, kit.mix(kit.BACKDROP, kit.PANEL, 0.55), unit / 2)
        write(surface, f"{subnet} subnet", (zone.left + unit / 2, zone.top + unit), 1.3 * unit, kit.MUTED, "midleft")
        members = [host for host in ROW_ORDER if HOSTS[host].subnet == subnet]
        for index, host in enumerate(members):
            places[host].append(box(47.75 + 6 * (index - len(members) / 2) + 0.15, 6.2 + 9.2 * level, 5.7, 6.1))
    for host, (line, (row, tile)) in enumerate(zip(scene.lines, places, strict=True)):
        for place in (row, tile):
            if marks and host in marks:
                panel(surface, place.inflate(0.36 * unit, 0.36 * unit), marks[host], unit / 2)
            panel(surface, place, kit.PANEL, unit / 3)
        _draw_row(surface, line, row, unit)
        _draw_tile(surface, line, host, tile, unit)
    if scene.spectator:
        write(surface, "Spectator view", box(62.5, 5.4, 0, 0).topleft, 1.3 * unit, kit.ORANGE, "midright")
    return places


def _draw_row(surface: Surface, line: Line, row: Rect, unit: float) -> None:
    activity = _ACTIVITY_COLOURS[line.activity] if line.activity != QUIET else None
    compromise = _COMPROMISE_COLOURS[line.compromised] if line.compromised != CLEAN else None
    for x, words, fill in zip(_COLUMNS.values(), line.cells(), (None, None, activity, compromise), strict=True):
        at = row.left + x * unit, row.centery
        if fill:
            panel(surface, (at[0] - unit / 2, row.top + unit / 8, 6.4 * unit, row.height - unit / 4), fill, unit / 2)
        plain = kit.WHITE if words == line.host else kit.MUTED
        write(surface, words, at, 1.5 * unit, kit.INK if fill else plain, "midleft")


def _draw_tile(surface: Surface, line: Line, host: int, tile: Rect, unit: float) -> None:
    icon = _machine(round(3.8 * unit), HOSTS[host].value >= 1, line.compromised)
    stamp(surface, icon, (tile.centerx, tile.top + 2.1 * unit))
    write(surface, line.host, (tile.centerx, tile.top + 4.45 * unit), 1.25 * unit, kit.WHITE, fit=tile.width - unit / 4)
    note, colour = {FOOTHOLD: "attacker's base", CROWN: "key server"}.get(host, ""), kit.MUTED
    if line.truth:
        note, colour = f"is {line.truth}", kit.ORANGE
    write(surface, note, (tile.centerx, tile.top + 5.45 * unit), 1.05 * unit, colour, fit=tile.width - unit / 4)
    if line.activity != QUIET:
        tag = panel(
            surface,
            (tile.right - 3.1 * unit, tile.top, 3.1 * unit, 1.1 * unit),
            _ACTIVITY_COLOURS[line.activity],
            unit / 3,
        )
        write(surface, line.cells()[2], tag.center, 1.05 * unit)


@lru_cache(maxsize=32)
def _machine(side: int, server: bool, compromised: int) -> Surface:
    canvas, colour = Canvas(side), _COMPROMISE_COLOURS[compromised]
    if server:
        canvas.box(colour, (24, 8, 52, 84), 6)
        for y in (70, 81):
            canvas.line(kit.INK, [(33, y), (67, y)], 4)
    else:
        canvas.box(kit.MUTED, (43, 70, 14, 14))
        canvas.box(kit.MUTED, (30, 83, 40, 7), 3)
        canvas.box(colour, (10, 16, 80, 56), 6)
    canvas.write(_COMPROMISE_SIGNS[compromised], (50, 45 if not server else 39), 62)
    return canvas.sprite()
