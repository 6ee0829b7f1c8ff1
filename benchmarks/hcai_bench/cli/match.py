from typing import Annotated

import typer

from hcai_bench.cli.common import AsJson, Assignments, Seed, Task, parse_assignments, print_json
from hcai_envs.registry import find_task
from hcai_envs.validation import whole_number


def match(
    task: Task,
    team: Annotated[str, typer.Option(metavar="A,B", help="A partner for each seat.")],
    episodes: Annotated[int, typer.Option(help="Independent episodes, each with fresh partners.")] = 100,
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Play one team, and print its score."""
    from hcai_bench.study.matches import MOST_EPISODES, Match

    task_type, names = find_task(task), tuple(name.strip() for name in team.split(","))
    game = Match.of(task, parse_assignments(assignments), names, seed)
    seated = game.team(range(1))
    simulated = seated.simulated_seats
    played = game.play_all(whole_number("--episodes", episodes, 1, MOST_EPISODES))
    mean, sd = played.score.mean(), played.score.std() if episodes > 1 else 0.0
    measures = played.drop(columns=["row", "episode", "score", "rounds"]).filter(regex=r"^(?!person_\d)").mean()
    if as_json:
        about = {"task": task, "rules_version": task_type.rules_version, "team": names, "seed": seed}
        scores = {"episodes": episodes, "mean": mean, "sd": sd, "measures": measures.to_dict()}
        print_json(about | {"simulated_seats": simulated, "checks": seated.checks, "caveats": seated.caveats} | scores)
        return
    who = " + ".join(f"{name} (simulated person)" if seat in simulated else name for seat, name in enumerate(names))
    print(f"{who} on {task}: mean score {mean:.4g}, sd {sd:.3g}, over {episodes:,} episode(s)")
    for name, value in measures.dropna().items():
        print(f"  {name}: {value:.3g}")
    for caveat in seated.caveats:
        print(caveat)
