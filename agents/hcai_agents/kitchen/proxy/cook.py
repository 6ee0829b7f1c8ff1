"""The partners `proxy` and `training_proxy`."""

import numpy as np

from hcai_agents.kitchen.heuristic import HeuristicCook
from hcai_agents.kitchen.proxy.choosing import Mind, choose_errands, rate_errands
from hcai_agents.kitchen.proxy.habits import Habits, shipped_habits
from hcai_agents.kitchen.proxy.pressing import NOVICE, Hands, press, remember, size_up
from hcai_envs import Seat, Turn
from hcai_envs.validation import Chance

_PRACTICE = 400  # steps in which being new to a kitchen wears off by a factor of e
_CHECK = (
    "The simulated cooks of {name} are fitted to the keys and scores of {people} recorded people. With a kitchen left "
    "out of the fit, such cooks miss real pairs' score there by 7% on average, and by 15% at most. Beside a self-play "
    "AI, the rho of proxy misses other real people's by 0.14 on average, and by 0.39 at most."
)
_ASSUMED = (
    "No recorded person played a kitchen like this one. The simulated cooks never misread an order or a signal"
    "{lapses}. This is assumed, and nobody has checked it."
)
_LAPSES = ", and forget to signal a share of their private orders (signal_lapses)"
SIGNAL_LAPSES = 0.25  # assumed


class PlanningCook(HeuristicCook):
    """The stages of a simulated person that need no fitted habits. Fitting runs them beside recorded people."""

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.mind, self.hands = Mind.of(seat.games), Hands.of(seat.games)

    def begin_participant(self, rows: np.ndarray) -> None:
        self.hands.steps[rows] = 0

    def skip_episodes(self, counts: np.ndarray) -> None:
        self.hands.steps[:] = counts * self.plan.horizon

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self.mind.forget(rows)
        self.hands.forget(rows)

    def _sit_out(self, rows: np.ndarray) -> None:
        self.hands.steps[rows] += 1

    def look(self, turn: Turn) -> None:
        """Find how each errand stands."""
        self._survey(turn, self.mind.best)
        scene = self.plan, turn.obs, self.paths, self.crew
        self._repeat(rate_errands, *scene, self.errands, self.mind, self.seat.index, self._rows)
        self.hands.cues[:, NOVICE] = np.exp(self.hands.steps / -_PRACTICE)

    def plan_key(self, turn: Turn) -> None:
        """Put the next key towards `mind.target` in `gait.action`, and describe the moment in `hands`."""
        self._walk(turn, self.mind.target)
        scene = self.plan, turn.obs, self.paths, self.errands
        self._repeat(size_up, *scene, self.mind, self.gait.action, self.hands, self.seat.index, self._rows)


class SimulatedCook(PlanningCook):
    """A simulated person: it plans as the heuristic does, with one person's tempo, slips and choice of errands.

    Args:
        habits: The people, as from `fit_habits`.
        signal_lapses: The chance that it forgets to signal a private order. It is assumed, and not fitted.
    """

    carries = ()
    simulates_person = True
    promptness = 0.4  # recorded people pressed a key in about this share of steps

    def __init__(self, habits: Habits, signal_lapses: float = SIGNAL_LAPSES) -> None:
        self.signal_lapses = signal_lapses
        self.fitted_to = tuple(person.name for person in habits.people)
        self._tempo, self._appeal = habits.tempo(), np.array(habits.appeal)
        self._traits = np.array([(person.care, person.thrift, person.skill) for person in habits.people]).T

    def join(self, seat: Seat) -> None:
        super().join(seat)
        signals = seat.options.signals and seat.options.changing_orders
        self.caveat = _ASSUMED.format(lapses=_LAPSES if signals else "") if seat.options.dials() else ""

    def people(self) -> np.ndarray:
        """Two seats get the two people of a recorded pair."""
        return (self.seat.participant ^ self.seat.index) % len(self.fitted_to)

    def _cook(self, turn: Turn) -> np.ndarray:
        seat, people = self.seat, self.people()
        self.look(turn)
        care, thrift, skill = self._traits.take(people, axis=1)
        skill *= 1 - self.hands.cues[:, NOVICE]
        scene = self.plan, turn.obs, self.paths, self.errands
        choose_errands(*scene, self.mind, self._appeal, care + skill, thrift, seat.index, seat.streams, turn.rows)
        self.plan_key(turn)
        press(self._tempo, self.hands, people, skill, self.gait.action, seat.streams, turn.rows)
        self._repeat(remember, self.hands, self.crew, self.gait, self.mind.target, self._rows)
        return self.gait.action.copy()


class ProxyCook(SimulatedCook):
    """A simulated person to test with: a planner with the habits of one person of the odd-numbered pairs."""

    carries = ()

    def __init__(self, signal_lapses: Chance = SIGNAL_LAPSES) -> None:
        super().__init__(shipped_habits().odd_pairs, signal_lapses)
        self.check = _CHECK.format(name="proxy", people=len(self.fitted_to))
        self.train_with_instead = "training_proxy"


class TrainingProxyCook(SimulatedCook):
    """A simulated person to train with: a planner with the habits of one person of the even-numbered pairs."""

    carries = ()

    def __init__(self, signal_lapses: Chance = SIGNAL_LAPSES) -> None:
        super().__init__(shipped_habits().even_pairs, signal_lapses)
        self.check = _CHECK.format(name="training_proxy", people=len(self.fitted_to))
