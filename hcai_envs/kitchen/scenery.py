"""From a kitchen's arrays to a `Scene`."""

import numpy as np

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.scene import Bar, Cook, Order, Pot, Scene
from hcai_envs.kitchen.sight import Notices, Sight
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.ledger import Ledger


class Scenery:
    """It keeps what is the same in all scenes of one kitchen."""

    def __init__(self, options: KitchenOptions, plan: Floorplan) -> None:
        self.options, self.plan = options, plan
        self.tiles = tuple(map(tuple, plan.tile.reshape(plan.width, plan.height).T.tolist()))
        payouts, bonus = options.layout.payouts(), {order.recipe for order in options.layout.start.bonus_orders}
        self.orders = tuple(Order(one, payouts[one], one in bonus) for one in options.changing_orders or payouts)
        self.bars = tuple(
            Bar(plan.position(cell), seat)
            for seat in range(len(options.cooks))
            for station in options.of_seat("barred", seat)
            for cell in np.flatnonzero(plan.tile == codes.station_tile(station)).tolist()
        )

    def scene(self, state: State, ledger: Ledger, row: int) -> Scene:
        plan = self.plan
        cells, facings, hands, counters, recipes, ticks, _ = (array[row].tolist() for array in state)
        return Scene(
            tiles=self.tiles,
            cooks=tuple(map(Cook, map(plan.position, cells), facings, hands)),
            pots=tuple(
                Pot(plan.position(cell), recipe, tick, int(plan.cook_time[recipe]))
                for cell, recipe, tick in zip(plan.pot_cells.tolist(), recipes, ticks, strict=True)
            ),
            items=tuple((plan.position(cell), item) for cell, item in enumerate(counters) if item),
            orders=self.orders,
            score=float(ledger.score[row]),
            step=int(ledger.round[row]),
            horizon=plan.horizon,
        )

    def as_seen(self, scene: Scene, sight: Sight, notices: Notices, row: int) -> Scene:
        """Add what the dials show, and take out what the cook only remembers."""
        options, (in_view,) = self.options, sight.cells_in_view(self.plan, slice(row, row + 1))
        fog = frozenset(map(self.plan.position, np.flatnonzero(~in_view).tolist()))
        return scene._replace(
            cooks=tuple(cook if cook and cook.position not in fog else None for cook in scene.cooks),
            pots=tuple(pot for pot in scene.pots if pot.position not in fog),
            items=tuple((position, item) for position, item in scene.items if position not in fog),
            fog=tuple(sorted(fog)),
            bars=self.bars,
            called=int(notices.told[row]) if options.changing_orders else None,
            private=bool(notices.private[row]),
            wrong_soup_cost=options.wrong_soup_cost,
            signals=tuple(notices.signal[row].tolist()) if options.signals else (),
            resting=sight.seat if notices.resting[row] else None,
        )
