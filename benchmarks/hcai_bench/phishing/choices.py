"""From what a user names to the frame of judgements that the models of learners are fitted to."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hcai_agents.phishing.judgements import Emails
from hcai_bench.data.episodes import read_if_records, table_options
from hcai_bench.data.sets import named_table
from hcai_bench.phishing.banks.answers import places_in, read_answers
from hcai_bench.phishing.banks.columns import beside
from hcai_bench.phishing.banks.reading import as_bank, emails_of
from hcai_bench.phishing.recorded import recorded_answers
from hcai_envs.errors import InputError, quote
from hcai_envs.validation import error_context

MOST_JUDGEMENTS, MOST_OF_A_PERSON, MOST_CONDITIONS = 200_000, 1000, 50


def read_choices(
    source: str | Path,
    emails: str | None = None,
    embedding_model: str | None = None,
    unit_column: str | None = None,
    sheets: Sequence[str] = (),
    decimal: str | None = None,
    study: str | None = None,
    download: bool = True,
) -> pd.DataFrame:
    """Read judgements and their emails into the frame that `fit_models` takes.

    Args:
        source: A table of judgements, a folder with a table of that name, the fetched data set's name, or records.
        emails: The emails, as `read_emails` takes them. By default, they are in the table itself or beside it.
        embedding_model: A sentence-transformers model's name, or its folder.
        unit_column: The column that names the person.
        sheets: A workbook's sheet to read.
        decimal: point or comma.
        study: For records, a study file whose exclusions replace theirs.
        download: Whether an embedding model that is not on this machine may be fetched.
    """
    path = named_table(source, "phishing")
    path = (beside(path, "judgements") or path) if path.is_dir() else path
    own_options = {"--emails": emails, "--embedding-model": embedding_model}
    if records := read_if_records(path, "phishing", study, table_options(unit_column, sheets, decimal) | own_options):
        answers, judged, notes = recorded_answers(records.episodes)
        _check_size(answers)
        return _as_choices(answers, judged, [*records.remarks, *notes])
    with error_context(path):
        answers, within = read_answers(path, unit_column, sheets, decimal)
        _check_size(answers)
    if within is not None and not emails:
        judged = as_bank(within, path.name, embedding_model, download=download)
    else:
        judged = emails_of(emails or _emails_beside(path), embedding_model, download=download)
    with error_context(path):
        places = places_in(answers, [email.id for email in judged.bank.emails], judged.bank.name)
    return _as_choices(answers.assign(place=places), judged, answers.attrs["caveats"])


def _emails_beside(table: Path) -> Path:
    folder = table.parent
    if found := beside(folder, "emails"):
        return found
    if (folder / "emails").is_dir():
        return folder / "emails"
    raise InputError(
        f"{table} needs its emails. Put a table named emails.csv beside it, give it the columns body and phishing, or "
        "name them with --emails, which also takes starter and phishing."
    )


def _check_size(answers: pd.DataFrame) -> None:
    if len(answers) > MOST_JUDGEMENTS:
        raise InputError(
            f"At most {MOST_JUDGEMENTS:,} judgements can be fitted; got {len(answers):,}. Fit a sample of people."
        )
    if (counts := answers.participant.value_counts()).max() > MOST_OF_A_PERSON:
        raise InputError(
            f"Person {quote(counts.idxmax())} has {counts.max():,} judgements, and at most {MOST_OF_A_PERSON:,} can be "
            "traced. Check the people's column, or keep each person's first ones."
        )


def _as_choices(answers: pd.DataFrame, emails: Emails, notes: Sequence[str]) -> pd.DataFrame:
    choices, notes = answers.reset_index(drop=True), [*notes, *filter(None, [emails.bank.caveat])]
    if (conditions := choices.condition.nunique()) > MOST_CONDITIONS:
        notes.append(f"The {conditions:,} conditions are fitted as one, because there are more than {MOST_CONDITIONS}.")
        choices["condition"] = ""
    choices.attrs = {"emails": emails, "caveats": notes}
    return choices
