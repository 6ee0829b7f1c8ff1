from typing import Annotated

import typer

from hcai_bench.cli.common import Assignments, Task, parse_assignments


def check(
    task: Task,
    partner: Annotated[str | None, typer.Option(help="Also check this partner, in each seat that it accepts.")] = None,
    assignments: Assignments = None,
) -> None:
    """Check that your own task or partner keeps the contracts."""
    from hcai_envs.conformance import check_partner, check_task

    def show(who: str, kept: list[str]) -> None:
        print(f"{who} keeps every contract:", *kept, sep="\n  ")

    options = parse_assignments(assignments)
    show(f"Task {task}", check_task(task, **options))
    if partner is not None:
        show(f"Partner {partner}", check_partner(task, partner, **options))
