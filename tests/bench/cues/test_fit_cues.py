import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from hcai_agents.cues import posterior
from hcai_agents.cues.choices import Verdicts
from hcai_agents.cues.curves import Curves
from hcai_agents.cues.fitted import shipped_fits
from hcai_agents.cues.models import MODELS
from hcai_agents.cues.proxy import People
from hcai_agents.cues.strategies import STRATEGIES
from hcai_agents.models.fitter import fit_models
from hcai_bench.cues import datasets, recognition_data
from hcai_bench.cues.choices import read_choices
from hcai_bench.cues.figures import sample_of
from hcai_bench.cues.fit import find
from hcai_bench.live.game import Person
from hcai_envs import InputError, Team, make_batch
from hcai_envs.records import Episode, Holder, write_record
from support.cue_tables import VALIDITIES, lab_table, towns
from support.live import played

TABLE = "person,trial,a1,a2,b1,b2,chose_b,b_correct\nx,1,1,0,0,1,0,0\nx,2,0,1,1,1,1,0\ny,1,0,0,0,1,0,1\n"


@pytest.fixture
def read(tmp_path):
    def read(table, **how):
        (tmp_path / "t.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
        return read_choices(tmp_path / "t.csv", **how)

    return read


def test_strategies_and_error_rates_are_recovered(read):
    used, errors = np.tile(range(4), 10), np.repeat([0.05, 0.2], 20)
    people = People(used, errors)
    choices = read(lab_table(people, 40, trials=300), validities=VALIDITIES)
    found = fit_models(MODELS, choices, ["strategy"]).by_name["strategy"].estimates
    used, errors = used[people.copied()], errors[people.copied()]
    assert (found[list(STRATEGIES)].to_numpy().argmax(axis=1) == used).mean() >= 0.9
    assert np.abs(found.error - errors)[used < 3].mean() < 0.02


def test_ssl_is_recovered(read):
    table = lab_table("ssl:strength=10:preference=0.3:error=0.1", 200, validities=(0.99, 0.56, 0.55, 0.54, 0.53, 0.52))
    choices = read(table, validities=(0.99, 0.56, 0.55, 0.54, 0.53, 0.52))
    fit = Curves(choices).fit(np.ones(len(choices), bool))
    assert 6 < fit.strength < 16 and fit.preference == pytest.approx(0.3, abs=0.05)
    assert fit.error == pytest.approx(0.1, abs=0.01)


def test_the_switching_model_follows_a_switch_and_never_looks_ahead(read):
    table = pd.concat([lab_table(name, 6, trials=150) for name in ("take_the_best", "tally")]).drop(columns="trial")
    verdicts = Verdicts.of(read(table))
    belief = posterior.switching(verdicts, 0.01).sum(axis=2).reshape(6, 300, -1)
    assert belief[:, 149, 0].mean() > 0.7 > 0.2 > belief[:, 299, 0].mean()
    first = posterior.fixed(verdicts, np.arange(1800) % 300 < 20)
    assert np.allclose(posterior.switching(verdicts, 0.0)[20::300], first)


@pytest.mark.parametrize("model", ["strategy", "switching", "ssl", "tally"])
def test_the_folder_plays_as_its_people(hcai, model):
    lab_table("take_the_best", 4, trials=100).to_csv("lab.csv", index=False)
    found = json.loads(hcai("fit", "cues", "lab.csv", "--model", model, "--out", "fits", "--json"))
    assert found["best_single_strategy"] == "take_the_best" and "assumed" in found["caveats"][0]
    team = Team(make_batch("cues", 40, seed=0, cost=0), ["fits", "heuristic"])
    team.play_episode()
    assert (team.batch.measures()["opened"].mean() < 4) == (model != "tally")
    assert "fitted to 4 people" in team.checks[0] and "borrowed" in team.checks[0]
    assert len(set(team.people()[0])) == 4


@pytest.mark.parametrize(
    "table",
    [
        "Subject;Trial;A_1;A_2;B_1;B_2;Choice;Truth\nx;2;-;+;+;+;B;A\nx;1;+;-;-;+;a;a\ny;1;-;-;-;+;A;B\n",
        "pid,cue1_left,cue2_left,cue1_right,cue2_right,response,correct\nx,yes,no,no,yes,left,1\nx,no,yes,yes,yes,right,0\n"
        "y,no,no,no,yes,left,0\n",
        "person,a1,a2,b1,b2,choice,reward\nx,1,0,0,1,1,15\nx,1,1,1,1,,\nx,0,1,1,1,2,-15\ny,0,0,0,1,1,-15\nMean,1,1,1,1,1,1\n",
    ],
)
def test_usual_layouts_read_alike(read, table):
    pd.testing.assert_frame_equal(read(table), read(TABLE))


def test_gzipped_tables(read, tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(packed := gzip.compress(TABLE.encode()))
    pd.testing.assert_frame_equal(read_choices(tmp_path / "t.csv.gz"), read(TABLE))
    (tmp_path / "t.csv.gz").write_bytes(packed[:-9])
    with pytest.raises(InputError, match="not a whole gzip file"):
        read_choices(tmp_path / "t.csv.gz")


def test_validities_by_option_column_or_outcome(read):
    def frugal(table, **how):
        return Verdicts.of(read(table, **how)).named("take_the_best").tolist()

    columns = pd.read_csv(io.StringIO(TABLE)).assign(validity1=0.6, validity2=0.9)
    assert frugal(TABLE) == [0, 1, 1]
    assert frugal(TABLE, validities="0.6,0.9") == frugal(columns) == [1, 1, 1]
    assert frugal(TABLE, validities="0.1,0.6") == [1, 0, 1]
    estimated = read(lab_table("tally", 20, validities=(0.9, 0.7)), validities="outcomes")
    assert estimated[["validity_0", "validity_1"]].iloc[0].tolist() == pytest.approx([0.9, 0.7], abs=0.03)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b2,", "other,", "No column is named b2"),
        ("person", "who", "--unit-column"),
        ("chose_b", "choice", "could mean either option"),
        ("x,2,0,1", "x,1,0,1", "Line 3: trial"),
        ("y,1,0,0,0,1,0", "y,1,0,0,0,1,2", "Line 4: chose_b"),
        ("y,1,0,0", "y,1,,0", "Line 4: a1 is empty"),
    ],
)
def test_bad_tables(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TABLE.replace(old, new))


def test_recognition_without_cues(read):
    choices = read("person,knows_a,knows_b,chose_b\n" + "x,1,0,0\n" * 6 + "x,0,1,0\n" * 2 + "x,1,1,1\n" * 8)
    fits = fit_models(MODELS, choices)
    assert fits.by_name["recognition"].estimates.adherence.tolist() == [6.5 / 9]
    assert find(fits, choices).content["predicted"] == 0.75


def test_records_of_different_games_give_the_first_answers(tmp_path):
    (tmp_path / "out").mkdir()
    games = {"horizon": 5, "cost": 0.01}, {"horizon": 5, "objects": towns(), "alternatives": 3}
    expected = []
    for number, game in enumerate(games):
        [episode] = played(tmp_path / f"out/{number}.jsonl", "cues", game, [Person("p"), "tally"])
        *_, batch = episode.replay()
        expected += batch.log().first[0].tolist()
    verdicts = Verdicts.of(read_choices(tmp_path / "out"))
    assert verdicts.choice.tolist() == expected and verdicts.options.tolist() == [2] * 5 + [3] * 5
    assert np.allclose(verdicts.shares.sum(axis=2), 1) and not verdicts.shares[:5, :, 2].any()


def test_records_and_tables_refuse_each_others_options(tmp_path):
    played(tmp_path / "one.jsonl", "cues", {"horizon": 2}, [Person("p"), "tally"])
    with pytest.raises(InputError, match="Leave --decimal and --validities out"):
        read_choices(tmp_path / "one.jsonl", decimal="comma", validities="outcomes")
    (tmp_path / "table.csv").write_text("person,a1,b1,choice\np,1,0,A\n")
    with pytest.raises(InputError, match="--study is for the records"):
        read_choices(tmp_path / "table.csv", study="cues")


def test_records_of_simulated_people_say_so(tmp_path):
    [episode] = played(tmp_path / "real.jsonl", "cues", {"horizon": 2}, [Person("p"), "tally"])
    assert not read_choices(tmp_path / "real.jsonl").attrs["caveats"]
    holders = Holder(kind="simulated", name="p"), episode.start.holders[1]
    start = episode.start.model_copy(update={"holders": holders})
    write_record(tmp_path / "made.jsonl", [Episode(start, episode.actions, episode.score, 2)])
    assert "These records hold simulated people." in read_choices(tmp_path / "made.jsonl").attrs["caveats"]


def test_payoffs_that_are_all_positive_do_not_make_every_choice_right(read):
    choices = read("person,a1,b1,choice,reward\np,1,0,A,2\np,1,0,B,1\n")
    assert choices.truth.tolist() == [-1, -1] and "Every reward is above 0" in choices.attrs["caveats"][0]


def test_strategies_that_always_agree_are_not_told_apart(read):
    choices = read("person,a1,b1,choice\n" + "p,1,0,A\n" * 20)
    assert "In 1 of 1 fits, the choices do not tell" in str(find(fit_models(MODELS, choices), choices))


def test_a_table_that_suits_no_model_is_refused(read):
    with pytest.raises(InputError, match="No model"):
        fit_models(MODELS, read("person,knows_a,knows_b,choice\np,1,1,A\np,0,0,B\n"))


def test_a_data_set_is_converted(tmp_path, read):
    stimulus = np.zeros((2, 2, 2, 3), int)
    stimulus[0, 1] = 1
    study = {"stimulus": stimulus, "decision": [[1, 2, np.nan], [2, 2, 1]], "reward": [[2, 2, 1], [1, 2, 2]]}
    study |= {"condition": [2, 1], "search": stimulus, "validity": [0.8, 0.7]}
    savemat(tmp_path / "WalshGluck2016Data.mat", {"d": study})
    choices = read(datasets.WALSH_GLUCK.convert(tmp_path)["choices"])
    assert choices.choice.tolist() == [0, 1, 1, 1, 0] and choices.truth.tolist() == [1, 1, 0, 1, 1]
    assert choices.iloc[0][["condition", "cue_1_0", "cue_0_0", "validity_1"]].tolist() == ["silent", 1, 0, 0.7]


def test_the_recognition_data_is_converted(tmp_path):
    trials = "city_left;city_right;response;age;id;trial\nX;Y;Y;25;10;1\nY;X;Y;30;6;2\nX;Y;X;30;6;1\n"
    (tmp_path / "recognition-data.txt").write_text(trials)
    (tmp_path / "cities.txt").write_text("# A note\nrank_de;rank_en;name\na;1;2;X\nb;2;1;Y\n")
    for person, knows in (("6", "X;y\nY;n"), ("10", "X;n\nY;y")):
        (tmp_path / f"subj{person}-1-know.txt").write_text(f"# A note\nName;Know\n{knows}\n")
    assert recognition_data.RECOGNITION.convert(tmp_path)["choices"].to_numpy().tolist() == [
        [1, "control", 1, "X", "Y", 1, 0, 0, 1],
        [1, "control", 2, "Y", "X", 0, 1, 0, 0],
        [2, "instructed", 1, "X", "Y", 0, 1, 1, 1],
    ]


@pytest.mark.parametrize(
    ("name", "told", "target"),
    [
        ("rieskamp_otto", VALIDITIES, 0.80),
        ("walsh_gluck", (0.8, 0.75, 0.7, 0.69), 0.82),
        ("hilbig_moshagen", (0.9, 0.8, 0.7, 0.6), 0.92),
    ],
)
def test_real_people_are_predicted(shared, name, told, target):
    sample = sample_of(read_choices(shared / f"data/{name}/choices.csv.gz", validities=told))
    assert round(sample.predicted, 2) >= target and sample.predicted > sample.best_single_predicted
    assert sample == shipped_fits().samples[name]


def test_ssl_follows_real_learning_curves(shared):
    choices = read_choices(shared / "data/rieskamp_otto/choices.csv.gz")
    found = find(fit_models(MODELS, choices, ["ssl"]), choices).content
    assert found["ssl_rmse"] < 0.05 < 0.2 < found["constant_rmse"] and found["ssl_held_out_rmse"] < 0.05
