from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.names import DEFAULT_PARENT
from hcai_envs import InputError


def session(
    study: Annotated[str, typer.Argument(help="A .toml file with a session table, or a shipped study's name.")],
    participant: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Twice for two who play together.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The participants' folder. By default, under hcai-results.")] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="ID", help="Delete this participant's data.")] = None,
) -> None:
    """Run a participant through a study, or go on with their unfinished session."""
    from hcai_bench.planner import plan_study
    from hcai_bench.session.desk import Desk

    folder = out or DEFAULT_PARENT / f"{Path(study).stem}-participants"
    if bool(withdraw) == bool(participant):
        raise InputError("Give either --participant ID or --withdraw ID.")
    if withdraw:
        print(f"Deleted the record of {' and '.join(Desk(folder).withdraw(withdraw))}.")
        print("Reports and exports made earlier still hold their data: delete those, and make them again.")
        return

    from hcai_bench.live.display import Quit
    from hcai_bench.session.conduct import conduct

    try:
        record = conduct(plan_study(study, live=True), participant or [], folder)
    except Quit:
        print("The session was stopped. The same command goes on from where it was.")
    else:
        print(f"Finished. Record: {record}" if record else "Consent was declined. Nothing was stored.")
