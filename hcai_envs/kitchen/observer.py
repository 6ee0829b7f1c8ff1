"""Writing the observations: of the whole kitchen, or of what one cook knows of it."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.errors import InputError
from hcai_envs.kitchen import egocentric, features, history, notices, observe
from hcai_envs.kitchen.goals import Goals
from hcai_envs.kitchen.landmarks import Landmarks
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.service import Service
from hcai_envs.kitchen.sight import Sight
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.repeater import Repeater


class Observer:
    """The four observations as they are without dials, of any state of a kitchen."""

    def __init__(self, options: KitchenOptions, plan: Floorplan) -> None:
        self.options, self.plan = options, plan
        self.observations = {
            "features": features.features_observation(),
            "lossless": observe.planes_observation(plan),
            "history": history.history_observation(),
            "egocentric": egocentric.egocentric_observation(len(options.action_names)),
        }
        self.paths, self._landmarks = Paths.of(plan), Landmarks.of(plan)
        self._seats = tuple(range(len(options.cooks)))
        self._stencils = observe.Stencils.of(plan, self.observations["lossless"].low.dtype)
        self._repeaters: dict[tuple[str, int], Repeater] = defaultdict(Repeater)  # by observation and first seat

    @cached_property
    def goals(self) -> Goals:
        return Goals.of(self.options, self.plan)

    def write(
        self,
        name: str,
        state: State,
        rounds: np.ndarray,
        past: history.History | None,
        first_seat: int,
        out: np.ndarray,
    ) -> None:
        now, repeat = (self.plan, state, rounds), self._repeaters[name, first_seat]
        if name == "lossless":
            repeat(observe.write_planes, *now, self._seats, self._stencils, first_seat, out)
        elif name == "features":
            repeat(features.write_features, *now, self._seats, self.paths, self._landmarks, first_seat, out)
        elif past is None:
            raise InputError(f'Nobody asked for the history to be kept: pass observation="{name}".')
        elif name == "history":
            repeat(features.write_features, *now, self._seats, self.paths, self._landmarks, first_seat, out)
            repeat(history.write_history, past, first_seat, out)
        else:
            repeat(egocentric.write_egocentric, *now, self.paths, self.goals, past, first_seat, out)


class SeatObserver:
    """One seat's observations in a kitchen with dials: the usual ones of its `Sight`, and then its notices."""

    def __init__(self, usual: Observer, sight: Sight, service: Service) -> None:
        self.usual, self.sight, self.service = usual, sight, service
        self._has_fog = any(usual.options.view_radius)
        self._buffers: dict[str, np.ndarray] = {}

    def observations(self) -> dict[str, Observation]:
        fog = ["in_view"] if self._has_fog else []
        return {
            name: notices.widened(usual, [*(fog if name == "lossless" else []), *self._added(name)])
            for name, usual in self.usual.observations.items()
        }

    def write(self, name: str, rounds: np.ndarray, past: history.History | None, out: np.ndarray) -> None:
        """`out` is (games, ...)."""
        sight, usual = self.sight, self.usual.observations[name]
        if name not in self._buffers:
            self._buffers[name] = np.zeros((len(out), 1, *usual.low.shape), usual.low.dtype)
        self.usual.write(name, sight.state, rounds, past, sight.seat, self._buffers[name])
        seen, at = self._buffers[name][:, 0], notices.place_in(usual)
        if name == "lossless" and self._has_fog:
            seen, at = notices.fogged(seen, sight.cells_in_view(self.usual.plan)), at + 1
        added = self._added(name)
        out[..., :at], out[..., at + len(added) :] = seen[..., :at], seen[..., at:]
        for place, column in enumerate(added.values(), at):
            out.T[place] = column

    def _added(self, name: str) -> notices.Columns:
        options, sight, heard = self.usual.options, self.sight, self.sight.notices(self.service)
        facts = notices.facts(options, sight.seat, heard)
        if name == "lossless":
            return facts
        return facts | notices.progress(options, self.usual.plan, sight.seat, sight.state, heard)
