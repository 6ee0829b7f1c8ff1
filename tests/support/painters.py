"""Encoding what a user's own painter draws, as if it were installed."""

from typing import NamedTuple
from unittest.mock import patch

from hcai_bench.live.views import Drawing
from hcai_envs.drawing import Painter


class Dot(NamedTuple):
    x: int
    secret: str = ""


def drawn_by(paint, pictures, *scenes):
    """Each scene, encoded on a stage of 160 x 90."""
    found = Painter(Dot, paint, lambda scene: (160, 90)), lambda scene: Dot(*scene)
    with patch("hcai_bench.web.pictures.find_painter", lambda name: found):
        return [pictures.encode(Drawing(painter="own", scene=scene)) for scene in scenes]
