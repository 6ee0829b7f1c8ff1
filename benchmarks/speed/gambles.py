"""Simulated paid choices a second of processor time, on one core: python benchmarks/speed/gambles.py"""

import time

from timing import cores

from hcai_envs import Team, make_batch

PEOPLE, REPEATS = 4096, 3
TEAMS = {
    "description": (["heuristic"], ["cpt"], ["proxy"], ["ibl"], ["proxy", "heuristic"]),
    "sampling": (["heuristic"], ["natural_mean"], ["proxy"], ["ibl"], ["proxy", "heuristic"], ["proxy", "bias_aware"]),
    "repeated": (["heuristic"], ["natural_mean"], ["proxy"], ["ibl"]),
}


def choices_a_second(paradigm: str, partners: list[str]) -> float:
    """Generating the problems, every draw and choice, and the measures. The best run counts."""
    team, seconds = Team(make_batch("gambles", PEOPLE, seed=0, paradigm=paradigm, seats=len(partners)), partners), []
    for _ in range(1 + REPEATS):
        began = time.process_time()
        team.play_episode()
        team.batch.measures()
        seconds.append(time.process_time() - began)
    return PEOPLE * team.batch.options.rounds / min(seconds[1:])


def main() -> None:
    with cores(1):
        print("| Paradigm | Players | Choices a second |\n|---|---|---|")
        for paradigm, teams in TEAMS.items():
            for partners in teams:
                print(
                    f"| {paradigm} | {', '.join(partners)} | {choices_a_second(paradigm, partners):,.0f} |", flush=True
                )


if __name__ == "__main__":
    main()
