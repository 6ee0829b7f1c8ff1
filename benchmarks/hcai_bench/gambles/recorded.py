"""Our own records of gambles, as choices."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import pandas as pd

from hcai_agents.gambles.choices import COLUMNS
from hcai_bench.data.episodes import SIMULATED_PEOPLE
from hcai_envs.errors import InputError
from hcai_envs.gambles import A, B, Gambles
from hcai_envs.records import Episode, replay_together
from hcai_envs.trials import PERSON, decode_answer
from hcai_envs.trials.codes import ANSWERING


def recorded_choices(episodes: Sequence[Episode], notes: list[str]) -> pd.DataFrame:
    """The choices that people made unadvised: alone, or as first answers in problems that were not repeated."""
    usable = [one for one in episodes if one.score is not None and one.start.holders[PERSON].kind != "ai"]
    usable = [one for one in usable if not one.is_corrected]
    found: list[tuple[int, tuple]] = []
    for numbers, turns in replay_together(usable):
        for turn, batch in enumerate(turns):
            actions = [usable[n].actions[turn, PERSON] if turn < len(usable[n].actions) else 0 for n in numbers]
            for row, choice in _unadvised(cast(Gambles, batch), np.array(actions)):
                found.append((numbers[row], (usable[numbers[row]].start.holders[PERSON].name, *choice)))
    if not found:
        raise InputError("The records have no choice that a person made before any advice, which is what is fitted.")
    if others := len(episodes) - len({number for number, _ in found}):
        notes.append(f"Left out {others:,} episode(s) that are unfinished, or have no choice made before any advice.")
    if any(one.start.holders[PERSON].kind == "simulated" for one in usable):
        notes.append(SIMULATED_PEOPLE)
    return pd.DataFrame([choice for _, choice in sorted(found, key=lambda one: one[0])], columns=COLUMNS)


def _unadvised(batch: Gambles, actions: np.ndarray) -> Iterator[tuple[int, tuple]]:
    """The rows in which seat 0 is about to choose, each with all that it knows."""
    options, known = batch.options, batch.view("knowledge", PERSON)
    if options.given_draws(PERSON) or (options.paradigm == "repeated" and batch.seats == 2):
        return
    chosen, _ = decode_answer(actions)
    choosing = batch.ledger.to_act[:, PERSON] & (batch.state.phase == ANSWERING) & ((chosen == A) | (chosen == B))
    for row in np.flatnonzero(choosing).tolist():
        seen = row, slice(known.draws[row].sum())
        gambles = (known.pairs(row, A), known.pairs(row, B)) if known.described[row] else (None, None)
        history = known.seen_option[seen].copy(), known.seen_outcome[seen].copy()
        yield row, (options.paradigm, *gambles, *history, float(chosen[row] == A), 1.0)
