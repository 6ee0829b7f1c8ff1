import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from hcai_agents.ibl import IBL, Feature
from hcai_agents.phishing.learners import by_words, proxy_check
from hcai_bench import match
from hcai_envs import InputError, Team, make_batch
from hcai_envs.phishing import NO_EMAIL, Library
from support.inboxes import made_up_bank
from support.paths import ROOT

BANK = made_up_bank(crowd=np.random.default_rng(1).random(120))


def team_of(*partners, games=4, **options):
    options = {"emails": BANK, "horizon": 24, "seats": len(partners)} | options
    return Team(make_batch("phishing", games, seed=0, **options), partners)


def picks(tutor):
    """For each pick after the first: the library, the inbox before it, the unseen emails, their label, the pick."""
    team = team_of("idle", tutor, games=1)
    for _ in range(2):
        team.reset()
        while not team.batch.finished[0]:
            pool, inbox = team.batch.view("pool", 1), team.batch.view("inbox", 1)
            team.play_turn()
            if (label := pool.label[0]) >= 0 and (told := inbox.taught[0] != NO_EMAIL).any():
                unseen, picked = pool.emails[0, label, pool.unseen[0, label]], team.batch.view("inbox", 0).email[0]
                yield pool.bank, inbox.taught[0, told], unseen, label, picked


def test_the_ibl_tutor_picks_what_the_engine_predicts_worst():
    found = list(picks("ibl"))
    assert len(found) == 30
    for bank, taught, unseen, label, picked in found[::3]:
        features = [Feature("email", "cosine", size=8)]
        minds = IBL(1, len(unseen), features, decay=0, noise=0, temperature=1, mismatch_penalty=8, match_action=False)
        for email in taught:
            minds.populate(bank.embeddings[email], 0, 1.0 if bank.labels[email] == label else -1.0)
        rightness = minds.evaluate(bank.embeddings[unseen][None])[0]
        assert rightness[unseen == picked] == pytest.approx(rightness.min(), abs=1e-5)


def test_the_other_tutors_pick_the_hardest_and_the_least_covered():
    for bank, _, unseen, label, picked in picks("hardest"):
        assert picked == unseen[(1 - bank.crowd if label else bank.crowd)[unseen].argmax()]
    for bank, taught, unseen, _, picked in picks("heuristic"):
        assert picked == unseen[(bank.embeddings[unseen] @ bank.embeddings[taught].T).max(axis=1).argmin()]


@pytest.mark.parametrize("name", ["proxy", "no_prior", "error_driven"])
def test_learners_follow_their_formulas(name):
    team = team_of(name, games=1)
    team.play_episode(), team.reset()
    for _ in range(15):
        team.play_turn()
    inbox, bank = team.batch.view("inbox", 0), team.batch.options.emails.bank
    met = np.r_[inbox.known[0] if name != "no_prior" else [], inbox.taught[0, :11]].astype(int)
    if name == "error_driven":
        centred, weights = bank.embeddings - bank.embeddings.mean(axis=0), np.zeros(8)
        for email in met:
            weights += 10 * (bank.labels[email] - expit(weights @ centred[email])) * centred[email]
        expected = weights @ centred[inbox.email[0]]
    else:
        sharpness, slope = (20, 10) if name == "proxy" else (8, 4)
        weights = np.exp(sharpness * (bank.embeddings[met] @ bank.embeddings[inbox.email[0]] - 1))
        expected = slope * np.average(2 * bank.labels[met] - 1, weights=weights)
    assert team.partners[0].logits(inbox, np.ones(1, bool))[0] == pytest.approx(expected, abs=1e-3)


def test_emails_are_alike_by_their_words():
    library = by_words(Library(["Pay the fee", "pay THE fee!", "Lunch on Monday", "the lunch"], np.ones((4, 1))))
    same, unlike, a_little = library.cosines([0], [[1, 2, 3]], [True])[0]
    assert same == pytest.approx(1) and unlike == 0 and 0 < a_little < 0.5


@pytest.mark.parametrize("partners", [("ibl",), ("no_prior", "random"), ("heuristic", "idle")])
def test_those_who_begin_knowing_nothing_learn_from_feedback(partners):
    team = team_of(*partners, games=100)
    assert team.play_episode().mean() > 0.7 and abs(team.batch.measures()["pre"].mean() - 0.5) < 0.08


@pytest.mark.parametrize("adviser", ["heuristic", "ibl"])
def test_advice_is_good_and_is_taken(adviser):
    team = team_of("accept_advice", adviser, games=100, ai_role="adviser")
    assert (team.play_episode() == team.batch.measures()["advice_alone"]).all() and team.batch.ledger.score.mean() > 0.7


@pytest.mark.parametrize(
    ("partners", "options", "circular"),
    [
        (("proxy", "ibl"), {}, False),
        (("word_counts", "ibl"), {"known_emails": 0}, False),
        (("no_prior", "hardest"), {}, False),
        (("no_prior", "ibl"), {"ai_role": "adviser"}, False),
        (("no_prior", "ibl"), {}, True),
        (("ibl", "ibl"), {}, True),
        (("proxy", "ibl"), {"known_emails": 0}, True),
    ],
)
def test_a_tutor_with_the_learners_own_model_is_called_circular(partners, options, circular):
    assert any("circular" in caveat for caveat in team_of(*partners, **options).caveats) == circular


@pytest.mark.parametrize("partners", [("random",), ("idle", "hardest"), ("proxy", "ibl")])
def test_the_starter_emails_caveat_is_given_once_whoever_plays(partners):
    assert " ".join(team_of(*partners, emails="starter").caveats).count("model-written and model-labelled") == 1


@pytest.mark.parametrize(
    ("partners", "options", "message"),
    [
        (("hardest",), {}, "It is a tutor"),
        (("idle", "hardest"), {"emails": made_up_bank()}, "Nobody has judged"),
        (("ibl",), {"feedback": False}, "learns from feedback"),
        (("proxy", "heuristic"), {"ai_role": "adviser", "on_request": True}, "no model of asking"),
    ],
)
def test_refusals(partners, options, message):
    with pytest.raises(InputError, match=message):
        team_of(*partners, **options)


def test_proxys_check_is_true_of_the_starter_bank():
    lines = match("phishing", ["proxy"], 500, seed=1, seats=1)
    assert (lines.pre.mean(), lines.post.mean()) == pytest.approx(proxy_check().starter, abs=0.02)
    assert "cannot read written feedback" in team_of("proxy").checks[0]
    assert "nobody has compared" in team_of("proxy:slope=2").checks[0]


def test_proxy_scores_like_real_people_on_their_emails(shared):
    folder = shared / "data" / "phishing"
    script = runpy.run_path(ROOT / "scripts" / "check_phishing_learners.py")
    bank = script["styled_bank"](folder, pd.read_csv(folder / "judgements.csv.gz"))
    found = script["means"](match("phishing", ["proxy"], 500, seed=1, seats=1, emails=bank))
    assert found == pytest.approx(proxy_check().simulated, abs=0.02)
    assert found == pytest.approx(proxy_check().real, abs=0.04)


@pytest.mark.parametrize(("role", "is_advised"), [("tutor", False), ("adviser", True)])
def test_only_a_learner_who_gets_advice_is_said_to_borrow_a_way_of_taking_it(role, is_advised):
    team = Team(make_batch("phishing", 1, seed=0, ai_role=role), ["proxy", "heuristic"])
    assert ("way of taking advice" in " ".join(team.checks)) == is_advised
