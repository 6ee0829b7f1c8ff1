"""The four naive ways of taking advice, as partners of the gambles task."""

from hcai_agents.advice.choosers import naive_people

ignore_advice, accept_advice, accept_if_ai_surer, accept_if_unsure = naive_people("gambles")
