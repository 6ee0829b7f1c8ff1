"""A bandit with three arms, on which the best partner near a reference is known exactly."""

from importlib.metadata import EntryPoint

import numpy as np
from scipy.special import softmax

from hcai_agents.policy.network import Policy
from hcai_agents.preferences.clips import Clip
from hcai_agents.training.job import Job
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.train import train
from hcai_envs import Batch, Observation, Options, registry
from hcai_envs.ledger import end_rounds
from hcai_envs.records import Episode, Holder, Start

REFERENCE = np.array([0.5, 0.3, 0.2])
SCORE = np.array([0.0, 1.0, 2.0])
OBJECTIVES = {"apples": np.array([1, 0, 0.4]), "pears": np.array([0, 1, 0.4]), "cost": np.array([0.0, 0.2, 1.0])}


class BanditOptions(Options):
    pass


class Bandit(Batch):
    name = "bandit"
    rules_version = 1
    separate_episodes = True
    scale = "points"
    options_type = BanditOptions
    objective_meanings = dict.fromkeys(OBJECTIVES, "what the arm pays of it")

    def __init__(self, options, seeds):
        observation = Observation(np.zeros(1, np.float32), np.ones(1, np.float32), ("one",))
        super().__init__(options, seeds, [("low", "middle", "high")], {"constant": observation}, "constant")
        self.arm = np.zeros(self.games, int)

    def _start(self, rows):
        pass

    def _play(self):
        ledger = self.ledger
        self.arm[ledger.active] = ledger.actions[ledger.active, 0]
        ledger.terminated[ledger.active] = True
        end_rounds(ledger, SCORE[self.arm], 1)

    def _objectives(self):
        return {name: pay[self.arm] * self.ledger.round for name, pay in OBJECTIVES.items()}

    def _observe(self, name, first_seat, out):
        out[:] = 1

    def text(self, row=0, seat=0):
        return "low middle high"


def register(monkeypatch):
    monkeypatch.setitem(registry.task_entries(), "bandit", EntryPoint("bandit", f"{__name__}:Bandit", "hcai.tasks"))


def job(method, out, ratings=None, **settings):
    return Job("bandit", method, BanditOptions(), out, settings=settings, ratings=ratings)


def trained(method, out, ratings=None, **settings):
    """The chance of each arm, after the training."""
    train(job(method, out, ratings, **settings))
    return chances(out)


def chances(folder):
    return softmax(Policy.load(folder).logits(np.ones((1, 1))))[0]


def save_player(folder, arms=REFERENCE):
    """A tabular partner with these chances. Returns its name."""
    about = SelfPlay().about(job("selfplay", folder))
    Policy(about, (np.zeros((1, 3), np.float32),), (np.log(arms).astype(np.float32),)).save(folder)
    return str(folder)


def soft_optimum(reward, beta=1.0, reference=REFERENCE):
    return softmax(np.log(reference) + reward / beta)


def clip_of(arm):
    start = Start(task="bandit", rules_version=1, options={}, seed=0, holders=[Holder(kind="ai", name="arm")])
    return Clip(Episode(start, np.array([[arm]])), 0, 0)
