"""Instance-Based Learning (Gonzalez, Lerch and Lebiere 2003), for many independent agents at once."""

from hcai_agents.ibl.credit import Discounted, EqualCredit, Immediate, TemporalDifference
from hcai_agents.ibl.delayed import Delayed
from hcai_agents.ibl.engine import IBL
from hcai_agents.ibl.features import Feature

__all__ = ["IBL", "Delayed", "Discounted", "EqualCredit", "Feature", "Immediate", "TemporalDifference"]
