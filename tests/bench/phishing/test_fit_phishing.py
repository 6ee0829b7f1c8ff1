import json
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from hcai_agents.models.fitter import fit_models
from hcai_agents.phishing.fitted import shipped_fits
from hcai_agents.phishing.fitted_learner import Acquaintance, FittedLearner
from hcai_agents.phishing.judgements import Emails, Judgements
from hcai_agents.phishing.models import MODELS
from hcai_bench.data.sets import find_data_set
from hcai_bench.phishing import pooling
from hcai_bench.phishing.banks import read_emails
from hcai_bench.phishing.choices import read_choices
from hcai_bench.phishing.figures import pooled
from hcai_bench.phishing.fit import held_out_people
from hcai_envs import InputError, Team, make_batch
from hcai_envs.phishing import starter_bank
from hcai_envs.records import Episode, Holder, Start, write_record
from hcai_envs.trials import encode_answer
from support.data_sets import made_up_authors
from support.judgements import made_up_choices, made_up_emails, stand_in_encoder, write_lab

STARTER = Emails(starter_bank(), starter_bank().families)
READ = ["participant", "phase", "place", "said_phishing", "confidence"]


@pytest.fixture(autouse=True)
def _few_draws(monkeypatch):
    monkeypatch.setattr(pooling, "DRAWS", 1)
    monkeypatch.setattr(pooling, "RESAMPLES", 200)


def test_a_labs_folder_is_fitted_and_plays(hcai):
    choices = made_up_choices()
    write_lab(Path("lab"), choices)
    found = json.loads(hcai("fit", "phishing", "lab/judgements.csv.gz", "--json", "--out", "fits"))
    names = ["crowd_habits", "crowd", "ibl", "ibl_answers", "true_label", "majority"]
    assert [row["model"] for row in found["held_out_people"]] == names
    right = choices.said_phishing == choices.attrs["emails"].bank.labels[choices.place]
    label = found["held_out_people"][4]
    assert (label["agreement"], label["ranking_auc"]) == pytest.approx((right[choices.phase != "pre"].mean(), 0.5))
    assert label["agreement_with_pretest"] == pytest.approx(right.mean()) == found["pooled"][-1]["people"]
    assert found["ci"][0] < found["rho"] < found["ci"][1] and "nobody saw" in " ".join(found["caveats"])
    assert Path("fits/pooled.png").is_file()
    team = Team(make_batch("phishing", 200, seed=0, seats=1, emails="lab", horizon=12), ["fits"])
    assert team.play_episode().mean() == pytest.approx(right.mean(), abs=0.08)
    with pytest.raises(InputError, match="same embedding model"):
        Team(make_batch("phishing", 1, seats=1), ["fits"])


def test_a_model_that_needs_the_label_cannot_play(hcai):
    write_lab(Path("lab"), made_up_choices(emails=made_up_emails(8)))
    printed = hcai("fit", "phishing", "lab", "--model", "ibl_answers_label", "--out", "fits")
    assert "cannot be a partner" in printed and "Nobody is pooled" in printed
    with pytest.raises(InputError, match="must be told"):
        Team(make_batch("phishing", 1, seats=1), ["fits"])


@pytest.mark.parametrize("name", ["crowd_habits", "ibl", "ibl_answers_crowd"])
def test_a_fitted_learner_answers_with_its_models_chances(name):
    [model], fitted = MODELS.named([name]), Judgements.of(made_up_choices(emails=STARTER))
    weights = {"intercept": 0.2} | dict(zip(model.signal_names, (1.5, 2, 3), strict=False))
    learner = FittedLearner(weights, 5, model.memory, Acquaintance.of(fitted) if "crowd" in weights else None)
    batch = make_batch("phishing", 3, seed=0, seats=1, horizon=18)
    Team(batch, [learner]).play_episode()
    log, places = batch.log(), {email.id: place for place, email in enumerate(STARTER.bank.emails)}
    played = {
        "person": np.repeat([100, 101, 102], 18),
        "email": np.array([places[one] for one in batch.item_ids(log.item).ravel()]),
        "said": log.first.ravel() == 1,
        "phase": np.tile(np.repeat(["pre", "train", "post"], [3, 12, 3]), 3),
    }
    both = replace(fitted, **{key: np.r_[getattr(fitted, key), own] for key, own in played.items()})
    logits = model.logits(pd.DataFrame([weights]), both, both.person >= 100)
    chance = 1 / (1 + np.exp(np.where(played["said"], -logits, logits)))
    assert log.first_confidence.ravel() == pytest.approx(np.maximum(chance, 0.5), abs=0.015)


def test_every_way_of_giving_a_table_gives_the_same_judgements(tmp_path, monkeypatch):
    stand_in_encoder(monkeypatch)
    choices = made_up_choices()
    table = write_lab(tmp_path / "lab", choices)
    afresh = table.assign(trial=table.groupby(["person", "phase"]).cumcount()).sample(frac=1, random_state=0)
    afresh["said_phishing"] = afresh.said_phishing.map({True: "Phishing", False: "legitimate"})
    afresh.rename(columns={"person": "Who", "said_phishing": "Response"}).to_excel(tmp_path / "other.xlsx")
    table.merge(pd.read_csv(tmp_path / "lab/emails.csv.gz")).to_csv(tmp_path / "whole.csv")
    other = read_choices(tmp_path / "other.xlsx", str(tmp_path / "lab"), unit_column="Who")
    for read in (read_choices(tmp_path / "lab"), other, read_choices(tmp_path / "whole.csv")):
        ids = np.array([int(email.id[1:]) for email in read.attrs["emails"].bank.emails])
        ordered = [
            one.sort_values("participant", kind="stable") for one in (read.assign(place=ids[read.place]), choices)
        ]
        assert ordered[0][READ].to_numpy().tolist() == ordered[1][READ].to_numpy().tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(email="nowhere"), "Line 2: email is 'nowhere'. No email of lab"),
        (lambda table: table.assign(said_phishing="maybe"), "Write 1 or 0"),
        (lambda table: table.assign(said_phishing="NA"), "No row has an answer"),
        (lambda table: table.assign(phase="warm-up"), "Write pre, train or post"),
        (lambda table: table.assign(trial=1), "that trial twice"),
        (lambda table: table.drop(columns="person"), "--unit-column"),
        (lambda table: pd.concat([table] * 51).drop(columns="trial"), "at most 1,000 can be traced"),
    ],
)
def test_a_bad_table_of_judgements_is_refused(tmp_path, change, message):
    table = write_lab(tmp_path / "lab", made_up_choices(2))
    change(table).to_csv(tmp_path / "lab/bad.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_choices(tmp_path / "lab/bad.csv")


def test_judgements_without_emails_say_where_to_put_them(tmp_path):
    (tmp_path / "a.csv").write_text("person,email,said_phishing\na,e001,1\na,e002,\nb,e002,0\n")
    with pytest.raises(InputError, match="--emails"):
        read_choices(tmp_path / "a.csv")
    choices = read_choices(tmp_path / "a.csv", "starter")
    assert choices.place.tolist() == [0, 1] and "Left out 1 row" in choices.attrs["caveats"][0]


def recorded(path, **options):
    batch, random = make_batch("phishing", 3, seed=1, horizon=12, **options), np.random.default_rng(0)
    batch.restart()
    seats = batch.options.seats
    holders = [(Holder(kind="live", name=f"p{row}"), Holder(kind="ai", name="random"))[:seats] for row in range(3)]
    starts, actions = [Start.of(batch, holders[row], row) for row in range(3)], []
    while (playing := batch.ledger.round < 12).any():
        actions.append(encode_answer(random.integers(2, size=(3, seats)), random.uniform(0.5, 1, (3, seats))))
        batch.advance(actions[-1], playing)
    episodes = [Episode(starts[row], np.array(actions)[:, row], float(batch.ledger.score[row]), 12) for row in range(3)]
    write_record(path, episodes)
    return batch


@pytest.mark.parametrize("options", [{"seats": 1}, {}, {"ai_role": "adviser", "feedback": False}])
def test_records_give_the_answers_that_came_before_any_advice(tmp_path, options):
    batch = recorded(tmp_path / "play.jsonl", **options)
    choices, log = read_choices(tmp_path / "play.jsonl"), batch.log()
    bank = choices.attrs["emails"].bank
    assert [bank.emails[place].body for place in choices.place] == [
        batch.email(r, t).body for r in range(3) for t in range(12)
    ]
    assert choices.said_phishing.tolist() == (log.first == 1).ravel().tolist()
    assert (choices.phase == "train").sum() == (24 if batch.options.feedback else 0)
    assert choices.participant.nunique() == 3 and len(fit_models(MODELS, choices, ["crowd_habits"]).comparison()) == 3


def test_records_of_advice_first_are_refused(tmp_path):
    recorded(tmp_path / "play.jsonl", ai_role="adviser", order="advice_first")
    with pytest.raises(InputError, match="before seeing any advice"):
        read_choices(tmp_path / "play.jsonl")


def pooled_rows(choices):
    return pooling.pooled_rho(choices, MODELS.held_out.folds(choices))


def test_a_classifier_gains_nothing_from_an_emails_own_family():
    """Each family's four emails are the same, and say nothing of the label."""
    emails = made_up_emails(240)
    family = np.arange(240) // 8 * 2 + np.arange(240) // 2 % 2
    letters = tuple(
        e.model_copy(update={"family": str(own)}) for e, own in zip(emails.bank.emails, family, strict=True)
    )
    bank = replace(emails.bank, emails=letters, embeddings=np.random.default_rng(0).normal(size=(60, 100))[family])
    by_family, by_email = pooled_rows(made_up_choices(emails=Emails(bank, family)))[-1], np.arange(240) % 5
    leaky = pooling.classifier_logits(bank, by_email, 240, np.random.default_rng(0))
    assert by_family["classifier"] < 0.65 and ((leaky > 0) == bank.labels).mean() > 0.95


def test_pooling_uses_confidence_and_its_interval_covers_families():
    choices = made_up_choices(100, 30, emails=made_up_emails(20))
    right = choices.said_phishing == choices.attrs["emails"].bank.labels[choices.place]
    knowing, unsure = (pooled_rows(choices.assign(confidence=given))[-1] for given in (1.0 * right, np.nan))
    assert knowing["pooled"] == pytest.approx(1) and unsure["pooled"] < 0.95
    assert knowing["rho"] == pytest.approx(1 / max(right.mean(), knowing["classifier"]))
    assert np.diff(knowing["ci"]) > 0.1  # 100 people alone would give about 0.04
    assert pooling.confidence_levels(pd.Series([*range(100), np.nan])).sum(axis=0).tolist() == [20] * 5 + [1]


def test_the_data_set_is_converted_and_the_figure_uses_it_once_it_is_embedded(monkeypatch):
    result = SimpleNamespace(plan=SimpleNamespace(study=SimpleNamespace(seed=0)))
    assert pooled(result).tables[0].rows == shipped_fits().pooled
    with made_up_authors(monkeypatch):
        judgements = pd.read_csv(find_data_set("phishing").fetch(), keep_default_na=False)
        assert len(judgements) == 79
        assert judgements.iloc[0].tolist() == [1, 2, "ibl_points", "pre", 2, 2, 1, 2, "respond", 1.2]
        assert judgements[judgements.person == 2].trial.tolist() == [1, 2, *range(11, 28), 51]
        monkeypatch.setitem(sys.modules, "sentence_transformers", None)
        assert "to embed the fetched emails" in pooled(result).caption
        stand_in_encoder(monkeypatch)
        bank = read_emails("phishing")
        assert (bank.name, bank.families.max(), bank.crowd.shape) == ("phishing", 19, (40,))
        assert (bank.emails[2].sender, bank.emails[2].body) == (
            "person[at]mail[.]example",
            "bb bb bb bb [link: bb[.]example]",
        )
        figure = pooled(result)
    assert "fetched rows of 4 people" in figure.caption and b"<svg" in figure.svg


def test_the_best_model_agrees_with_four_fifths_of_real_held_out_judgements(shared):
    choices = read_choices(shared / "data/phishing")
    fits = fit_models(MODELS, choices, ["crowd_habits", "ibl"])
    best, published, label, majority = (row["agreement"] for row in held_out_people(fits, choices))
    assert best >= 0.8 > max(label, majority) > published
    shipped, judgements = shipped_fits().pooled[-1], Judgements.of(choices)
    assert shipped["people"] == pytest.approx((judgements.said == judgements.labels).mean(), abs=0.001)
