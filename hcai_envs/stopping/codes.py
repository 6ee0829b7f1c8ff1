"""Seats and actions."""

DECIDER, ADVISER = 0, 1

DECISION_NAMES = ("pass", "select")
PASS, SELECT = 0, 1

HEAVIEST = 100
NO_ADVICE = -1
ADVICE_NAMES = {
    "choice": ("surely pass", "probably pass", "maybe pass", "maybe select", "probably select", "surely select"),
    "estimate": tuple(str(weight) for weight in range(HEAVIEST + 1)),
}
FIRST_SELECT = 3  # among the choices
