"""Risky choice between two gambles: from description, by sampling, or repeated with feedback."""

from hcai_envs.gambles.knowledge import A, B, Knowledge
from hcai_envs.gambles.options import GamblesOptions
from hcai_envs.gambles.problems import Problem, Problems
from hcai_envs.gambles.rules import DRAW_A, DRAW_B, draw_of_each
from hcai_envs.gambles.scene import Scene
from hcai_envs.gambles.task import Gambles

__all__ = [
    "DRAW_A",
    "DRAW_B",
    "A",
    "B",
    "Gambles",
    "GamblesOptions",
    "Knowledge",
    "Problem",
    "Problems",
    "Scene",
    "draw_of_each",
]
