"""Phishing training: a learner judges emails, beside a tutor who picks them or an adviser."""

from hcai_envs.phishing.emails import SIGNS, Email, EmailBank, starter_bank

__all__ = ["SIGNS", "Email", "EmailBank", "starter_bank"]
