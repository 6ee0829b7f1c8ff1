"""Taking advice: a person answers, sees an AI's advice, and answers again."""

from hcai_envs.advice.cards import BLACK, CARDS_SEEN, RED
from hcai_envs.advice.options import AdviceOptions
from hcai_envs.advice.scene import Scene
from hcai_envs.advice.task import Advice

__all__ = ["BLACK", "CARDS_SEEN", "RED", "Advice", "AdviceOptions", "Scene"]
