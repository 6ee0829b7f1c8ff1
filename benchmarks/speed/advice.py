"""Simulated trials a second on one core, and how the cost grows: python benchmarks/speed/advice.py"""

import pickle
import time

from timing import cores, rate

from hcai_envs import Team, make_batch
from hcai_envs.trials import Bank

PEOPLE, ITEMS, TRIALS = 4096, 10_000, 24
TEAM = ("proxy", "heuristic")


def made_up_bank(size: int) -> Bank:
    about = {"options": ["north", "south", "east", "west"], "ai_answer": 0, "people_accuracy": 0.4}
    items = [about | {"text": f"Question {n}: " + "word " * 40, "truth": int(n % 3 == 0)} for n in range(size)]
    return Bank.parse({"items": items})


def trials_a_second(people: int, partners: tuple[str, ...] = TEAM, **options: object) -> float:
    """Dealing, both seats' play, and the measures."""
    team = Team(make_batch("advice", people, seed=0, horizon=TRIALS, **options), partners)
    return rate(lambda: (team.play_episode(), team.batch.measures()), people * TRIALS)


def main() -> None:
    with cores(1):
        print("| Game | People | Trials a second |\n|---|---|---|")
        print(f"| Cards, the rules alone | {PEOPLE:,} | {trials_a_second(PEOPLE, ('idle', 'idle')):,.0f} |", flush=True)
        for people in (PEOPLE, 10 * PEOPLE):
            print(f"| Cards | {people:,} | {trials_a_second(people):,.0f} |", flush=True)
        notes = []
        for size in (ITEMS, 10 * ITEMS):
            began = time.perf_counter()
            bank = made_up_bank(size)
            seconds, copies = time.perf_counter() - began, rate(lambda b=bank: pickle.loads(pickle.dumps(b)), 1)
            notes.append(
                f"{size:,} items take {seconds:.2f} s to check, and {1000 / copies:.1f} ms to pickle and load."
            )
            for people in (PEOPLE, 10 * PEOPLE):
                print(f"| {size:,} items | {people:,} | {trials_a_second(people, items=bank):,.0f} |", flush=True)
        print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
