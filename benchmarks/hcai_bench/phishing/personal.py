"""Personal details in inert text, replaced by placeholders. These are rules, so some details remain."""

import re

_WORD = r"(?:O['\u2019]|Ma?c)?[A-Z][a-z]+(?:-[A-Z][a-z]+)?"
_NAME = rf"{_WORD}(?: (?:[A-Z]\.? )?{_WORD})?"
_TITLE = r"(?:Mrs?|Ms|Miss|Dr|Prof|Professor|Officer|Agent|Pastor|Coach)\.? "
_GREETING = r"(?i:dear|hi|hello|hey|greetings|good (?:morning|afternoon|evening)),? "
_FAREWELL = (
    r"(?i:sincerely|regards|best|thanks|thank you|cheers|wishes|respectfully|truly|warmly|yours|love|hugs)[,!.]\s*"
)
_BEFORE_NAME = re.compile(
    rf"\b(?:{_GREETING}(?:{_TITLE})?(?={_NAME} ?[,!:\n])|{_FAREWELL}(?:{_TITLE})?|{_TITLE}|(?i:my name is )|Name: )"
    rf"(?P<name>{_NAME})(?![\w\[])"
)
_SIGNATURE = re.compile(rf"[.!?\]\n]\s*-*\s?(?P<name>{_WORD} {_WORD})\.?\Z")
_GIVEN_NAMES = (  # common in English, and not ordinary words
    "Amanda|Amy|Andrew|Ann|Anna|Anthony|Ashley|Barbara|Betty|Brian|Carol|Charles|Chris|Christopher|Daniel|David|Deborah"
    "|Donald|Donna|Edward|Elizabeth|Emily|Emma|Eric|George|Jacob|James|Jane|Jason|Jeffrey|Jennifer|Jeremy|Jessica|John"
    "|Jonathan|Joseph|Joshua|Julia|Karen|Kenneth|Kevin|Kimberly|Laura|Linda|Lisa|Margaret|Mary|Matthew|Melissa|Michael"
    "|Michelle|Nancy|Nicholas|Olivia|Patricia|Paul|Peter|Rachel|Rebecca|Richard|Robert|Ronald|Ryan|Samantha|Sandra"
    "|Sarah|Sharon|Sophia|Stephanie|Stephen|Steven|Susan|Thomas|Timothy|Tony|William"
)
_GIVEN = re.compile(rf"\b(?P<name>(?:{_GIVEN_NAMES})\b(?: {_WORD}\b)?)")
_ROLES = (
    "account|accounts|accounting|admin|administrator|alert|alerts|auto|billing|care|confirm|contact|cs|customer|deals"
    "|discount|finance|fraud|help|hr|info|it|mail|marketing|news|newsletter|noreply|notice|notification|notifications"
    "|offers|orders|payment|payments|privacy|promotions|reply|rewards|sales|scheduling|security|service|services"
    "|shipping|support|team|update|updates|verify|offer|jobs|tax|refund|refunds|message|safety|delivery|events"
)
_NOT_A_NAME = re.compile(
    rf"\b(?:{_ROLES}|all|applicant|bank|card|cardholder|cardmember|citizen|client|colleagues?|customers|department"
    "|dear|employees?|everyone|friends?|holder|madam|members?|office|our|owner|parents?|participant|patient|recipient"
    "|residents?|shopper|sir|staff|students?|subscriber|taxpayer|the|there|users?|valued|we|winner|your"
    "|us|now|here|policy|center|reserved|more|thank|you|regards|best|please|inc|unsubscribe|preferences"
    "|university|reader|visitor|candidate|sincerely|revenue|resources|parking|libraries|email|company|click)\\b",
    re.IGNORECASE,
)
_MAILBOX = re.compile(r"(?<![\w+-])((?:[\w+-]|\[\.\]){1,64})\[at\]((?:[\w-]|\[\.\]){0,255})")
_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Dr|Lane|Ln|Way|Parkway|Pkwy|Court|Ct|Place|Plaza|Expressway"
)
_RULES = {
    "[ip]": re.compile(r"\b\d{1,3}(?:\[\.\]\d{1,3}){3}\b"),
    "[phone]": re.compile(r"(?<!\w)(?:\+?1[ .-]?)?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}\b"),
    "[address]": re.compile(
        rf"\b\d{{1,6}},? (?:(?:[A-Z][\w']*\.?|\d+(?:st|nd|rd|th)) ){{1,4}}(?i:{_STREET})\b|\bP\.? ?O\.? Box \d+"
    ),
    "[number]": re.compile(
        r"(?<![\w$])(?<!\d[,.])(?:\d+-)*\w*\d{5}\w*(?:-\d+)*|\b\d{4}(?:[ -]\d{4}){2,3}\b|\b\d{3}-\d\d-\d{4}\b"
    ),
    "[password]": re.compile(r"(?<=[Pp]assword: )(?=\S*\d)\S+"),
}


def without_personal_details(texts: list[str]) -> list[str]:
    """The texts of one email, without people's names and mailboxes, addresses, telephone numbers and long numbers.

    A name follows a greeting, a farewell or a title, ends the last text, or begins with a common given name. It is then
    replaced wherever it stands in these texts. A company's name is told from a person's by being in one of the hosts.
    """
    whole = "\n".join(texts)
    hosts = " ".join(re.findall(r"[\w-]+(?=\[\.\])", _MAILBOX.sub(r" \2", whole))).lower()
    names = {found["name"] for rule in (_BEFORE_NAME, _SIGNATURE) for found in rule.finditer(whole)}
    names = {name for name in names if not _NOT_A_NAME.search(name) and name.split()[0].lower() not in hosts}
    names |= {name.split()[0] if _NOT_A_NAME.search(name) else name for name in _GIVEN.findall(whole)}
    names |= {word for name in names for word in name.split() if len(word) > 2}
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})\b")

    def cleaned(text: str) -> str:
        text = _MAILBOX.sub(_mailbox, text)
        for placeholder, rule in _RULES.items():
            text = rule.sub(placeholder, text)
        return named.sub("[name]", text) if names else text

    return [cleaned(text) for text in texts]


def _mailbox(found: re.Match[str]) -> str:
    """A role's mailbox stays, and so does one that is named after its own host."""
    words = re.findall(r"[a-z]+", found[1].lower())
    is_role = any(re.fullmatch(_ROLES, word) for word in words) or "reply" in found[1].lower()
    return found[0] if is_role or found[1].lower() in found[2].lower() else f"person[at]{found[2]}"
