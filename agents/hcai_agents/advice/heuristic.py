"""A scripted AI for either seat."""

import numpy as np

from hcai_agents.advice.patterns import SURE
from hcai_agents.advice.player import Player
from hcai_envs.trials import ASK, NO_ANSWER, Sight, encode_answer


class Heuristic(Player):
    """Says what its evidence says. When it decides, it goes with whoever is surer.

    If it cannot see the other side's confidence, it follows them, or asks for their advice, only when it is unsure.
    """

    carries = ()

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        own, (other, theirs) = sight.opinion_confidence, self.other_side(sight)
        theirs = np.where(np.isnan(theirs), SURE, theirs)
        follows = (other != NO_ANSWER) & (theirs > own)
        final = encode_answer(np.where(follows, other, sight.opinion), np.where(follows, theirs, own))
        return np.where(sight.can_ask & (own < SURE), ASK, final)
