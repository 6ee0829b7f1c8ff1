"""Our own records of the cues task, as choices."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hcai_agents.cues.choices import UNKNOWN, choices_frame
from hcai_bench.data.episodes import SIMULATED_PEOPLE
from hcai_envs.cues import Cases, Cues
from hcai_envs.errors import InputError
from hcai_envs.records import Episode, replay_together


def recorded_choices(episodes: Sequence[Episode], notes: list[str]) -> pd.DataFrame:
    """The answers that people gave before seeing anyone else's, with every cue, whether or not they opened it."""
    finished = [episode for episode in episodes if episode.score is not None and episode.unit]
    parts = []
    for places, turns in replay_together(finished):
        *_, batch = turns
        assert isinstance(batch, Cues)
        for seat in range(batch.seats):
            parts.append(_of_seat(batch, seat, [finished[place] for place in places], places))
    if not any(map(len, parts)):
        raise InputError("The records have no finished episode in which a person answered unaided, which is fitted.")
    if any(holder.kind == "simulated" for episode in finished for holder in episode.start.holders):
        notes.append(SIMULATED_PEOPLE)
    choices = pd.concat(parts).sort_values(["participant", "episode"], kind="stable")
    return choices.drop(columns="episode").reset_index(drop=True)


def _of_seat(batch: Cues, seat: int, episodes: list[Episode], places: list[int]) -> pd.DataFrame:
    log, trials = batch.log(), batch.options.rounds
    each = zip(*(batch.cases(seat, trial, open_all=True) for trial in range(trials)), strict=True)
    cases = Cases(*(np.stack(arrays, axis=1).reshape(-1, *arrays[0].shape[1:]) for arrays in each))
    holders = [episode.start.holders[seat] for episode in episodes]
    names = np.repeat([holder.name for holder in holders], trials)
    settings = np.repeat([one.start.label.setting if one.start.label else "all" for one in episodes], trials)
    own = (log.own_advice if seat else log.first).ravel()
    truth = np.where(batch.options.feedback, log.truth.ravel(), UNKNOWN)
    frame = choices_frame(names, settings, own, truth, cases.positive, cases.validity, cases.recognised, cases.graded)
    by_person = np.repeat([holder.kind != "ai" for holder in holders], trials)
    return frame.assign(episode=np.repeat(places, trials))[by_person & (own >= 0)]
