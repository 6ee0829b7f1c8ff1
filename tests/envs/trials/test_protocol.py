"""The turns of a trial, in every way of working: against a plain model of the rules, and for leaks."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_envs import InputError, Team, make_batch
from hcai_envs.advice import AdviceOptions
from hcai_envs.trials import AI, ASK, NO_ANSWER, PASS, PERSON, decode_answer, encode_answer
from support.banks import bank, item

BANK, TRIALS = bank(9), 3
TEAMS = [
    *({"order": order, "on_request": asks} for order in ("answer_first", "advice_first") for asks in (False, True)),
    {"decider": "ai"},
    {"seats": 1},
]
ITEMS = [{"items": BANK}, {"condition": "against"}, {"ai_cards": 4}]
SWITCHES = dict.fromkeys(("show_confidence", "show_explanation", "feedback"), st.booleans())
games = st.builds(
    lambda *parts: {"horizon": TRIALS} | parts[0] | parts[1] | parts[2],
    *(st.sampled_from(TEAMS), st.sampled_from(ITEMS), st.fixed_dictionaries(SWITCHES)),
)
seeds = st.integers(0, 2**32)
quickly = settings(max_examples=60, deadline=None, derandomize=True)


def any_actions(batch, rng):
    """Masked ones too, with `pass` and `ask` often."""
    shape = batch.games, batch.seats
    return np.where(rng.random(shape) < 0.4, rng.integers(2, size=shape), rng.integers(batch.action_counts, size=shape))


def started(options, seed, count=1):
    batch = make_batch("advice", count, seed=seed, **options)
    batch.reset()
    return batch


def all_seen(batch, seat):
    arrays = *batch.view("sight", seat), batch.view("features", seat), batch.action_mask(seat)
    ledger = batch.ledger
    news = ledger.reward[:, seat], ledger.shaped[:, seat], ledger.score, ledger.to_act
    return [array.tobytes() for array in (*arrays, *news)], batch.scene(0, seat), batch.text(0, seat)


@given(st.integers(0, 9), st.integers(0, 100))
def test_an_answer_survives_encoding(option, percent):
    assert decode_answer(encode_answer(option, percent / 100)) == (option, percent / 100)


def test_codes():
    assert encode_answer([NO_ANSWER, 0, 1], [np.nan, 0, 0.7]).tolist() == [PASS, 2, 173]
    assert make_batch("advice", 1).action_names[0][173] == "red 70%"
    assert decode_answer([PASS, ASK])[0].tolist() == [NO_ANSWER] * 2
    for confidence in (70, -0.1, np.nan):
        with pytest.raises(InputError, match="from 0 to 1"):
            encode_answer(1, confidence)


@quickly
@given(games, seeds)
def test_play_follows_a_plain_model_of_the_rules(options, seed):
    batch, rng = started(options, seed), np.random.default_rng(seed)
    way, log, scores = batch.options, batch.log(), []

    def turn(seats):
        assert np.flatnonzero(batch.ledger.to_act[0]).tolist() == seats
        actions = any_actions(batch, rng)
        batch.step(actions)
        return {seat: actions[0, seat] for seat in seats}

    for chances, count in zip(log.chances[0], log.option_count[0], strict=True):
        worth = {2 + 101 * option + percent: chances[option] for option in range(count) for percent in range(101)}
        if way.seats == 1:
            scores.append([worth.get(turn([0])[0], 1 / count)])
            continue
        answers = turn([0, 1] if way.order == "answer_first" else [1])
        first, advice = (worth.get(answers.get(seat), 1 / count) for seat in (0, 1))
        decider = int(way.decider == "ai")
        final = turn([decider])[decider]
        if final == ASK and way.on_request:
            final = turn([0])[0]
        scores.append([worth.get(final, first if decider else advice), first, advice])
    assert batch.finished.all()
    means = np.mean(scores, axis=0)
    assert batch.ledger.score[0] == pytest.approx(means[0])
    expected = dict(zip(("human", "ai"), means[1:], strict=False))
    if way.order == "advice_first":
        assert np.isnan(batch.measures()["first_alone"][0])
        del expected["human"]
    assert {role: batch.measures()[name][0] for role, name in way.held_baselines().items()} == pytest.approx(expected)


@quickly
@given(games, seeds)
def test_a_masked_action_is_a_pass(options, seed):
    batch, twin, rng = started(options, seed, 8), started(options, seed, 8), np.random.default_rng(seed)
    while not batch.finished.all():
        actions = any_actions(batch, rng)
        allowed = np.array([batch.action_mask(seat)[np.arange(8), actions[:, seat]] for seat in range(batch.seats)])
        batch.step(actions)
        twin.step(np.where(allowed.T, actions, PASS))
        assert all(np.array_equal(*pair) for pair in zip(batch.state, twin.state, strict=True))


def with_other_secrets(batch, seat, rng):
    """A copy in which all that this seat may not know is different."""
    twin = copy.deepcopy(batch)
    state, way, now = twin.state, twin.options, twin.state.trial[0]
    counts = twin.table.option_count[state.item[0]]
    twin.table = twin.table._replace(chances=rng.random(twin.table.chances.shape))
    told = now if way.feedback else 0
    state.outcome[0, told:] = rng.integers(counts[told:])
    if way.bank is None:
        state.item[:] = rng.integers(24, size=TRIALS)
    state.opinion[0, now + 1 :], state.strength[0, now + 1 :] = 0, 0.5

    def other_answer():
        return encode_answer(rng.integers(counts[now]), rng.random())

    sees_advice = seat == PERSON and state.seen[0, now]
    state.strength[0, :, 1 - seat] = rng.random(TRIALS)
    if not (sees_advice and way.explanation_shown):  # an explanation is of the AI's own answer
        state.opinion[0, :, 1 - seat] = rng.integers(counts)
    if seat == AI:
        state.shown[0, now] = other_answer()
        if way.decider == "person":
            state.first[0, now] = other_answer()
    else:
        state.advice[0, now] = other_answer()
        if not sees_advice:
            state.shown[0, now] = other_answer()
        elif not way.show_confidence:
            state.shown[0, now] = encode_answer(decode_answer(state.shown[0, now])[0], rng.random())
    return twin


@quickly
@given(games, seeds)
def test_no_seat_sees_a_secret(options, seed):
    batch, rng = started(options, seed), np.random.default_rng(seed)
    asked = False
    while not batch.finished.all():
        sight, way = batch.view("sight", PERSON), batch.options
        hidden = not sight.deciding[0] or way.decider == "ai" or (way.on_request and not asked)
        assert batch.state.seen[0, sight.trial[0]] == (not hidden)
        assert not batch.scene().explanation or (way.show_explanation and not hidden)
        for seat in range(batch.seats):
            assert all_seen(with_other_secrets(batch, seat, rng), seat) == all_seen(batch, seat)
        actions = any_actions(batch, rng)
        asked = sight.can_ask[0] and actions[0, PERSON] == ASK
        batch.step(actions)


@quickly
@given(games, seeds)
def test_rewards_tell_no_more_than_the_feedback(options, seed):
    batch, rng = started(options, seed), np.random.default_rng(seed)
    twin = copy.deepcopy(batch)
    twin.table = twin.table._replace(chances=rng.random(twin.table.chances.shape))
    while not (step := batch.step(actions := any_actions(batch, rng))).terminated[0]:
        assert np.array_equal(step.reward, twin.step(actions).reward)
        assert options["feedback"] or not step.reward.any()


def test_two_banks_that_differ_only_in_secrets_look_alike():
    secrets = {"truth": 1, "ai_answer": 0, "ai_confidence": 0.9, "explanation": "Other.", "people_accuracy": 0.2}
    batches = [started({"items": [item(0, **own)], "on_request": True}, 0) for own in ({}, secrets | {"id": "B"})]
    for batch in batches:
        batch.step([[PASS, encode_answer(batch.view("sight", AI).opinion[0], 0.5)]])
    assert batches[0].scene() == batches[1].scene()
    assert np.array_equal(batches[0].picture(), batches[1].picture())
    told = [Team(batch, ["idle"] * 2).partners[0].seat.options for batch in batches]
    assert not len(told[0].bank.items)
    assert told[0].model_dump(exclude={"items"}) == told[1].model_dump(exclude={"items"})
    assert {key for key, value in told[0].bank if value != dict(told[1].bank)[key]} == {"digest"}


def test_what_is_shown_once_it_is_asked_for():
    batch = started({"items": [item(1)], "on_request": True}, 0)
    batch.step([encode_answer([2, 1], [0.4, 0.8])])
    assert batch.text().splitlines()[-2:] == ["First answer: C, 40% sure", "Advice: on request"]
    batch.step([[ASK, PASS]])
    assert batch.text().splitlines()[-2:] == ["Advice: B, 80% sure", "The AI explains: Reason 1."]
    batch.step([[PASS, PASS]])
    assert batch.text().splitlines()[-1] == "Correct. The answer: Option 1.1"
    ended = {name: values[0] for name, values in batch.situation(0).items() if "confidence" not in name}
    assert [ended[f"ended_{name}"] for name in ("item", "first", "advice", "final", "truth")] == ["q1", *"CBBB"]


def test_an_explanation_comes_only_with_the_answer_that_it_explains():
    batch = started({"items": [item(1)]}, 0, 2)
    batch.step(encode_answer([[0, 1], [0, 2]], 0.5))
    assert batch.view("sight", PERSON).explained.tolist() == [True, False]


def test_an_ai_with_no_confidence_shows_none():
    batch = started({"items": [item(1, ai_confidence=None)]}, 0)
    batch.step([encode_answer([0, 1], 0.9)])
    assert batch.scene().advice == batch.scene(0, AI).opinion == (1, None)


def test_the_trial_that_ended_can_be_shown_again():
    batch = started({}, 0)
    batch.step([encode_answer([0, 1], 0.9)])
    before = batch.scene()
    batch.step([[PASS, PASS]])
    after = batch.scene(ended=True)
    assert (after.trial, after.cards, after.advice, after.over) == (0, before.cards, before.advice, True)
    assert after.result == batch.scene().result
    assert after.result.truth == after.options[batch.log().truth[0, 0]]


def test_reliance():
    batch = started({"items": [item(1)], "horizon": 6}, 0)  # option 1 is right
    for first, advice, final in [(1, 1, 1), (1, 0, 0), (1, 2, 1), (0, 1, 1), (0, 1, 1), (2, 1, 2)]:
        batch.step([encode_answer([first, advice], 0.5)])
        batch.step([[encode_answer(final, 0.8), PASS]])
    expected = {"first_alone": 3 / 6, "advice_alone": 4 / 6, "agreement": 4 / 6, "switch_rate": 3 / 5}
    expected |= {"over_reliance": 1 / 2, "under_reliance": 1 / 3, "asked": np.nan, "confidence": 0.8}
    assert {name: values[0] for name, values in batch.measures().items()} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("options", "accuracy"), [({}, 0.6), ({"people_accuracy": 0.1}, 0.1)])
def test_a_hunch_is_right_as_often_as_people_are(options, accuracy):
    batch = started({"items": BANK} | options, 0, 20_000)
    sight = batch.view("sight", PERSON)
    assert (sight.opinion == batch.log().truth[:, 0]).mean() == pytest.approx(accuracy, abs=0.01)
    assert np.allclose(sight.evidence.sum(axis=1), 1)


def test_outcomes_follow_an_items_chances():
    log = started({"items": [item(1, truth=None, chances=[0.2, 0, 0.8])]}, 0, 20_000).log()
    assert np.bincount(log.truth[:, 0]) / 20_000 == pytest.approx([0.2, 0, 0.8], abs=0.01)


@pytest.mark.parametrize("items", ITEMS)
def test_a_player_alone_keeps_its_evidence(items):
    team = AdviceOptions(**items, on_request=True)
    alone = [(PERSON, team.solo(0)), (AI, team.solo(1)), (AI, team.solo(1).solo(0))]
    for seat, options in [*alone, (AI, AdviceOptions(**items, seats=1).for_ai_alone())]:
        own = started(dict(options), 3, 50).view("sight", 0).evidence
        assert np.array_equal(own, started(dict(team), 3, 50).view("sight", seat).evidence)


@pytest.mark.parametrize(
    "options",
    [
        {"decider": "ai", "on_request": True},
        {"decider": "ai", "order": "advice_first"},
        {"evidence": "ai"},
        {"condition": "realigned", "order": "advice_first"},
        {"condition": "realigned", "ai_cards": 5},
        {"people_accuracy": 0.5},
        {"items": BANK, "condition": "against"},
        {"items": BANK, "ai_cards": 5},
    ],
)
def test_options_that_would_do_nothing_are_refused(options):
    with pytest.raises(InputError, match=r"Leave \w+ out"):
        AdviceOptions.parse(options)
