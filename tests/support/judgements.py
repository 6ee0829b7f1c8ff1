"""Made-up emails and judgements, and a stand-in for an embedding model."""

import zlib

import numpy as np
import pandas as pd
from scipy.special import expit

from hcai_agents.phishing.judgements import Emails
from hcai_bench.phishing.banks import embedding
from hcai_envs.phishing import Email, EmailBank


def made_up_emails(count=40, dimensions=6, seed=0):
    """Pairs of emails share a base. An embedding says something of the label."""
    labels = np.arange(count) // 2 % 2 == 1
    vectors = (
        np.random.default_rng(seed).normal(size=(count, dimensions)) + np.eye(dimensions)[0] * (2 * labels - 1)[:, None]
    )
    emails = [
        Email(id=f"m{k}", family=f"f{k // 2}", phishing=bool(label), body=f"text {k}") for k, label in enumerate(labels)
    ]
    return Emails(EmailBank("made up", tuple(emails), vectors, "made up"), np.arange(count) // 2)


def made_up_choices(people=12, trials=20, seed=0, emails=None, suspicion=1.0):
    """People differ in suspicion, emails differ in difficulty, and an email may come twice."""
    emails, random = emails or made_up_emails(), np.random.default_rng(seed)
    labels, person = emails.bank.labels, np.repeat(np.arange(people), trials)
    place, trial = random.integers(len(labels), size=len(person)), np.tile(np.arange(trials), people)
    logits = (3 * labels - 1.5 + random.normal(size=len(labels)))[place] + suspicion * random.normal(size=people)[
        person
    ]
    choices = pd.DataFrame(
        {
            "participant": [f"p{one}" for one in person],
            "condition": "",
            "phase": np.select([trial < 3, trial < trials - 3], ["pre", "train"], "post"),
            "place": place,
            "said_phishing": random.random(len(person)) < expit(logits),
            "confidence": np.clip(np.abs(logits).round() + 1, 1, 5),
        }
    )
    choices.attrs["emails"] = emails
    return choices


def write_lab(folder, choices):
    """As the tables judgements, emails and embeddings. Returns the first."""
    bank = choices.attrs["emails"].bank
    folder.mkdir(exist_ok=True)
    ids = np.array([email.id for email in bank.emails])
    emails = pd.DataFrame([email.model_dump(exclude={"signs"}) for email in bank.emails]).rename(
        columns={"id": "email"}
    )
    emails.to_csv(folder / "emails.csv.gz", index=False)
    vectors = pd.DataFrame(bank.embeddings).add_prefix("e").assign(email=ids)
    vectors[::-1].to_csv(folder / "embeddings.csv.gz", index=False)
    table = choices.assign(email=ids[choices.place], trial=choices.groupby("participant").cumcount() + 1)
    table = table.drop(columns="place").rename(columns={"participant": "person"})
    table.to_csv(folder / "judgements.csv.gz", index=False)
    return table


def stand_in_encoder(monkeypatch):
    """Counts words in place of a model. Returns the list of all the texts that it is given."""
    given = []

    class Encoder:
        def encode(self, texts, **options):
            given.extend(texts)
            return np.array(
                [np.bincount([zlib.crc32(w.encode()) % 16 for w in t.split()], minlength=16) for t in texts]
            )

    monkeypatch.setattr(embedding, "load_encoder", lambda model, download: Encoder())
    return given
