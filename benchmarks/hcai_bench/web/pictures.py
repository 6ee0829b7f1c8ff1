"""Turning a screen's picture into what static/picture.js paints. Only what is drawn is sent, never the scene."""

import base64
import io
import threading
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, cast
from weakref import WeakKeyDictionary, ref

from PIL import Image as Pillow

from hcai_bench.live.views import Drawing, Image
from hcai_bench.web.pictures_assets import SPARE_BYTES, Assets
from hcai_bench.web.pictures_recording import Mark, Paving, Recording
from hcai_envs.drawing import BACKDROP, Rect, Surface, Tiles, is_finished, pygame
from hcai_envs.errors import InputError
from hcai_envs.painters import find_painter

_FIRST_LETTER = ord("A")  # stands for the first sprite of a paving
_DRAWING = threading.Lock()  # pygame's fonts serve one thread at a time


class Pictures:
    """Encodes pictures, and keeps the files that they refer to. Any thread may call it.

    A file is kept for as long as anything holds a picture that needs it, whether as it was given or as it was encoded.
    After that it stays until `spare_bytes` of newer files have pushed it out.
    """

    def __init__(self, spare_bytes: int = SPARE_BYTES) -> None:
        self._assets = Assets(spare_bytes)
        self._sprites: WeakKeyDictionary[Surface, str] = WeakKeyDictionary()
        self._encoded: dict[int, tuple[object, dict[str, Any]]] = {}  # by the id of each picture that is still alive
        self._paving_of = lru_cache(maxsize=256)(self._paving)

    def encode(self, picture: Drawing | Image) -> dict[str, Any]:
        """The `PictureData` of picture.js, ready for JSON."""
        key, encoded = id(picture), self._encoded
        with _DRAWING:
            if key not in encoded:
                drawn = self._image(picture) if isinstance(picture, Image) else self._drawing(picture)
                encoded[key] = ref(picture, lambda _: encoded.pop(key)), drawn
            return encoded[key][1] | {"description": picture.description}

    def asset(self, name: str) -> bytes | None:
        """A PNG file, or None if no picture has one of this name."""
        return self._assets.get(name)

    def _image(self, image: Image) -> dict[str, Any]:
        try:
            png = base64.b64decode(image.png)
            size = Pillow.open(io.BytesIO(png), formats=["PNG"]).size
        except (OSError, ValueError, Pillow.DecompressionBombError):
            raise InputError("An image must be a PNG file in base 64. Make it with Image.of.") from None
        return _data(size, [self._covering(size, png)], {})

    def _drawing(self, drawing: Drawing) -> dict[str, Any]:
        painter, read_scene = find_painter(drawing.painter)
        scene = read_scene(drawing.scene)
        size = painter.stage(scene)
        recording = Recording(size, self._name_of, self._paving_of)
        try:
            places = painter.paint(cast(Surface, recording), scene, 1.0)
        except Exception:  # it needs real pixels. A true fault is raised again below
            pass
        else:
            data = _data(size, recording.marks, places)
            return data | {"movers": recording.movers} if recording.movers else data
        surface = Surface(size, depth=32)
        surface.fill(BACKDROP)
        places = painter.paint(surface, scene, 1.0)
        return _data(size, [self._covering(size, _png(surface, "RGB"))], places)

    def _covering(self, size: tuple[int, int], png: bytes) -> Mark:
        return "s", 0, 0, *size, self._assets.add(png)

    def _name_of(self, sprite: Surface) -> str:
        name = self._sprites.get(sprite)
        if sprite.get_alpha() not in (255, None) or (name is None and not is_finished(sprite)):
            raise ValueError("Only sprites that never change are recorded.")
        if name is None:
            name = self._sprites[sprite] = self._assets.add(_png(sprite, "RGBA"))
        return name

    def _paving(self, tiles: Tiles) -> Paving:
        sprites = dict.fromkeys(tile for row in tiles for tile in row)
        letters = {sprite: chr(_FIRST_LETTER + number) for number, sprite in enumerate(sprites)}
        return tuple(map(self._name_of, sprites)), tuple("".join(letters[tile] for tile in row) for row in tiles)


def _data(size: tuple[int, int], marks: list[Mark], places: Mapping[str, Rect]) -> dict[str, Any]:
    data = {"size": size, "marks": marks}
    return data | {"places": {name: tuple(place) for name, place in places.items()}} if places else data


def _png(surface: Surface, mode: Any) -> bytes:
    file = io.BytesIO()
    Pillow.frombytes(mode, surface.get_size(), pygame.image.tobytes(surface, mode)).save(file, "PNG", compress_level=3)
    return file.getvalue()
