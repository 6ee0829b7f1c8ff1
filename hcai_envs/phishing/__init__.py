"""Phishing training: a learner judges emails, beside a tutor who picks them or an adviser."""

from hcai_envs.phishing.emails import SIGNS, Email, EmailBank, starter_bank
from hcai_envs.phishing.library import Library
from hcai_envs.phishing.observe import Inbox, Pool
from hcai_envs.phishing.options import PhishingOptions
from hcai_envs.phishing.rules import GENUINE, NO_EMAIL, PHISHING
from hcai_envs.phishing.scene import Scene
from hcai_envs.phishing.task import Phishing

__all__ = [
    "GENUINE",
    "NO_EMAIL",
    "PHISHING",
    "SIGNS",
    "Email",
    "EmailBank",
    "Inbox",
    "Library",
    "Phishing",
    "PhishingOptions",
    "Pool",
    "Scene",
    "starter_bank",
]
