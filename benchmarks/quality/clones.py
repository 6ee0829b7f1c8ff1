"""Print how like the recorded people the kitchen's clones are. It takes about 10 minutes; --quick skips the folds."""

import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import softmax

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.kitchen.training import odd_pairs
from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import ClonePartner
from hcai_agents.training.job import Job
from hcai_agents.training.methods import clone
from hcai_agents.training.trajectories import read_examples
from hcai_envs import Team, make_batch
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.kitchen.codes import STAY
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS
from hcai_envs.records import Episode

FOLDS, EPISODES, STEPS, SEED = 4, 200, 1200, 2019


def show(title: str, figures: ArrayLike, form: str = ".1f") -> None:
    print(title, *(format(figure, form) for figure in np.ravel(figures)), sep=" | ", flush=True)


def on(layout: str, games: list[Episode]) -> list[Episode]:
    return [game for game in games if game.start.options["layout"]["name"] == layout]


def play(partners: list, **options: object) -> tuple[float, float]:
    """The score per 400 steps, and the share of actions that are stay."""
    team, stays = Team(make_batch("kitchen", EPISODES, seed=SEED, horizon=STEPS, **options), partners), 0.0
    team.reset()
    for _ in range(STEPS):
        team.play_turn()
        stays += np.mean(team.batch.ledger.actions == STAY)
    return 400 * team.batch.ledger.score.mean() / STEPS, stays / STEPS


def scores() -> None:
    for name, games in (("all pairs", recorded_games()), ("odd pairs", odd_pairs())):
        by_layout = [on(layout, games) for layout in CLASSIC_LAYOUTS]
        show(f"{name}: score", [np.mean([400 * g.score / g.rounds for g in games]) for games in by_layout])
        show(f"{name}: stay", [np.mean([np.mean(g.actions == STAY) for g in games]) for games in by_layout], ".0%")
    together = np.array([play([ClonePartner(), ClonePartner()], layout=layout) for layout in CLASSIC_LAYOUTS])
    show("two clones: score (the odd pairs' was a training target)", together[:, 0])
    show("two clones: stay", together[:, 1], ".0%")
    circuit = on(CLASSIC_LAYOUTS[-1], recorded_games())[0].start.options
    from_recorded_cells = play(
        [ClonePartner(), ClonePartner()], layout=circuit["layout"], start_cells=circuit["start_cells"]
    )
    show("two clones on the circuit, from the people's start cells: score, stay", from_recorded_cells, ".2f")
    show("clone, heuristic: score", [play([ClonePartner(), "heuristic"], layout=one)[0] for one in CLASSIC_LAYOUTS])
    show("heuristic, clone: score", [play(["heuristic", ClonePartner()], layout=one)[0] for one in CLASSIC_LAYOUTS])


def losses(policy: Policy, games: list[Episode]) -> np.ndarray:
    """Nats for each action, whose chance is averaged over the training people's traits."""
    choices = read_examples(games, policy.about).choices
    everyone = (np.full(len(choices.seen), person) for person in range(len(policy.about.people)))
    chances = [softmax(policy.logits(choices.seen, person=person), axis=1)[choices.chosen] for person in everyone]
    return -np.log(np.mean(chances, axis=0))


def held_out_losses(title: str, **settings: int) -> None:
    games = recorded_games()
    pairs = sorted({pair_of(game) for game in games})
    jobs = [
        Job("kitchen", "clone", KitchenOptions(layout=one), Path(one), settings=settings) for one in CLASSIC_LAYOUTS
    ]
    found: dict[str, list[float]] = {layout: [] for layout in CLASSIC_LAYOUTS}
    for fold in range(FOLDS):
        held_out = [game for game in games if pair_of(game) in pairs[fold::FOLDS]]
        policies, _ = clone.Clone.for_job(jobs[0]).fit([game for game in games if game not in held_out], jobs)
        for layout, policy in zip(CLASSIC_LAYOUTS, policies, strict=True):
            found[layout].extend(losses(policy, on(layout, held_out)))
    show(f"held-out nats an action, {title}", [np.mean(nats) for nats in found.values()], ".3f")


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("", *CLASSIC_LAYOUTS, sep=" | ")
    scores()
    if "--quick" not in sys.argv:
        held_out_losses("before tuning", steps=0)
        held_out_losses("after tuning")
