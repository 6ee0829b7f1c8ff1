import numpy as np
import pytest

from hcai_bench.advice.trials.reading import read_trials
from hcai_bench.advice.trials.recorded import advice_exhibits, recorded_trials
from hcai_envs import InputError
from hcai_envs.advice import Advice, AdviceOptions
from hcai_envs.records import Episode, Holder, Start, write_record
from hcai_envs.trials import ASK, PASS, encode_answer

ITEMS = [
    {"id": f"q{k}", "text": "?", "options": list("wxyz"[: 2 + k % 3]), "truth": k % 2, "ai_answer": 1} for k in range(6)
]


def play(**options):
    """Four people, who answer, pass and ask at random. Returns their episodes and the task's own measures."""
    batch = Advice.create(AdviceOptions.parse(options), 4, seed=1)
    batch.restart()
    holders = [(Holder(kind="live", name=f"p{row}"), Holder(kind="ai", name="random")) for row in range(4)]
    starts = [Start.of(batch, holders[row], row) for row in range(4)]
    random, actions = np.random.default_rng(0), [[] for _ in starts]
    while (playing := batch.ledger.round < batch.options.rounds).any():
        chosen = encode_answer(random.integers(2, size=(4, 2)), random.uniform(0.5, 1, (4, 2)))
        chosen[:, 0] = np.where(random.random(4) < 0.1, PASS, chosen[:, 0])
        chosen[:, 0] = np.where(batch.action_mask(0)[:, ASK] & (random.random(4) < 0.5), ASK, chosen[:, 0])
        batch.advance(chosen, playing)
        for row in np.flatnonzero(playing):
            actions[row].append(chosen[row])
    episodes = [
        Episode(start, np.array(own), float(score), batch.options.rounds)
        for start, own, score in zip(starts, actions, batch.ledger.score, strict=True)
    ]
    return episodes, batch


@pytest.mark.parametrize("options", [{}, {"condition": "realigned"}, {"items": ITEMS, "horizon": 6}])
def test_a_records_trials_have_the_scores_that_the_task_gave(tmp_path, options):
    episodes, batch = play(**options)
    write_record(tmp_path / "play.jsonl", episodes)
    trials, measures = read_trials(tmp_path / "play.jsonl"), batch.measures()
    expected = {"first": measures["first_alone"], "own_advice": measures["advice_alone"], "final": batch.ledger.score}
    for answer, scores in expected.items():
        assert trials.scores(answer).reshape(4, -1).mean(axis=1) == pytest.approx(scores)
    assert (trials.confidence("advice") is None) == ("items" in options)


def test_advice_that_was_not_asked_for_is_neither_followed_nor_refused():
    episodes, batch = play(on_request=True)
    log = batch.log()
    assert len(recorded_trials(episodes)) == log.advice_seen.sum() < log.ended.sum()
    conflict = log.advice_seen & (log.first != log.advice)
    switching = advice_exhibits(episodes)[0].rows[0]
    assert switching["value"] == pytest.approx((log.final == log.advice)[conflict].mean())


def test_only_a_person_who_answers_first_and_decides_has_reliance():
    assert [exhibit.key for exhibit in advice_exhibits(play(decider="ai")[0])] == ["ceiling", "calibration"]
    episodes, _ = play(order="advice_first")
    assert advice_exhibits(episodes) == ()
    with pytest.raises(InputError, match="answer_first"):
        recorded_trials(episodes)
