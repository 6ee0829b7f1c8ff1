"""A study's work, cut into pieces that depend on no other, so that it does not matter who plays them or when."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hcai_bench.matches import batches
from hcai_bench.plan import SELECTION, Plan, Seating, seed_for
from hcai_envs import InputError
from hcai_envs.validation import blame


@dataclass(frozen=True)
class Piece:
    """Some participants of one arm. It is small, because it travels to a worker."""

    setting: str
    arm: str
    seating: Seating
    rows: range
    for_selection: bool = False  # played only to choose the best AI

    def play(self) -> pd.DataFrame:
        with blame(f"{self.setting}, {self.arm}"):
            played = self.seating.match.play(self.rows)
            if not np.isfinite(played.score).all():
                raise InputError("An episode's score is not finite, so it has no mean. Give the game finite rewards.")
        people = self.seating.people
        fitted = [column for seat in people if (column := f"person_{seat}") in played]
        if fitted:
            groups, group = np.unique(played[fitted], axis=0, return_inverse=True)
            names = np.array(["simulated " + " & ".join(map(str, sorted(set(ids)))) for ids in groups])
            played["unit"] = names[group.ravel()]
        else:
            played["unit"] = ("simulated participant " if people else "run ") + played.row.astype(str)
        if 0 < len(people) < len(self.seating.match.partners):
            played["person_seat"] = people[0]
        return played.drop(columns=played.filter(regex=r"^person_\d").columns)


def pieces_of(plan: Plan) -> list[Piece]:
    pieces = []
    for setting in plan.settings:
        for arm in setting.arms:
            for seating in arm.seatings:
                pieces += [Piece(setting.name, arm.name, seating, rows) for rows in batches(setting.participants)]
                if arm.role == "ai" and len(setting.arms_with("ai")) > 1:
                    other = replace(seating, match=replace(seating.match, seed=seed_for(SELECTION, plan.study)))
                    pieces += [
                        Piece(setting.name, arm.name, other, rows, True) for rows in batches(setting.participants)
                    ]
    return pieces
