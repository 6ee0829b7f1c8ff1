"""Contracts that can be seen in one episode."""

import numpy as np

from hcai_envs.conformance.trial import ConformanceError, Contract, Trial, require, snapshot

NO_SUCH_ACTION = 2**40


def is_declared(trial: Trial) -> None:
    batch = trial.batch()
    for attribute in ("name", "rules_version", "scale"):
        require(hasattr(batch, attribute), f"The class has no `{attribute}`.")
    require(batch.name == trial.task, f"Its `name` is {batch.name!r}, but its entry point is {trial.task!r}.")
    for name, observation in batch.observations.items():
        low, high = observation.low, observation.high
        require((low.shape, low.dtype) == (high.shape, high.dtype), f"The bounds of {name!r} differ in shape or dtype.")
        require(len(observation.names) == low.shape[-1], f"{name!r} needs {low.shape[-1]} names.")


def episodes_end(trial: Trial) -> None:
    for batch in trial.states():
        ledger = batch.ledger
        require(not ledger.to_act[batch.finished].any(), "A finished game has a seat to act.")
        require(ledger.to_act[~batch.finished].any(axis=1).all(), "An unfinished game has no seat to act.")
        require(not (ledger.terminated & ledger.truncated).any(), "A game is both terminated and truncated.")


def observations_are_bounded(trial: Trial) -> None:
    for batch in trial.states(views=trial.batch().observations):
        for name, bounds in batch.observations.items():
            for seat in range(batch.seats):
                seen = batch.view(name, seat)
                outside = ~((bounds.low <= seen) & (seen <= bounds.high))
                if outside.any():
                    entry = bounds.names[outside.nonzero()[-1][0]]
                    raise ConformanceError(f"In {name!r}, seat {seat} saw {entry} = {seen[outside][0]:g}.")


def views_agree(trial: Trial) -> None:
    for batch in trial.states():
        for seat in range(batch.seats):
            alone = batch.view(batch.observation, seat)
            require(np.array_equal(alone, batch.observe()[:, seat]), f"Seat {seat} saw two different things.")


def masks_leave_a_choice(trial: Trial) -> None:
    for batch in trial.states():
        for seat, count in enumerate(batch.action_counts):
            if (mask := batch.action_mask(seat)) is not None:
                require(mask.dtype == bool and mask.shape == (batch.games, count), f"Got {mask.dtype} {mask.shape}.")
                require(mask[batch.ledger.to_act[:, seat]].any(axis=1).all(), f"Seat {seat} was allowed nothing.")


def rewards_add_up(trial: Trial) -> None:
    paid = np.zeros(())
    for batch in trial.states():
        paid = paid + batch.ledger.reward
        require(np.isfinite(paid).all(), "A reward is not a finite number.")
        require(np.allclose(paid, batch.ledger.score[:, None]), "A seat's rewards so far differ from the score.")


def objectives_are_counted(trial: Trial) -> None:
    states, counting = trial.states(), trial.batch()
    next(states)
    counting.count_objectives()
    counting.restart()
    for batch in states:
        counting.advance(batch.ledger.actions)
        require(np.isfinite(counting.objectives()).all(), "An objective's count is not a finite number.")
        require(np.array_equal(snapshot(counting), snapshot(batch)), "Counting objectives changed the game.")
    counting.restart()
    require(not counting.objectives().any(), "An objective is not 0 at the start of the next episode.")


def finished_games_freeze(trial: Trial) -> None:
    *_, batch = trial.states()
    before = snapshot(batch)
    step = batch.step(np.full((batch.games, batch.seats), NO_SUCH_ACTION))
    require(np.array_equal(snapshot(batch), before), "A step changed a finished game.")
    require(not (step.reward.any() or step.shaped.any()), "A finished game paid a reward.")


def waiting_seats_are_ignored(trial: Trial) -> None:
    states, bare = trial.states(), trial.batch()
    next(states)
    to_act = bare.reset().to_act
    for batch in states:
        to_act = bare.step(np.where(to_act, batch.ledger.actions, NO_SUCH_ACTION)).to_act
        require(np.array_equal(snapshot(bare), snapshot(batch)), "The same actions gave another game.")


def renders(trial: Trial) -> None:
    first = next(trial.states())
    *_, last = trial.states()
    for batch in (first, last):
        before, row = snapshot(batch), batch.games - 1
        for seat in range(batch.seats):
            picture, text = batch.picture(row, seat), batch.text(row, seat)
            require(picture.dtype == np.uint8 and picture.shape[2:] == (3,), f"Got {picture.dtype} {picture.shape}.")
            require(picture.shape == first.picture().shape, "The picture's size changed.")
            require(isinstance(text, str), f"`text` gave a {type(text).__name__}.")
        require(np.array_equal(snapshot(batch), before), "Rendering changed the game.")


PARTNER_PLAYS = Contract(
    "it plays an episode", episodes_end, "Return a whole number for each game from `act`, within the seat's actions."
)
CONTRACTS = (
    Contract(
        "it declares itself",
        is_declared,
        "Set `name`, `rules_version` and `scale`, and name each entry along an observation's last axis.",
    ),
    Contract("episodes end", episodes_end, "Close each round with `end_rounds`, and keep `ledger.to_act` up to date."),
    Contract(
        "observations stay within their bounds", observations_are_bounded, "Widen the bounds, or clip in `_observe`."
    ),
    Contract(
        "a seat's view is its part of the observation",
        views_agree,
        "In `_observe`, fill `out[:, k]` for seat `first_seat + k`, and change nothing else.",
    ),
    Contract(
        "action masks leave a choice",
        masks_leave_a_choice,
        "Return (games, actions) booleans from `action_mask`, with an action for each seat that is to act.",
    ),
    Contract("rewards add up to the score", rewards_add_up, "Pay through `end_rounds`; put hints in `ledger.shaped`."),
    Contract(
        "objectives are counted from 0",
        objectives_are_counted,
        "Return the episode's count of each of `objective_meanings` from `_objectives`, and clear it in `_start`.",
    ),
    Contract("finished games freeze", finished_games_freeze, "In `_play`, change only the rows of `ledger.active`."),
    Contract(
        "only the actions of seats to act count",
        waiting_seats_are_ignored,
        "Read actions only from `ledger.actions`, and draw random numbers only from `self.streams`.",
    ),
    Contract(
        "it renders",
        renders,
        "Return (height, width, 3) uint8 of one size from `picture`, and a string from `text`. Change no state.",
    ),
)
