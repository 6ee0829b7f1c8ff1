"""From an email's HTML or text to plain text in which nothing is a link."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import urlsplit

from hcai_envs.errors import printable

LONGEST_MARKUP = 1_000_000  # characters that callers read of one text
_UNSEEN = {"script", "style", "title", "template", "svg", "object", "iframe", "noscript", "xml"}
_VOID = {"br", "hr", "img", "input", "meta", "link", "base", "area", "col", "wbr"}  # tags that are never closed
_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_PARAGRAPHS = {"p", "table", "ul", "ol", "blockquote", "pre", "hr", *(f"h{level}" for level in range(1, 7))}
_LINES = {"br", "div", "tr", "li", "dt", "dd", "header", "footer", "section", "article", "center", "form"}
_CELLS = {"td", "th", "button", "label", "img", "input"}
_MARKUP = re.compile(
    r"<(?:!doctype|/?(?:html|head|body|a|p|br|div|span|table|img|script|style|b|i|u|strong|font|h[1-6]|ul|li))"
    r"(?:\s[^<>]{0,2000})?/?>",
    re.IGNORECASE,
)
_INVISIBLE = re.compile(r"[\u00ad\u034f\u200b-\u200f\u2060]")
_IN_URL = r"^\s<>\"\]\u3000-\u9fff\uff00-\uffef"  # Chinese and Japanese put no space after an address
_URL = re.compile(
    rf"(?:[a-z][a-z0-9+]{{1,15}}://|(?<![\w.@-])www\.)(?:\[\.\]|[{_IN_URL}])*[{_IN_URL}.,;:!?)']", re.IGNORECASE
)
_SCHEME = re.compile(r"\b(javascript|vbscript|mailto|data|file|tel|sms):(?=[^\s\[])|://", re.IGNORECASE)
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{0,255}\w")
_HOST = re.compile(r"(?<![\w-])(?:(?:[\w-]{1,63}\.){1,20}[^\W\d_]{2,24}|\d{1,3}(?:\.\d{1,3}){3})(?!\w)")
_RUN_ON = re.compile(r"[^.]+\.(?!(?:Com|Net|Org|Edu|Gov)$)[A-Z][a-z]+")  # a full stop that lacks its space


def plain_text(text: str) -> str:
    """Inert text from a cell that may hold HTML."""
    return from_html(text) if _MARKUP.search(text) else inert(text)


def from_html(html: str) -> str:
    """What a reader would see, with `[link: host]` after each link. Pictures, scripts and hidden text go."""
    reader = _Reader()
    # In older Pythons, an unknown marked section is an error, and `close` takes quadratic time over unfinished tags.
    reader.feed(html.replace("<![", "<! [") + "<wbr>")
    reader.end_link()
    return inert("".join(reader.parts))


def inert(text: str) -> str:
    """A web address keeps only its host. Hosts are written with `[.]`, and mailboxes with `[at]`."""
    text = _INVISIBLE.sub("", printable(text.replace("\r\n", "\n").replace("\r", "\n")))
    text = _URL.sub(lambda url: _defanged(_host(url[0])) or "[link]", text)
    text = _SCHEME.sub(lambda scheme: scheme[0].replace(":", "[:]"), text)
    text = _MAILBOX.sub(lambda mailbox: _defanged(mailbox[0]), text)
    text = _HOST.sub(lambda host: host[0].replace(".", ". " if _RUN_ON.fullmatch(host[0]) else "[.]"), text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.split("\n"))).strip()


def _defanged(address: str) -> str:
    return address.replace(".", "[.]").replace("@", "[at]")


def _host(url: str) -> str:
    """Where a browser would go, which is not the part before an `@`."""
    url = url.strip().replace("\\", "/").replace("[.]", ".")
    try:
        return urlsplit(url if re.match(r"[a-zA-Z][a-zA-Z0-9+]*:|/", url) else f"//{url}").hostname or ""
    except ValueError:
        return ""


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open: list[str] = []  # the tags around this place, outermost first
        self._counts = Counter[str]()  # of those
        self._unseen = 0  # the depth of the tag whose content is being skipped, if any
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag not in _VOID:
            self._open.append(tag)
            self._counts[tag] += 1
            if tag in _UNSEEN or "hidden" in given or _HIDING.search(given.get("style") or ""):
                self._unseen = self._unseen or len(self._open)
        if self._unseen:
            return
        if tag == "a":
            self.end_link()
            if (target := given.get("href")) and not target.startswith("#"):
                host = _host(target)
                self._link = f" [link: {_defanged(host)}]" if re.fullmatch(r"[\w.:-]+", host) else " [link]"
        else:
            self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        """It also closes any tag that was left open inside it."""
        left = self._counts[tag] - 1
        while self._counts[tag] > max(left, 0):
            self._counts[self._open.pop()] -= 1
        if self._unseen:
            self._unseen = self._unseen if len(self._open) >= self._unseen else 0
        elif tag == "a":
            self.end_link()
        elif tag != "br":
            self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._unseen and (data.strip() or not self._starts_line()):
            self.parts.append(data if self._counts["pre"] else re.sub(r"\s+", " ", data))

    def end_link(self) -> None:
        if self._link:
            self.parts.append(self._link)
        self._link = ""

    def _starts_line(self) -> bool:
        return not self.parts or self.parts[-1].endswith("\n")

    def _separate(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self.parts.append("\n\n")
        elif tag == "br" or (tag in _LINES and not self._starts_line()):
            self.parts.append("\n")
        elif tag in _CELLS and not self._starts_line():
            self.parts.append(" ")
