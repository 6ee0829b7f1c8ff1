from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.common import AllowCode, ParticipantsOut, SessionStudy, participants_folder
from hcai_bench.cli.language import (
    FEEDBACK_TIMEOUT,
    LlmKeyEnv,
    LlmMaxTokens,
    LlmModel,
    LlmTimeout,
    LlmUrl,
    feedback_model,
)
from hcai_bench.language.client import MAX_TOKENS
from hcai_envs import InputError


def session(
    study: SessionStudy,
    participant: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Twice for two who play together.")
    ] = None,
    out: ParticipantsOut = None,
    withdraw: Annotated[
        str | None, typer.Option(metavar="ID", help="Delete this participant's data. A recruiter's id works too.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="With --withdraw: delete a teammate's play unasked.")] = False,
    allow_code: AllowCode = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_key_env: LlmKeyEnv = None,
    llm_timeout: LlmTimeout = FEEDBACK_TIMEOUT,
    llm_max_tokens: LlmMaxTokens = MAX_TOKENS,
) -> None:
    """Run a participant through a study, or go on with their unfinished session."""
    from hcai_bench.study.planning.from_file import plan_study

    folder = participants_folder(study, out)
    if bool(withdraw) == bool(participant):
        raise InputError("Give either --participant ID or --withdraw ID.")
    if withdraw:
        _withdraw(withdraw, folder, ask=not yes)
        return

    from hcai_bench.session.session import Session
    from hcai_bench.window.front_end import run_in_window

    model = feedback_model(llm_url, llm_model, llm_key_env, llm_timeout, llm_max_tokens)
    plan = plan_study(study, live=True, allow_code=allow_code)
    with Session(plan, participant or [], folder, shared_keyboard=True, model=model) as machine:
        run_in_window(machine, plan.study.title)
    if machine.completed:
        print(f"Finished. Record: {machine.record}")
    elif machine.failed_quiz:
        print(f"The quiz was failed, so this session is not scored. Record: {machine.record}")
    elif machine.declined:
        print("Consent was declined. Nothing was stored.")
    else:
        print("The session was stopped. The same command goes on from where it was.")


def _withdraw(name: str, folder: Path, ask: bool) -> None:
    from hcai_bench.session.withdrawal import require_out_of_the_servers_hands, teammates, withdraw

    require_out_of_the_servers_hands(folder, name)
    if ask and (others := " and ".join(teammates(folder, name))) and not _agrees(name, others):
        raise InputError(f"Nothing was deleted. {name} shares a record with {others}: add --yes to delete it for both.")
    withdraw(folder, name, partial(print, flush=True))


def _agrees(name: str, others: str) -> bool:
    try:
        return typer.confirm(f"{name} played with {others}, whose play and answers would be deleted too. Go on?")
    except (typer.Abort, OSError):  # nobody is there to answer
        return False
