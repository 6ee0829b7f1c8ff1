"""The card game beside the experiment that it copies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_envs import Partner, Team, make_batch
from hcai_envs.advice import RED
from hcai_envs.trials import PASS, encode_answer


class FollowsEvidence(Partner):
    view = "sight"

    def act(self, turn):
        return encode_answer(turn.obs.opinion, turn.obs.opinion_confidence)


def percent_red(option, confidence):
    return np.rint(100 * np.where(option == RED, confidence, 1 - confidence)).astype(int)


def played(games, **options):
    batch = make_batch("advice", games, seed=0, **options)
    Team(batch, [FollowsEvidence(), FollowsEvidence()]).play_episode()
    log = batch.log()
    columns = {
        "pile_reds": np.rint(65 * log.chances[..., RED]).astype(int),
        "reds_shown": np.rint(0.21 * percent_red(log.first, log.first_confidence)),
        "ai_percent": percent_red(log.own_advice, log.own_confidence),
        "drawn_red": log.truth,
    }
    return batch, pd.DataFrame({name: values.ravel() for name, values in columns.items()})


@pytest.fixture
def real(shared):
    return pd.read_csv(shared / "data/cards/trials.csv.gz").replace({"condition": {"against_pilot": "against"}})


def test_every_episode_meets_each_pile_once_and_the_forecaster_scores_731():
    batch, trials = played(50)
    assert (np.sort(batch.log().item) == np.arange(24)).all()
    assert trials.pile_reds.nunique() == 24
    assert batch.measures()["advice_alone"].round(3).tolist() == [0.731] * 50


def test_piles_and_forecasts_are_the_experiments(real):
    ours = played(1)[1]
    assert set(zip(ours.pile_reds, ours.ai_percent, strict=True)) == set(
        zip(real.pile_reds, real.ai_percent, strict=True)
    )


@pytest.mark.parametrize("condition", ["fair", "towards", "against", "realigned"])
def test_samples_are_like_the_experiments(real, condition):
    ours = played(3000, condition=condition)[1].groupby("pile_reds").reds_shown
    theirs = real[real.condition == condition].groupby("pile_reds").reds_shown
    errors = ours.mean() - theirs.mean()
    assert abs(errors.mean()) < 0.1
    assert errors.abs().mean() < 0.35
    assert ours.std().mean() == pytest.approx(theirs.std().mean(), abs=0.15)


def test_samples_follow_wallenius_and_the_card_is_drawn_fairly():
    for (reds, forecast), own in played(3000, condition="against")[1].groupby(["pile_reds", "ai_percent"]):
        sample = stats.nchypergeom_wallenius(65, reds, 21, 4 if forecast / 100 > reds / 65 else 1 / 4)
        assert own.reds_shown.mean() == pytest.approx(sample.mean(), abs=0.12)
        assert own.drawn_red.mean() == pytest.approx(reds / 65, abs=0.035)


@pytest.mark.parametrize(
    ("cards", "published"), [(3, 0.699), (5, 0.712), (9, 0.725), (15, 0.735), (21, 0.739), (41, 0.744)]
)
def test_an_ai_that_sees_more_cards_is_stronger(cards, published):
    batch, trials = played(3000, ai_cards=cards)
    assert batch.measures()["advice_alone"].mean() == pytest.approx(published, abs=0.003)
    assert trials.drop(columns="ai_percent").equals(played(3000)[1].drop(columns="ai_percent"))


def test_realigned_advice_is_what_people_were_shown(real):
    real = real[real.condition == "realigned"]
    batch = make_batch("advice", len(real), seed=0, condition="realigned")
    batch.reset()
    first = encode_answer(real.first_red, np.where(real.first_red, real.first_percent, 100 - real.first_percent) / 100)
    advice = encode_answer(real.ai_percent > 50, np.maximum(real.ai_percent, 100 - real.ai_percent) / 100)
    batch.step(np.column_stack([first, advice]))
    sight, log = batch.view("sight", 0), batch.log()
    assert np.array_equal(percent_red(sight.advice, sight.advice_confidence), real.shown_percent)
    assert np.array_equal(percent_red(log.own_advice[:, 0], log.own_confidence[:, 0]), real.ai_percent)


@pytest.mark.parametrize("options", [{}, {"condition": "realigned"}, {"on_request": True}, {"order": "advice_first"}])
def test_idle_beside_an_ai_is_that_ai(options):
    team = Team(make_batch("advice", 4, seed=0, **options), ["idle", FollowsEvidence()])
    assert team.play_episode().round(3).tolist() == [0.731] * 4


def test_the_scene_has_the_cards_of_the_evidence():
    batch = make_batch("advice", 30, seed=0)
    batch.reset()
    reds = [sum(batch.scene(row).cards) for row in range(30)]
    assert reds == batch.situation(0)["reds"].tolist() == pytest.approx(21 * batch.view("sight", 0).evidence[:, RED])
    assert len(batch.scene().cards) == 21
    assert batch.scene(seat=1).cards == ()


def test_any_text_is_drawn_and_stays_text():
    words = "\x1b[31m<b>=1+1</b>\x00\t" + "long" * 200 + " word\n" * 1500
    fields = {"text": words, "options": ["\x00", *["x" * 1000] * 9], "truth": 1, "ai_answer": 0, "explanation": words}
    batch = make_batch("advice", 1, items=[fields])
    batch.reset()
    batch.step([[PASS, encode_answer(0, 1)]])
    batch.step([[PASS, PASS]])
    assert batch.text().splitlines()[1].startswith("<b>=1+1</b>\tlong")
    assert batch.picture().shape == (512, 800, 3)
