"""The cyber games as a picture: the host table beside a map of the three subnets."""

from functools import lru_cache

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.cyber.network import CROWN, FOOTHOLD, HOSTS, SUBNETS
from hcai_envs.cyber.observe import CLEAN, QUIET, UNSEEN
from hcai_envs.cyber.scene import COLUMNS, ROW_ORDER, Line, Scene
from hcai_envs.drawing import Canvas, Point, Rect, Surface, panel, stamp, write

_UNIT = 17.5  # pixels in the picture's unit of length
_MAP_WIDTH, _MAP_HEIGHT = 30.5, 26.7
_ACTIVITY_COLOURS = (kit.MUTED, kit.SKY, kit.ORANGE)
_COMPROMISE_COLOURS = (kit.MUTED, kit.PURPLE, kit.YELLOW, kit.VERMILION)
_DECOY_COLOUR = kit.mix(kit.GREEN, kit.WHITE, 0.3)
_COMPROMISE_SIGNS = ("", "?", "!", "!!")  # so that no state is told by colour alone
_UNSEEN_PANEL, _UNSEEN_COLOUR = kit.mix(kit.BACKDROP, kit.INK, 0.5), kit.mix(kit.PANEL, kit.MUTED, 0.15)
_COLUMNS = dict(zip(COLUMNS, (0.8, 8.0, 15.6, 22.2), strict=True))


def picture(scene: Scene) -> np.ndarray:
    surface, unit = Surface((64 * _UNIT, 32 * _UNIT), depth=32), _UNIT
    surface.fill(kit.BACKDROP)

    def point(x: float, y: float) -> Point:
        return int(x * unit), int(y * unit)

    write(surface, scene.status, point(1, 2), 2.4 * unit, kit.WHITE, "midleft")
    write(surface, f"Loss {scene.loss_so_far}", point(31, 2), 2.4 * unit, kit.YELLOW, "midright")
    for index, (who, action) in enumerate(scene.spoken):
        write(surface, f"{who}: {action}", point(33, 1.3 + 1.6 * index), 1.6 * unit, kit.WHITE, "midleft")
    for title, x in _COLUMNS.items():
        write(surface, title, point(1 + x, 4.9), 1.4 * unit, kit.MUTED, "midleft")
    for order, host in enumerate(ROW_ORDER):
        y = 6 + 1.87 * order + 0.4 * SUBNETS.index(HOSTS[host].subnet)
        line = scene.lines[host]
        _draw_row(surface, line, panel(surface, (*point(1, y), *point(30, 1.7)), _backing(line), unit / 3), unit)
    _draw_map(surface, scene, (32.5 * unit, 4.4 * unit), unit)
    return kit.to_array(surface)


def draw_map(surface: Surface, scene: Scene, fraction: float = 1.0) -> dict[str, Rect]:
    """Fill a surface of any size with the three subnets. Returns where each host is, by its name."""
    surface.fill(kit.BACKDROP)
    width, height = surface.get_size()
    unit = min(width / _MAP_WIDTH, height / _MAP_HEIGHT)
    return _draw_map(surface, scene, ((width - _MAP_WIDTH * unit) / 2, (height - _MAP_HEIGHT * unit) / 2), unit)


PAINTER = kit.Painter(Scene, draw_map, lambda scene: (1260, 1108))


def _draw_map(surface: Surface, scene: Scene, corner: Point, unit: float) -> dict[str, Rect]:
    def box(x: float, y: float, width: float, height: float) -> Rect:
        return Rect(corner[0] + x * unit, corner[1] + y * unit, width * unit, height * unit)

    places = {}
    for level, subnet in enumerate(SUBNETS):
        zone = box(0, 9.2 * level, _MAP_WIDTH, 8.3)
        if level:
            panel(surface, (zone.centerx - unit / 4, zone.top - unit, unit / 2, unit), kit.MUTED, 0)
        panel(surface, zone, kit.mix(kit.BACKDROP, kit.PANEL, 0.55), unit / 2)
        members = [host for host in ROW_ORDER if HOSTS[host].subnet == subnet]
        title = f"{subnet} subnet: {UNSEEN.lower()}" if scene.lines[members[0]].out_of_sight else f"{subnet} subnet"
        write(surface, title, (zone.left + unit / 2, zone.top + unit), 1.3 * unit, kit.MUTED, "midleft")
        for index, host in enumerate(members):
            tile = box(_MAP_WIDTH / 2 + 6 * (index - len(members) / 2) + 0.15, 1.8 + 9.2 * level, 5.7, 6.1)
            places[HOSTS[host].name] = panel(surface, tile, _backing(scene.lines[host]), unit / 3)
            _draw_tile(surface, scene.lines[host], host, tile, unit)
    if scene.spectator:
        write(surface, "Spectator view", box(30, 1, 0, 0).topleft, 1.3 * unit, kit.ORANGE, "midright")
    if scene.flags:
        for x, words, partners in ((19, "yours", False), (23.8, "partner's", True)):
            stamp(surface, _flag(round(1.5 * unit), partners), box(x, 10.15, 0, 0).topleft)
            write(surface, words, box(x + 1, 10.2, 0, 0).topleft, 1.3 * unit, kit.MUTED, "midleft")
    return places


def _backing(line: Line) -> kit.Colour:
    return _UNSEEN_PANEL if line.out_of_sight else kit.PANEL


def _draw_row(surface: Surface, line: Line, row: Rect, unit: float) -> None:
    activity = _ACTIVITY_COLOURS[line.activity] if line.activity != QUIET else None
    compromise = _COMPROMISE_COLOURS[line.compromised] if line.compromised != CLEAN else None
    for x, words, fill in zip(_COLUMNS.values(), line.cells(), (None, None, activity, compromise), strict=True):
        at = row.left + x * unit, row.centery
        if fill:
            panel(surface, (at[0] - unit / 2, row.top + unit / 8, 6.4 * unit, row.height - unit / 4), fill, unit / 2)
        plain = kit.WHITE if words == line.host else kit.MUTED
        write(surface, words, at, 1.5 * unit, kit.INK if fill else plain, "midleft")
    if line.flagged_by:
        stamp(surface, _flag(round(1.6 * unit), line.partners_flag), (row.right - unit, row.centery))


def _draw_tile(surface: Surface, line: Line, host: int, tile: Rect, unit: float) -> None:
    icon = _machine(round(3.8 * unit), HOSTS[host].value >= 1, line.compromised, line.out_of_sight)
    stamp(surface, icon, (tile.centerx, tile.top + 2.1 * unit))
    write(surface, line.host, (tile.centerx, tile.top + 4.45 * unit), 1.25 * unit, kit.WHITE, fit=tile.width - unit / 4)
    note, colour = {FOOTHOLD: "attacker's base", CROWN: "key server"}.get(host, ""), kit.MUTED
    if line.truth:
        note, colour = f"is {line.truth}", kit.ORANGE
    write(surface, note, (tile.centerx, tile.top + 5.45 * unit), 1.05 * unit, colour, fit=tile.width - unit / 4)
    if line.decoys:
        tag = panel(surface, (tile.left, tile.top + 2.7 * unit, tile.width, 1.1 * unit), _DECOY_COLOUR, unit / 3)
        write(surface, "1 decoy" if line.decoys == 1 else f"{line.decoys} decoys", tag.center, 1.2 * unit)
    if line.activity != QUIET:
        tag = panel(
            surface,
            (tile.right - 3.1 * unit, tile.top, 3.1 * unit, 1.1 * unit),
            _ACTIVITY_COLOURS[line.activity],
            unit / 3,
        )
        write(surface, line.cells()[2], tag.center, 1.05 * unit)
    if line.flagged_by:
        stamp(surface, _flag(round(2.2 * unit), line.partners_flag), (tile.left + 1.1 * unit, tile.top + 1.2 * unit))


@lru_cache(maxsize=16)
def _flag(side: int, partners: bool) -> Surface:
    """The partner's is filled, and the seat's own is hollow."""
    canvas, cloth = Canvas(side), [(20.0, 10.0), (90.0, 36.0), (20.0, 62.0)]
    canvas.line(kit.INK, [(20, 10), (20, 90)], 18)
    canvas.polygon(kit.SKY if partners else kit.INK, cloth, edge=9)
    canvas.line(kit.SKY if partners else kit.WHITE, [(20, 90), *cloth], 9)
    return canvas.sprite()


@lru_cache(maxsize=32)
def _machine(side: int, server: bool, compromised: int, out_of_sight: bool) -> Surface:
    canvas = Canvas(side)
    colour, stand = (_UNSEEN_COLOUR,) * 2 if out_of_sight else (_COMPROMISE_COLOURS[compromised], kit.MUTED)
    if server:
        canvas.box(colour, (24, 8, 52, 84), 6)
        for y in (70, 81):
            canvas.line(kit.INK, [(33, y), (67, y)], 4)
    else:
        canvas.box(stand, (43, 70, 14, 14))
        canvas.box(stand, (30, 83, 40, 7), 3)
        canvas.box(colour, (10, 16, 80, 56), 6)
    canvas.write(_COMPROMISE_SIGNS[compromised], (50, 45 if not server else 39), 62)
    return canvas.sprite()
