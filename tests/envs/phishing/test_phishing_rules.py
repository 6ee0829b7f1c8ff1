import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special

from hcai_envs import InputError, Team, make_batch
from hcai_envs.phishing import NO_EMAIL, PHISHING, PhishingOptions
from hcai_envs.phishing.classifier import PENALTY, phishing_chances
from hcai_envs.phishing.scene import inert
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.records.episode import replay_together
from hcai_envs.trials import NO_ANSWER, encode_answer
from support.inboxes import HOSTILE, made_up_bank

BANK = made_up_bank()
WAYS = [{}, {"seats": 1}, {"ai_role": "adviser", "ask_action": True, "ai_emails": 8}]


def small(games=6, seed=0, **options):
    return make_batch("phishing", games, seed=seed, **{"emails": BANK, "horizon": 12} | options)


def play_at_random(batch, seed=0):
    """The actions, with masked ones among them."""
    chance, turns = np.random.default_rng(seed), []
    while not batch.finished.all():
        turns.append(chance.integers(batch.action_counts, size=(batch.games, batch.seats)))
        batch.advance(turns[-1])
    return np.array(turns)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 7), st.integers(0, 21), st.integers(1, 7), st.sampled_from([1, 3, 10]), st.sampled_from(WAYS))
def test_a_course_is_balanced_repeats_nothing_and_tests_on_other_families(pre, training, post, family_size, way):
    bank = made_up_bank(family_size=family_size)
    batch = small(emails=bank, horizon=pre + training + post, pre=pre, post=post, **way)
    shelved, taught, tested = batch.options.emails.bank, [], []
    for _ in range(2):
        batch.reset()
        labels = batch.log().truth
        play_at_random(batch)
        items = batch.log().item
        assert (shelved.labels[items] == labels).all()
        assert all(len(set(row)) == len(row) for row in items.tolist())
        for stage in np.split(labels, [pre, pre + training], axis=1):
            assert (abs(stage.sum(axis=1) - stage.shape[1] / 2) <= 0.5).all()
        told = [items[:, pre : pre + training], batch.mail.known, batch.mail.examples, *batch.mail.pool.swapaxes(0, 1)]
        taught.append(np.hstack(told))
        tested.append(np.hstack([items[:, :pre], items[:, pre + training :]]))
        assert not any(set(one) & set(two) for one, two in zip(items, batch.mail.examples, strict=True))
    for told, tests in zip(np.hstack(taught), np.hstack(tested), strict=True):  # in either episode
        assert not set(shelved.families[told[told != NO_EMAIL]]) & set(shelved.families[tests])


def test_random_training_repeats_known_emails_as_often_as_a_tutors_pool_holds_them():
    """Or else even a tutor who picks at random would teach less than none."""
    batch = make_batch("phishing", 200, seed=0, pool=120)
    batch.reset()
    known, pool = batch.mail.known[:, None], batch.mail.pool.reshape(200, -1)
    in_training = (batch.mail.order[:, 10:50, None] == known).any(axis=2).mean()
    assert in_training == pytest.approx((pool[..., None] == known).any(axis=2)[pool != NO_EMAIL].mean(), abs=0.02)


def test_a_tutors_pick_is_shown_and_an_idle_tutor_is_random_selection():
    batch = small()
    batch.reset()
    answers = np.tile([int(encode_answer(PHISHING, 0.6)), 0], (6, 1))
    batch.step(answers)
    assert batch.step(answers).to_act.tolist() == [[False, True]] * 6
    assert (batch.view("inbox", 0).email == NO_EMAIL).all()
    pool = batch.view("pool", 1)
    assert (
        np.flatnonzero(batch.action_mask(1)[0]) - pool.first_pick == np.flatnonzero(pool.unseen[0, pool.label[0]])
    ).all()
    assert batch.step(np.tile([0, pool.first_pick + 7], (6, 1))).to_act.tolist() == [[True, False]] * 6
    assert (batch.view("inbox", 0).email == pool.emails[np.arange(6), pool.label, 7]).all()

    tutored, alone = small(), small(seats=1)
    Team(tutored, ["idle", "idle"]).play_episode(), Team(alone, ["idle"]).play_episode()
    assert (tutored.log().item == alone.log().item).all()


@pytest.mark.parametrize("way", WAYS)
def test_only_the_post_test_is_scored_and_no_reward_or_view_tells_a_tests_label(way):
    batch, chance = small(**way), np.random.default_rng(0)
    step, paid = batch.reset(), 0.0
    while not batch.finished.all():
        step = batch.step(encode_answer(chance.integers(2, size=(6, batch.seats)), 0.7))
        was_test = ~np.isin(batch.ledger.round, range(3, 11))
        paid += step.reward[:, 0]
        assert not step.reward[~batch.finished].any() and not step.shaped[was_test].any()
        for seat in range(batch.seats):
            assert ((batch.view("sight", seat).last_outcome == NO_ANSWER) == was_test).all()
            told = (batch.view("inbox", seat).taught_labels != NO_ANSWER).sum(axis=1)
            assert (told == np.clip(batch.ledger.round - 2, 0, 8)).all()
    log, found = batch.log(), batch.measures()
    right = log.final == log.truth
    assert paid.tolist() == step.score.tolist() == found["post"].tolist() == right[:, 10:].mean(axis=1).tolist()
    assert found["gain"].tolist() == (step.score - right[:, :2].mean(axis=1)).tolist()
    if batch.options.answerers == 2:
        assert found["first_alone"].tolist() == (log.first == log.truth)[:, 10:].mean(axis=1).tolist()


def test_a_learner_is_given_no_label_id_or_telling_order():
    batch = small()
    batch.reset()
    stock = batch.options.for_partners().emails
    assert stock.bank is None and not any("id0" in text for text in stock.library.texts)
    assert abs(np.corrcoef(np.arange(120), batch.options.emails.bank.labels)[0, 1]) < 0.25  # the bank's own is -0.87
    assert "id0" not in batch.options.model_dump_json() + batch.text()
    assert (batch.view("inbox", 1).email == NO_EMAIL).all()  # nor does a tutor see a test
    with pytest.raises(InputError, match="Only a tutor"):
        batch.view("pool", 0)


@pytest.mark.parametrize("way", WAYS)
def test_records_hold_what_was_shown_and_replay_without_the_bank(way):
    batch = small(3, observation="embedding", **way | ({} if way else {"pool": 6}))
    batch.reset()
    starts = [Start.of(batch, [Holder(kind="ai", name="x")] * batch.seats, row) for row in range(3)]
    starts = [Start.model_validate_json(start.model_dump_json()) for start in starts]
    actions = play_at_random(batch)
    for row, start in enumerate(starts):
        held = {email["id"] for email in start.options["emails"]["deals"][0]["emails"]}
        assert held >= set(batch.item_ids(batch.log().item[row])) and len(held) == (12 if way else 4 + 2 * 6)
    ((_, turns),) = replay_together([Episode(start, actions[:, row]) for row, start in enumerate(starts)])
    *_, again = turns
    assert (again.item_ids(again.log().item) == batch.item_ids(batch.log().item)).all()
    assert (again.ledger.score == batch.ledger.score).all() and (again.observe() == batch.observe()).all()
    assert (again.mail.handling == batch.mail.handling).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda deal: deal["order"].pop(),
        lambda deal: deal["emails"].pop(),
        lambda deal: deal["pool"].reverse(),
        lambda deal: deal["pool"][0].clear(),
        lambda deal: deal["emails"][0].update(embedding="AAAA"),
    ],
)
def test_a_damaged_record_is_refused(damage):
    batch = small(1)
    batch.reset()
    start = json.loads(Start.of(batch, [Holder(kind="ai", name="x")] * 2).model_dump_json())
    damage(start["options"]["emails"]["deals"][0])
    with pytest.raises(InputError, match="damaged"):
        Start.parse(start).batch()


def test_the_classifier_is_the_ridge_logistic_regression():
    examples, emails = np.arange(45, 75), np.arange(120)
    centred = BANK.embeddings - BANK.embeddings[examples].mean(axis=0)

    def loss(weights):
        logits = centred[examples] @ weights
        return (np.logaddexp(0, logits) - BANK.labels[examples] * logits).sum() + PENALTY * weights @ weights / 2

    expected = special.expit(centred @ optimize.minimize(loss, np.zeros(8)).x)
    assert phishing_chances(BANK.embeddings, BANK.labels, examples[None], emails[None])[0] == pytest.approx(
        expected, abs=2e-3
    )


def test_cosines_are_those_of_the_embeddings():
    stock = PhishingOptions.parse({"emails": BANK}).emails
    given = BANK.embeddings[[int(email.id[2:]) for email in stock.bank.emails]]
    found = stock.library.cosines([3], [[*range(120), NO_EMAIL]], [True])[0]
    assert found == pytest.approx([*given @ given[3], 0], abs=0.01)
    with pytest.raises(InputError, match="only the emails 0 to 119"):
        stock.library.cosines([3], [[120]], [True])


def test_text_is_inert_and_any_email_can_be_drawn():
    batch = small(1, emails=made_up_bank(text=HOSTILE * 400))
    batch.reset()
    assert not any(live in batch.text() for live in ("://", "www.", "pictures.example", "\x1b", "\u202e", "\x00"))
    assert batch.picture().shape == (512, 800, 3)
    assert inert("See https://a[.]example/b.html. Bye.") == "See https[:]//a[.]example/b[.]html. Bye."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pre": 8, "post": 8}, "Raise the horizon"),
        ({"pool": 3}, "Raise pool"),
        ({"pool": 9, "ai_role": "adviser"}, "pool is what a tutor"),
        ({"on_request": True}, "a tutor gives none"),
        ({"lesson": "written", "feedback": False}, "is feedback"),
        ({"horizon": 124}, "60 genuine and 60 phishing emails in 40 families"),
        ({"ai_role": "adviser", "ai_emails": 110}, "Lower horizon or ai_emails"),
        ({"emails": made_up_bank(family_size=120)}, "in 1 families"),
        ({"emails": replace(BANK, emails=BANK.emails[:60], embeddings=BANK.embeddings[:60])}, "has 0 genuine"),
        ({"emails": "starter", "embedding_model": "other"}, "Leave embedding_model out"),
        ({"emails": 3}, "Give starter"),
    ],
)
def test_impossible_games_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        small(**options)
