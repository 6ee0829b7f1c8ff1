"""Guidance in a person's first cyber game: a card in each of its first rounds, and at its first review."""

from hcai_bench.live.views import Fact

_ROUNDS = (
    (
        "Choose an action, then a host, and confirm",
        "Each row is a host to defend. Choose an action by its button, and a host by its row or on the map. "
        "Monitor needs no host.",
    ),
    (
        "Activity is what was seen in the last round",
        "A Scan is a look at a host, and an Exploit is a break-in. The table can miss some. "
        "Decoys counts those that stand on a host.",
    ),
    (
        "Compromised is how far in the attacker seems to be",
        "Remove can end User access, and then the host shows Unknown. Privileged access adds to your loss in "
        "each round, and only Restore ends it.",
    ),
)


def round_guide(rounds_played: int) -> tuple[Fact, ...]:
    if rounds_played >= len(_ROUNDS):
        return ()
    value, detail = _ROUNDS[rounds_played]
    return (Fact(label=f"Guide, step {rounds_played + 1} of {len(_ROUNDS)}", value=value, detail=detail),)


def review_guide(partner: str) -> Fact:
    return Fact(
        label="Guide: your first review",
        value="You have the last word on this plan",
        detail=f"Approve lets it run. Or choose and confirm another action, which {partner} then plays instead. "
        "Your own action stays as it is.",
    )


def settle_guide() -> Fact:
    return Fact(
        label="Guide: two plans for one host",
        value="Now you may change your own action",
        detail="If you keep it, both actions run and the team pays for both. Or choose and confirm another.",
    )
