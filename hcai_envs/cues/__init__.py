"""Choosing by cues: pick the option that is highest on a hidden criterion, or classify one case."""

from hcai_envs.cues.knowledge import Examples, Knowledge, learn, orient
from hcai_envs.cues.objects import MOST_CUES, Cue, Objects
from hcai_envs.cues.observe import Cases
from hcai_envs.cues.options import CuesOptions
from hcai_envs.cues.scene import Scene
from hcai_envs.cues.task import Cues

__all__ = [
    "MOST_CUES",
    "Cases",
    "Cue",
    "Cues",
    "CuesOptions",
    "Examples",
    "Knowledge",
    "Objects",
    "Scene",
    "learn",
    "orient",
]
