"""From a stated effect, a rehearsal or a pilot to what the study will meet: the team's lead over each baseline."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import stats

from hcai_bench.stats.power import Lead, Spread
from hcai_bench.stats.rho import BASELINES, Baseline
from hcai_bench.stats.samples import ROUNDING, Sample
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_bench.study.running.played import runs_needed
from hcai_bench.study.sizing.design import Design
from hcai_bench.study.sizing.evidence import Evidence
from hcai_bench.study.sizing.goal import Goal

USUAL_CORRELATION = 0.5  # at which a paired difference has the same sd as a score
RANGE_LEVEL = 0.8
SEEDS = "Its intervals also cover training seeds, so its power rests on their number too. Plan it with one of them."
Leads = dict[Baseline, Lead]


@dataclass(frozen=True)
class Assumptions:
    leads: Leads = field(default_factory=dict)  # empty if nothing can be planned, and `notes` then says why
    rho: float | None = None
    extremes: tuple[Leads, ...] = ()  # at the two ends of what the evidence leaves open
    notes: tuple[str, ...] = ()


def from_effect(design: Design, setting: Setting, team: PlannedArm, goal: Goal) -> Assumptions:
    """People have an sd of 1 in every arm, and the AI's mean is known."""
    assert goal.effect is not None
    if len(team.training_seeds) > 1:
        return Assumptions(notes=(SEEDS,))
    (human,) = setting.baselines_of(team, "human")
    correlation, notes = None, []
    if design.is_paired(human):
        correlation = USUAL_CORRELATION if goal.correlation is None else goal.correlation
        notes.append(f"Scores alone and in a team are taken to correlate by {correlation:g} (see --correlation).")
    alone = Spread(1.0, None if human.recorded is None else human.recorded.unit.nunique())
    leads: Leads = {
        "human": Lead(goal.effect, Spread(1.0), alone, correlation),
        "ai": Lead(goal.effect, Spread(1.0), Spread(0.0, size=1)),
    }
    return Assumptions(leads, notes=tuple(notes))


def from_evidence(design: Design, setting: Setting, team: PlannedArm, goal: Goal, evidence: Evidence) -> Assumptions:
    result = evidence.comparison.result
    if len(team.training_seeds) > 1 or any(arm.seeds for arm in result.arms.values()):
        return Assumptions(notes=(SEEDS,))
    gain = 0.0
    if goal.rho is not None:
        sign, better = 1 if result.higher_is_better else -1, result.arms[result.better_alone].mean - result.zero
        if better <= 0:
            return Assumptions(notes=("rho is undefined on this scale, so it cannot be stated. Use --effect.",))
        gain = sign * (better * goal.rho**sign - (result.arms["team"].mean - result.zero))
    like = _moved(evidence.team, gain if evidence.higher_is_better else -gain)
    if like is None:
        return Assumptions(notes=(f"Scores lie between 0 and 1, so a rho of {goal.rho:g} is out of reach.",))
    leads: Leads = {}
    notes = list(_differences_in_design(setting, team, evidence))
    for role in BASELINES:
        arm, seen = _baseline(setting, team, role, evidence), evidence.correlations[role]
        correlation = None
        if design.is_paired(arm):
            correlation = goal.correlation if role == "human" and goal.correlation is not None else seen
            if correlation is None and role == "human":
                notes.append(
                    "Nothing here shows how a person's scores alone and in a team correlate, so 0 is assumed. "
                    "If they do, fewer people are needed (see --correlation)."
                )
            correlation = correlation or 0.0
        difference = evidence.difference(role) + gain
        leads[role] = Lead(
            difference if abs(difference) > ROUNDING * abs(gain) else 0.0,
            Spread.of(like),
            _spread(setting, arm, role, evidence),
            correlation,
            evidence.higher_is_better,
        )
    extremes = _other_differences(leads, evidence) if goal.rho is None else _other_spreads(leads, evidence)
    return Assumptions(leads, goal.rho or result.rho, extremes, tuple(notes))


def _baseline(setting: Setting, team: PlannedArm, role: Baseline, evidence: Evidence) -> PlannedArm:
    """The study's arm. Of several AIs, it is the one that was the best."""
    arms = setting.baselines_of(team, role)
    return next((arm for arm in arms if arm.name == evidence.comparison.ai.name), arms[0])


def _spread(setting: Setting, arm: PlannedArm, role: Baseline, evidence: Evidence) -> Spread:
    sample = evidence.baselines[role]
    if arm.recorded is not None:
        return Spread.of(sample, arm.recorded.unit.nunique())
    if role == "human" or arm.measure:
        return Spread.of(sample)
    if evidence.comparison.ai.seatings:
        return Spread.of(sample, setting.ai_runs or sample.size)
    return Spread.of(sample, setting.ai_runs or max(runs_needed(sample, setting), setting.participants))


def _moved(sample: Sample, by: float) -> Sample | None:
    """Only a share's limits are certain, so only a share comes nearer to one. None if it would pass it."""
    if not (by and sample.bounds and sample.bounds.is_share):
        return sample
    if not 0 < (mean := sample.mean + by) < 1:
        return None
    gaps = (1 - sample.means) * (1 - mean) / (1 - sample.mean) if by > 0 else 1 - sample.means * mean / sample.mean
    return replace(sample, means=1 - gaps, mean=mean)


def _other_differences(leads: Leads, evidence: Evidence) -> tuple[Leads, ...]:
    return tuple(
        {
            role: replace(lead, difference=lead.difference + z * evidence.difference_error(role))
            for role, lead in leads.items()
        }
        for z in stats.norm.interval(RANGE_LEVEL)
    )


def _other_spreads(leads: Leads, evidence: Evidence) -> tuple[Leads, ...]:
    """Where the effect is stated, only the sds are estimates."""
    factors = {
        role: np.sqrt(evidence.freedom(role) / np.array(stats.chi2.interval(RANGE_LEVEL, evidence.freedom(role))))
        for role in leads
    }
    return tuple({role: lead.widened(factors[role][end]) for role, lead in leads.items()} for end in (0, 1))


def _differences_in_design(setting: Setting, team: PlannedArm, evidence: Evidence) -> list[str]:
    """Where a pilot was not quite this study."""
    pilot, notes = evidence.comparison, []
    if (pilot.setting.name, pilot.team.name) != (setting.name, team.name):
        notes.append(f"The pilot has no team of this name in this game, so its {pilot.team.name!r} stands in.")
    episodes = evidence.team.episodes / evidence.team.size
    if pilot.setting.task and round(episodes) != setting.episodes:
        notes.append(
            f"Episodes for each unit: {episodes:.3g} in the pilot and {setting.episodes} in the study. The pilot's "
            f"spread is used as it is, so {'fewer' if episodes < setting.episodes else 'more'} people may be needed."
        )
    return notes
