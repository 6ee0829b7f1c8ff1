"""Gymnasium's and PettingZoo's own checkers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial

from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test

from hcai_envs.adapters.aec import AECEnv
from hcai_envs.adapters.parallel import ParallelEnv
from hcai_envs.adapters.single import Env
from hcai_envs.conformance.trial import Contract, Trial

CYCLES = 50


@contextmanager
def quietly() -> Iterator[None]:
    """The checkers print their progress, and warn about matters of taste."""
    with warnings.catch_warnings(action="ignore", category=UserWarning), redirect_stdout(io.StringIO()):
        yield


@quietly()
def gymnasium_accepts(trial: Trial) -> None:
    for seat in range(len(trial.partners)):
        check_env(Env(trial.task, "random", seat, **trial.options), skip_render_check=True)  # it would open a window


@quietly()
def pettingzoo_accepts(trial: Trial) -> None:
    aec, parallel = (partial(kind, trial.task, **trial.options) for kind in (AECEnv, ParallelEnv))
    api_test(aec(), CYCLES)
    seed_test(aec, CYCLES)
    parallel_api_test(parallel(), CYCLES)
    parallel_seed_test(parallel, CYCLES)
    state_test(aec(), parallel(), CYCLES)


_FIX = "Follow the checker's message. An observation is one numeric array, with the dtype of its bounds."
CONTRACTS = (
    Contract("Gymnasium's checker passes", gymnasium_accepts, _FIX),
    Contract("PettingZoo's checkers pass", pettingzoo_accepts, _FIX),
)
