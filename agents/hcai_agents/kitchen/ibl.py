"""A cook who learns from experience which errand to run."""

import numpy as np

from hcai_agents.ibl import IBL, Discounted
from hcai_agents.ibl.checks import Decay, Noise, OptimizedLearning
from hcai_agents.kitchen.errands import WAIT
from hcai_agents.kitchen.heuristic import HeuristicCook
from hcai_envs import Feedback, Seat, Turn
from hcai_envs.kitchen import codes

FEATURES = ("held", "others_hold", "pot_open", "pot_started")
CREDIT = Discounted(steps=30, discount=0.9, round_to=0.5)
DEFAULT_UTILITY = 10.0  # more than most errands earn, so that each gets tried
_WAIT_STEPS, _ERRAND_STEPS = 3, 15  # the longest it goes on before choosing again


class IBLCook(HeuristicCook):
    """Starts with no idea of which errand pays, and keeps what it learns from one episode to the next."""

    carries = ("minds",)

    def __init__(self, decay: Decay = 0.5, noise: Noise = 0.25, optimized_learning: OptimizedLearning = False) -> None:
        self.decay, self.noise, self.optimized_learning = decay, noise, optimized_learning

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.minds = IBL(
            seat.games,
            self.errands.possible.shape[1],
            (*FEATURES, "order") if seat.options.changing_orders else FEATURES,
            decay=self.decay,
            noise=self.noise,
            default_utility=DEFAULT_UTILITY,
            credit=CREDIT,
            optimized_learning=self.optimized_learning,
        )
        self.minds.streams = seat.streams
        self._errand = np.zeros(seat.games, np.int64)
        self._steps_left = np.zeros(seat.games, np.int64)  # before it thinks again
        self._held = np.zeros(seat.games, np.int64)  # when it last chose

    def begin_participant(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self.minds.abandon(rows)
        self._steps_left[rows] = 0

    def choose(self, turn: Turn) -> np.ndarray:
        held, possible = turn.obs.held[:, self.seat.index], self.errands.possible
        self._steps_left -= turn.rows
        due = turn.rows & ((self._steps_left <= 0) | (held != self._held) | ~possible[self._games, self._errand])
        if due.any():
            chosen = self.minds.choose(self._situation(turn), possible, due)[due]
            self._errand[due], self._held[due] = chosen, held[due]
            self._steps_left[due] = np.where(chosen == WAIT, _WAIT_STEPS, _ERRAND_STEPS)
        return self._errand

    def learn(self, feedback: Feedback) -> None:
        self.minds.respond(feedback.reward + feedback.shaped, feedback.rows)

    def end_episode(self, rows: np.ndarray) -> None:
        self.minds.end_episode(rows=rows)

    def _situation(self, turn: Turn) -> np.ndarray:
        """(games, FEATURES), and the order if it changes. What the others hold is a set of items, as bits."""
        state, kinds = turn.obs, np.minimum(turn.obs.held, codes.SOUP)
        others_hold = np.bitwise_or.reduce(1 << np.delete(kinds, self.seat.index, axis=1), axis=1)
        started = state.tick != codes.NOT_STARTED
        pot_open = ~started & (codes.size_of(state.pot) < codes.POT_SIZE)
        columns = [kinds[:, self.seat.index], others_hold, pot_open.any(axis=1), started.any(axis=1)]
        return np.column_stack([*columns, state.order] if len(self.plan.payout) > 1 else columns)
