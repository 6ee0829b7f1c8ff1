"""One `.eml` file, as a mail program would show it: its sender, its subject and its text, all inert."""

import re
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from pathlib import Path
from typing import NamedTuple

from hcai_bench.phishing.banks.inert import LONGEST_MARKUP, from_html, inert
from hcai_envs.errors import InputError
from hcai_envs.files import decoded

LARGEST_FILE = 30_000_000  # bytes, with its attachments
_CHARSETS = {  # what mail programs mean by these names, where Python takes them more narrowly or not at all
    "iso-8859-1": "cp1252",
    "iso-8859-9": "cp1254",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
}
_ENCODED_WORD = r"=\?[\w*.:-]+\?(?:[Bb]\?[A-Za-z0-9+/=]*|[Qq]\?[ ->@-~]*)\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: {_ENCODED_WORD})*", re.ASCII)


class Shown(NamedTuple):
    sender: str
    subject: str
    body: str
    has_attachment: bool


def read_eml(file: Path) -> Shown:
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check its permissions.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"It is larger than the limit of {LARGEST_FILE:,} bytes. Remove its attachments.")
    try:
        # The older policy takes the malformed headers that are common in phishing.
        message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.compat32)
        body, has_attachment = _body(message), any(map(_is_attached, message.walk()))
    except RecursionError:
        raise InputError("Its parts are nested too deeply. Remove it.") from None
    except TypeError:  # Python's parser, given a parameter both whole and in pieces
        raise InputError("A Content header of it is malformed. Save the message as .eml again, or remove it.") from None
    if "From" not in message and "Subject" not in message:
        raise InputError("It has no From or Subject header. Save the message as .eml again, or remove it.")
    return Shown(_header(message, "from"), _header(message, "subject"), body, has_attachment)


def _is_attached(part: Message) -> bool:
    """A picture within the text is no attachment."""
    kind, disposition = part.get_content_maintype(), part.get_content_disposition()
    is_named = bool(part.get_filename()) and kind != "image" and (kind, disposition) != ("text", "inline")
    return disposition == "attachment" or kind == "message" or is_named


def _body(part: Message) -> str:
    """Of alternatives, HTML is preferred, because it says where each link leads. Other parts follow one another."""
    kind = part.get_content_type()
    if _is_attached(part):
        return ""
    if part.is_multipart():
        inner = [one for one in part.get_payload() if isinstance(one, Message)]
        if kind == "multipart/alternative":
            inner.sort(key=lambda one: all(leaf.get_content_type() != "text/html" for leaf in one.walk()))
            return next(filter(None, map(_body, inner)), "")
        return "\n\n".join(filter(None, map(_body, inner)))
    if kind == "text/html":
        return from_html(_text(part))
    return inert(_text(part)) if kind == "text/plain" or kind.startswith("multipart/") else ""  # its boundary is lost


def _text(part: Message) -> str:
    if encoding := part["Content-Transfer-Encoding"]:  # with a space after its name, Python would not undo it
        part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
    content = part.get_payload(decode=True)
    return _in_charset(content if isinstance(content, bytes) else b"", part.get_content_charset())[:LONGEST_MARKUP]


def _in_charset(content: bytes, charset: str | None) -> str:
    """A stray byte spoils only itself. Where no usable charset is named, the likeliest is taken."""
    try:
        if charset in (None, "us-ascii"):
            return content.decode()
        return content.decode(_CHARSETS.get(charset, charset), "replace")
    except (LookupError, ValueError):
        return decoded(content[:LONGEST_MARKUP])


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")[:10_000]
    text = " ".join(_in_charset(raw.encode("ascii", "surrogateescape"), None).split())
    return inert(" ".join(_ENCODED_WORDS.sub(_decoded_words, text).split()))


def _decoded_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:  # a broken one is shown as it is
        return words[0]
    return "".join(_in_charset(piece, charset) for piece, charset in pieces)
