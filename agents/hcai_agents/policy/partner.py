"""Partners that play a trained network, with no need of torch."""

import json
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import ABOUT, About, Policy, read_about
from hcai_envs import InputError, Options, Partner, Seat, Team, Turn
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.compiled import kernel
from hcai_envs.registry import find_task, shipped_folder
from hcai_envs.seeding import draw, uniform

MASKED, FORBIDDEN = -1e30, -3e30  # logits. A forbidden action is not taken even if the task masks all others


def mismatch(about: About, seat: Seat, game: dict[str, Any] | None = None) -> str | None:
    """Why a trained partner cannot take this seat, if it cannot. `game` is its `trained_for`, if that is at hand."""
    if about.task != seat.task:
        return f"It was trained for the task {about.task}, not {seat.task}."
    if about.rules_version != seat.rules_version:
        return f"It was trained on version {about.rules_version} of the rules, not {seat.rules_version}."
    if about.general_seats:
        trained = {"number of seats": about.general_seats}
        wanted = {"number of seats": seat.seats} | seat.options.dials()
    else:
        trained = _trained_for(type(seat.options), json.dumps(about.options))  # type: ignore[arg-type]
        wanted = game or seat.options.trained_for()
    for key in wanted | trained:
        if (then := trained.get(key, "the default")) != (now := wanted.get(key, "the default")):
            return f"It was trained for another {key}: {then}, not {now}."
    if about.seat not in (None, seat.index):
        return f"It was trained only in seat {about.seat}, not {seat.index}."
    offered = seat.observations.get(about.observation)
    if offered is None or offered.low.ndim != 1 or offered.names[: len(about.features)] != about.features:
        return f"It was trained on other features than {about.observation!r} now has."
    if not 0 <= min(about.actions) <= max(about.actions) < seat.most_actions:
        return "It has actions that this game lacks."
    return None


@lru_cache(maxsize=256)
def _trained_for(kind: Any, options: str) -> dict[str, Any]:
    return kind.parse(json.loads(options)).for_partners().trained_for()


def training_command(method: str, seat: Seat, only_seat: bool = False) -> str:
    arguments = [*seat.options.as_arguments(), *([f"--setting seat={seat.index}"] if only_seat else [])]
    return " ".join(["hcai train", seat.task, "--method", method, *arguments, "--out my-partner"])


class TrainedPartner(Partner):
    """Plays a trained network. It refuses a game that the network was not trained for.

    Args:
        policy: The network, as from `Policy.load`.
    """

    carries = ()

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.fitted_to, self.trained_on = policy.about.people, policy.about.trained_on
        self.simulates_person = bool(people := policy.about.people)
        if people:
            self.check = f"A clone imitates {len(people)} recorded people. Nobody has checked it against other people."

    def join(self, seat: Seat) -> None:
        about = self.policy.about
        if reason := mismatch(about, seat):
            command = training_command(about.method, seat, only_seat=about.seat not in (None, seat.index))
            raise InputError(f"{reason} Train one for this game: {command}")
        super().join(seat)
        caveats = [about.caveat]
        if not about.trained_on and any(name.partition(":")[0] == "proxy" for name in about.trained_with):
            caveats.append(
                f"{about.method} was trained beside the simulated person proxy, a model that is fitted to nobody. "
                "A score beside proxy tests it on that same model, and it may do worse with real people."
            )
        self.caveat = " ".join(caveats).strip() or self.caveat
        self.view, self._observation = about.observation, seat.observations[about.observation]
        self._actions = fit_actions(np.array(about.actions), seat.most_actions, len(seat.action_names))
        self.forbidden_actions, self._forbidden = about.forbidden, None
        if about.forbidden:
            self._forbidden = Forbidden.of(about, self._observation, seat.action_names, seat.most_actions)
        self._member = np.zeros(seat.games, np.int64) if about.mixture else None

    def begin_episode(self, rows: np.ndarray) -> None:
        if self._member is not None:
            self._member[rows] = uniform(self.seat.streams, rows)[rows] * len(self.policy.about.mixture)

    def people(self) -> np.ndarray | None:
        """People who played together are neighbours in the list, so two seats get the two of a pair."""
        count = len(self.policy.about.people)
        return (self.seat.participant ^ self.seat.index) % count if count else None

    def act(self, turn: Turn) -> np.ndarray:
        logits = self.policy.logits(turn.obs, turn.rows, self.people(), self._member)
        if turn.mask is not None:
            logits[~turn.mask[:, self._actions]] = MASKED
        if self._forbidden:
            logits[self._forbidden.at(turn.obs)] = FORBIDDEN
        picked = self._pick(logits, turn)
        actions, idle = self._observation.turned(turn.obs, self._actions[picked]), self.seat.idle_action
        if turn.mask is None or idle in self._actions or self.seat.action_names[idle] in self.forbidden_actions:
            return actions
        # An idle action that it never learned is allowed only in a kind of turn that it never met, such as a review.
        return np.where(turn.mask[:, idle], idle, actions)

    def _pick(self, logits: np.ndarray, turn: Turn) -> np.ndarray:
        """(games,) outputs. It may overwrite the logits."""
        if self.policy.about.greedy:
            return logits.argmax(axis=1)
        _subtract_highest(logits)
        return draw(np.exp(logits, out=logits), self.seat.streams, turn.rows)


def network_in(task: str, options: Options, name: str, seat: int) -> Policy:
    """The network of a trained partner. A shipped one picks its network only when it takes a seat."""
    batch = find_task(task).create(options, 1, 0)
    seat = min(seat, batch.seats - 1)  # a seat that does not exist is for the caller to refuse
    partner = Team(batch, [name if other == seat else None for other in range(batch.seats)]).partners[seat]
    if not isinstance(partner, TrainedPartner):
        raise InputError(f"{name} is not a trained partner. Give selfplay, or a folder from `hcai train`.")
    return partner.policy


@kernel
def _subtract_highest(logits: np.ndarray) -> None:
    """NumPy is slow along short rows."""
    for game in range(len(logits)):
        highest = logits[game, 0]
        for choice in range(logits.shape[1]):
            highest = max(highest, logits[game, choice])
        for choice in range(logits.shape[1]):
            logits[game, choice] -= highest


class ShippedPartner(TrainedPartner):
    """The shipped partner of one method that was trained for the game or, if there is none, for any game.

    Args:
        seed: Which training, where several ship.
        general: Whether to take the one for any game even where a specialist ships.
    """

    method: ClassVar[str]

    def __init__(self, seed: Annotated[int, Field(ge=0)] = 0, general: bool = False) -> None:
        self.seed, self.general = seed, general

    def join(self, seat: Seat) -> None:
        shipped, game = _shipped(seat.task, self.method), seat.options.trained_for()
        fitting = [(folder, about) for folder, about in shipped if not mismatch(about, seat, game)]
        specialists = [] if self.general else [(folder, about) for folder, about in fitting if not about.general_seats]
        chosen = specialists or [(folder, about) for folder, about in fitting if about.general_seats]
        by_seed = {about.seed: folder for folder, about in chosen}
        if self.seed not in by_seed:
            raise InputError(self._refusal(seat, sorted(by_seed)))
        self.policy = load_shipped(by_seed[self.seed])
        self.fitted_to, self.trained_on = self.policy.about.people, self.policy.about.trained_on
        super().join(seat)

    def _refusal(self, seat: Seat, seeds: list[int]) -> str:
        command = training_command(self.method, seat)
        if seeds:
            shipped = ", ".join(map(str, seeds))
            return f"The seeds that ship for this game are: {shipped}. Train another: {command} --seed {self.seed}"
        if self.general:
            return f"No general one is shipped for this game. Train one: {command} --setting general=true"
        for _, about in _shipped(seat.task, self.method):
            if about.seat is not None and about.seat < seat.seats and not mismatch(about, _moved_to(about.seat, seat)):
                return f"For this game it plays only seat {about.seat}. Change seats, or train another: {command}"
        return f"None is shipped for this game. Train one: {command}"


class SelfPlayPartner(ShippedPartner):
    """Trained by PPO beside itself."""

    carries = ()
    method = "selfplay"


class HumanAwarePartner(ShippedPartner):
    """Trained by PPO beside a varied population, with a memory of its partner."""

    carries = ()
    method = "human_aware"


class MEPPartner(ShippedPartner):
    """Trained by PPO beside self-play agents that were rewarded for differing."""

    carries = ()
    method = "mep"


class E3TPartner(ShippedPartner):
    """Trained by PPO beside a copy of itself that acts partly at random."""

    carries = ()
    method = "e3t"


class ClonePartner(ShippedPartner):
    """A simulated person: a network that imitates recorded people."""

    carries = ()
    method = "clone"
    check = (
        "The simulated cooks imitate 16 recorded people. Beside a self-play AI, their share of its score misses real "
        "people's by 0.16 on average, and they rank the five kitchens differently."
    )
    simulates_person = True

    def _refusal(self, seat: Seat, seeds: list[int]) -> str:
        if seeds:
            return super()._refusal(seat, seeds)
        return "It plays only the games that its people played. Use proxy, a simulated person for any game."


def _moved_to(index: int, seat: Seat) -> Seat:
    """The same player after changing places with the one in another seat."""
    swapped = [{index: seat.index, seat.index: index}.get(one, one) for one in range(seat.seats)]
    return replace(seat, index=index, options=seat.options.reseated(swapped))


@cache
def _shipped(task: str, method: str) -> list[tuple[Path, About]]:
    folder = shipped_folder(task)
    found = sorted(folder.glob(f"{method}-*/{ABOUT}")) if folder else []
    return [(path.parent, read_about(path.parent)) for path in found]


load_shipped = cache(Policy.load)
