"""The stopping task's models of people."""

from hcai_agents.models.held_out import even_trials
from hcai_agents.models.model import TaskModels
from hcai_agents.stopping.ibl_model import IBLModel
from hcai_agents.stopping.problems import CONDITION
from hcai_agents.stopping.threshold_models import BFOModel, ChanceModel, OptimalModel, WobblyModel

_BFO = BFOModel()
MODELS = TaskModels(
    task="stopping",
    models=(WobblyModel(), _BFO, IBLModel()),
    baselines=(OptimalModel(), ChanceModel()),
    conditions=tuple(CONDITION),
    held_out=even_trials(CONDITION, "problems"),
    trials="problems",
    summarised=_BFO,
)
