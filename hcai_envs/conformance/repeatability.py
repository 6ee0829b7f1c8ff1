"""A game depends on its seed, row and episode alone. Tasks and partners keep these contracts alike."""

import copy
import pickle
import random
from collections.abc import Callable
from zlib import crc32

import numpy as np

from hcai_envs.carried import carried_by, skip_to
from hcai_envs.conformance.trial import GAMES, SEED, Contract, Trial, require, snapshot, turns
from hcai_envs.team import Team

EPISODES = 2  # the second shows what was remembered of the first
EVEN_ROWS = np.arange(GAMES) % 2 == 0


def play_on(team: Team, rows: np.ndarray | None = None, between: Callable[[], None] = lambda: None) -> np.ndarray:
    """(games,): a checksum of all that happens in each of these rows, up to the episode's end."""
    batch, ledger = team.batch, team.batch.ledger
    sums = [crc32(state) for state in snapshot(batch)]
    for _ in turns(batch, batch.rows(rows)):
        between()
        team.play_turn(mask=rows)
        states = snapshot(batch)
        for row in np.flatnonzero(ledger.active):
            for part in (states, ledger.actions, ledger.reward, ledger.shaped):
                sums[row] = crc32(part[row], sums[row])
    return np.array(sums)


def history(team: Team, play: Callable[[Team], np.ndarray] = play_on, seed: int | None = None) -> np.ndarray:
    """(games, episodes) checksums."""
    episodes = []
    for episode in range(EPISODES):
        team.reset(seed=None if episode else seed)
        episodes.append(play(team))
    return np.stack(episodes, axis=1)


def global_generators_rest(trial: Trial) -> None:
    def states() -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = states()
    history(trial.team())
    require(states() == before, "Playing moved the generator of `random` or `numpy.random`.")


def seeds_repeat(trial: Trial) -> None:
    require(np.array_equal(history(trial.team()), history(trial.team())), "Two runs of one seed differ.")


def rows_stand_alone(trial: Trial) -> None:
    whole = history(trial.team())
    for first, games in ((0, 1), (2, GAMES - 2)):
        part = history(trial.team(games, first_row=first))
        require(
            np.array_equal(part, whole[first : first + games]),
            f"A batch of {games} from row {first} differs from those rows of a batch of {GAMES}.",
        )


def rows_can_wait(trial: Trial) -> None:
    def in_halves(team: Team) -> np.ndarray:
        return np.where(EVEN_ROWS, play_on(team, EVEN_ROWS), play_on(team, ~EVEN_ROWS))

    same = np.array_equal(history(trial.team(), in_halves), history(trial.team()))
    require(same, "A game changed by waiting while others played.")


def resets_keep_to_their_mask(trial: Trial) -> None:
    def disturbed(team: Team) -> np.ndarray:
        return play_on(team, EVEN_ROWS, between=lambda: team.reset(~EVEN_ROWS, seed=SEED + 1))

    same = np.array_equal(history(trial.team(), disturbed)[EVEN_ROWS], history(trial.team())[EVEN_ROWS])
    require(same, "Resetting some games changed the others.")


def participants_begin_afresh(trial: Trial) -> None:
    used = trial.team(seed=SEED + 1)
    history(used)
    used.reset()
    used.play_turn()  # an episode may be abandoned
    same = np.array_equal(history(used, seed=SEED), history(trial.team()))
    require(same, "After a seeded reset, earlier play still shows.")


def copies_go_on_alike(trial: Trial) -> None:
    team = trial.team()
    history(team)
    team.reset()
    team.play_turn()
    twins = {"copy": copy.deepcopy(team), "pickle": pickle.loads(pickle.dumps(team))}
    expected = play_on(team), history(team)
    for kind, twin in twins.items():
        same = all(map(np.array_equal, (play_on(twin), history(twin)), expected))
        require(same, f"A {kind} made during an episode went on differently.")


def episodes_can_be_skipped(trial: Trial) -> None:
    """Studies rely on it wherever the task and the partners state what they carry."""
    team, later = trial.team(), trial.team()
    history(team)
    if (carried := carried_by(team)) is not None:
        skip_to(later, np.full(GAMES, EPISODES), carried)
        require(np.array_equal(history(later), history(team)), "Later episodes differ if the earlier ones are skipped.")


_USE_STREAMS = "Draw random numbers with `hcai_envs.seeding`, from the batch's or the seat's `streams`."
CONTRACTS = (
    Contract("global generators are left alone", global_generators_rest, _USE_STREAMS),
    Contract("the same seed gives the same game", seeds_repeat, _USE_STREAMS),
    Contract(
        "a game does not depend on the batch around it",
        rows_stand_alone,
        "Keep state for each row, draw from that row's stream, and let nothing depend on a row's position.",
    ),
    Contract(
        "a game can wait while others play",
        rows_can_wait,
        "Change state and draw random numbers only in `ledger.active` (a task) or the given `rows` (a partner).",
    ),
    Contract(
        "a reset keeps to its mask",
        resets_keep_to_their_mask,
        "In `_start`, `begin_participant` and `begin_episode`, change only the given `rows`.",
    ),
    Contract(
        "a new participant begins afresh",
        participants_begin_afresh,
        "Restore all state in `_start` (a task), or all memory in `begin_participant` (a partner).",
    ),
    Contract(
        "episodes pass on only what partners say they carry",
        episodes_can_be_skipped,
        "Restore all state in `_start` (a task). Name all memory in `carries`, or leave `carries` out (a partner).",
    ),
    Contract(
        "copies and pickles go on alike",
        copies_go_on_alike,
        "Keep state on the instance, in arrays that own their data. Use no lambda, open file or local class.",
    ),
)
