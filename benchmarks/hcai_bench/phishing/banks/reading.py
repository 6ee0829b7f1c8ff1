"""From what a user names to a bank of emails."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from hcai_agents.phishing.crowd import observed_rates
from hcai_agents.phishing.judgements import Emails
from hcai_bench.data.sets import named_table
from hcai_bench.phishing.banks.answers import places_in, read_answers
from hcai_bench.phishing.banks.columns import beside
from hcai_bench.phishing.banks.embedding import embed, model_name, to_standard_error
from hcai_bench.phishing.banks.eml import eml_files, read_eml_folder
from hcai_bench.phishing.banks.families import find_families
from hcai_bench.phishing.banks.table import read_email_table, read_embeddings
from hcai_envs.errors import InputError, printable, quote
from hcai_envs.phishing.emails import LONGEST_BODY, MINILM, SIGNS, STARTER, Email, EmailBank, starter_bank
from hcai_envs.progress import Progress
from hcai_envs.validation import error_context

LONGEST_HEADER = 1000
_LONGEST = {"sender": LONGEST_HEADER, "subject": LONGEST_HEADER, "body": LONGEST_BODY}


def read_emails(source: str | Path, model: str | None = MINILM, progress: Progress = to_standard_error) -> EmailBank:
    """Read a bank of emails, make them inert, and embed them.

    A table named `emails` may have tables named `embeddings` and `judgements` beside it. The first saves embedding,
    unless another model than theirs is named. The second gives the bank its crowd rates.

    Args:
        source: A table, a folder with a table named `emails`, a folder of `.eml` files, `starter`, or `phishing` once
            `hcai data` has fetched it.
        model: A sentence-transformers model's name, or its folder.
        progress: Called while emails are being embedded.
    """
    path = None if str(source) == STARTER else _located(source)
    judgements = beside(_home(path), "judgements") if path and _has_companions(path) else None
    emails = emails_of(source, model, progress)
    bank, bases = emails.bank, emails.bases
    if not judgements:
        return bank
    with error_context(judgements):
        answers, _ = read_answers(judgements)
        judged = places_in(answers, [email.id for email in bank.emails], bank.name)
    return replace(bank, crowd=observed_rates(bank.labels, bases, judged, answers.said_phishing.to_numpy()))


def emails_of(
    source: str | Path, model: str | None = None, progress: Progress = to_standard_error, download: bool = True
) -> Emails:
    """As `read_emails`, without crowd rates. `download` says whether a model may be fetched."""
    if str(source) == STARTER:
        bank = starter_bank()
        if model and model_name(model) != bank.model:
            vectors = embed([email.embedded_text for email in bank.emails], model, progress, download)
            bank = replace(bank, embeddings=vectors, model=model_name(model))
        return Emails(bank, bank.families)
    path = _located(source)
    if path.is_dir():
        if not (files := eml_files(path)):
            raise InputError(f"{path} holds no .eml file and no table named emails. Name the table of emails itself.")
        frame = read_eml_folder(path, files)
    else:
        with error_context(path):
            frame = read_email_table(path)
    companions = _has_companions(path)
    name = _home(path).resolve().name if companions else path.name
    return as_bank(frame, name, model, beside(_home(path), "embeddings") if companions else None, progress, download)


def as_bank(
    frame: pd.DataFrame,
    name: str,
    model: str | None = None,
    embeddings: Path | None = None,
    progress: Progress = to_standard_error,
    download: bool = True,
) -> Emails:
    """From a row for each email, whose text is already inert."""
    model, notes = model or MINILM, list(frame.attrs.get("notes", ()))
    if cut := sum((frame[part].str.len() > longest).sum() for part, longest in _LONGEST.items()):
        notes.append(
            f"{cut:,} overlong text(s) were cut, to {LONGEST_BODY:,} characters or {LONGEST_HEADER:,} in a header."
        )
    frame = frame.assign(**{part: frame[part].str[:longest] for part, longest in _LONGEST.items()})
    if "family" not in frame:
        known = frame.base.tolist() if "base" in frame else None
        frame["family"] = find_families(frame.subject.tolist(), frame.body.tolist(), known) + 1
    emails = tuple(map(_email, frame.to_dict("records")))
    vectors, made_by = None, model_name(model)
    if embeddings:
        with error_context(embeddings):
            stored, theirs = read_embeddings(embeddings, frame.email)
        if made_by in (MINILM, model_name(theirs)):
            vectors, made_by = stored, model_name(theirs)
    if vectors is None:
        vectors = embed([email.embedded_text for email in emails], model, progress, download)
    bank = EmailBank(printable(name), emails, vectors, made_by, caveat=" ".join(notes))
    return Emails(bank, pd.factorize(frame.base)[0] if "base" in frame else bank.families)


def _email(row: dict) -> Email:
    fields = {name: row[name] for name in ("phishing", *_LONGEST)} | {"id": row["email"], "family": str(row["family"])}
    with error_context(f"The email {quote(row['email'])}"):
        return Email.parse(fields | {"signs": [sign for sign in SIGNS if row.get(sign)]})


def _located(source: str | Path) -> Path:
    """A table, or a folder that should hold `.eml` files."""
    path = named_table(source, "phishing", "emails").expanduser()
    if path.suffix.lower() == ".eml" and path.is_file():
        raise InputError(f"{path} is one email. Name a folder of them, with the subfolders phishing and ham.")
    return (beside(path, "emails") or path) if path.is_dir() else path


def _home(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _has_companions(path: Path) -> bool:
    """Beside a table of any other name, the embeddings and judgements may be another table's."""
    return path.is_dir() or path.name.partition(".")[0] == "emails"
