"""The cards that a person sees, with nothing else of the trial around them."""

from hcai_envs.advice import Scene
from hcai_envs.advice.render import draw_cards
from hcai_envs.drawing import Painter, Rect, Surface


def paint(surface: Surface, scene: Scene, fraction: float) -> dict[str, Rect]:
    draw_cards(surface, scene, Rect(0, 0, 330, 218).fit(surface.get_rect()))
    return {}


PAINTER = Painter(Scene, paint, lambda scene: (1320, 872))
