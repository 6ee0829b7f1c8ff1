"""Rebuild the record of the 76 human-human games of Carroll et al. (2019).

    pip download overcooked-ai==1.1.0 --no-deps --no-binary overcooked-ai
    python scripts/convert_human_games.py overcooked_ai-1.1.0.tar.gz

The archive's tables are pickles, so they are opened only if their checksums are the known ones. Each game is
replayed here, and must reproduce every recorded state and reward.
"""

import argparse
import hashlib
import io
import tarfile
from ast import literal_eval
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcai_agents.kitchen.people import RECORD
from hcai_envs import make_batch
from hcai_envs.kitchen import Kitchen, codes, load_layout
from hcai_envs.kitchen.grid import start_cells
from hcai_envs.records import Episode, Holder, Start, write_record

FOLDER = "overcooked_ai-1.1.0/src/overcooked_ai_py/data/human_data"
CHECKSUMS = {
    "clean_train_trials.pickle": "28659cfd09ee033d82b56bed905b239f078877e1b09d1f1b916e4bc0480ca4fa",
    "clean_test_trials.pickle": "59979552a053f1efe762de976f37dd83e269d70d19b67613c61e856c86705666",
}
RENAMED = {"random0": "forced_coordination", "random3": "counter_circuit_o_1order"}
ACTIONS = {str(list(step)): action for action, step in enumerate([*codes.DIRECTIONS, (0, 0)])}
ACTIONS["INTERACT"] = codes.INTERACT
COOK_TIME = 20  # the browser game went on counting past it


def read_steps(archive: Path) -> pd.DataFrame:
    tables = []
    with tarfile.open(archive) as files:
        for name, checksum in CHECKSUMS.items():
            content = files.extractfile(f"{FOLDER}/{name}").read()
            if hashlib.sha256(content).hexdigest() != checksum:
                raise SystemExit(f"{name} is not the file of overcooked-ai 1.1.0. Download the archive again.")
            tables.append(pd.read_pickle(io.BytesIO(content)))
    return pd.concat(tables).replace({"layout_name": RENAMED}).sort_values("cur_gameloop")


def convert(layout: str, pair: int, steps: pd.DataFrame) -> Episode:
    starts = start_cells(literal_eval(steps.layout.iloc[0]))
    moved = {} if starts == start_cells(load_layout(layout).grid) else {"start_cells": starts}
    batch = make_batch("kitchen", 1, seed=0, layout=layout, horizon=len(steps), **moved)
    batch.restart()
    start = Start.of(batch, [Holder(kind="recorded", name=f"{pair}{side}") for side in "ab"])
    actions = np.array([[ACTIONS[str(one)] for one in literal_eval(both)] for both in steps.joint_action])
    for action, step in zip(actions, steps.itertuples(), strict=True):
        batch.advance(action[None])
        if replayed(batch) != recorded(step.next_state) or batch.ledger.reward[0, 0] != step.reward_norm:
            raise SystemExit(f"{layout}, pair {pair}: the replay departs at step {step.cur_gameloop:.0f}.")
    return Episode(start, actions, float(steps.reward_norm_total.iloc[0]), len(steps))


def recorded(text: str) -> tuple[list[Any], dict[tuple[int, int], Any]]:
    def describe(thing: dict[str, Any] | None) -> Any:
        if thing and thing["name"] == "soup":
            return thing["state"][1], min(thing["state"][2], COOK_TIME)
        return thing["name"] if thing else "nothing"

    state = literal_eval(text)
    cooks = [
        (tuple(cook["position"]), tuple(cook["orientation"]), describe(cook.get("held_object")))
        for cook in state["players"]
    ]
    return cooks, {tuple(thing["position"]): describe(thing) for thing in state["objects"].values()}


def replayed(batch: Kitchen) -> tuple[list[Any], dict[tuple[int, int], Any]]:
    def describe(item: int) -> Any:
        return (codes.onions_in(item - codes.SOUP), COOK_TIME) if item >= codes.SOUP else codes.ITEM_NAMES[item]

    plan, (cells, facings, hands, counters, pots, ticks, _) = batch.plan, (field[0] for field in batch.state)
    cooks = [
        (plan.position(cell), codes.DIRECTIONS[facing], describe(held))
        for cell, facing, held in zip(cells, facings, hands, strict=True)
    ]
    things = {plan.position(cell): describe(counters[cell]) for cell in counters.nonzero()[0]}
    for pot in pots.nonzero()[0]:
        things[plan.position(plan.pot_cells[pot])] = codes.onions_in(pots[pot]), max(ticks[pot], 0)
    return cooks, things


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("archive", type=Path)
    games = read_steps(parser.parse_args().archive).groupby(["layout_name", "workerid_num"])
    episodes = [convert(layout, pair, steps) for (layout, pair), steps in games]
    write_record(RECORD, episodes)
    print(f"{len(episodes)} games, {sum(len(episode.actions) for episode in episodes):,} steps: {RECORD}")


if __name__ == "__main__":
    main()
