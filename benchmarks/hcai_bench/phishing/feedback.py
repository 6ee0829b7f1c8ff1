"""Written feedback from a template. It names the warning signs that the bank gives for an email."""

from hcai_envs.phishing.emails import Email, Sign

_SIGNS: dict[Sign, str] = {
    "sender_mismatch": "The sender's address does not fit who they claim to be.",
    "request_credentials": "It asks for a password, a code or other private details.",
    "subject_suspicious": "Its subject line is made to alarm or tempt you.",
    "urgent": "It presses you to act quickly.",
    "offer": "It holds out a prize, a payment or a bargain.",
    "link_mismatch": "Its link leads somewhere other than the sender's own site.",
}
_CHECK = "Check who really sent an email, where its links lead, and what it asks of you."


def template_feedback(email: Email, was_right: bool) -> str:
    """A few plain sentences for a learner who has judged an email. They quote nothing from it.

    Args:
        email: The email, with its label and its signs.
        was_right: Whether the reader gave the final answer, and gave it rightly.
    """
    signs = " ".join(words for sign, words in _SIGNS.items() if sign in email.signs)
    if email.phishing:
        opening = "You spotted it: this email is phishing." if was_right else "This email is phishing."
        return f"{opening} {signs or _CHECK}"
    opening = "You were right to trust this email." if was_right else "This email is genuine."
    if signs:
        return f"{opening} {signs} Genuine emails sometimes do that too, so weigh all the signs together."
    return f"{opening} {_CHECK}"
