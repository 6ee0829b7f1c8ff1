import pytest

from hcai_bench import match
from hcai_envs import InputError, Team, make_batch

MISSES = (0, 0.25, 0.5, 0.75, 1)


def seated(*partners, **options):
    return Team(make_batch("cyber", 1, seed=0, **options), partners)


def loss(team, misses, episodes=100):
    return match("cyber", team, episodes, 1, misses=misses, flags=True).loss.mean()


@pytest.mark.parametrize("misses", MISSES)
def test_each_handicap_has_its_own_networks_which_beat_the_heuristic(misses):
    pair = seated("selfplay", "selfplay", misses=misses, flags=True)
    team = seated("proxy", "human_aware", misses=[0, misses], flags=True)
    for one in (pair, team):
        assert one.partners[1].policy.about.options.get("misses", [0])[-1] == misses
    assert any("trained beside the simulated person proxy" in caveat for caveat in team.caveats) and not pair.caveats
    assert loss(["selfplay"] * 2, misses) < loss(["heuristic"] * 2, misses)
    assert loss(["proxy", "human_aware"], [0, misses]) < loss(["proxy", "heuristic"], [0, misses])


@pytest.mark.parametrize(
    ("team", "options"),
    [
        (["selfplay", "selfplay"], {"misses": 0.4, "flags": True}),
        (["selfplay", "selfplay"], {"misses": 0.5}),
        (["selfplay", "selfplay"], {"false_alarms": 0.1}),
        (["selfplay"], {"subnets": ["User"], "seats": 1}),
        (["proxy", "selfplay"], {"misses": [0, 0.5], "flags": True}),
        (["human_aware", "proxy"], {"misses": [0, 0.5], "flags": True}),
        (["proxy", "human_aware"], {"misses": [0.5, 0], "flags": True}),
    ],
)
def test_no_network_plays_outside_the_handicap_that_it_was_trained_for(team, options):
    with pytest.raises(InputError, match=r"None is shipped for this game\. Train one: hcai train cyber"):
        seated(*team, **options)
