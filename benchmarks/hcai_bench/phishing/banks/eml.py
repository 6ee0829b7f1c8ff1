"""A folder of `.eml` files, as a table of emails. Only the sender, the subject and the text are read."""

import os
from contextlib import suppress
from email import message_from_bytes, policy
from email.errors import CharsetError, HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from pathlib import Path

import pandas as pd

from hcai_bench.data.tables.cells import refuse
from hcai_bench.data.tables.reading import Wanted
from hcai_bench.phishing.banks.columns import LABEL, LABELS, SIGN_SPELLINGS, beside, read_cells, renamed, verdicts
from hcai_bench.phishing.banks.inert import from_html, inert
from hcai_envs.errors import InputError, quote
from hcai_envs.files import decoded
from hcai_envs.phishing.emails import MOST_EMAILS, SIGNS
from hcai_envs.validation import error_context

LARGEST_FILE = 30_000_000  # bytes, with its attachments
LONGEST_MARKUP = 1_000_000  # characters
_LABELLED = {"email": ("file", "filename", "email", "id"), "phishing": LABEL} | SIGN_SPELLINGS


def eml_files(folder: Path) -> list[Path]:
    """Hidden files and links to folders are passed over."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if name.lower().endswith(".eml") and not name.startswith(".")]
        if len(files) > MOST_EMAILS:
            raise InputError(f"{folder} has more than {MOST_EMAILS:,} .eml files. Give a folder with fewer.")
    return sorted(file for file in files if file.is_file())


def read_eml_folder(folder: Path, files: list[Path]) -> pd.DataFrame:
    """A row for each file. Its id is its path in the folder, without `.eml`."""
    rows = []
    for file in files:
        with error_context(file):
            rows.append({"email": file.relative_to(folder).as_posix()[: -len(".eml")]} | read_eml(file))
    emails = pd.DataFrame(rows)
    if table := beside(folder, "labels"):
        with error_context(table):
            return emails.join(_from_table(table, emails.email))
    return emails.assign(phishing=[_from_folders(folder, file) for file in files])


def read_eml(file: Path) -> dict[str, str]:
    """The HTML version is preferred, because it says where each link leads."""
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check its permissions.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"It is larger than the limit of {LARGEST_FILE:,} bytes. Remove its attachments.")
    try:
        # The older policy takes the malformed headers that are common in phishing.
        message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=policy.compat32)
        parts = {part.get_content_type(): part for part in reversed(_shown_parts(message))}
    except RecursionError:
        raise InputError("Its parts are nested too deeply. Remove it.") from None
    if "From" not in message and "Subject" not in message:
        raise InputError("It has no From or Subject header. Save the message as .eml again, or remove it.")
    body = from_html(_text(parts["text/html"])) if "text/html" in parts else ""
    body = body or (inert(_text(parts["text/plain"])) if "text/plain" in parts else "")
    return {"sender": _header(message, "from"), "subject": _header(message, "subject"), "body": body}


def _shown_parts(part: Message) -> list[Message]:
    if part.get_content_disposition() == "attachment":
        return []
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        return [leaf for inner in part.get_payload() if isinstance(inner, Message) for leaf in _shown_parts(inner)]
    return [part]


def _text(part: Message) -> str:
    content = part.get_payload(decode=True)
    content = content if isinstance(content, bytes) else b""
    try:
        return content.decode(part.get_content_charset() or "utf-8")[:LONGEST_MARKUP]
    except (LookupError, ValueError):
        return decoded(content[:LONGEST_MARKUP])


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")[:10_000]
    text = decoded(raw.encode("ascii", "surrogateescape")) if not raw.isascii() else raw
    with suppress(HeaderParseError, CharsetError, LookupError, ValueError):  # a broken encoded word is shown as it is
        text = str(make_header(decode_header(text))) if text.isascii() else text
    return inert(" ".join(text.split()))


def _from_folders(folder: Path, file: Path) -> bool:
    for name in reversed(file.relative_to(folder).parts[:-1]):
        if name.lower() in LABELS:
            return LABELS[name.lower()]
    raise InputError(
        f"{file} has no label. Put each email in a subfolder named phishing or ham, or add labels.csv with the "
        "columns file and phishing."
    )


def _from_table(table: Path, ids: pd.Series) -> pd.DataFrame:
    """A file is named by its path in the folder or, if no other has it, by its name alone."""
    layouts = [(file, label) for file in _LABELLED["email"] for label in LABEL]
    wanted = Wanted(layouts, {"family"}.union(*SIGN_SPELLINGS.values()).__contains__, needs="file, phishing")
    cells = renamed(read_cells(table, wanted).cells, _LABELLED)
    names = cells.email.str.replace("\\", "/").str.replace(r"(?i)^\./|\.eml$", "", regex=True)
    short = ids.str.rpartition("/")[2]
    names = names.where(names.isin(ids), names.map(ids.set_axis(pd.Index(short))[~short.duplicated(False).to_numpy()]))
    refuse(cells, names.isna(), "email", "No one file has that name. Give its path in the folder, or remove the row.")
    refuse(cells, names.duplicated(), "email", "That file is listed twice. Remove one row.")
    if len(unlisted := ids[~ids.isin(names)]):
        raise InputError(f"It has no row for {quote(unlisted.iloc[0] + '.eml')}. Add one, or remove the file.")
    flags = {name: verdicts(cells, name) for name in ("phishing", *SIGNS) if name in cells}
    return cells.assign(**flags).drop(columns="email").set_axis(pd.Index(names)).loc[ids].reset_index(drop=True)
