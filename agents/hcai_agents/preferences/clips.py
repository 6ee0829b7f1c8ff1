"""Clips: stretches of recorded play in which one seat's AI is judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import About
from hcai_agents.policy.steps import Steps
from hcai_envs import Batch, InputError
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.objectives import beside
from hcai_envs.records import Episode, replay_together


@dataclass(frozen=True)
class Clip:
    """The last turns of a stored episode.

    Attributes:
        episode: Its start, and its actions up to the clip's end. It has no score.
        first_turn: How many of those turns lie before the clip.
        seat: The seat of the AI that is judged.
    """

    episode: Episode
    first_turn: int
    seat: int

    def __post_init__(self) -> None:
        turns, seats = self.episode.actions.shape
        if not (0 <= self.first_turn < turns and 0 <= self.seat < seats):
            raise InputError(
                f"A clip from turn {self.first_turn} of seat {self.seat} does not fit an episode of {turns} turns "
                f"and {seats} seats."
            )


def watching_seat(ai_seat: int, seats: int) -> int:
    """Whose view a rater has: that of the first seat that is not the AI's. An AI alone has its own."""
    return next((seat for seat in range(seats) if seat != ai_seat), ai_seat)


def replay_clips(clips: Sequence[Clip], view: str | None = None) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
    """The clips' games, side by side and counting objectives, before each turn and after the last.

    Args:
        clips: Clips of one task.
        view: An observation that will be asked for.

    Yields:
        A batch, each row's place in `clips`, and each row's turn counted from its clip's first.
    """
    for numbers, turns in replay_together([clip.episode for clip in clips]):
        places, first_turns = np.array(numbers), np.array([clips[number].first_turn for number in numbers])
        for turn, batch in enumerate(turns):
            if not turn:
                batch.count_objectives()
                batch.prepare(view or batch.observation)
            yield batch, places, turn - first_turns


def clip_lengths(clips: Sequence[Clip]) -> np.ndarray:
    return np.array([len(clip.episode.actions) - clip.first_turn for clip in clips])


def counts_in(clips: Sequence[Clip], discount: float = 1.0) -> np.ndarray:
    """(clips, objectives): what each clip added to the totals of the people beside its AI.

    Args:
        clips: Clips of one task.
        discount: With each turn, all that came before it is multiplied by this.
    """
    lengths, seats = clip_lengths(clips), np.array([clip.seat for clip in clips])
    counts, before = np.zeros((2, len(clips), len(clips[0].episode.start.batch().objective_names)))
    for batch, places, turn in replay_clips(clips):
        totals = beside(batch.objectives())[np.arange(batch.games), seats[places]]
        played = (turn > 0) & (turn <= lengths[places])
        counts[places[played]] = (discount * counts[places] + totals - before[places])[played]
        before[places] = totals
    return counts


def clip_steps(clips: Sequence[Clip], about: About) -> Steps:
    """The turns of each clip's AI, as a network would meet them. Actions that it cannot take are left out.

    Args:
        clips: Clips of the game that the network plays.
        about: Of the network.
    """
    lengths, seats, parts = clip_lengths(clips), np.array([clip.seat for clip in clips]), []
    actions = np.zeros((len(clips), lengths.max()), np.int64)
    for place, clip in enumerate(clips):
        actions[place, : lengths[place]] = clip.episode.actions[clip.first_turn :, clip.seat]
    for batch, places, turn in replay_clips(clips, about.observation):
        for seat in range(batch.seats):
            rows = batch.ledger.to_act[:, seat] & (seats[places] == seat) & (turn >= 0) & (turn < lengths[places])
            if not rows.any():
                continue
            seen, mask = batch.view(about.observation, seat)[rows], batch.action_mask(seat)
            outputs = fit_actions(np.array(about.actions), batch.action_counts.max(), batch.action_counts[seat])
            meanings = batch.observations[about.observation].turned(seen[:, None], outputs)
            chosen = meanings == actions[places[rows], turn[rows], None]
            allowed = np.ones_like(chosen) if mask is None else mask[rows][:, outputs]
            if about.forbidden:
                allowed &= ~Forbidden.in_seat(about, batch, seat).at(seen)
            usable = (chosen & allowed).any(axis=1)
            parts.append([array[usable] for array in (seen, allowed, chosen & allowed, places[rows])])
    if not any(len(seen) for seen, *_ in parts):
        raise InputError("The clips' AI takes no action that this partner can take. Rate clips of a trained partner.")
    return Steps.gathered(parts, len(clips))
