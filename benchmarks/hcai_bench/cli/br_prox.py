from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import (
    AsJson,
    Assignments,
    Seed,
    Task,
    console,
    interruptible,
    parse_assignments,
    print_json,
    progress_bar,
    table,
)
from hcai_bench.study.roles import RoleOptions
from hcai_envs.registry import find_task


def br_prox(
    task: Task,
    ai: Annotated[str, typer.Argument(help="The partner to evaluate.")],
    partners: Annotated[
        list[str] | None, typer.Option("--with", help="An evaluation partner, in place of the task's. May be repeated.")
    ] = None,
    best_responses: Annotated[
        Path | None, typer.Option(help="A folder in which to train the best responses, if their scores do not ship.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Steps of training for each best response.")] = None,
    episodes: Annotated[int, typer.Option(help="Episodes in each seat beside each partner.")] = 100,
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Measure how near an AI comes to the best response to unfamiliar partners."""
    from hcai_bench.study.br_prox import br_prox as measure

    options, settings = parse_assignments(assignments), {} if steps is None else {"steps": steps}
    RoleOptions(find_task(task).options_type, options)  # so that no other argument passes for an option
    with interruptible("Repeat the command to go on."), progress_bar() as progress:
        result = measure(
            task,
            ai,
            episodes,
            seed,
            partners=partners,
            best_responses=best_responses,
            settings=settings,
            progress=progress,
            **options,
        )
    if as_json:
        cases = result.cases.to_dict("records")
        print_json({"task": task, "ai": ai, "br_prox": result.value, "cases": cases, "caveats": result.caveats})
        return
    shown = table("Evaluation partner", "The AI's seat", "Score", "Best response", "Ratio")
    for partner, seat, score, best, ratio in result.cases.itertuples(index=False):
        shown.add_row(partner, str(seat), f"{score:.4g}", f"{best:.4g}", f"{ratio:.2f}" if ratio >= 0 else "left out")
    console().print(shown, "")
    print(f"BR-Prox of {ai}: {result.value:.2f}. It is the mean of the middle half of the ratios, and 1 is the best.")
    for caveat in result.caveats:
        print(caveat)
