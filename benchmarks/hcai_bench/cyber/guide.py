"""Guidance in a person's first cyber game. It stands in the prompt, which every front end keeps in sight."""

_ROUNDS = (
    "Each row of the table is a host to defend. Choose an action below, then a host in the table or on the map, and "
    "confirm. Monitor needs no host. An action's cost, in brackets, is added to your loss.",
    "Activity is what was seen in the last round: a Scan is a look at a host, and an Exploit is a break-in. The last "
    "column counts a host's decoys. Now choose your next action.",
    "Compromised is the access that the attacker seems to have. Remove can end User access. Privileged access adds to "
    "your loss in each round, and only Restore ends it. Now choose your next action.",
)
_FLAGGING = (
    "Flag points a host out to the other defender, and is your action for that round. The Flag column shows who has "
    "flagged a host. Now choose your next action."
)
FIRST_REVIEW = "This is a review: you have the last word on that plan. Your own action stays as it is."
FIRST_OVERLAP = "If you keep it, both actions run, and the team pays for both."


def round_guide(rounds_played: int, flags: bool) -> str:
    """Empty once the guide is over."""
    steps = (*_ROUNDS, _FLAGGING) if flags else _ROUNDS
    if rounds_played >= len(steps):
        return ""
    return f"Guide {rounds_played + 1} of {len(steps)}. {steps[rounds_played]}"
