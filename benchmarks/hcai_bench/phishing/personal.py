"""Personal details in inert text, replaced by placeholders. These are rules, so some details remain."""

import re
from collections.abc import Iterable, Set

_WORD = r"(?:O['\u2019]|Ma?c)?[A-Z][a-z]+(?:-[A-Z][a-z]+)?"
_INITIAL = r"(?:[A-Z]\.? )?"
_NAME = rf"{_WORD}(?: {_INITIAL}{_WORD})?"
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
# Ordinary words stand in these places too: "... your time. Ann Lee Head of Sales", "This is Ann", "Ann, your order".
_MAYBE_NAME = re.compile(
    rf"(?:^|[.!?:\]-] |\b(?:from|by|with|contact) )(?!(?:San|Santa|Las|Los|El) )"
    rf"(?=(?P<name>{_WORD} {_INITIAL}{_WORD})(?![\w\[]))"
    rf"|\b(?:(?i:this is|I am|I'm|name is) |{_GREETING})(?P<introduced>{_NAME})(?![\w\[])"
    rf"|\b(?P<addressed>{_WORD}), (?:we|you|your)\b",
    re.MULTILINE,
)
_GIVEN_NAMES = (  # common in English, and not ordinary words
    "Aaron|Abigail|Adam|Alan|Albert|Alex|Alexander|Alexis|Alice|Alicia|Allison|Amanda|Amy|Andrea|Andrew|Andy|Angela"
    "|Ann|Anna|Anne|Anthony|Arthur|Ashley|Barbara|Ben|Benjamin|Beth|Betty|Bob|Brandon|Brenda|Brian|Brittany|Bruce"
    "|Bryan|Carl|Carlos|Carol|Caroline|Carolyn|Catherine|Charles|Charlie|Cheryl|Chris|Christina|Christine|Christopher"
    "|Cindy|Claire|Craig|Cynthia|Dan|Daniel|Danielle|Dave|David|Debbie|Deborah|Debra|Denise|Dennis|Diana|Diane|Donald"
    "|Donna|Doris|Dorothy|Doug|Douglas|Dylan|Edward|Elizabeth|Ellen|Emily|Emma|Eric|Erin|Ethan|Evelyn|Fred|Gary|George"
    "|Gerald|Gloria|Greg|Gregory|Hannah|Harold|Harry|Heather|Helen|Henry|Ian|Isabella|Jack|Jacob|Jacqueline|Jake|James"
    "|Jamie|Jane|Janet|Janice|Jason|Jeff|Jeffrey|Jennifer|Jenny|Jeremy|Jerry|Jesse|Jessica|Jill|Jim|Jimmy|Joan|Joe"
    "|John|Johnny|Jonathan|Joseph|Josh|Joshua|Joyce|Juan|Judith|Judy|Julia|Julie|Justin|Karen|Kate|Katherine|Kathleen"
    "|Kathy|Katie|Kayla|Keith|Ken|Kenneth|Kevin|Kim|Kimberly|Kyle|Larry|Laura|Lauren|Lawrence|Linda|Lisa|Liz|Lori|Lucy"
    "|Luis|Luke|Margaret|Maria|Marie|Marilyn|Martha|Mary|Matt|Matthew|Megan|Melissa|Michael|Michelle|Mike|Nancy"
    "|Natalie|Nathan|Nicholas|Nick|Nicole|Noah|Olivia|Pamela|Patricia|Patrick|Paul|Peter|Phil|Philip|Rachel|Ralph"
    "|Randy|Raymond|Rebecca|Richard|Rick|Robert|Roger|Ron|Ronald|Ruth|Ryan|Sally|Samantha|Samuel|Sandra|Sara|Sarah"
    "|Scott|Sean|Sharon|Shirley|Sophia|Stephanie|Stephen|Steve|Steven|Susan|Teresa|Terry|Thomas|Tim|Timothy|Tina|Todd"
    "|Tom|Tony|Tyler|Vincent|Walter|Wayne|Wendy|William|Zachary"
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
    "|hello|hey|hi|mrs?|ms|dr|university|reader|visitor|candidate|sincerely|revenue|resources|parking|libraries|email|company|click)\\b",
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


def ordinary_words(texts: Iterable[str]) -> set[str]:
    """The words that these texts write in lower case, apart from in mailboxes. Those in hosts are companies' names."""
    return set(re.findall(r"\b[a-z]+\b", _MAILBOX.sub(r" \2", "\n".join(texts))))


def without_personal_details(texts: list[str], ordinary: Set[str]) -> list[str]:
    """The texts without people's names and mailboxes, addresses, telephone numbers and long numbers.

    A name follows a greeting, a farewell or a title, ends a text, begins with a common given name, or is made of rare
    words where a name may stand. A company's name is told from a person's by being in one of the hosts.

    Args:
        texts: Those of one email, in all its versions. A name that one of them shows up is replaced in all.
        ordinary: The `ordinary_words` of the whole bank. Any other word is rare.
    """
    whole = "\n".join(texts)
    hosts = " ".join(re.findall(r"[\w-]+(?=\[\.\])", _MAILBOX.sub(r" \2", whole))).lower()
    names = {found["name"] for rule in (_BEFORE_NAME, _SIGNATURE) for text in texts for found in rule.finditer(text)}
    names |= {name for name in map("".join, _MAYBE_NAME.findall(whole)) if _is_rare(name, ordinary)}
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


def _is_rare(name: str, ordinary: Set[str]) -> bool:
    return ordinary.isdisjoint(re.findall(r"[a-z]{2,}", name.lower()))


def _mailbox(found: re.Match[str]) -> str:
    """A role's mailbox stays, and so does one that is named after its own host."""
    words = re.findall(r"[a-z]+", found[1].lower())
    is_role = any(re.fullmatch(_ROLES, word) for word in words) or "reply" in found[1].lower()
    return found[0] if is_role or found[1].lower() in found[2].lower() else f"person[at]{found[2]}"
