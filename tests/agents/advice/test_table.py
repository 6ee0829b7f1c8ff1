import numpy as np
import pandas as pd
import pytest

from hcai_agents.advice.table import TIE, Trials
from hcai_envs import InputError

COLUMNS = {"participant": ["b", "a", "b"], "condition": "", "truth": [0, 1, 2], "advice": [0, 0, 2], "final": [0, 1, 1]}


def trials(**columns):
    return Trials(pd.DataFrame(COLUMNS | {"first": [0, 0, 0]} | columns), ("x", "y", "z"))


def test_a_tie_is_split_among_the_likeliest_options_or_else_among_all():
    stated = trials(first=[TIE, 0, TIE], first_0=[0.4, 0.2, 0.5], first_1=[0.4, 0.7, 0.5], first_2=[0.2, 0.1, 0])
    assert stated.shares("first").tolist() == [[0.5, 0.5, 0], [1, 0, 0], [0.5, 0.5, 0]]
    assert stated.scores("first").tolist() == [0.5, 0, 0]
    assert stated.confidence("first").tolist() == [0.4, 0.2, 0.5]
    assert trials(first=[TIE, 1, TIE]).scores("first") == pytest.approx([1 / 3, 1, 1 / 3])


def test_chances_replace_the_drawn_truth_and_the_ai_alone_is_its_unaltered_advice():
    chancy = trials(own_advice=[1, 0, 2], chance_0=0.5, chance_1=0.3, chance_2=0.2)
    assert chancy.scores("advice").tolist() == [0.5, 0.5, 0.2]
    assert chancy.scores("own_advice").tolist() == [0.3, 0.5, 0.2]
    assert trials().scores("own_advice").tolist() == [1, 0, 1]


def test_a_confidence_leaves_the_rest_to_the_other_options():
    assert trials().probabilities("advice") is None
    spread = trials(advice_confidence=0.6).where(np.array([False, True, True])).probabilities("advice")
    assert spread == pytest.approx(np.array([[0.6, 0.2, 0.2], [0.2, 0.2, 0.6]]))


@pytest.mark.parametrize("wrong", [{"first": [0, 3, 0]}, {"truth": [TIE, 0, 0]}, {"first_confidence": 1.2}])
def test_a_frame_is_checked(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        trials(**wrong)
