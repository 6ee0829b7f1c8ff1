"""What was chosen and paid, beside the measures that every task of trials has."""

import numpy as np

from hcai_envs.gambles.knowledge import A
from hcai_envs.gambles.options import GamblesOptions
from hcai_envs.gambles.rules import Account
from hcai_envs.trials import NO_ANSWER, TrialLog
from hcai_envs.trials.measures import OBJECTIVE_MEANINGS as OF_ADVICE
from hcai_envs.trials.measures import mean_of
from hcai_envs.trials.rules import State

OBJECTIVE_MEANINGS = OF_ADVICE | {
    "risks_taken": "paid choices of the option with the larger variance",
    "losses": "paid choices whose payoff was below 0",
}


class GambleLog(TrialLog):
    """Its `chances` are each option's expected payoff above the worse option's, and its `truth` is the better one."""

    def chance_of(self, answers: np.ndarray) -> np.ndarray:
        return np.where(answers == NO_ANSWER, self.chances.mean(axis=2), super().chance_of(answers))


def measure(account: Account, state: State, riskier: np.ndarray, options: GamblesOptions) -> dict[str, np.ndarray]:
    """`riskier` is (games, trials)."""
    choice, undefined = account.choice, np.full(len(riskier), np.nan)
    paid = choice != NO_ANSWER
    switched = mean_of(choice[:, 1:] != choice[:, :-1], paid[:, 1:])
    return {
        "chose_a": mean_of(choice == A, paid),
        "chose_riskier": mean_of(choice == riskier, paid & (riskier != NO_ANSWER)),
        "chose_better": mean_of(choice == state.outcome, paid & (state.outcome != NO_ANSWER)),
        "payoff": mean_of(account.payoff, paid),
        "alternation": switched if options.paradigm == "repeated" else undefined,
        "draws": account.draws / (state.trial + 1) if options.paradigm == "sampling" else undefined,
    }


def count_objectives(account: Account, riskier: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "risks_taken": ((account.choice == riskier) & (riskier != NO_ANSWER)).sum(axis=1),
        "losses": (account.payoff < 0).sum(axis=1),
    }
