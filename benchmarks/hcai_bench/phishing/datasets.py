"""The public data set `phishing`, from its authors' files to tables of judgements and of inert emails."""

from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.data.sets import DataSet
from hcai_bench.phishing.banks.families import find_families
from hcai_bench.phishing.banks.inert import inert, plain_text
from hcai_bench.phishing.personal import ordinary_words, without_personal_details
from hcai_envs.phishing.emails import SIGNS

_CONDITIONS = {
    "Human Written Plain Styled": "human_plain",
    "Human Written GPT-4 Styled": "random_points",
    "GPT-4 Written Plain Styled": "gpt_plain",
    "GPT-4 Written GPT-4 Styled": "gpt_styled",
    "Random Emails Written Feedback": "random_written",
    "IBL Emails Points Feedback": "ibl_points",
    "IBL Emails Written Feedback": "ibl_written",
    "Ablation Experiment": "ablation",
}
_PHASES = {"preTraining": "pre", "Training": "train", "postTraining": "post"}
_TRIALS_BEFORE = {"pre": 0, "train": 10, "post": 50}
_ACTIONS = dict(enumerate(("respond", "click_link", "check_sender", "check_link", "delete", "report")))


def emails_table(file: Path) -> pd.DataFrame:
    """The authors' emails as inert text, with families, and without the prompts that made them."""
    theirs = pd.read_csv(file, keep_default_na=False).sort_values("EmailId", ignore_index=True)
    parts = {"sender": theirs.Sender.map(inert), "subject": theirs.Subject.map(inert)}
    texts = pd.DataFrame(parts | {"body": theirs.Body.map(plain_text)})
    ordinary = ordinary_words(texts.to_numpy().flat)
    for _, versions in texts.groupby(theirs.BaseEmailID):
        cleaned = without_personal_details(versions.to_numpy().ravel().tolist(), ordinary)
        texts.loc[versions.index] = np.array(cleaned, object).reshape(versions.shape)
    about = {
        "email": theirs.EmailId,
        "base": theirs.BaseEmailID,
        "family": find_families(texts.subject.tolist(), texts.body.tolist(), theirs.BaseEmailID.tolist()),
        "author": theirs.Author.str.lower(),
        "style": theirs.Style.map({"Plaintext": "plain", "GPT": "styled"}),
        "phishing": (theirs.Type == "phishing").astype(int),
    }
    signs = {sign: theirs[sign.replace("_", " ").title()] for sign in SIGNS}
    return pd.DataFrame(about).join(texts).assign(**signs)


def judgements_table(file: Path) -> pd.DataFrame:
    """Everyone's judgements in the order played, with a number in place of each id."""
    theirs = pd.read_csv(file).dropna(subset="EmailId")
    phase = theirs.PhaseValue.map(_PHASES)
    columns = {
        "person": pd.factorize(theirs.UserId)[0] + 1,
        "experiment": theirs.Experiment,
        "condition": theirs.ExperimentCondition.map(_CONDITIONS),
        "phase": phase,
        "trial": theirs.PhaseTrial + phase.map(_TRIALS_BEFORE),
        "email": theirs.EmailId.astype(int),
        "said_phishing": theirs.Decision.astype(int),
        "confidence": theirs.Confidence + 1,
        "action": theirs.EmailAction.map(_ACTIONS),
        "seconds": (theirs.ReactionTime / 1000).round(1),
    }
    return pd.DataFrame(columns).sort_values(["person", "trial"], ignore_index=True)


def _convert(folder: Path) -> dict[str, pd.DataFrame]:
    return {"judgements": judgements_table(folder / "Annotations.csv"), "emails": emails_table(folder / "Emails.csv")}


PHISHING = DataSet(
    name="phishing",
    task="phishing",
    summary="People judge whether emails are phishing, before, during and after training with feedback.",
    citation=(
        "Malloy, Ferreira, Fang and Gonzalez (2024). Leveraging a cognitive model to measure subjective similarity of "
        "human and GPT-4 written content. CoNLL."
    ),
    licence=(
        "The MIT License, Copyright (c) 2024 Tyler Malloy, Cleotilde Gonzalez. The repository had that licence at this "
        "commit and has since dropped it. The same files are under it in "
        "github.com/TylerJamesMalloy/cognitive-similarity."
    ),
    url=(
        "https://raw.githubusercontent.com/TailiaReganMalloy/PhishingConversations/"
        "2d28a267d71f1971cd463f9463e2da1ba8476d21"
    ),
    originals={
        "Database/Annotations.csv": "58c006311aefb147cb161596fd894ed4f31342693dc7b2825c9c39a417e255cc",
        "Database/Emails.csv": "8d0d6323c6067b4864b3fcfa39472dd2f04ae23c979b60c4a94974dc194d8ee5",
    },
    convert=_convert,
    tables=("judgements", "emails"),
)
