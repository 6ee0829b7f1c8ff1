"""What `dagger` reports of a finished partner."""

import numpy as np

from hcai_agents.policy.network import Policy
from hcai_agents.policy.steps import Steps, log_probs
from hcai_agents.training.findings import add_findings, unseen_seed
from hcai_agents.training.job import Job
from hcai_agents.training.labels import give_lesson, learnable, records_of_the_game
from hcai_agents.training.teaching import Teaching

TEST_EPISODES, MOST_STEPS = 1024, 100_000  # a test has fewer episodes where they are long


def agreement(policy: Policy, labels: Steps) -> float:
    """The share of the labels that are the network's likeliest choice."""
    return float(labels.chosen[np.arange(len(labels)), log_probs(policy, labels).argmax(axis=1)].mean())


def report_expert(method: Teaching, job: Job, expert: str) -> None:
    """The partner beside its expert, on the same new games."""
    arena, policy, name = method.arena(job), Policy.load(job.out), method.model_dump(mode="json")["expert"]
    own, experts = (
        give_lesson(arena, expert, policy, plays, _test_episodes(method, job), unseen_seed(job))
        for plays in (False, True)
    )
    figures = {
        "agreement": agreement(policy, own.labels),
        "partner": own.scores.mean(),
        "expert": experts.scores.mean(),
    }
    remarks = [
        f"In {len(own.scores):,} new episodes{_company(method, job)}, the partner scores {figures['partner']:.4g} and "
        f"the expert {name} {figures['expert']:.4g}. Its likeliest action is the expert's in "
        f"{figures['agreement']:.1%} of its steps.",
        *_unlearnable(own.labels, "the expert's labels"),
    ]
    add_findings(job, "expert", remarks, figures)


def report_records(method: Teaching, job: Job, labels: Steps) -> None:
    """How far the partner took the people's labels on, and how much of its old play it kept."""
    policy, usable, episodes = Policy.load(job.out), learnable(labels), len(records_of_the_game(job))
    figures = {"labels": len(usable), "agreement": agreement(policy, usable)}
    remarks = [
        f"People gave {len(usable):,} labels in {episodes:,} recorded episode(s). The partner's likeliest action is "
        f"theirs in {figures['agreement']:.1%} of these, which it was trained on.",
        *_unlearnable(labels, "their labels"),
    ]
    if others := len(job.records) - episodes:
        remarks.append(f"{others:,} recorded episode(s) are of another game or have no person, and were left out.")
    if start := method.starting_policy(job):
        arena, count, seed = method.arena(job), _test_episodes(method, job), unseen_seed(job)
        start = start.adapted(policy.about.model_copy(update={"greedy": start.about.greedy}))
        old = arena.experience(start, count, seed)
        kept = log_probs(policy, old.steps).argmax(axis=1) == old.log_probs.argmax(axis=1)
        figures |= {"agreement_before": agreement(start, usable), "kept": kept.mean(), "start": old.totals[:, 0].mean()}
        figures["partner"] = arena.totals(policy, count, seed)[:, 0].mean()
        remarks.append(
            f"Before, it agreed with {figures['agreement_before']:.1%}. In {count:,} new episodes"
            f"{_company(method, job)}, its score goes from {figures['start']:.4g} to {figures['partner']:.4g}, and its "
            f"likeliest action is unchanged in {figures['kept']:.1%} of its old steps."
        )
    add_findings(job, "records", remarks, figures)


def _test_episodes(method: Teaching, job: Job) -> int:
    return min(max(method.eval_episodes, TEST_EPISODES), max(MOST_STEPS // (job.options.rounds or 1), 1))


def _company(method: Teaching, job: Job) -> str:
    if (partner := method.partner(job)) is None:
        return ""
    return f" beside {', '.join(method.others(job))}" + (" (simulated)" if partner.simulates_person else "")


def _unlearnable(labels: Steps, whose: str) -> list[str]:
    share = 1 - labels.chosen.any(axis=1).mean()
    return [f"{100 * share:.3g}% of {whose} are actions that the partner lacks or may not take."] if share else []
