import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io

from hcai_agents.models.fitter import fit_models
from hcai_agents.stopping import bfo
from hcai_agents.stopping.ibl import make_minds
from hcai_agents.stopping.models import MODELS
from hcai_agents.stopping.replay import play_freely
from hcai_bench.stopping.choices import read_choices
from hcai_bench.stopping.fit import fit_choices
from hcai_envs import InputError

CSV = """participant,block,trial,length,distribution,choice,value1,value2,value3
[b]ann,2,1,2,Plentiful,2,40,60.5,
[b]ann,1,2,3,neutral,1,90,20,30
[b]ann,1,1,3,neutral,3,10,20,30
bo,1,1,2,neutral,1,100,0,
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "choices.csv").write_text(CSV)
    return tmp_path / "choices.csv"


def fit_bfo(choices):
    return fit_models(MODELS, choices, ["bfo"]).estimates("bfo")


def plain(choices):
    return choices.assign(weights=choices.weights.map(list)).to_numpy().tolist()


def sequences_for(people, problems, length=6):
    weights = np.random.default_rng(0).uniform(0, 100, (people * problems, length))
    names = np.arange(people).repeat(problems).astype(str)
    return pd.DataFrame({"participant": names, "length": length, "distribution": "neutral", "weights": list(weights)})


def test_choices_are_put_in_the_order_played(file):
    assert plain(read_choices(file)) == [
        ["[b]ann", 3, "neutral", 2, [10, 20, 30]],
        ["[b]ann", 3, "neutral", 0, [90, 20, 30]],
        ["[b]ann", 2, "plentiful", 1, [40, 60.5]],
        ["bo", 2, "neutral", 0, [100, 0]],
    ]


def test_one_person_needs_few_columns(file):
    file.write_text("Distribution;Choice;Value1;Value2\nneutral;2;1,5;70\n")
    assert plain(read_choices(file)) == [["1", 2, "neutral", 1, [1.5, 70]]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bo,1,2,3,neutral,1,10,20", "is cut short"),
        ("bo,1,2,2,neutral,1,10,2", "is cut short"),
        ("bo,1,2,3,neutral,1,10,20,", "value3 is empty. The row is cut short"),
        ("bo,1,2,2,neutral,3,10,20,", "choice is '3'. That is outside"),
        ("bo,1,2,2,neutral,0,10,20,", "choice is '0'"),
        ("bo,1,2,2,neutral,1.5,10,20,", "choice is '1.5'"),
        ("bo,1,2,2,neutral,1,10,20,30", "past the row's length"),
        ("bo,1,2,4,neutral,1,10,20,30", "length is '4'"),
        ("bo,1,2,2,neutral,1,10,120,", "from 0 to 100"),
        ("bo,1,2,2,scarce,1,10,20,", "neutral or plentiful"),
        ("bo,1,1,2,neutral,1,10,20,", "played that trial already"),
        (",1,2,2,neutral,1,10,20,", "participant is empty"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(file, row, message):
    file.write_text(CSV + row)
    with pytest.raises(InputError, match=f"choices.csv: Line 6.*{message}"):
        read_choices(file)


@pytest.mark.parametrize("name", ["subject", "Subject ID", "PID", "id", "worker_id"])
def test_people_are_told_apart_under_their_usual_headers(file, name):
    expected = plain(read_choices(file))
    file.write_text(CSV.replace("participant", name).replace("value", "Value_"))
    assert plain(read_choices(file)) == expected


def test_people_are_never_pooled_in_silence(hcai, file):
    file.write_text(CSV.replace("participant", "vp"))
    with pytest.raises(SystemExit, match=r"'vp'.* may tell people apart"):
        hcai("fit", "stopping", file)
    assert json.loads(hcai("fit", "stopping", file, "--unit-column", "VP", "--json"))["summary"][-1]["people"] == 2
    file.write_text("distribution,choice,value1,value2,ms\nneutral,2,15,70,812\nneutral,1,90,70,633\n,Mean,52.5,70,722")
    printed = hcai("fit", "stopping", file)
    assert "fitted as one person's" in printed and "Left out 1 row of means" in printed


def test_participants_follow_the_rules_for_ids(file):
    file.write_text(CSV.replace("[b]ann", "7").replace("7,2,1", "7.0,2,1"))
    assert read_choices(file).participant.tolist() == ["7", "7", "7", "bo"]
    for name, message in (("NA", "participant is 'NA'"), ("[B]ann", "only in case")):
        file.write_text(CSV.replace("bo", name))
        with pytest.raises(InputError, match=message):
            read_choices(file)


def test_weights_on_another_scale_are_refused(file):
    file.write_text(CSV.replace("100,0,", "0.9,0.25,"))
    with pytest.raises(InputError, match=r"'bo' all lie from 0 to 1, .* Multiply them by 100"):
        read_choices(file)


def test_a_mat_file_is_ordered_and_checked(tmp_path):
    path, stimuli = tmp_path / "d.mat", np.arange(64.0).reshape(1, 2, 4, 8)
    study = {"stimuli": stimuli, "decisions": np.full((1, 2, 4), 4), "order": [[[2] * 4, [1] * 4]]}
    io.savemat(path, {"d": study | {"conditionOrder": [[2, 1, 4, 3]]}})
    assert plain(read_choices(path))[0] == ["1", 4, "plentiful", 3, [40, 41, 42, 43]]
    study["decisions"][0, 1, 0] = 5
    io.savemat(path, {"d": study | {"conditionOrder": [[2, 1, 4, 3]]}})
    with pytest.raises(InputError, match="problem 2, condition 1: The choice 5 is outside"):
        read_choices(path)
    io.savemat(path, {"d": study})
    with pytest.raises(InputError, match="not laid out like"):
        read_choices(path)


def test_held_out_problems_play_no_part_in_the_bfo_prediction():
    choices = sequences_for(1, 200)
    weights = np.stack(choices.weights)
    rule = bfo.stops(weights, bfo.thresholds(-1, 0, 6, "neutral"))
    assert fit_bfo(choices.assign(stop=rule)).bfo_held_out[0] > 0.95
    assert fit_bfo(choices.assign(stop=(rule + np.arange(200) % 2) % 6)).bfo_held_out[0] < 0.05


def test_ibl_parameters_are_told_apart():
    choices, penalties = sequences_for(8, 120), [5, 20] * 4
    fits = fit_choices(choices.assign(stop=play_freely(make_minds(8, mismatch_penalty=penalties, seed=1), choices)[0]))
    assert (fits.mismatch_penalty == penalties).sum() >= 6
    assert fits.ibl_held_out.mean() > 0.6


def test_people_are_fitted_in_parts_with_uneven_data(file, monkeypatch):
    monkeypatch.setattr("hcai_agents.models.fitter.PEOPLE_AT_ONCE", 1)
    fits = fit_choices(read_choices(file))
    assert fits.problems.tolist() == [2, 1, 1]
    assert fits.ibl_held_out.isna().tolist() == fits.bfo_held_out.isna().tolist() == [False, True, True]


def test_the_command_writes_fits_and_overwrites_nothing(hcai, file):
    assert "[b]ann" in hcai("fit", "stopping", file, "--out", "out")
    result = json.loads(hcai("fit", "stopping", file, "--out", "out", "--json"))
    saved = Path("out/fits.json").read_text()
    assert json.loads(saved)["bfo"] == result["bfo"]
    assert result["summary"][-1]["problems"] == 4
    assert Path("out/thresholds.png").read_bytes().startswith(b"\x89PNG")
    file.write_text(CSV.replace("bo,", "cy,"))
    with pytest.raises(SystemExit, match="holds other results"):
        hcai("fit", "stopping", file, "--out", "out")
    assert Path("out/fits.json").read_text() == saved


def test_both_of_the_authors_layouts_agree_and_bfo_predicts_them(shared):
    choices = read_choices(shared / "data/guan2020/optimalStoppingGuanEtAl2020.mat")
    assert plain(choices) == plain(read_choices(shared / "data/guan2020/stopping.csv"))
    assert fit_bfo(choices).bfo_held_out.mean() >= 0.66
