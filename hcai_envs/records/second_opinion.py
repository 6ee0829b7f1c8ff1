"""What a partner would have done in a seat of recorded episodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hcai_envs.records.episode import Episode, batch_before
from hcai_envs.team import Team

NOT_ASKED = -1


def second_opinion(episodes: Sequence[Episode], seat: int, partner: Any, turns: int) -> tuple[np.ndarray, np.ndarray]:
    """A fresh partner's actions and the recorded ones, (turns, episodes) each. The games follow the recorded actions.

    As in live play, an answer that was late is played in a later turn. Where none is played, it is `NOT_ASKED`.

    Args:
        episodes: Episodes with one `batch_key`.
        seat: The seat that the partner takes, with that seat's random stream.
        partner: Anything that `make_partner` takes.
        turns: The most turns to play of each episode.
    """
    batch = batch_before([episode.start for episode in episodes])
    team = Team(batch, [partner if index == seat else None for index in range(batch.seats)])
    lengths = np.array([min(len(episode.actions), turns) for episode in episodes])
    actions = np.zeros((lengths.max(), batch.games, batch.seats), np.int64)
    late = np.zeros(actions.shape[:2], bool)
    for row, (episode, length) in enumerate(zip(episodes, lengths, strict=True)):
        actions[:length, row] = episode.actions[:length]
        late[:length, row] = False if episode.late is None else episode.late[:length, seat]
    opinions, waiting = np.full(late.shape, NOT_ASKED), np.full(batch.games, NOT_ASKED)
    team.reset()
    for turn, chosen in enumerate(actions):
        acting = (turn < lengths) & batch.ledger.to_act[:, seat]
        if (thinking := acting & (waiting == NOT_ASKED)).any():
            waiting[thinking] = team.ask(seat, team.turn(seat, thinking.copy()))[thinking]
        playing = acting & ~late[turn]
        opinions[turn, playing], waiting[playing] = waiting[playing], NOT_ASKED
        batch.advance(chosen, turn < lengths)
        team.tell()
    return opinions, actions[:, :, seat]
