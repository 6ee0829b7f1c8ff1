from typing import Any

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.kitchen import codes, features, observe, rules
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import Seeds


class Kitchen(Batch[KitchenOptions]):
    """Cook and serve soups together, by the rules of Overcooked-AI."""

    name = "kitchen"
    rules_version = 1
    scale = "points for soups served"
    options_type = KitchenOptions
    idle_action = codes.STAY
    frames_per_second = 7

    def __init__(self, options: KitchenOptions, seeds: Seeds) -> None:
        self.plan = plan = Floorplan.of(options)
        observations = {
            "features": features.features_observation(),
            "lossless": observe.planes_observation(plan),
        }
        super().__init__(options, seeds, [codes.ACTION_NAMES] * len(options.cooks), observations, options.observation)
        self.state = State.at_start(options, plan, self.games)
        self.earned = np.zeros((self.games, self.seats))  # each cook's deliveries in the latest step
        self._seats = tuple(range(self.seats))
        self._first_state = State.at_start(options, plan)
        self._stencils = observe.Stencils.of(plan, observations["lossless"].low.dtype)
        self._wayfinding = Paths.of(plan), features.stations_of(plan), features.scratch_for_goals()

    def view(self, name: str, seat: int) -> Any:
        """Cooks see everything, so they may also ask for the "state"."""
        return self.state.read_only() if name == "state" else super().view(name, seat)

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.kitchen.render import picture

        return picture(self, row)

    def text(self, row: int = 0, seat: int = 0) -> str:
        from hcai_envs.kitchen.text import text

        return text(self, row)

    def _start(self, rows: np.ndarray) -> None:
        rules.restart(self.state, self._first_state, rows)

    def _play(self) -> None:
        self.earned.fill(0.0)
        rules.play(self.plan, self.state, self.ledger, self._seats, self.earned, self.options.shaping)

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        now = self.plan, self.state, self.ledger.round
        if name == "lossless":
            observe.write_planes(*now, self._seats, self._stencils, first_seat, out.reshape(*out.shape[:2], -1))
        else:
            features.write_features(*now, *self._wayfinding, first_seat, out)
