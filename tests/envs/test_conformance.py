"""Every contract can fail. That the shipped tasks and partners keep them is in test_batch.py."""

import random
import secrets
from types import SimpleNamespace

import numpy as np
import pytest

from hcai_envs import InputError, Observation, Partner, registry
from hcai_envs.conformance import PARTNER_CONTRACTS, TASK_CONTRACTS, ConformanceError, check_partner, check_task
from hcai_envs.seeding import uniform
from support import games  # noqa: F401 (registers the pile)
from support.toy_task import Pile


class Misnamed(Pile):
    name = "heap"


class Endless(Pile):
    def _play(self):
        pass


class Overflowing(Pile):
    def _observe(self, name, first_seat, out):
        out[:] = 15


class SeatBlind(Pile):
    def _observe(self, name, first_seat, out):
        out[:] = np.arange(out.shape[1])[:, None]


class Forbidding(Pile):
    def action_mask(self, seat):
        return np.zeros((self.games, 3), bool)


class Tipping(Pile):
    def _play(self):
        super()._play()
        self.ledger.reward[self.ledger.active, 1] += 1


class Restless(Pile):
    def _play(self):
        self.stones[self.finished] ^= 1
        super()._play()


class Eavesdropping(Pile):
    def advance(self, actions, mask=None):
        super().advance(actions, mask)
        self.stones[self.ledger.active & (np.max(actions, axis=1) > 2)] = 1


class Grey(Pile):
    def picture(self, row=0, seat=0):
        return np.zeros((8, 8), np.uint8)


class Global(Pile):
    def _start(self, rows):
        random.random()
        super()._start(rows)


class Unseeded(Pile):
    def _play(self):
        super()._play()
        self.ledger.shaped[self.ledger.active] = secrets.randbits(40)


class Positional(Pile):
    def _start(self, rows):
        super()._start(rows)
        self.stones[rows] = 4 + np.flatnonzero(rows)


class Impatient(Pile):
    def _play(self):
        self.stones[~self.ledger.active & ~self.finished] = 13
        super()._play()


class Sweeping(Pile):
    def _start(self, rows):
        super()._start(rows)
        self.stones[:] = 13


class Wearing(Pile):
    wear = 0

    def _start(self, rows):
        super()._start(rows)
        self.wear = self.wear + rows
        self.stones[rows] = 14 - self.wear[rows] % 10


class Unpicklable(Pile):
    def _start(self, rows):
        super()._start(rows)
        self.rule = lambda: None


class Complex(Pile):
    def __init__(self, options, seeds):
        super().__init__(options, seeds)
        self.observations = {"pile": Observation(np.zeros(1, complex), np.full(1, 14, complex), ("stones",))}


BROKEN_TASKS = {
    Misnamed: "declares itself",
    Endless: "episodes end",
    Overflowing: "within their bounds.\n.*stones = 15",
    SeatBlind: "its part of the observation",
    Forbidding: "leave a choice",
    Tipping: "add up",
    Restless: "freeze",
    Eavesdropping: "seats to act",
    Grey: "renders",
    Global: "global generators",
    Unseeded: "same seed",
    Positional: "batch around it",
    Impatient: "can wait",
    Sweeping: "keeps to its mask",
    Wearing: "afresh",
    Unpicklable: "pickles",
    Complex: "Gymnasium",
}


@pytest.fixture
def install(monkeypatch):
    def as_pile(task):
        monkeypatch.setitem(registry._entries("hcai.tasks"), "pile", SimpleNamespace(load=lambda: task))

    return as_pile


@pytest.mark.parametrize(("task", "contract"), BROKEN_TASKS.items())
def test_a_broken_task_is_told_its_contract_and_the_fix(install, task, contract):
    install(task)
    with pytest.raises(ConformanceError, match=f"Task 'pile' breaks the contract: .*{contract}(?s:.*)\nFix: "):
        check_task("pile")


def test_pettingzoos_verdict_is_passed_on(monkeypatch):
    monkeypatch.setattr("hcai_envs.adapters.aec.AECEnv.observe", lambda *_: np.float32([99]))
    with pytest.raises(ConformanceError, match="PettingZoo"):
        check_task("pile")


class Counter(Partner):
    """Sound, and has a memory."""

    def join(self, seat):
        super().join(seat)
        self.count = np.zeros(seat.games)

    def begin_participant(self, rows):
        self.count[rows] = 0

    def act(self, turn):
        self.count += uniform(self.seat.streams, turn.rows)
        return (1000 * self.count).astype(int) % 3


class Unforgetting(Counter):
    def begin_participant(self, rows):
        pass


class Forgetful(Counter):
    def begin_participant(self, rows):
        self.count[:] = 0


class Eager(Counter):
    def act(self, turn):
        return super().act(turn._replace(rows=np.ones_like(turn.rows)))


class Hoarder(Counter):
    def join(self, seat):
        super().join(seat)
        Hoarder.count = vars(self).pop("count")

    def act(self, turn):
        Hoarder.count += uniform(self.seat.streams, turn.rows)
        return (1000 * Hoarder.count).astype(int) % 3


class Denier(Counter):
    carries = ()


class Clumsy(Counter):
    def join(self, seat):
        return 1 / 0


class Adviser(Counter):
    def join(self, seat):
        if seat.index != 1:
            raise InputError("It only advises.")
        super().join(seat)


@pytest.mark.parametrize(
    ("partner", "contract"),
    [
        (lambda obs: np.full(len(obs), 3), "plays an episode.\n.*out of range"),
        (Clumsy, r"plays an episode.\nZeroDivisionError.*test_conformance.py, line \d+"),
        (lambda obs: random.choices(range(3), k=len(obs)), "global generators"),
        (lambda obs: np.random.default_rng().integers(3, size=len(obs)), "same seed"),
        (lambda obs: np.arange(len(obs)) % 3, "batch around it"),
        (Eager, "can wait|batch around it"),
        (Forgetful, "keeps to its mask"),
        (Unforgetting(), "afresh"),
        (Denier, "say they carry"),
        (Hoarder, "copies"),
    ],
)
def test_a_broken_partner_is_told_its_contract_and_the_fix(partner, contract):
    with pytest.raises(ConformanceError, match=f"in seat 0 breaks the contract: .*({contract})(?s:.*)\nFix: "):
        check_partner("pile", partner)


def test_a_partner_is_checked_in_the_seats_that_it_accepts():
    assert len(check_partner("pile", sound := Counter())) == 2 * len(PARTNER_CONTRACTS)
    assert not hasattr(sound, "seat")
    assert check_partner("pile", Adviser) == [f"seat 1: {contract.name}" for contract in PARTNER_CONTRACTS]
    with pytest.raises(InputError, match="only advises"):
        check_partner("pile", Adviser, seats=1)


def test_the_command_lists_what_was_kept(hcai):
    printed = hcai("check", "pile", "--partner", "idle", "--set", "seats=1")
    assert all(contract.name in printed for contract in TASK_CONTRACTS + PARTNER_CONTRACTS)
    assert "seat 1" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pil"], "Did you mean 'pile'"),
        (["pile", "--partner", "idel"], "Did you mean 'idle'"),
        (["pile", "--set", "horizn=2"], "Did you mean 'horizon'"),
        (["pile", "--set", "seed=2"], "Unknown option 'seed'"),
    ],
)
def test_the_command_names_mistakes(hcai, arguments, message):
    with pytest.raises(SystemExit, match=message):
        hcai("check", *arguments)


def test_a_task_that_cannot_be_built_is_named(hcai, install):
    install(type("Unfinished", (Pile,), {"__init__": lambda *_: 1 / 0}))
    with pytest.raises(SystemExit, match=r"cannot be built\. ZeroDivisionError"):
        hcai("check", "pile")
