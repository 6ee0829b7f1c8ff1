import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from hcai_agents.kitchen.people import pair_of
from hcai_agents.kitchen.training import odd_pairs
from hcai_agents.policy.partner import ClonePartner, TrainedPartner
from hcai_agents.training.imitation import Imitator
from hcai_agents.training.job import Job
from hcai_agents.training.methods import clone as method
from hcai_agents.training.train import checked_method
from hcai_agents.training.trajectories import read_examples
from hcai_agents.training.tuning import CloneEnv
from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen.codes import STAY
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.registry import find_task

GAMES = [
    ("kitchen", {"horizon": 12, "random_starts": 1.0}),
    ("stopping", {"reading_noise": 10}),
    ("stopping", {"seats": 1}),
    ("cyber", {"horizon": 6}),
]


def job_for(task, options, **settings):
    return Job(task, "clone", find_task(task).options_type.parse(options), Path("clone"), settings=settings)


def about_clone(job, **more):
    return method.Clone.for_job(job).about(job, **more)


def clone_people(episodes, jobs):
    return method.Clone.for_job(jobs[0]).fit(episodes, jobs)


def records(task, options, kinds=("live", "live"), partner="random", games=6):
    """A scripted partner's play, labelled as people's. It is each row's second episode."""
    batch = make_batch(task, games, seed=3, first_row=5, **options)
    team, turns = Team(batch, [partner] * batch.seats), []
    team.play_episode()
    team.reset()
    while not batch.finished.all():
        team.play_turn()
        turns.append((batch.ledger.actions.copy(), batch.ledger.active.copy()))
    actions, active = map(np.array, zip(*turns, strict=True))
    return [
        Episode(
            Start.of(
                batch, [Holder(kind=kinds[seat], name=f"{row % 3}{'ab'[seat]}") for seat in range(batch.seats)], row
            ),
            actions[active[:, row], row],
            float(batch.ledger.score[row]),
            int(batch.ledger.round[row]),
        )
        for row in range(games)
    ]


@pytest.mark.parametrize(("task", "options"), GAMES)
def test_examples_are_the_peoples_turns_of_a_plain_replay(task, options):
    episodes = records(task, options, ("live", "ai"))
    episodes[0] = Episode(episodes[0].start, episodes[0].actions[:2])
    about, expected = about_clone(job_for(task, options)), []
    for episode in episodes:
        for actions, batch in zip(episode.actions, episode.replay(), strict=False):
            batch.prepare(about.observation)
            if batch.ledger.to_act[0, 0]:
                expected.append((*batch.view(about.observation, 0)[0].tolist(), actions[0]))
    choices = read_examples(episodes, about).choices
    actions = choices.chosen.argmax(axis=1) * batch.action_counts[0] // len(about.actions)
    assert sorted(zip(*choices.seen.T.tolist(), actions, strict=True)) == sorted(expected)


@pytest.mark.parametrize(("task", "options"), GAMES)
def test_clones_of_any_task_are_tuned_and_play(task, options):
    job = job_for(task, options, steps=1)
    (policy,), curve = clone_people(records(task, options), [job])
    batch = job.batch(32)
    team = Team(batch, [TrainedPartner(policy) for _ in range(batch.seats)])
    assert curve[-1] == (policy.about.steps, team.play_episode().mean())
    assert policy.about.steps > 0
    assert not policy.about.greedy


@pytest.mark.parametrize(("task", "options"), GAMES)
def test_the_tuning_counts_the_score_that_its_games_pay(task, options):
    job = job_for(task, options, shaping=0, reward_scale=1, min_reward=None, n_envs=8)
    settings = method.Clone.for_job(job)
    examples = read_examples(records(task, options), settings.about(job))
    env = CloneEnv(Imitator(examples, (4,), 0.0, np.random.default_rng(0)), 0, settings)
    env.seed(0)
    chance, seen, paid, ends = np.random.default_rng(0), env.reset(), 0.0, 0
    for _ in range(40):
        allowed = seen[:, env.imitator.width :] > 0
        assert (allowed.sum(axis=1)[~env.batch.ledger.to_act.ravel()] == 1).all()
        seen, rewards, dones, infos = env.step((allowed * chance.random(allowed.shape)).argmax(axis=1))
        paid, ends = paid + rewards[:: env.batch.seats].sum(), ends + dones.sum()
        assert all(infos[slot]["terminal_observation"].shape == seen[slot].shape for slot in np.flatnonzero(dones))
    assert ends >= 8 and env.controller.points == pytest.approx(paid, abs=1e-2)


def test_tuning_lifts_a_clone_that_is_behind_its_people():
    options = {"seats": 1}
    episodes = records("stopping", options, games=600)
    lucky = [episode for episode in episodes if episode.score]
    job = job_for("stopping", options, steps=24_000, eval_episodes=4000)
    _, ((_, before), *_, (_, after)) = clone_people(lucky, [job])
    _, (*_, (_, unhurried)) = clone_people(episodes, [job])
    assert after > before + 0.03
    assert unhurried == pytest.approx(np.mean([episode.score for episode in episodes]), abs=0.05)


def test_a_clone_does_what_its_people_did():
    options = {"seats": 1}
    episodes = records("stopping", options, partner="optimal", games=400)
    (policy,), _ = clone_people(episodes[:300], [job_for("stopping", options, steps=0)])
    held_out = read_examples(episodes[300:], policy.about).choices
    actions = held_out.chosen.argmax(axis=1)
    assert (
        np.mean(policy.logits(held_out.seen).argmax(axis=1) == actions)
        > 0.9
        > np.bincount(actions).max() / len(actions)
    )


def test_the_exported_policy_is_the_network_for_that_game_and_person():
    episodes = records("kitchen", {"horizon": 9}) + records("kitchen", {"horizon": 9, "layout": "coordination_ring"})
    job = job_for("kitchen", {})
    examples = read_examples(episodes, about_clone(job))
    imitator, (seen, *_, person) = Imitator(examples, (16, 16), 0.0, np.random.default_rng(0)), examples.choices
    for game in range(2):
        policy = imitator.policy(about_clone(job, people=examples.people), game)
        expected = imitator.network(torch.from_numpy(imitator.inputs(seen, game, person))).detach().numpy()
        np.testing.assert_allclose(policy.logits(seen, person=person), expected, atol=1e-5)


def test_a_seed_fixes_the_result_and_global_generators_are_left_alone():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    episodes, job, before = records("stopping", {}), job_for("stopping", {}, steps=1), states()
    policies = (clone_people(episodes, [replace(job, seed=seed)])[0][0] for seed in (1, 1, 2))
    first, again, other = ([array.tobytes() for array in (*one.weights, *one.biases)] for one in policies)
    assert first == again != other
    assert states() == before


def test_a_game_is_tuned_only_to_people_who_played_it_without_an_ai():
    layouts = [{"horizon": 9, "layout": layout} for layout in CLASSIC_LAYOUTS[:3]]
    episodes = records("kitchen", layouts[0], ("ai", "live"), games=1) + records("kitchen", layouts[1])[1:3]
    policies, _ = clone_people(episodes, [job_for("kitchen", options, steps=1) for options in layouts])
    assert [policy.about.steps > 0 for policy in policies] == [False, True, False]
    assert policies[0].about.people == ("1a", "1b", "2a", "2b", "0b")


def test_records_with_no_person_or_of_another_task_are_refused():
    job, (played, *_) = job_for("stopping", {}), records("stopping", {})
    for episodes in ([], records("stopping", {}, ("ai", "simulated")), [Episode(played.start, played.actions[:0])]):
        with pytest.raises(InputError, match="No person"):
            clone_people(episodes, [job])
    with pytest.raises(InputError, match="of cyber, not stopping"):
        clone_people(records("cyber", {"horizon": 3}), [job])


def test_a_kitchen_that_no_record_covers_is_refused():
    mine = {"layout": {"grid": ["XPXDX", "O1 2S", "XXXXX"]}}
    played = tuple(records("kitchen", mine | {"horizon": 3}))
    for job in (job_for("kitchen", mine), replace(job_for("kitchen", {}), records=played)):
        with pytest.raises(InputError, match="Use the partner proxy"):
            checked_method(job)
    assert checked_method(replace(job_for("kitchen", mine), records=played))
    assert checked_method(job_for("kitchen", {"layout": "counter_circuit_o_1order"}))


@pytest.mark.parametrize("layout", CLASSIC_LAYOUTS)
def test_shipped_clones_are_the_odd_pairs_with_their_scores_and_differences(layout):
    games, clone = odd_pairs(), ClonePartner()
    people = [holder.name for game in games for holder in game.start.holders]
    keys = np.concatenate([np.mean(game.actions != STAY, axis=0) for game in games])
    team, pressed = Team(make_batch("kitchen", 48, seed=1, layout=layout), [clone, ClonePartner()]), np.zeros(48)
    team.reset()
    for _ in range(400):
        team.play_turn()
        pressed += team.batch.ledger.actions[:, 0] != STAY
    names = clone.policy.about.people
    assert {int(name[:-1]) for name in names} == set(map(pair_of, games))
    assert np.corrcoef(pressed, [keys[np.array(people) == names[one]].mean() for one in clone.people()])[0, 1] > 0.5
    here = [400 * game.score / game.rounds for game in games if game.start.options["layout"]["name"] == layout]
    assert team.batch.ledger.score.mean() == pytest.approx(np.mean(here), rel=0.25)
