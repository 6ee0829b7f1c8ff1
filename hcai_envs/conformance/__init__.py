"""Checks that a task or a partner keeps the contracts on which results rest."""

import traceback
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hcai_envs.conformance import ecosystem, repeatability, rules
from hcai_envs.conformance.trial import ConformanceError, Contract, Trial
from hcai_envs.errors import InputError
from hcai_envs.registry import make_partner

__all__ = ["ConformanceError", "check_partner", "check_task"]

TASK_CONTRACTS = (*rules.CONTRACTS, *repeatability.CONTRACTS, *ecosystem.CONTRACTS)
PARTNER_CONTRACTS = (rules.PARTNER_PLAYS, *repeatability.CONTRACTS)


def check_task(name: str, /, **options: Any) -> list[str]:
    """Check that a task keeps the contracts, and return those that it kept.

    Args:
        name: The task's name, such as `"kitchen"`.
        **options: The options to check it with.

    Raises:
        ConformanceError: At the first broken contract.
    """
    return _check(f"Task {name!r}", _trial(name, options), TASK_CONTRACTS)


def check_partner(task: str, partner: Any, /, **options: Any) -> list[str]:
    """Check a partner in each seat that it accepts, beside `random`, and return the contracts that it kept.

    Args:
        task: The task's name, such as `"kitchen"`.
        partner: Anything that `make_partner` takes.
        **options: The task's options.

    Raises:
        ConformanceError: At the first broken contract.
    """
    trial, kept, refusals = _trial(task, options), [], []
    name = partner if isinstance(partner, str) else getattr(partner, "__name__", type(partner).__name__)
    try:
        make_partner(task, partner)
    except InputError:
        raise
    except Exception as error:
        raise ConformanceError(f"Partner {name!r} cannot be built. {_describe(error)}") from error
    for seat in range(len(trial.partners)):
        seated = replace(trial, partners=(*trial.partners[:seat], partner, *trial.partners[seat + 1 :]))
        if refusal := _refusal(seated):
            refusals.append(refusal)
        else:
            contracts = _check(f"Partner {name!r} in seat {seat}", seated, PARTNER_CONTRACTS)
            kept += [f"seat {seat}: {contract}" for contract in contracts]
    if not kept:
        raise refusals[0]
    return kept


def _trial(task: str, options: dict[str, Any]) -> Trial:
    trial = Trial(task, options)
    try:
        return replace(trial, partners=("random",) * trial.batch().seats)
    except InputError:
        raise
    except Exception as error:
        raise ConformanceError(f"Task {task!r} cannot be built. {_describe(error)}") from error


def _refusal(trial: Trial) -> InputError | None:
    """A partner may refuse a seat. A crash in `join` is no refusal, and is left for the contracts to find."""
    try:
        trial.team()
    except InputError as error:
        return error if isinstance(_origin(error), InputError) else None
    return None


def _check(who: str, trial: Trial, contracts: Iterable[Contract]) -> list[str]:
    kept = []
    for contract in contracts:
        try:
            contract.check(trial)
        except Exception as error:
            lines = f"{who} breaks the contract: {contract.name}.", _describe(error), f"Fix: {contract.fix}"
            raise ConformanceError("\n".join(lines)) from error
        kept.append(contract.name)
    return kept


def _origin(error: BaseException) -> BaseException:
    return _origin(error.__cause__) if error.__cause__ else error


def _describe(error: BaseException) -> str:
    """With no traceback to read, a crash needs its place."""
    origin = _origin(error)
    if isinstance(origin, InputError):
        return str(error)
    places = [f" ({frame.filename}, line {frame.lineno})" for frame in traceback.extract_tb(origin.__traceback__)]
    return f"{type(origin).__name__}: {origin}{''.join(places[-1:])}"
