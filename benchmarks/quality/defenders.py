"""The losses of cyber defenders whose sensor misses events: python benchmarks/quality/defenders.py"""

from typing import Any

import numpy as np

from hcai_agents.policy.partner import HumanAwarePartner
from hcai_bench import match
from hcai_envs import Turn

SEED, EPISODES = 2019, 20_000  # the seed is used in no training
MISSES = (0, 0.25, 0.5, 0.75, 1)


class Wiped(HumanAwarePartner):
    """The shipped network, which sees 0 in every entry whose name holds one of these words."""

    def __init__(self, *words: str) -> None:
        super().__init__()
        self.words = words

    def act(self, turn: Turn) -> np.ndarray:
        kept = [not any(word in name for word in self.words) for name in self.seat.observations["history"].names]
        return super().act(turn._replace(obs=turn.obs * np.float32(kept)))


def show(label: str, team: list[Any], person: bool = False, **options: Any) -> None:
    """A row of mean losses, and the largest of their standard errors."""
    games = ({"misses": [0, misses] if person else misses, "flags": True} | options for misses in MISSES)
    losses = [match("cyber", team, EPISODES, SEED, seats=len(team), **game).loss for game in games]
    print(f"| {label} |", *(f"{loss.mean():.2f} |" for loss in losses), f"{max(loss.sem() for loss in losses):.2f}")


def main() -> None:
    show("two selfplay", ["selfplay"] * 2)
    show("two heuristic", ["heuristic"] * 2)
    show("two heuristic, no flags", ["heuristic"] * 2, flags=False)
    show("proxy + heuristic", ["proxy", "heuristic"], person=True)
    for lapses in (0.25, 0, 1):
        show(f"proxy + human_aware, lapses {lapses}", [f"proxy:signal_lapses={lapses}", "human_aware"], person=True)
    for words in (["partner_flag"], ["partner_did"], ["partner_flag", "partner_did"]):
        show(f"proxy + human_aware, lapses 0, without {words}", ["proxy:signal_lapses=0", Wiped(*words)], person=True)
    show("proxy + idle", ["proxy", "idle"], person=True)


if __name__ == "__main__":
    main()
