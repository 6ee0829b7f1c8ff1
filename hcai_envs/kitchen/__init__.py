"""The kitchen: Overcooked-AI's game."""

from hcai_envs.kitchen.generator import generate_layouts
from hcai_envs.kitchen.layout import Layout
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS, load_layout
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.task import Kitchen

__all__ = ["CLASSIC_LAYOUTS", "Kitchen", "KitchenOptions", "Layout", "generate_layouts", "load_layout"]
