import json
import shutil

import numpy as np
import pandas as pd
import pytest

from hcai_agents.kitchen.biased import BIASES, EVALUATION_PARTNERS
from hcai_bench import br_prox
from hcai_bench.study.br_prox import proximity
from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen import CLASSIC_LAYOUTS
from hcai_envs.registry import shipped_folder


def cases(*pairs):
    return pd.DataFrame(pairs, columns=["score", "best_response"])


def test_it_is_the_interquartile_mean_of_capped_ratios():
    result = proximity(cases((0, 100), (40, 100), (120, 200), (500, 100), (3, 1)), 0)
    assert result.value == pytest.approx(0.5)
    assert np.array_equal(result.cases.ratio, [0, 0.4, 0.6, 1, np.nan], equal_nan=True)


def test_it_says_when_the_best_responses_are_weak_or_the_people_familiar(tmp_path):
    assert not proximity(cases((1, 2), (1, 2), (1, 2), (3, 2)), 0).caveats
    assert "2 of 3 cases" in proximity(cases((1, 2), (3, 2), (3, 2)), 0).caveats[0]
    training = {"best_responses": tmp_path, "settings": {"steps": 1, "n_envs": 4, "training_options": {}}}
    result = br_prox("kitchen", "human_aware", 2, partners=["training_proxy"], horizon=80, **training)
    assert any("trained" in caveat for caveat in result.caveats) and len(result.caveats) > 1


def test_partners_whose_paths_end_alike_have_their_own_best_responses(tmp_path):
    folders = [
        shutil.copytree(shipped_folder("stopping") / f"{method}-team", tmp_path / method / "player")
        for method in ("selfplay", "human_aware")
    ]
    arguments = {"partners": list(map(str, folders)), "best_responses": tmp_path / "best", "settings": {"steps": 1}}
    br_prox("stopping", "optimal", **arguments)
    assert len(list((tmp_path / "best").iterdir())) == 2
    shutil.copytree(*folders, dirs_exist_ok=True)
    with pytest.raises(InputError, match="not from this training"):
        br_prox("stopping", "optimal", **arguments)


def test_losses_are_measured_from_the_scales_zero():
    assert proximity(cases((-60, -20)), -100).value == 0.5
    with pytest.raises(InputError, match="No best response scores"):
        proximity(cases((5, 0)), 0)


def test_each_biased_cook_has_its_habit():
    def counts(bias):
        team = Team(make_batch("kitchen", 8, seed=0, horizon=200), [f"biased:bias={bias}", "heuristic"])
        events, total = team.batch.count_events(), 0
        team.reset()
        for _ in range(200):
            team.play_turn()
            total = total + events[:, 0].mean(axis=0)
        return dict(zip(team.batch.event_names, total, strict=True))

    did = {bias: counts(bias) for bias in BIASES}
    assert did["fills"]["fill"] > 5 > 0.5 > did["fills"]["plate"]
    assert did["serves"]["serve"] > 0.5 > did["serves"]["take_ingredient"]
    assert did["passes"]["put_down"] > 2 > 0.5 > did["passes"]["fill"]
    assert did["leaves_soups"]["serve"] < 0.5
    assert did["rests"]["stay"] > 100


@pytest.mark.parametrize("layout", CLASSIC_LAYOUTS)
def test_best_responses_ship_for_the_classic_kitchens(layout):
    result = br_prox("kitchen", "heuristic", 2, layout=layout)
    assert len(result.cases) == 2 * len(EVALUATION_PARTNERS) and 0.3 < result.value <= 1


def test_another_game_needs_its_best_responses_trained_and_keeps_them(hcai, tmp_path):
    command = "br-prox", "stopping", "optimal", "--with", "random", "--set", "length=3", "--json"
    with pytest.raises(SystemExit, match="--best-responses"):
        hcai(*command)
    first = json.loads(hcai(*command, "--best-responses", "mine", "--steps", 1))
    saved = (tmp_path / "mine/random/partner.safetensors").stat().st_mtime_ns
    assert json.loads(hcai(*command, "--best-responses", "mine", "--steps", 1)) == first
    assert (tmp_path / "mine/random/partner.safetensors").stat().st_mtime_ns == saved
    assert [case["seat"] for case in first["cases"]] == [0, 1] and 0 < first["br_prox"] <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stopping optimal", "No evaluation partners"),
        ("kitchen heuristic --set seats=1", "one seat"),
        ("kitchen heuristic --with biased:bias=fils", "Did you mean 'fills'"),
        ("kitchen heuristic --set horizon=10", "must be trained"),
        ("kitchen heuristic --set partners=1", "Unknown option"),
    ],
)
def test_bad_input_is_refused(hcai, arguments, message):
    with pytest.raises(SystemExit, match=message):
        hcai("br-prox", *arguments.split(), "--episodes", 1)
