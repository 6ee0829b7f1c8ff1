from typing import Any

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.seeding import Seeds
from hcai_envs.stopping import codes, observe, rules
from hcai_envs.stopping.measures import OBJECTIVE_MEANINGS, count_objectives, measure
from hcai_envs.stopping.options import StoppingOptions
from hcai_envs.stopping.scene import Scene
from hcai_envs.stopping.situation import situation_of


class Stopping(Batch[StoppingOptions]):
    """Pick the heaviest cat of a sequence, with no going back."""

    name = "stopping"
    separate_episodes = True
    rules_version = 1
    scale = "share of sequences won"
    options_type = StoppingOptions
    frames_per_second = 2
    objective_meanings = OBJECTIVE_MEANINGS

    def __init__(self, options: StoppingOptions, seeds: Seeds) -> None:
        actions = [codes.DECISION_NAMES, codes.ADVICE_NAMES[options.advice]][: options.seats]
        observations = {"features": observe.features_observation(max(options.reading_noise))}
        super().__init__(options, seeds, actions, observations, "features")
        self.state = rules.State.empty(self.games, self.seats, options.length)
        self._given = None if options.sequences is None else np.array(options.sequences)

    def view(self, name: str, seat: int) -> Any:
        return observe.sight_of(self.state, self.checked_seat(seat)) if name == "sight" else super().view(name, seat)

    def action_mask(self, seat: int) -> np.ndarray:
        """The last cat must be selected; passing it selects it too."""
        mask = np.ones((self.games, self.action_counts[seat]), bool)
        if seat == codes.DECIDER:
            mask[:, codes.PASS] = self.state.position < self.options.length - 1
        return mask

    def measures(self) -> dict[str, np.ndarray]:
        return measure(self.state, self.options)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        return situation_of(self.state, self.ledger, self.options, self.checked_seat(seat))

    def scene(self, row: int = 0, seat: int = 0) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
        """
        row, seat, state, options = self.checked_row(row), self.checked_seat(seat), self.state, self.options
        position, over = int(state.position[row]), bool(self.finished[row])
        advice = state.advice[row, position]
        said = codes.ADVICE_NAMES[options.advice][advice]
        if options.advice == "estimate":
            said = f"about {said}"
        weights = state.weight[row] if over else state.reading[row, seat, : position + 1]
        return Scene(
            length=options.length,
            position=position,
            weights=tuple(weights.tolist()),
            noise=0.0 if over else options.reading_noise[seat],
            advice=None if advice == codes.NO_ADVICE or over else said,
            won=bool(self.ledger.score[row]) if over else None,
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.stopping.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _start(self, rows: np.ndarray) -> None:
        if self._given is None:
            rules.draw_weights(self.state, self.options.distribution == "plentiful", self.streams, rows)
        else:
            lists, episodes, _ = self._given.shape
            self.state.weight[rows] = self._given[self.seeds.row[rows] % lists, self.seeds.episode[rows] % episodes]
        noise = float(self.options.reading_noise[0]), float(self.options.reading_noise[1])
        rules.restart(self.state, self.ledger, noise, self.streams, rows)

    def _play(self) -> None:
        rules.play(self.state, self.ledger)

    def _objectives(self) -> dict[str, np.ndarray]:
        return count_objectives(self.state, self.ledger, self.options)

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        observe.write_features(self.state, len(codes.ADVICE_NAMES[self.options.advice]) - 1, first_seat, out)
