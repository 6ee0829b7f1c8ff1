"""What the decision tasks share: banks of items, answers with a confidence, and the turns of answer, advise, decide."""

from hcai_envs.trials.bank import MOST_ITEMS, Bank
from hcai_envs.trials.codes import AI, ASK, NO_ANSWER, PASS, PERSON, decode_answer, encode_answer, first_look
from hcai_envs.trials.item import MOST_OPTIONS, Item, Picture
from hcai_envs.trials.log import TrialLog
from hcai_envs.trials.observe import Sight
from hcai_envs.trials.options import TrialOptions
from hcai_envs.trials.task import TrialBatch

__all__ = [
    "AI",
    "ASK",
    "MOST_ITEMS",
    "MOST_OPTIONS",
    "NO_ANSWER",
    "PASS",
    "PERSON",
    "Bank",
    "Item",
    "Picture",
    "Sight",
    "TrialBatch",
    "TrialLog",
    "TrialOptions",
    "decode_answer",
    "encode_answer",
    "first_look",
]
