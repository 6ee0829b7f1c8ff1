"""Simulated choices a second of process time, on one core: python benchmarks/speed/cues.py"""

import time
from collections.abc import Callable

from timing import REPEATS, cores

from hcai_envs import Team, make_batch

PEOPLE, TRIALS = 4096, 24
STRATEGIES = "recognition take_the_best lexicographic minimalist tally weighted_additive majority tree exemplar"
PARTNERS = (*STRATEGIES.split(), "heuristic", "proxy", "ssl")


def choices_a_second(work: Callable[[], object]) -> float:
    """In the best run, after one to warm up."""
    seconds = []
    for _ in range(1 + REPEATS):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return PEOPLE * TRIALS / min(seconds[1:])


def team_of(*partners: str, **options: object) -> Team:
    return Team(make_batch("cues", PEOPLE, seed=0, horizon=TRIALS, seats=len(partners), **options), partners)


def main() -> None:
    with cores(1):
        print("| Partner | Open cues | With new training each episode | Closed cues |\n|---|---|---|---|")
        for team in (*((name,) for name in PARTNERS), ("proxy", "heuristic")):
            rates = (
                choices_a_second(team_of(*team).play_episode),
                choices_a_second(lambda team=team: team_of(*team).play_episode()),
                choices_a_second(team_of(*team, cost=0.01).play_episode),
            )
            names = " with ".join(f"`{name}`" for name in team)
            print(f"| {names} | {' | '.join(f'{rate / 1e6:.2f}' for rate in rates)} |", flush=True)
        print("\nMillions of choices a second.")


if __name__ == "__main__":
    main()
