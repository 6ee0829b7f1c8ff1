"""Print how like the recorded people the kitchen's `proxy` is. It takes about two minutes."""

from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.kitchen.people import pair_of, recorded_games, with_one_horizon
from hcai_agents.kitchen.proxy.calibration import calibrate
from hcai_agents.kitchen.proxy.cook import SimulatedCook
from hcai_agents.kitchen.proxy.fitting import fit_habits
from hcai_agents.kitchen.proxy.habits import Habits, shipped_habits
from hcai_agents.kitchen.proxy.moments import Moments, read_moments
from hcai_agents.kitchen.proxy.pressing import KIND_NAMES, PUSH
from hcai_envs import Team, make_batch
from hcai_envs.kitchen import CLASSIC_LAYOUTS
from hcai_envs.kitchen.codes import STAY
from hcai_envs.records import Episode, replay_together

GAMES_A_PAIR, STEPS, USUAL_STEPS, SEED = 20, 1200, 400, 2019
FIGURES = {"score": ".1f", "sd between pairs": ".1f", "score in the first 400 steps": ".1f", "stay": ".0%"}


def show(title: str, figures: ArrayLike, form: str) -> None:
    print(title, *(format(figure, form) for figure in np.ravel(figures)), sep=" | ", flush=True)


def show_all(title: str, by_kitchen: list[list[float]]) -> np.ndarray:
    rows = np.transpose(by_kitchen)
    for (name, form), row in zip(FIGURES.items(), rows, strict=True):
        show(f"{title}: {name}", row, form)
    return rows


def real(games: list[Episode]) -> list[float]:
    """The FIGURES of one kitchen's games."""
    scores = [USUAL_STEPS * game.score / game.rounds for game in games]
    ((_, turns),) = replay_together(with_one_horizon(games))
    first = next(batch for step, batch in enumerate(turns) if step == USUAL_STEPS).ledger.score.mean()
    return [np.mean(scores), np.std(scores, ddof=1), first, np.mean([np.mean(game.actions == STAY) for game in games])]


def simulated(habits: Habits, like: Episode) -> list[float]:
    """The FIGURES of the pairs in `habits`, from that game's start cells. As for people, an sd is of one game each."""
    pairs = len(habits.people) // 2
    batch = make_batch("kitchen", pairs * GAMES_A_PAIR, seed=SEED, **like.start.options | {"horizon": STEPS})
    team, stays = Team(batch, [SimulatedCook(habits), SimulatedCook(habits)]), 0.0
    team.reset()
    for step in range(1, STEPS + 1):
        team.play_turn()
        stays += np.mean(batch.ledger.actions == STAY) / STEPS
        if step == USUAL_STEPS:
            first = batch.ledger.score.mean()
    by_pair = batch.ledger.score[np.argsort(team.people()[0] // 2, kind="stable")].reshape(pairs, -1)
    scores = by_pair * USUAL_STEPS / STEPS
    return [scores.mean(), np.sqrt(scores.var(axis=0, ddof=1).mean()), first, stays]


def compare(title: str, predicted: np.ndarray, recorded: np.ndarray) -> None:
    errors = predicted[0] / recorded[0] - 1
    show(f"{title}: error of the score, and its mean size", [*errors, np.abs(errors).mean()], "+.1%")
    show(f"{title}: ratio of the sds", predicted[1] / recorded[1], ".2f")


def show_blocks(moments: Moments) -> None:
    """What people did in the steps in which the partner stood on the next cell of their way."""
    blocked = moments.where(moments.situation == PUSH)
    kinds = blocked.kind[np.arange(len(blocked.key)), blocked.key]
    shares = [np.mean(blocked.key == STAY), *(np.mean(kinds == kind) for kind in range(len(KIND_NAMES)))]
    show(f"{len(kinds)} blocked steps: stay, {', '.join(KIND_NAMES)}", shares, ".1%")
    runs = []
    for game, person in set(zip(blocked.game, blocked.person, strict=True)):
        situations = moments.situation[(moments.game == game) & (moments.person == person)]
        runs += [len(list(run)) for situation, run in groupby(situations) if situation == PUSH]
    show(f"steps that {len(runs)} blocks lasted: median, 99%, longest", np.quantile(runs, [0.5, 0.99, 1]), ".0f")


def main() -> None:
    games = recorded_games()
    names = np.array([game.start.options["layout"]["name"] for game in games])
    kitchens = [[games[number] for number in np.flatnonzero(names == name)] for name in CLASSIC_LAYOUTS]
    print("", *CLASSIC_LAYOUTS, sep=" | ")
    everyone = show_all("all pairs", [real(played) for played in kitchens])

    moments = read_moments(games)
    fitted = [fit_habits(moments.where(names[moments.game] != name)) for name in CLASSIC_LAYOUTS]
    others = [[game for game in games if game not in played] for played in kitchens]
    for title, models in (("likelihood alone", fitted), ("calibrated", map(calibrate, fitted, others))):
        held_out = [simulated(habits, played[0]) for habits, played in zip(models, kitchens, strict=True)]
        compare(f"kitchen left out, {title}", show_all(f"kitchen left out, {title}", held_out), everyone)
    show_blocks(moments)

    halves = [
        show_all(f"{name} pairs", [real([game for game in one if pair_of(game) % 2 == half]) for one in kitchens])
        for half, name in enumerate(("even", "odd"))
    ]
    for name, habits, half in (
        ("proxy", shipped_habits().odd_pairs, 1),
        ("training_proxy", shipped_habits().even_pairs, 0),
    ):
        predicted = show_all(name, [simulated(habits, played[0]) for played in kitchens])
        for pairs, recorded in (("its own", halves[half]), ("the other", halves[1 - half]), ("all", everyone)):
            compare(f"{name} against {pairs} pairs", predicted, recorded)


if __name__ == "__main__":
    main()
