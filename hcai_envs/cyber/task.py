from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from hcai_envs.batch import Batch, Observation
from hcai_envs.cyber import actions, observe, observe_dials, rules, team_rules
from hcai_envs.cyber.board import first_board
from hcai_envs.cyber.network import HOST_COUNT, HOSTS
from hcai_envs.cyber.options import BoardOptions, Cage2Options, CyberOptions
from hcai_envs.cyber.public import Public, update_public
from hcai_envs.cyber.scene import Line, Scene
from hcai_envs.cyber.sensors import Sensors, read_sensors
from hcai_envs.cyber.situation import situation_of
from hcai_envs.cyber.team_rules import INTEND, PERSON, REVIEW, Talk
from hcai_envs.seeding import Seeds

UNDEFENDED_ROUNDS = 1_000_000  # played to find the zero of the scale
_MEANDER_SHARE = {"beeline": 0.0, "meander": 1.0, "either": 0.5, "sleep": rules.ASLEEP}
_RESTORES = {"restores": "hosts that were restored, which takes them from their users for a while"}
_OVERSIGHT = {
    "effort": "the person's actions other than Monitor",
    "reviews": "intentions that were put to seat 0 for approval",
    "overrides": "those intentions that seat 0 replaced",
}
GameOptions = TypeVar("GameOptions", bound=BoardOptions)


class BoardGame(Batch[GameOptions]):
    """What the two games on this network share."""

    rules_version = 1
    scale = "loss prevented, against no defence"
    frames_per_second = 2
    setup: rules.Setup

    def __init__(
        self,
        options: GameOptions,
        seeds: Seeds,
        action_names: list[tuple[str, ...]],
        observations: dict[str, Observation],
        observation: str,
    ) -> None:
        super().__init__(options, seeds, action_names, observations, observation)
        self._first_board = first_board()
        self.boards = self._first_board.repeat(self.games)
        self.talk = Talk.empty(self.games)
        self._restores = np.zeros(self.games, np.int64)  # kept only while objectives are counted

    def view(self, name: str, seat: int) -> Any:
        if name != "sight":
            return super().view(name, seat)
        return self._sight(self.checked_seat(seat))

    def zero_score(self) -> float:
        return _undefended_score(type(self), self.options)

    def measures(self) -> dict[str, np.ndarray]:
        boards = self.boards
        return {
            "loss": 0.0 - self.ledger.score,
            "recovery_time": _share(boards["host_rounds_lost"], boards["intrusions"]),
            "unrecovered": np.bitwise_count(boards["privileged"]) - 1.0,
        }

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        return situation_of(self.view("sight", seat), self.ledger, self.action_names[seat], seat)

    def scene(self, row: int = 0, seat: int = 0) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see, unless the option `spectator` is on.
        """
        row, spectator = self.checked_row(row), self.options.spectator
        sight = observe.Sight._make(None if field is None else field[row] for field in self.view("sight", seat))
        truth = self._true_access(row) if spectator else [""] * len(HOSTS)
        unseen = np.zeros(HOST_COUNT, bool) if sight.out_of_sight is None else sight.out_of_sight
        flags = np.zeros((2, HOST_COUNT), bool) if sight.flags is None else sight.flags > 0
        marks = np.stack([unseen, flags[seat], flags[1 - seat]], axis=1).tolist()
        columns = zip(HOSTS, sight.activity.tolist(), sight.compromised.tolist(), truth, marks, strict=True)
        lines = (Line(host.subnet, host.name, seen, held, real, 0, *mark) for host, seen, held, real, mark in columns)
        return Scene(
            lines=tuple(lines),
            rounds_played=int(sight.round),
            horizon=self.options.horizon,
            loss=abs(float(self.ledger.score[row])),
            last_loss=abs(float(self.ledger.reward[row, seat])),
            spoken=self._spoken(sight, seat),
            spectator=spectator,
            flags=sight.flags is not None,
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.cyber.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _sight(self, seat: int) -> observe.Sight:
        return observe.sight_of(self.boards, self.ledger.round, self.talk)

    def _true_access(self, row: int) -> list[str]:
        board = self.boards[row]
        levels = observe.members(board["removable"] | board["hidden"]) | 2 * observe.members(board["privileged"])
        return [("", "User", "Privileged", "Privileged")[level] for level in levels]

    def _spoken(self, sight: observe.Sight, seat: int) -> tuple[tuple[str, str], ...]:
        if self.seats == 1 or not (sight.round or sight.phase):
            return ()
        reviewing = sight.phase != INTEND
        you, partner = ("You intend", "Partner intends") if reviewing else ("You did", "Partner did")
        chosen, names = sight.intended if reviewing else sight.done, self.action_names[seat]
        return tuple((you if other == seat else partner, names[chosen[other]]) for other in range(self.seats))

    def _start(self, rows: np.ndarray) -> None:
        self.boards.view(np.int64).reshape(self.games, -1)[rows] = self._first_board.view(np.int64)
        self._restores[rows] = 0

    def _objectives(self) -> dict[str, np.ndarray]:
        return {"restores": self._restores}

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        observe.write_table(self.boards, out)
        if name == "history":
            observe.write_memory(self.boards, self.ledger.round, self.options.horizon, out)


class Cage2(BoardGame[Cage2Options]):
    """One defender guards 13 hosts, by the rules of CAGE Challenge 2."""

    name = "cage2"
    separate_episodes = True
    options_type = Cage2Options
    objective_meanings = _RESTORES

    def __init__(self, options: Cage2Options, seeds: Seeds) -> None:
        observations = {
            "bits": observe.observation_of(observe.TABLE),
            "history": observe.observation_of(observe.TABLE, observe.MEMORY, observe.DECOYS_PLACED),
            "memory": observe.observation_of(observe.TABLE, observe.MEMORY[:-1], observe.DECOYS_PLACED),
        }
        super().__init__(options, seeds, [actions.NAMES[self.name]], observations, options.observation)
        self.setup = rules.Setup(options.horizon, _MEANDER_SHARE[options.attacker], options.green, True, False)

    def _play(self) -> None:
        rules.play_cage2(self.setup, self.boards, self.ledger, self.streams)
        if self.last_objectives is not None:
            self._restores += actions.CAGE2_KIND[self.ledger.actions[:, 0]] == actions.RESTORE

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        super()._observe("history" if name == "memory" else name, first_seat, out)
        if name != "bits":  # in `memory`, the first decoy takes the place of `progress`
            observe.write_decoys(self.boards, out)


class Cyber(BoardGame[CyberOptions]):
    """A person and an AI guard 13 hosts together: the Team Defense Game."""

    name = "cyber"
    separate_episodes = True
    options_type = CyberOptions
    idle_action = actions.APPROVE
    objective_meanings = _OVERSIGHT | _RESTORES

    def __init__(self, options: CyberOptions, seeds: Seeds) -> None:
        usual = {"features": (observe.TABLE, observe.TALK), "history": (observe.TABLE, observe.MEMORY, observe.TALK)}
        added = {name: observe_dials.sections_of(options, name) for name in usual}
        observations = {name: observe.observation_of(*usual[name], *added[name]) for name in usual}
        names = actions.NAMES[self.name][: None if options.flags else actions.FIRST_FLAG]
        super().__init__(options, seeds, [names] * options.seats, observations, options.observation)
        self._talk_at = {name: observations[name].names.index(observe.TALK[0]) for name in usual}
        self._added_at = {
            name: {part: observations[name].names.index(part[0]) for part in added[name]} for name in usual
        }
        # With no dial on, both seats read the board's own table, and nothing else is kept.
        self._dials = options.dials()
        kept = self.games if self._dials else 0
        self.sensors, self.public = Sensors.of(options, kept), Public.empty(kept)
        self.setup = rules.Setup(
            options.horizon, _MEANDER_SHARE[options.attacker], options.green, False, options.show_privileged
        )

    def action_mask(self, seat: int) -> np.ndarray:
        """Approve answers a question. Said at any other time, it is Monitor. A Flag is the seat's own, for another."""
        mask = np.ones((self.games, self.action_counts[seat]), bool)
        mask[:, actions.APPROVE] = (self.talk.phase != INTEND) & (seat == PERSON)
        if self.options.flags:
            mask[:, actions.FIRST_FLAG :] = (self.talk.phase != REVIEW)[:, None] & self.options.can_flag
        return mask

    def measures(self) -> dict[str, np.ndarray]:
        talk = self.talk
        return super().measures() | {
            "effort": talk.effort[:, PERSON] * 1.0,
            "efficiency": _share(self.ledger.score - self.zero_score(), talk.effort.sum(axis=1)),
            "agreement": _share(talk.approved, talk.reviewed),
        }

    def _sight(self, seat: int) -> observe.Sight:
        if not self._dials:
            return super()._sight(seat)
        unseen = observe.members(self.sensors.in_sight[seat]) == 0
        return observe.sight_of(self.sensors.tables[seat], self.ledger.round, self.talk)._replace(
            out_of_sight=np.tile(unseen, (self.games, 1)) if "subnets" in self._dials else None,
            flags=self.public.flags.copy() if self.options.can_flag else None,
        )

    def _start(self, rows: np.ndarray) -> None:
        super()._start(rows)
        for array in self.talk:
            array[rows] = 0
        if self._dials:
            self.sensors.start(self.seeds, rows)
            for array in self.public:
                array[rows] = 0

    def _play(self) -> None:
        team_rules.play_team(self.setup, self.options.approval, self.boards, self.talk, self.ledger, self.streams)
        if self._dials:
            read_sensors(self.sensors, self.options.show_privileged, self.boards, self.talk, self.ledger)
            update_public(self.public, self.talk, self.ledger)
        if self.last_objectives is not None:
            ran = self.ledger.active & (self.talk.phase == INTEND)
            self._restores += ran * (actions.TEAM_KIND[self.talk.done] == actions.RESTORE).sum(axis=1)

    def _objectives(self) -> dict[str, np.ndarray]:
        talk, effort = self.talk, self.talk.effort[:, : self.seats]
        overrides = talk.reviewed - talk.approved
        return super()._objectives() | {"effort": effort, "reviews": talk.reviewed, "overrides": overrides}

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        if self._dials:
            self._observe_with_dials(name, first_seat, out)
        else:
            super()._observe(name, first_seat, out)
        observe.write_talk(self.talk, first_seat, self._talk_at[name], out)

    def _observe_with_dials(self, name: str, first_seat: int, out: np.ndarray) -> None:
        tables, at = self.sensors.tables, self._added_at[name]
        observe.write_own_tables(tables, first_seat, out)
        observe_dials.write_loss(self.public, at[observe_dials.LOSS], out)
        if name == "history":
            observe.write_own_memories(tables, first_seat, self.ledger.round, self.options.horizon, out)
            observe_dials.write_public_memory(self.public, self.boards, at[observe_dials.PUBLIC_MEMORY], out)
        if observe_dials.OUT_OF_SIGHT in at:
            observe_dials.write_out_of_sight(self.sensors.in_sight, first_seat, at[observe_dials.OUT_OF_SIGHT], out)
        if observe_dials.FLAGS in at:
            observe_dials.write_flags(self.public, first_seat, at[observe_dials.FLAGS], out)


@lru_cache(maxsize=64)
def _undefended_score(task: type[BoardGame], options: BoardOptions) -> float:
    batch = task.create(options, max(16, UNDEFENDED_ROUNDS // max(options.horizon, 25)), seed=0)
    batch.restart()
    for _ in range(options.horizon):
        batch.advance(np.full((batch.games, batch.seats), task.idle_action))
    return float(batch.ledger.score.mean())


def _share(total: np.ndarray, count: np.ndarray) -> np.ndarray:
    return np.divide(total, count, out=np.full(len(total), np.nan), where=count > 0)
