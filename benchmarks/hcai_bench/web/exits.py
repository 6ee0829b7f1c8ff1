"""The last page of a visit, for each way in which it can end."""

from typing import Literal

from hcai_bench.live.prose import blocks_of
from hcai_bench.study.recruitment import Exit, Outcome
from hcai_bench.web.messages import ExitScreen

Refusal = Literal["bad_link", "elsewhere", "full", "closed", "busy", "withdrawn"]  # these earn no code

_NOT_YOURS = "That is not your fault, and all that you did has been saved."
_PAGES: dict[Outcome | Refusal, tuple[str, str]] = {
    "completed": ("Thank you", ""),
    "no_partner": ("No partner was found", "Nobody came to play with you in time. Thank you for waiting."),
    "partner_left": ("Your partner has left", f"The study cannot go on without them. {_NOT_YOURS}"),
    "interrupted": ("The study had to stop", f"Something went wrong at our end. {_NOT_YOURS}"),
    "no_consent": ("Thank you", "You chose not to take part, and nothing has been stored."),
    "failed_quiz": ("The study ends here", "You have used all of your tries at the questions on the instructions."),
    "incompatible_device": (
        "This device cannot run the study",
        "The game needs a keyboard and a fast, steady connection. Nothing has been stored, and you may open your "
        "link again on another computer or network.",
    ),
    "timed_out": ("The study has ended for you", "You were away for too long, and your partner could wait no longer."),
    "bad_link": ("This link is incomplete", "Open the study again from the page on which you signed up for it."),
    "elsewhere": (
        "You have already begun",
        "This study was begun with your id in another browser. Go on there, or ask the researcher for a new link.",
    ),
    "full": ("The study is full", "All places are taken. Thank you for your interest."),
    "closed": ("The study is not open now", "It is taking no new participants at the moment. Please try again later."),
    "busy": ("The study is busy", "Too many people are playing. Please reload this page in a few minutes."),
    "withdrawn": ("You have been withdrawn", "Your data has been deleted from this study."),
}


def exit_screen(
    ending: Outcome | Refusal, earned: Exit | None = None, text: str | None = None, debrief: str = "", tally: str = ""
) -> ExitScreen:
    """`text` takes the place of the usual words, and `debrief` follows them."""
    title, usual = _PAGES[ending]
    code, url = earned or Exit("", "")
    blocks = blocks_of(f"{text or usual}\n\n{debrief}")
    return ExitScreen(outcome=ending, title=title, blocks=blocks, code=code, url=url, tally=tally)
