"""Each task's objectives, against plain counts of what its games show."""

import numpy as np
import pytest

from hcai_envs import InputError, Team, make_batch
from hcai_envs.cyber import actions
from hcai_envs.kitchen import codes
from hcai_envs.objectives import beside, of_people


def turns(task, partners, games=8, **options):
    """The batch, which counts objectives: after its reset, and after each turn."""
    team = Team(batch := make_batch(task, games, seed=1, **options), partners)
    batch.count_objectives()
    team.play_episode()  # what the first episode counted must not reach the second
    team.reset()
    yield batch
    while not batch.finished.all():
        team.play_turn()
        yield batch


def totals(batch):
    return dict(zip(batch.objective_names, batch.objectives().transpose(2, 0, 1), strict=True))


@pytest.mark.parametrize("layout", ["coordination_ring", "forced_coordination"])
def test_kitchen(layout):
    played = turns("kitchen", ["proxy", "heuristic"], layout=layout, horizon=150)
    batch = next(played)
    counts, givers = {name: np.zeros((8, 2)) for name in batch.objective_meanings}, {}
    cells, held = batch.state.cell.copy(), batch.state.held.copy()
    for _ in played:
        state, plan = batch.state, batch.plan
        for (game, cook), action in np.ndenumerate(batch.ledger.actions):
            faced = cells[game, cook] + plan.offset[state.facing[game, cook]]
            tile, changed = plan.tile[faced], held[game, cook] != state.held[game, cook]
            stuck = cells[game, cook] == state.cell[game, cook]
            counts["blocked"][game, cook] += action < codes.STAY and tile == codes.FLOOR and stuck
            counts["useful_work"][game, cook] += changed and tile in (codes.POT, codes.WINDOW)
            if changed and tile == codes.COUNTER and held[game, cook]:
                givers[game, faced] = cook
            elif changed and tile == codes.COUNTER and givers[game, faced] != cook:
                counts["handovers"][game] += 1
        cells, held = state.cell.copy(), state.held.copy()
        assert all((totals(batch)[name] == count).all() for name, count in counts.items())
    assert counts["useful_work"].any() and counts["blocked" if layout == "coordination_ring" else "handovers"].any()


def test_stopping():
    counts = np.zeros((3, 40))
    for batch in turns("stopping", ["random", "random"], 40):
        ledger, state = batch.ledger, batch.state
        for game in np.flatnonzero(ledger.active & (ledger.round > counts[0])):
            cat = int(counts[0, game])
            advised, selected = state.advice[game, cat] >= 3, ledger.actions[game, 0] == 1
            right = advised == (state.weight[game].argmax() == cat)
            counts[:, game] += (
                1,
                cat < 7 and advised == selected and not right,
                cat < 7 and advised != selected and right,
            )
        assert (counts == batch.objectives()[:, 0, 1:].T).all()
    assert counts.any(axis=1).all()


def test_cyber():
    restores, effort, asked, overrides, proposed = np.zeros(8), np.zeros((8, 2)), np.zeros(8, bool), np.zeros(8), 0
    rounds, reviews, names = np.zeros(8), np.zeros(8), np.array(actions.NAMES["cyber"])
    for batch in turns("cyber", ["random", "random"]):
        ran, rounds, said = batch.ledger.round > rounds, batch.ledger.round.copy(), batch.ledger.actions[:, 0]
        restores += ran * np.char.startswith(names[batch.talk.done], "Restore").sum(axis=1)
        effort += ran[:, None] * (names[batch.talk.done] != "Monitor")
        reviews, overrides = reviews + asked, overrides + (asked & (said != actions.APPROVE) & (said != proposed))
        asked, proposed = batch.talk.phase == 1, batch.talk.intended[:, 1].copy()
    found = totals(batch)
    assert (found["effort"] == effort).all() and overrides.any()
    assert [found[name][:, 1].tolist() for name in ("restores", "reviews", "overrides")] == [
        count.tolist() for count in (restores, reviews, overrides)
    ]


def test_cage2():
    played, names = turns("cage2", ["random"]), np.array(actions.NAMES["cage2"])
    batch = next(played)
    restores = sum(np.char.startswith(names[batch.ledger.actions], "Restore") * 1 for _ in played)
    assert restores.any() and (totals(batch)["restores"] == restores).all()


def test_advice_that_is_always_taken_is_never_overridden():
    *_, taken = turns("advice", ["accept_advice", "random"])
    *_, ignored = turns("advice", ["ignore_advice", "heuristic"])
    log = taken.log()
    wrong = (log.advice >= 0) & (log.chance_of(log.advice) < log.chances.max(axis=2))
    assert (totals(taken)["wrong_advice_followed"][:, 0] == wrong.sum(axis=1)).all() and wrong.any()
    assert not totals(taken)["right_advice_overridden"].any() and totals(ignored)["right_advice_overridden"].any()


def test_they_are_counted_only_when_asked_for_in_time():
    batch = make_batch("kitchen", 1, seed=0)
    batch.reset()
    with pytest.raises(InputError, match="count_objectives"):
        batch.objectives()
    batch.step([[0, 0]])
    with pytest.raises(InputError, match="middle of an episode"):
        batch.count_objectives()


def test_an_ai_is_paid_for_the_other_seats_counts_and_results_give_the_peoples():
    *_, batch = turns("kitchen", ["idle", "heuristic"], horizon=100)
    work = totals(batch)["useful_work"]
    assert not work[:, 0].any() and work[:, 1].all()
    assert (beside(batch.objectives())[:, :, 1] == work[:, ::-1]).all()
    assert (of_people(batch, [1])["useful_work"] == work[:, 1]).all()
    assert (of_people(batch, [1])["useful_work_share"] == 1).all() and "useful_work_share" not in of_people(batch, [])
    ended = batch.objectives()
    batch.restart()
    assert (batch.last_objectives == ended).all()
