"""What a participant is told about the kitchen's dials."""

from collections.abc import Iterator

from hcai_envs.kitchen import KitchenOptions
from hcai_envs.kitchen.scene import points

_STATIONS = {
    "pot": "the pots",
    "onion_supply": "the onion crates",
    "tomato_supply": "the tomato crates",
    "dish_supply": "the dish racks",
    "window": "the serving windows",
}


def dials_explained(options: KitchenOptions, seat: int, partner: str) -> Iterator[str]:
    """A paragraph of Markdown for each dial that is on. `partner` is as it stands in the middle of a sentence."""
    others = [other for other in range(len(options.cooks)) if other != seat]
    partner = partner if len(others) == 1 else "another cook"
    if options.changing_orders:
        yield _orders(options, seat, partner)
    if options.signals:
        meaning = " A signal's number names the order with that number." if options.changing_orders else ""
        yield f"**You can signal.** It takes one step, and shows to every cook until the next soup is served.{meaning}"
    if radius := options.of_seat("view_radius", seat):
        yield f"**You see only {radius} {'tile' if radius == 1 else 'tiles'} in each direction.** The rest is dark."
    if any(options.of_seat("view_radius", other) for other in others):
        yield f"Bear in mind that {partner} sees only what is nearby."
    if (pace := options.of_seat("pace", seat)) < 1:
        yield f"**You can act in only {pace:.0%} of the steps.** An hourglass shows while you must wait."
    if any(options.of_seat("pace", other) < pace for other in others):
        yield f"Bear in mind that {partner} is slower than you."
    if any(options.barred):
        own = " or ".join(_STATIONS[name] for name in options.of_seat("barred", seat))
        yield (f"**You cannot use {own}.** " if own else "") + (
            "A round sign in a cook's colour marks what that cook cannot use. Pass things over a counter."
        )


def _orders(options: KitchenOptions, seat: int, partner: str) -> str:
    cost = f"costs {points(options.wrong_soup_cost)} points" if options.wrong_soup_cost else "earns nothing"
    words = (
        f"**Only the bright order pays.** Any other soup {cost}, but can wait on a counter. "
        "The order is drawn anew after each soup."
    )
    if not options.private_share:
        return words
    is_told = options.of_seat("told", seat)
    who = f"{partner} is not" if is_told else "you are not"
    how_often = "Note that" if options.private_share == 1 else "Some of the time,"
    helper = f", while {partner} is" if any(options.told) and not is_told else ""
    return f"{words} **{how_often} {who} told the order{helper}.**"
