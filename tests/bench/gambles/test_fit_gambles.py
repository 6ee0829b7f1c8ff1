import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from hcai_agents.gambles.fitted import shipped_fits
from hcai_agents.gambles.minds import Mind
from hcai_agents.gambles.models import MODELS
from hcai_agents.gambles.people import Crowd, People
from hcai_agents.models.fitter import fit_models
from hcai_bench import match
from hcai_bench.gambles import datasets
from hcai_bench.gambles.choices import read_choices
from hcai_bench.gambles.problems import read_problems
from hcai_envs import InputError, Team, make_batch
from hcai_envs.records import Episode, Holder, Start, write_record


def recorded(path, mind, people, episodes, **options):
    """Simulated people's play, as a record. Person k is named k."""
    partner = People({options.get("paradigm", "description"): Crowd(mind, np.arange(people))})
    team, played = Team(make_batch("gambles", people, seed=0, seats=1, **options), [partner]), []
    for _ in range(episodes):
        team.reset()
        turns = []
        while not team.batch.finished.all():
            team.play_turn()
            turns.append(team.batch.ledger.actions.copy())
        for row, person in enumerate(team.people()[0]):
            start = Start.of(team.batch, [Holder(kind="simulated", name=str(person))], row)
            played.append(
                Episode(start, np.array(turns)[:, row], team.batch.ledger.score[row], team.batch.options.rounds)
            )
    write_record(path, played)
    return path


def estimates(path, model):
    fits = fit_models(MODELS, read_choices(path), [model])
    return fits.estimates(model).sort_values("participant"), fits.comparison().set_index("model").log_likelihood


def test_prospect_theory_is_recovered(tmp_path):
    truth = {
        "alpha": [0.5, 0.8, 1.2],
        "gamma": [1.3, 0.5, 0.8],
        "loss_aversion": [2, 3, 0.8],
        "sensitivity": [6, 3, 10],
    }
    mind = Mind("prospect", {name: np.array(values) for name, values in truth.items()})
    found, likelihood = estimates(recorded(tmp_path / "a.jsonl", mind, 3, 2, horizon=1000), "cpt")
    for name, values in truth.items():
        assert found[name].tolist() == pytest.approx(values, rel=0.25)
    assert likelihood["cpt"] > likelihood["expected_value"] > likelihood["chance"] == pytest.approx(np.log(0.5))


def test_inertia_and_decay_are_recovered(tmp_path):
    mind = Mind(
        "recall",
        {
            "decay": np.array([0.5, 5]),
            "noise": 0.75,
            "inertia": np.array([0.2, 0.8]),
            "hope": shipped_fits().repeated.hope,
        },
    )
    found, likelihood = estimates(recorded(tmp_path / "a.jsonl", mind, 2, 30, paradigm="repeated"), "ibl")
    assert found.inertia.tolist() == pytest.approx([0.2, 0.8], abs=0.11) and found.decay.tolist() == [0.5, 5]
    assert likelihood["ibl"] > max(likelihood["repeat"], likelihood["natural_mean"])


def test_a_folder_plays_as_its_people_sampled(hcai):
    traits = {"sensitivity": np.array([1.0, 6]), "draws": np.array([2.0, 9]), "draws_sd_within": 0}
    record = recorded(Path("a.jsonl"), Mind("prospect", traits), 2, 1, paradigm="sampling", horizon=400)
    fits = json.loads(hcai("fit", "gambles", record, "--model", "natural_mean", "--out", "fits", "--json"))
    by_name = {row["participant"]: row["sensitivity"] for row in fits["natural_mean"]}
    assert [by_name["0"], by_name["1"]] == pytest.approx([1, 6], rel=0.3) and sorted(fits["draws"]) == [2, 9]
    played = match("gambles", ["fits"], 200, seats=1, paradigm="sampling").groupby("person_0").draws.mean()
    assert played.tolist() == pytest.approx(2 * np.array(fits["draws"]), rel=0.25)
    with pytest.raises(InputError, match="Set paradigm=sampling"):
        match("gambles", ["fits"], seats=1)


@pytest.mark.parametrize(
    ("traits", "paradigm", "best"),
    [
        ({"sensitivity": 4.0}, "sampling", "natural_mean"),
        ({"sensitivity": 4.0, "gamma": 0.4, "alpha": 0.5}, "description", "cpt"),
        ({"sensitivity": 0.0}, "description", "chance"),
    ],
)
def test_a_folder_plays_what_predicted_best(hcai, traits, paradigm, best):
    mind = Mind("prospect", traits | {"draws": 3.0, "draws_sd_within": 0})
    record = recorded(Path("a.jsonl"), mind, 3, 1, paradigm=paradigm, horizon=120)
    fits = json.loads(hcai("fit", "gambles", record, "--out", "fits", "--json"))
    assert fits["plays"] == max(fits["comparison"], key=lambda row: row["log_likelihood"])["model"] == best
    team = Team(make_batch("gambles", 3, seed=0, seats=1, paradigm=paradigm), ["fits"])
    assert np.isfinite(team.play_episode()).all() and f"The model {best} was fitted" in team.checks[0]
    assert fit_models(MODELS, read_choices(record), ["cpt"]).models[0].name == "cpt"


def table(tmp_path, text):
    (tmp_path / "table.csv").write_text(text.replace("|", "\n"))
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "text",
    [
        "person,a,b,choice|p,4:0.8 0:0.2,3,b",
        'person,a,b,choice|p,"[(4, 0.8), (0, 0.2)]",3,b',
        "subject;A;B;chose_a|p;4:0,8 0:0,2;3:1;FALSE",
        "person,left_x,left_p,left_y,right_x,right_p,right_y,chose_right|p,0,20%,4,3,100%,,1",
        "person,a_x1,a_p1,a_x2,a_p2,b_x1,b_p1,b_x2,b_p2,response|p,4,.8,0,.2,3,1,,,Right|Mean,4,.8,0,.2,3,1,,,",
        "participant,high,p_high,low,safe,choice|p,4,0.8,0,3,safe",
    ],
)
def test_every_layout_gives_the_same_choice(tmp_path, text):
    [choice] = read_choices(table(tmp_path, text)).itertuples()
    [problem] = read_problems(table(tmp_path, "|".join(text.split("|")[:2]))).items
    assert (choice.a, choice.b) == (problem.a, problem.b) == (((0, 0.2), (4, 0.8)), ((3, 1),))
    assert (choice.participant, choice.paradigm, choice.chose_a) == ("p", "description", 0)


def test_max_is_a_person_and_each_mean_is_not(tmp_path):
    rows = "".join(f"{name},4:0.8 0:0.2,3,A\n" * 2 + "Mean,,,\n" for name in ("Ann", "Max", "Min"))
    (tmp_path / "table.csv").write_text(f"person,a,b,choice\n{rows}")
    assert read_choices(tmp_path / "table.csv").participant.tolist() == ["Ann", "Ann", "Max", "Max", "Min", "Min"]


def test_experience_is_put_in_order_and_never_includes_the_trials_own_payoff(tmp_path):
    rows = "p,x,2,0,3,1|p,y,1,1,7,0|p,x,1,1,4,1"
    sampled = read_choices(table(tmp_path, f"person,problem,draw,risky,outcome,final_risky|{rows}"))
    assert [seen.tolist() for seen in sampled.seen_outcome] == [[4, 3], [7]] and sampled.chose_a.tolist() == [1, 0]
    repeated = read_choices(table(tmp_path, f"person,problem,trial,risky,payoff,other|{rows}"))
    assert [seen.tolist() for seen in repeated.seen_outcome] == [[], [4], []] and repeated.chose_a.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,a,b,choice|p,4:0.8,3,A", "Line 2: a: The chances add up to 0.8"),
        ("person,a,b,choice|p,4,3,1", "name the column chose_a"),
        ("person,a,b,chose_risky|p,4,3,1", "which side"),
        ('person,a,b,choice|p,"1,000:1",3,A', "no mark for thousands"),
        ("who,a,b,choice|p,4,3,A", "--unit-column"),
        ("id,a,b,choice|1,4,3,A|2,4,3,B", "--unit-column"),
        ("person,problem,amount,choice,payoff|p,1,4,A,4|p,2,3,B,3", "not repeated choice"),
        ("person,a,b|p,4,3", "No column gives the choice"),
        ("person,high,p_high,low,safe,choice|p,4,80,0,3,A", "% sign"),
        ("person,draw,option,outcome,final|p,1,A,4,A|p,2,B,3,B", "Line 3: final"),
        ("person,trial,choice,outcome|p,1,A,4|p,1,B,3", "Line 3: trial"),
        ("person,a,b,choice,payoff" + "|p,4,3,A,4" * 10, "Add a column paradigm"),
        ("person,choice,payoff" + "".join(f"|p,A,{k}" for k in range(21)), "Line 22: payoff"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_choices(table(tmp_path, text))


def test_inertia_is_on_no_edge_where_it_is_not_fitted(hcai, tmp_path):
    file = table(tmp_path, "person,problem,option,outcome,final|p,1,A,3,B|p,2,A,3,A")
    printed = hcai("fit", "gambles", file, "--model", "ibl")
    assert "lapse is on the edge" in printed and "inertia is on the edge" not in printed


def test_shares_are_fitted_as_one_person(hcai, tmp_path):
    file = table(tmp_path, "a,b,people,b_rate|4,3,15,0.1|1,2,15,0.9|5,1,15,0.1|0,1,15,0.7")
    fits = json.loads(hcai("fit", "gambles", file, "--json"))
    assert fits["summary"][-1]["cpt_held_out"] == pytest.approx(0.8) and Path(fits["files"][1]).stat().st_size


def test_the_data_sets_are_converted(tmp_path):
    stimuli = np.tile([9.0, 0.25, 1, 0.75, 4, 0.5, 2, 0.5], (2, 3, 2, 1))
    stimuli[:, :, 1, ::2] *= -1
    savemat(tmp_path / "Gambling.mat", {"Gambling": {"stimuli": stimuli, "decisions": (stimuli[..., 0] < 0) * 1}})
    (tmp_path / "c13k_selections.csv").write_text(
        "Problem,Feedback,Amb,n,bRate\n1,True,False,9,0\n2,False,False,9,0.75"
    )
    (tmp_path / "c13k_problems.json").write_text('{"1": {"A": [[0.25, 9], [0.75, 1]], "B": [[1, 3], [0, 8]]}}')
    with pd.ExcelWriter(tmp_path / datasets._WORKBOOK) as book:
        draws = pd.DataFrame([[5, 1, 1, 1, 1, 9, 0]] * 2, columns=list(datasets._SAMPLES)).assign(Group=[1, 2])
        draws.to_excel(book, sheet_name="Estimation")
        problems = pd.DataFrame([[1, 9, 0.25, 1, 3, 0.25, 0, 0, 1]] * 2, columns=list(datasets._PROBLEMS))
        problems.assign(Set=["Est", "Comp"]).to_excel(book, sheet_name="Problems")

    def converted(data_set, name):
        data_set.convert(tmp_path)[name].to_csv(tmp_path / "table.csv", index=False)
        return read_choices(tmp_path / "table.csv")

    people = converted(datasets.GUAN_GAMBLES, "choices")
    assert people.chose_a.tolist() == [1, 1, 1, 0, 0, 0] * 2 and people.a[3] == ((-9, 0.25), (-1, 0.75))
    for data_set in (datasets.CHOICES13K, datasets.TECHNION):
        [group] = converted(data_set, "problems").itertuples()
        assert (group.a, group.b, group.chose_a) == (((1, 0.75), (9, 0.25)), ((3, 1),), 0.25)
    assert converted(datasets.TECHNION, "samples").participant.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("file", "model", "least"), [("guan_gambles/choices", "cpt", 0.69), ("technion/samples", "natural_mean", 0.83)]
)
def test_real_peoples_held_out_choices_are_predicted(shared, file, model, least):
    fits = fit_models(MODELS, read_choices(shared / f"data/{file}.csv.gz"), [model])
    assert fits.summary()[f"{model}_held_out"].iloc[-1] > least
