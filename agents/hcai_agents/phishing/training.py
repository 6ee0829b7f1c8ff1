"""How players of the phishing task are trained."""

from dataclasses import replace

from hcai_agents.advice.trial_recipe import trial_recipe
from hcai_agents.training.methods.dagger import DAgger
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_envs.phishing import PhishingOptions
from hcai_envs.phishing.rules import FIRST_LOOK, LABELS, Course

# Simulated raters for trying the methods out. Their weights are assumed.
FEARS_PHISHING, FEARS_FALSE_ALARMS = (
    {"weights": {"score": 10.0, mistake: -0.5}, "mistakes": 0.1} for mistake in ("missed_phishing", "false_alarms")
)


def recipe(options: PhishingOptions) -> Recipe:
    """A network is not asked what it would do with an email. Answers are learned from the hints of training."""
    handlings = range(FIRST_LOOK, FIRST_LOOK + Course.of(options).handlings)
    shared = trial_recipe(options, len(LABELS), len(handlings) + (options.slots if options.has_tutor else 0))
    shaping = options.horizon / options.post_emails  # a hint is then worth as much as a test's email
    found = shared.with_defaults(
        {
            PPOMethod: {"reward_scale": float(options.post_emails), "shaping": shaping},
            Rated: {"raters": [FEARS_PHISHING]},
            SeveralRewards: {"raters": [FEARS_PHISHING, FEARS_FALSE_ALARMS]},
        }
    )
    if options.has_tutor:
        found = found.with_defaults(
            {
                PPOMethod: {"gamma": 1.0},  # a pick pays only at the end
                SelfPlay: {"gamma": shared.defaults[PPOMethod]["gamma"]},  # or its learner never learns to answer
                DAgger: {"expert": "ibl"},  # the observation shows what that tutor goes by
            }
        )
    return replace(found, actions=tuple(action for action in shared.actions or () if action not in handlings))
