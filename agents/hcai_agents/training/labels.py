"""Labels: the actions that a teacher chose, as a network's outputs. They come from an expert, or from records."""

import copy
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.policy.steps import Steps
from hcai_agents.training.arena import Arena
from hcai_agents.training.job import Job
from hcai_agents.training.trajectories import game_of, people_in
from hcai_envs import Batch, Partner, Team, Turn
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.batch import as_actions
from hcai_envs.population import Population
from hcai_envs.records import Episode, replay_together

MOST_GAMES = 1024  # that are played at once
Part = tuple[np.ndarray, np.ndarray, np.ndarray]  # `seen`, `allowed` and `chosen`, as in `Steps`


def joined(parts: Sequence[Part]) -> Steps:
    """Labels stand alone, so all are of one episode."""
    seen, allowed, chosen = map(np.concatenate, zip(*parts, strict=True))
    return Steps(seen.astype(np.float32, copy=False), allowed, chosen, np.zeros(len(seen), np.int64), 1)


def learnable(labels: Steps) -> Steps:
    """Without those whose action the network lacks, or may not take."""
    return labels.at(np.flatnonzero(labels.chosen.any(axis=1)))


class Outputs:
    """What a network's outputs stand for in one seat."""

    def __init__(self, job: Job, about: About, game: Batch, seat: int) -> None:
        self._observation, self._stand_ins = game.observations[about.observation], job.recipe.stand_ins
        self._actions = fit_actions(np.array(about.actions), game.action_counts.max(), game.action_counts[seat])
        self._forbidden = Forbidden.in_seat(about, game, seat)
        # A partner that has no output for the idle action takes it wherever it is allowed.
        has_say = game.idle_action in self._actions or game.action_names[seat][game.idle_action] in about.forbidden
        self._default = None if has_say else game.idle_action

    def label(self, seen: np.ndarray, mask: np.ndarray | None, actions: np.ndarray, rows: np.ndarray) -> Part:
        """The labels of some games. `chosen` is empty where the action cannot be learned."""
        if mask is not None and self._default is not None:
            is_asked = ~mask[:, self._default]
            rows = rows & (is_asked | (actions != self._default))
            mask = mask & is_asked[:, None]
        seen, actions = seen[rows], actions[rows]
        allowed = ~self._forbidden.at(seen) & (True if mask is None else mask[rows][:, self._actions])
        if self._stand_ins:
            actions = self._stand_ins(actions)
        return seen, allowed, allowed & (self._observation.turned(seen[:, None], self._actions) == actions[:, None])


class Lesson(NamedTuple):
    """Some episodes in which an expert said what it would do at every step."""

    labels: Steps
    scores: np.ndarray  # (episodes,)


def give_lesson(arena: Arena, expert: str, learner: Policy, expert_plays: bool, episodes: int, seed: int) -> Lesson:
    """The episodes are rounded up, to share them out among the learner's seats."""
    games, parts, scores = math.ceil(episodes / len(arena.seats)), [], []
    for seat in arena.seats:
        batch = arena.job.batch(games, seed)
        batch.seeds.row[:] += seat * games
        outputs = Outputs(arena.job, learner.about, batch, seat)
        pair = _ExpertAndLearner(batch.name, expert, TrainedPartner(learner), expert_plays, outputs)
        others = [copy.deepcopy(arena.partner) for _ in range(batch.seats - 1)]
        scores.append(Team(batch, [*others[:seat], pair, *others[seat:]]).play_episode())
        parts += pair.parts
    return Lesson(joined(parts), np.concatenate(scores))


def gather(
    arena: Arena, expert: str | None, learner: Policy, expert_plays: bool, steps: int, rng: np.random.Generator
) -> Steps:
    """Exactly this many steps, drawn from whole episodes. With no expert, they hold the learner's own choices."""
    episodes = min(math.ceil(steps / (arena.job.options.rounds or 1)), MOST_GAMES)
    parts: list[Part] = []
    while sum(len(seen) for seen, *_ in parts) < steps:
        seed = int(rng.integers(2**62))
        if expert is None:
            new = arena.experience(learner, episodes, seed).steps
        else:
            new = give_lesson(arena, expert, learner, expert_plays, episodes, seed).labels
        parts.append((new.seen, new.allowed, new.chosen))
    played = joined(parts)
    return played.at(rng.permutation(len(played))[:steps])


class _ExpertAndLearner(Population):
    """Both are asked at every step, so that an expert's memory keeps up. One of them plays."""

    def __init__(self, task: str, expert: str, learner: Partner, expert_plays: bool, outputs: Outputs) -> None:
        super().__init__(task, [expert, learner])
        self._expert_plays, self._outputs = expert_plays, outputs
        self.parts: list[Part] = []

    def act(self, turn: Turn) -> np.ndarray:
        expert, learner = self.members
        own = turn._replace(obs=self._seen_by(learner, turn.obs))
        advised = as_actions(expert.act(turn._replace(obs=self._seen_by(expert, turn.obs))), turn.rows.shape)
        self.parts.append(self._outputs.label(own.obs, turn.mask, advised, turn.rows))
        if self._expert_plays:
            return advised
        played = np.asarray(learner.act(own))
        expert.overruled(turn.rows & (played != advised), played)
        return played

    def _playing(self, rows: np.ndarray) -> Iterator[tuple[Partner, np.ndarray]]:
        return ((member, rows.copy()) for member in self.members)


def teachers_in(episode: Episode) -> dict[int, str]:
    """By seat, the people who played it or corrected the partner in it."""
    holders = enumerate(episode.start.holders)
    return people_in(episode) | {seat: holder.name for seat, holder in holders if holder.kind == "corrected"}


def records_of_the_game(job: Job) -> list[Episode]:
    """Those of the job's records in which people took part, in a game that the partner is to play."""
    taught = [episode for episode in job.records if episode.start.task == job.task and teachers_in(episode)]
    game, parse = game_of(job.options.for_partners()), type(job.options).parse
    return [episode for episode in taught if game_of(parse(episode.start.options).for_partners()) == game]


def recorded_labels(job: Job, about: About, seats: Sequence[int]) -> Steps:
    """What people did in these seats, what they pressed or accepted in a partner's place, and what they overrode."""
    episodes, no_outputs = records_of_the_game(job), np.zeros((0, len(about.actions)), bool)
    parts: list[Part] = [(np.zeros((0, len(about.features))), no_outputs, no_outputs)]
    for numbers, turns in replay_together(episodes):
        parts += _labels_in([episodes[number] for number in numbers], turns, job, about, seats)
    return joined(parts)


def _labels_in(
    group: list[Episode], turns: Iterator[Batch], job: Job, about: About, seats: Sequence[int]
) -> Iterator[Part]:
    batch = next(turns)
    batch.prepare(about.observation)
    shape = max(len(episode.actions) for episode in group), batch.games, batch.seats
    actions, by_person = np.zeros(shape, np.int64), np.zeros(shape, bool)
    for row, episode in enumerate(group):
        actions[: len(episode.actions), row] = episode.actions
        for seat in teachers_in(episode):
            answered = episode.ms is not None and ~np.isnan(episode.ms[:, seat])
            by_person[: len(episode.actions), row, seat] = True if seat in people_in(episode) else answered
    outputs = {seat: Outputs(job, about, batch, seat) for seat in seats}
    before: dict[int, tuple[np.ndarray, np.ndarray | None]] = {}
    for played, teaching in zip(actions, by_person, strict=True):
        teaching &= batch.ledger.to_act
        replaced = job.recipe.overrides(batch, played) if job.recipe.overrides else None
        for seat in seats:
            if replaced is not None and seat in before:
                overridden = teaching.any(axis=1) & (replaced[:, seat] >= 0)
                yield outputs[seat].label(*before[seat], replaced[:, seat], overridden)
            before[seat] = batch.view(about.observation, seat).copy(), copy.copy(batch.action_mask(seat))
            yield outputs[seat].label(*before[seat], played[:, seat], teaching[:, seat])
        next(turns)
