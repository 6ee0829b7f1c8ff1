import numpy as np

from hcai_envs import Team, make_batch


def pair(games, **options):
    return Team(make_batch("kitchen", games, seed=0, **options), ["ibl", "ibl"])


def test_a_pair_learns_across_episodes():
    team = pair(8, layout="cramped_room")
    scores = [team.play_episode() for _ in range(20)]
    assert (scores[-1] > scores[0]).all()
    assert scores[-1].mean() > 1.5 * scores[0].mean()


def test_scores_follow_the_seed_and_a_new_participant_starts_afresh():
    few, many = pair(2, horizon=150), pair(5, horizon=150)
    scores = np.array([few.play_episode() for _ in range(2)])
    many.play_episode()
    many.reset(seed=0)
    while many.batch.ledger.to_act.any():
        many.play_turn()
    assert np.array_equal([many.batch.ledger.score[:2].copy(), many.play_episode()[:2]], scores)
    assert np.array_equal(few.partners[0].minds.memory.clock, many.partners[0].minds.memory.clock[:2])
