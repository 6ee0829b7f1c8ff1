"""Simulated emails judged a second on one core: python benchmarks/speed/phishing.py"""

from timing import cores, rate

from hcai_envs import Team, make_batch

LEARNERS = 1024
GAMES = {
    "The rules alone": (("idle",), {"seats": 1}),
    "`proxy` alone": (("proxy",), {"seats": 1}),
    "`proxy` with the tutor `ibl`": (("proxy", "ibl"), {}),
    "`proxy` with the adviser `heuristic`": (("proxy", "heuristic"), {"ai_role": "adviser"}),
}


def emails_a_second(partners: tuple[str, ...], options: dict[str, object]) -> float:
    """Dealing, both seats' play, and the measures."""
    team = Team(make_batch("phishing", LEARNERS, seed=0, **options), partners)
    return rate(lambda: (team.play_episode(), team.batch.measures()), LEARNERS * team.batch.options.rounds)


def main() -> None:
    with cores(1):
        print("| Game | Emails a second |\n|---|---|")
        for name, game in GAMES.items():
            print(f"| {name} | {emails_a_second(*game):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
