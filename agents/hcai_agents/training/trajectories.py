"""What people saw and did, found by replaying their records."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hcai_agents.policy.network import About
from hcai_envs import Batch, InputError, Options
from hcai_envs.adapters.outputs import allowed_outputs, seat_actions
from hcai_envs.records import Episode, replay_together


class Choices(NamedTuple):
    """One entry for each turn of each person."""

    seen: np.ndarray  # (choices, features)
    allowed: np.ndarray  # (choices, outputs) bool
    chosen: np.ndarray  # (choices, outputs) bool: several outputs, where a seat has fewer actions than outputs
    key: np.ndarray  # (choices,) bool: it was not the idle action
    game: np.ndarray  # (choices,) into `Examples.games`
    person: np.ndarray  # (choices,) into `Examples.people`


@dataclass(frozen=True)
class Examples:
    choices: Choices
    games: list[str]  # each a `game_of`
    people: list[str]
    traits: np.ndarray  # (people,) each person's rate of key presses, less everybody's
    human_teams: dict[int, list[Episode]]  # for each game, the finished episodes with a person in every seat


def game_of(options: Options) -> str:
    """The same for all options that one trained partner can play."""
    return json.dumps(options.trained_for(), sort_keys=True)


def people_in(episode: Episode) -> dict[int, str]:
    """By seat."""
    holders = enumerate(episode.start.holders)
    return {seat: holder.name for seat, holder in holders if holder.kind in ("recorded", "live")}


def read_examples(episodes: Sequence[Episode], about: About) -> Examples:
    played = [episode for episode in episodes if people_in(episode)]
    # Larger teams first, so that the two of a pair are at 2k and 2k + 1.
    teams = sorted((list(people_in(episode).values()) for episode in played), key=len, reverse=True)
    people = {name: number for number, name in enumerate(dict.fromkeys(name for team in teams for name in team))}
    for episode in played:
        if episode.start.task != about.task:
            raise InputError(f"A record is of {episode.start.task}, not {about.task}. Give records of one task.")
    games: dict[str, int] = {}
    parts: list[Choices] = []
    human_teams: dict[int, list[Episode]] = defaultdict(list)
    for numbers, turns in replay_together(played):
        group, batch = [played[number] for number in numbers], next(turns)
        offered = batch.observations.get(about.observation)
        if offered is None or offered.names != about.features or batch.action_counts.max() > len(about.actions):
            raise InputError(
                "A record's game has other features or actions than this one. Pass its options with --set."
            )
        batch.prepare(about.observation)
        game = games.setdefault(game_of(batch.options), len(games))
        parts += _choices(batch, turns, group, about, game, people)
        human_teams[game] += [one for one in group if one.score is not None and len(people_in(one)) == batch.seats]
    if not any(len(part.seen) for part in parts):
        raise InputError("No person takes a turn in these records. Give records that people played, as by `hcai play`.")
    choices = Choices(*map(np.concatenate, zip(*parts, strict=True)))
    keys, counts = (np.bincount(choices.person, weights, len(people)) for weights in (choices.key, None))
    traits = (keys - counts * choices.key.mean()) / np.maximum(counts, 1)
    return Examples(choices, list(games), list(people), traits.astype(np.float32), dict(human_teams))


def _choices(
    batch: Batch, turns: Iterator[Batch], group: list[Episode], about: About, game: int, people: dict[str, int]
) -> Iterator[Choices]:
    """`turns` moves `batch` on."""
    lengths = np.array([len(episode.actions) for episode in group])
    person = np.full((batch.games, batch.seats), -1)
    for row, episode in enumerate(group):
        for seat, name in people_in(episode).items():
            person[row, seat] = people[name]
    outputs = seat_actions(batch, len(about.actions))
    for turn in range(lengths.max()):
        acting = batch.ledger.to_act & (turn < lengths)[:, None] & (person >= 0)
        seen = np.stack([batch.view(about.observation, seat) for seat in range(batch.seats)], axis=1, dtype=np.float32)
        allowed, actions = allowed_outputs(batch, len(about.actions))[acting], next(turns).ledger.actions
        meanings = batch.observations[about.observation].turned(seen[:, :, None], outputs)
        chosen, keys = (meanings == actions[..., None])[acting], actions[acting] != batch.idle_action
        # A mask is only advice, which people may ignore.
        yield Choices(seen[acting], allowed | chosen, chosen, keys, np.full(len(keys), game), person[acting])
