"""Our own records of the phishing task, as judgements. Only answers that were given without advice count."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from hcai_agents.phishing.judgements import Emails
from hcai_bench.data.episodes import SIMULATED_PEOPLE
from hcai_envs.errors import InputError
from hcai_envs.phishing.emails import Email, EmailBank
from hcai_envs.phishing.task import Phishing
from hcai_envs.records import Episode, replay_together
from hcai_envs.trials import NO_ANSWER, PERSON

_Met = dict[tuple[str, str], tuple[Email, np.ndarray]]  # by the digest of its bank, and its id there


def recorded_answers(episodes: Sequence[Episode]) -> tuple[pd.DataFrame, Emails, list[str]]:
    """The judgements with each one's `place` among the emails that the records hold, those emails, and notes."""
    usable = [e for e in episodes if e.score is not None and e.start.holders[PERSON].kind != "ai"]
    parts, met, abouts = [], _Met(), set()
    for numbers, turns in replay_together(usable):
        *_, last = turns
        batch = cast(Phishing, last)
        stock = batch.options.emails
        assert stock.bank is not None
        abouts.add(stock.about)
        for email, vector in zip(stock.bank.emails, stock.bank.embeddings, strict=True):
            met[stock.about.digest, email.id] = email, vector
        parts.append(_played(batch, numbers).assign(bank=stock.about.digest))
    frame = pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame()
    if frame.empty:
        raise InputError(
            "The records hold no finished episode in which a person judged emails before seeing any advice. Give "
            'records of people alone, with a tutor, or with an adviser and order = "answer_first".'
        )
    if len({(about.model, about.dimensions) for about in abouts}) > 1:
        raise InputError("These records' emails were embedded by different models. Fit each kind by itself.")
    frame["participant"] = np.array([episode.unit for episode in usable], object)[frame.index]
    frame["condition"] = _conditions(usable)[frame.index]
    keys = sorted(met)
    frame["place"] = pd.MultiIndex.from_tuples(keys).get_indexer(pd.MultiIndex.from_frame(frame[["bank", "email"]]))
    emails = tuple(met[key][0].model_copy(update={"id": str(place)}) for place, key in enumerate(keys))
    bank = EmailBank("the records", emails, np.array([met[key][1] for key in keys]), next(iter(abouts)).model)
    notes = sorted({about.caveat for about in abouts} - {""})
    if others := len(episodes) - frame.index.nunique():
        notes.append(f"Left out {others:,} episode(s) that are unfinished, or lack a person's unadvised answers.")
    if any(episode.start.holders[PERSON].kind == "simulated" for episode in usable):
        notes.append(SIMULATED_PEOPLE)
    return frame.drop(columns="bank"), Emails(bank, bank.families), notes


def _played(batch: Phishing, numbers: list[int]) -> pd.DataFrame:
    """A row for each answer, indexed by its episode's number."""
    log, options = batch.log(), batch.options
    phases = np.array(["pre", "train" if options.feedback else "post", "post"])  # only "train" has feedback
    columns = {
        "phase": np.broadcast_to(phases[batch.course.stage_of(np.arange(options.horizon))], log.item.shape),
        "email": batch.item_ids(log.item),
        "said_phishing": log.first == 1,
        "confidence": log.first_confidence,
    }
    answered = log.ended & (log.first != NO_ANSWER) & (options.evidence != "ai")
    episodes = np.repeat(numbers, answered.sum(axis=1))
    return pd.DataFrame({name: values[answered] for name, values in columns.items()}, episodes)


def _conditions(episodes: Sequence[Episode]) -> np.ndarray:
    """Each episode's setting and arm in its study, as far as they differ."""
    labels = pd.DataFrame((label.setting, label.arm) if (label := e.start.label) else ("", "") for e in episodes)
    return np.array([", ".join(filter(None, row)) for row in labels.loc[:, labels.nunique() > 1].to_numpy()], object)
