"""How cooks do beside a simulated person who alone is told the order: python benchmarks/quality/private_orders.py

A blind serving is one by the AI while no signal stands. By chance, half of them would be right.
"""

import numpy as np

from hcai_envs import Team, make_batch

GAME = {"layout": "two_soups", "orders": "changing", "told": [True, False], "signals": 2}
EPISODES, SEED = 1024, 2020


def play(person: str, ai: str) -> str:
    team = Team(batch := make_batch("kitchen", EPISODES, seed=SEED, **GAME), [person, ai])
    team.reset()
    right = wrong = 0
    while not batch.finished.all():
        is_blind = batch.view("state", 1).order == 0
        team.play_turn()
        right += np.count_nonzero(is_blind & (batch.earned[:, 1] > 0))
        wrong += np.count_nonzero(is_blind & (batch.earned[:, 1] < 0))
    share = f", {right / (right + wrong):.0%} right" if right + wrong else ""
    return f"{batch.ledger.score.mean():.0f} ({(right + wrong) / EPISODES:.1f} blind{share})"


if __name__ == "__main__":
    for ai in ("heuristic", "human_aware"):
        print(f"| `{ai}` |", *(f"{play(f'proxy:signal_lapses={lapses}', ai)} |" for lapses in (0, 0.25, 1)), flush=True)
