"""What a person is told of both seats' sensors. Each seat knows how good the other's is, but not what it shows."""

from hcai_bench.live.views import sentence_case
from hcai_envs.cyber import CyberOptions
from hcai_envs.cyber.network import SUBNETS


def about_sensors(options: CyberOptions, seat: int, partner: str) -> str:
    """A paragraph for the rules, or nothing if every sensor is perfect."""
    if not options.own_sensors:
        return ""
    said = [f"Your sensor {_limits(options, seat)}."]
    if options.seats > 1:
        said = [
            f"{sentence_case(partner)} has a separate sensor and table, and neither of you sees the other's.",
            *said,
            f"The other sensor {_limits(options, 1 - seat)}.",
            "You both see the loss, and both actions.",
        ]
    if len(options.of_seat("subnets", seat)) < len(SUBNETS):
        said.append("You can still act on a host that is out of sight.")
    return "\n\n" + " ".join(said)


def _limits(options: CyberOptions, seat: int) -> str:
    misses, false_alarms, subnets = (options.of_seat(name, seat) for name in ("misses", "false_alarms", "subnets"))
    seen = [subnet for subnet in SUBNETS if subnet in subnets]
    if not seen:
        return "covers no subnet"
    only = f"only the {' and '.join(seen)} subnet{'s' if len(seen) > 1 else ''}"
    limits = ["covers every subnet" if len(seen) == len(SUBNETS) else f"covers {only}"]
    if misses:
        limits.append(f"misses {100 * misses:g}% of the signs of activity")
    if false_alarms:
        limits.append(f"shows a false Exploit in {100 * false_alarms:g}% of rounds")
    return ", and ".join(limits)
