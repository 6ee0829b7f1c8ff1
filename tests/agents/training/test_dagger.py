from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from hcai_agents.policy.network import Policy
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.labels import give_lesson, recorded_labels
from hcai_agents.training.train import checked_method, train
from hcai_envs import InputError, Team, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import APPROVE
from hcai_envs.population import Population
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.registry import find_task
from hcai_envs.stopping.codes import PASS, SELECT
from hcai_envs.trials import encode_answer

PERSON = Holder(kind="recorded", name="p")
QUICK = {"rounds": 1, "n_epochs": 1, "eval_episodes": 8}


def job_for(task, out, options, records=(), **settings):
    return Job(task, "dagger", find_task(task).options_type.parse(options), out, 0, settings, tuple(records))


def recorded(task, options, team, games, turns, holders=(PERSON,)):
    """The first turns of a team's games, as if people had played them."""
    batch = make_batch(task, games, seed=3, **options)
    playing, actions, lengths = Team(batch, team), [], np.zeros(games, int)
    playing.reset()
    starts = [Start.of(batch, holders, row) for row in range(games)]
    for _ in range(turns):
        lengths += ~batch.finished
        playing.play_turn()
        actions.append(batch.ledger.actions.copy())
    return [Episode(start, np.array(actions)[: lengths[row], row]) for row, start in enumerate(starts)]


def wins(folder):
    return Team(make_batch("stopping", 40_000, seed=1, seats=1), [folder]).play_episode().mean()


def test_cloning_gives_the_empirical_frequencies_of_the_allowed_actions(tmp_path):
    options = {"horizon": 1, "seats": 1}
    [first] = recorded("kitchen", options, ["idle"], 1, 1)
    records = [replace(first, actions=np.array([[action]])) for action in np.repeat(range(6), [10, 5, 0, 3, 2, 9])]
    names = make_batch("kitchen", 1, **options).action_names[0]
    job = job_for("kitchen", tmp_path, options, records, forbidden=names[5], rounds=2, net_arch=[16], eval_episodes=1)
    train(job)
    policy, batch = Policy.load(tmp_path), first.start.batch(observation="egocentric")
    seen = batch.view("egocentric", 0)
    meanings = batch.observations["egocentric"].turned(seen, np.arange(5))
    assert softmax(policy.logits(seen)[0, :5]) == pytest.approx(np.array([0.5, 0.25, 0, 0.15, 0.1])[meanings], abs=0.01)
    assert "31% of their labels" in read_findings(tmp_path).remarks["records"][1]
    assert policy.about.trained_on == ("p",)


def test_it_nears_the_optimum_from_demonstrations_without_late_cats_and_cloning_does_not(tmp_path):
    early = recorded("stopping", {"seats": 1}, ["optimal"], 300, turns=1)
    settings = {"steps": 30_000, "rounds": 5, "eval_episodes": 8}
    train(job_for("stopping", tmp_path / "cloned", {"seats": 1}, early, **settings))
    curve = train(job_for("stopping", tmp_path / "taught", {"seats": 1}, early, expert="optimal", **settings))
    assert wins(tmp_path / "taught") == pytest.approx(0.6161, abs=0.01)  # four standard errors
    assert wins(tmp_path / "cloned") < 0.55
    assert curve[-1][0] == 30_000 + 300
    figures = read_findings(tmp_path / "taught").figures["expert"]
    assert figures["agreement"] > 0.97 and figures["expert"] == pytest.approx(0.6161, abs=0.05)


@pytest.mark.parametrize(
    ("task", "options", "seat"),
    [
        ("kitchen", {"horizon": 40}, 1),
        ("stopping", {}, 0),
        ("cyber", {"horizon": 8}, 0),
        ("cage2", {"horizon": 8}, 0),
    ],
)
def test_labels_stand_for_the_experts_own_actions(task, options, seat, tmp_path):
    """Played again with no expert, the labels give the same game."""
    job = job_for(task, tmp_path, options, seat=seat, partners="random", expert="heuristic")
    method, batch = checked_method(job), job.batch(1, 7)
    learner = method.reference(job)
    lesson = give_lesson(method.arena(job), "heuristic", learner, True, 1, 7)
    observation, outputs = batch.observations[learner.about.observation], np.array(learner.about.actions)
    outputs = outputs * batch.action_counts[seat] // batch.action_counts.max()
    played = observation.turned(lesson.labels.seen, outputs[lesson.labels.chosen.argmax(axis=1)])
    assert lesson.labels.chosen.any(axis=1).all() and len(set(played)) > 1

    remaining, batch.seeds.row[0] = iter(played), seat
    team = Team(batch, [None if one == seat else Population(task, ["random"]) for one in range(batch.seats)])
    team.reset()
    seen = []
    batch.prepare(learner.about.observation)
    while not batch.finished[0]:
        mask = batch.action_mask(seat)
        is_review = task == "cyber" and mask[0, APPROVE]
        action = APPROVE if is_review else 0
        if batch.ledger.to_act[0, seat] and not is_review:
            seen.append(batch.view(learner.about.observation, seat)[0].copy())
            action = next(remaining)
        team.play_turn(np.full((1, batch.seats), action))
    assert np.array_equal(seen, lesson.labels.seen) and batch.ledger.score == lesson.scores


def test_an_expert_with_memory_follows_what_the_learner_really_did(tmp_path):
    """A learner that only sleeps lays no decoy, so the first one stays the advice."""
    job = job_for("cage2", tmp_path, {"horizon": 5, "attacker": "sleep"})
    method = checked_method(job)
    sleeper = Policy.uniform(method.about(job))
    labels = give_lesson(method.arena(job), "heuristic", sleeper, False, 1, 0).labels
    advised = np.array(sleeper.about.actions)[labels.chosen.argmax(axis=1)]
    assert advised.tolist() == [action_id("cage2", "DecoyFemitter", "Enterprise2")] * 5


def test_any_confidence_is_learned_as_the_nearest_that_the_partner_has(tmp_path):
    job = job_for("advice", tmp_path, {}, steps=500, **QUICK)
    assert job.recipe.stand_ins(encode_answer(1, [0.5, 0.7, 1])).tolist() == list(encode_answer(1, [0.55, 0.75, 0.95]))
    assert train(job)[-1][0] == 500
    assert len(read_findings(tmp_path).remarks["expert"]) == 1  # no label was lost


def test_a_reviewers_override_labels_the_partners_turn_before_it(tmp_path):
    restore, remove = action_id("cyber", "Restore", "User1"), action_id("cyber", "Remove", "User2")
    [begun] = recorded("cyber", {}, ["idle", "idle"], 1, 1, (PERSON, Holder(kind="ai", name="ai")))
    episode = replace(begun, actions=np.array([[0, restore], [APPROVE, 0], [0, restore], [remove, 0]]))
    job = job_for("cyber", tmp_path, {}, [episode], seat=1)
    about = checked_method(job).about(job)
    labels = recorded_labels(job, about, [1])
    seen = [batch.view("history", 1)[0].copy() for batch in episode.replay(observation="history")]
    assert np.flatnonzero(labels.chosen).tolist() == [about.actions.index(remove)]
    assert np.array_equal(labels.seen, [seen[2]])


def corrected_at_the_first_cat(games):
    """The person selects it whatever it weighs, and presses nothing else."""
    holders = (Holder(kind="corrected", name="p", partner="selfplay"),)
    mine = {"actions": np.array([[SELECT]]), "ms": np.array([[500.0]]), "corrected": np.array([[True]])}
    return [replace(one, **mine) for one in recorded("stopping", {"seats": 1}, ["idle"], games, 1, holders)]


def test_corrections_are_learned_and_the_rest_of_the_partners_play_is_kept(tmp_path):
    batch = make_batch("stopping", 4000, seed=2, seats=1)

    def choices(partner):
        """At each of the first seven cats."""
        team, found = Team(batch, [partner]), []
        team.reset(seed=2)
        for _ in range(7):
            found.append(team.ask(0, team.turn(0, np.ones(batch.games, bool))))
            batch.advance(np.full((batch.games, 1), PASS))
        return np.array(found)

    settings = {"start": "selfplay", "steps": 20_000, "rounds": 5, "eval_episodes": 8}
    for name, more in (("kept", {}), ("forgot", {"keep_coef": 0})):
        train(job_for("stopping", tmp_path / name, {"seats": 1}, corrected_at_the_first_cat(40), **settings, **more))
    old, kept, forgot = map(choices, ("selfplay", tmp_path / "kept", tmp_path / "forgot"))
    assert old[0].mean() < 0.3 and kept[0].mean() > 0.9
    assert (kept == old)[1:].mean() > 0.9 > (forgot == old)[1:].mean()


def test_bad_input_names_its_cause(tmp_path):
    alone, mine = {"seats": 1}, corrected_at_the_first_cat(1)
    watched = [replace(mine[0], ms=np.array([[np.nan]]))]
    for job, cause in [
        (job_for("stopping", tmp_path, alone, expert=None), "needs a teacher"),
        (job_for("stopping", tmp_path, alone, expert="optiml"), "^expert: .*optimal"),
        (job_for("stopping", tmp_path, alone, steps=10**8), "at most 50,000,000 steps"),
        (job_for("stopping", tmp_path, alone, mine), "correct selfplay. Give that partner with --start"),
        (job_for("stopping", tmp_path, {}, mine, start="selfplay"), "No person plays this game"),
        (job_for("stopping", tmp_path, alone, watched, start="selfplay"), "Correct it at least once"),
        (replace(job_for("stopping", tmp_path, alone, mine), method="clone"), "cannot learn from corrected play"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(job)
    assert not any(tmp_path.iterdir())
