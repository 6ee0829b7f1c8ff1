"""How a learner did in each stage."""

import numpy as np

from hcai_envs.phishing.options import PhishingOptions
from hcai_envs.phishing.rules import GENUINE, PHISHING, POST, STAGES
from hcai_envs.trials import NO_ANSWER, TrialLog
from hcai_envs.trials import measures as shared

OBJECTIVE_MEANINGS = shared.OBJECTIVE_MEANINGS | {
    "missed_phishing": "phishing emails that were judged genuine, in any stage",
    "false_alarms": "genuine emails that were judged phishing, in any stage",
}


def measure(log: TrialLog, stages: np.ndarray, options: PhishingOptions) -> dict[str, np.ndarray]:
    """The shared measures are of the post-test, as the score is."""
    right, in_post = log.chance_of(log.final), log.ended & (stages == POST)
    found = {name: shared.mean_of(right, log.ended & (stages == stage)) for stage, name in enumerate(STAGES)}
    found["gain"] = found["post"] - found["pre"]
    for name, label in (("hit_rate", PHISHING), ("false_alarm_rate", GENUINE)):
        found[name] = shared.mean_of(log.final == PHISHING, in_post & (log.truth == label))
    return found | shared.measure(log._replace(ended=in_post, final=np.where(in_post, log.final, NO_ANSWER)), options)


def count_objectives(log: TrialLog, options: PhishingOptions) -> dict[str, np.ndarray]:
    return shared.count_objectives(log, options) | {
        "missed_phishing": ((log.final == GENUINE) & (log.truth == PHISHING)).sum(axis=1),
        "false_alarms": ((log.final == PHISHING) & (log.truth == GENUINE)).sum(axis=1),
    }
