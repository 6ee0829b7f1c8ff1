"""Cyber defence, as an abstract board game: CAGE Challenge 2, and the Team Defense Game on the same board."""

from hcai_envs.cyber.actions import action_id
from hcai_envs.cyber.observe import Sight
from hcai_envs.cyber.options import Cage2Options, CyberOptions
from hcai_envs.cyber.task import Cage2, Cyber

__all__ = ["Cage2", "Cage2Options", "Cyber", "CyberOptions", "Sight", "action_id"]
