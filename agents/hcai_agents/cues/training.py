"""How players of the cues task are trained."""

from hcai_agents.advice.trial_recipe import trial_recipe
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_envs.cues import CuesOptions

# Simulated raters for trying the methods out. Their weights are assumed.
WANTS_ACCURACY = {"weights": {"score": 10.0}, "mistakes": 0.1}
WANTS_FRUGALITY = {"weights": {"score": 10.0, "cues_opened": -0.05}, "mistakes": 0.1}


def recipe(options: CuesOptions) -> Recipe:
    shared = trial_recipe(options, options.alternatives, options.cue_count if options.closed else 0)
    if not options.closed:
        return shared
    return shared.with_defaults(
        {Rated: {"raters": [WANTS_FRUGALITY]}, SeveralRewards: {"raters": [WANTS_FRUGALITY, WANTS_ACCURACY]}}
    )
