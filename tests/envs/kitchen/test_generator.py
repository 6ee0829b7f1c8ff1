import pytest

from hcai_envs import InputError, make_batch
from hcai_envs.kitchen import generate_layouts
from support.random_layouts import is_solvable


@pytest.mark.parametrize("cooks", [1, 2, 3, 4])
def test_every_kitchen_loads_and_can_be_solved(cooks):
    for options in generate_layouts(60, cooks, cooks):
        batch = make_batch("kitchen", 1, layout=options["layout"])
        assert (batch.seats, batch.options.cooking) == (cooks, options["cooking"])
        assert is_solvable(options)


def test_a_seed_is_a_series_of_varied_kitchens():
    kitchens = generate_layouts(200, 0)
    assert kitchens[:5] == generate_layouts(5, 0) != generate_layouts(5, 1)
    assert len({tuple(one["layout"]["grid"]) for one in kitchens}) == 200
    orders = [order["ingredients"] for one in kitchens for order in one["layout"]["start_all_orders"]]
    assert len({tuple(order) for order in orders}) == 9
    assert {one["cooking"] for one in kitchens} == {"auto", "manual"}
    assert any(not is_solvable(one, frozen=[0]) and not is_solvable(one, frozen=[1]) for one in kitchens)


@pytest.mark.parametrize("arguments", [(0, 0), (10**6, 0), (1, -1), (1, 0, 5), (1.5, 0)])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError, match="whole number"):
        generate_layouts(*arguments)


def test_a_given_cooking_rule_must_agree_with_the_layouts():
    layout = next(one["layout"] for one in generate_layouts(9, 0) if one["cooking"] == "manual")
    with pytest.raises(InputError, match='pass cooking="manual"'):
        make_batch("kitchen", 1, layout=layout, cooking="auto")
