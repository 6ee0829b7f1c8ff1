from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import AllowCode
from hcai_bench.names import DEFAULT_PARENT
from hcai_envs import InputError


def session(
    study: Annotated[str, typer.Argument(help="A .toml file with a session table, or a shipped study's name.")],
    participant: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Twice for two who play together.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The participants' folder. By default, under hcai-results.")] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="ID", help="Delete this participant's data.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="With --withdraw: delete a teammate's play unasked.")] = False,
    allow_code: AllowCode = False,
) -> None:
    """Run a participant through a study, or go on with their unfinished session."""
    from hcai_bench.study.planning.from_file import plan_study

    folder = out or DEFAULT_PARENT / f"{Path(study).stem}-participants"
    if bool(withdraw) == bool(participant):
        raise InputError("Give either --participant ID or --withdraw ID.")
    if withdraw:
        _withdraw(withdraw, folder, ask=not yes)
        return

    from hcai_bench.session.session import Session
    from hcai_bench.window.front_end import run_in_window

    plan = plan_study(study, live=True, allow_code=allow_code)
    with Session(plan, participant or [], folder, shared_keyboard=True) as machine:
        run_in_window(machine, plan.study.title)
    if machine.completed:
        print(f"Finished. Record: {machine.record}")
    elif machine.declined:
        print("Consent was declined. Nothing was stored.")
    else:
        print("The session was stopped. The same command goes on from where it was.")


def _withdraw(name: str, folder: Path, ask: bool) -> None:
    from hcai_bench.session.erasure import UNREACHABLE, erase_outputs
    from hcai_bench.session.folder import ParticipantFolder

    def delete_outputs(record: Path) -> None:
        for line in erase_outputs(record):
            print(line, flush=True)

    participants = ParticipantFolder(folder)
    if ask and (others := " and ".join(participants.teammates(name))) and not _agrees(name, others):
        raise InputError(f"Nothing was deleted. {name} shares a record with {others}: add --yes to delete it for both.")
    print(f"Deleted the record of {' and '.join(participants.withdraw(name, delete_outputs))}.")
    print(UNREACHABLE)


def _agrees(name: str, others: str) -> bool:
    try:
        return typer.confirm(f"{name} played with {others}, whose play and answers would be deleted too. Go on?")
    except (typer.Abort, OSError):  # nobody is there to answer
        return False
