"""Made-up banks of items."""

from hcai_envs.trials import Bank


def item(number, **changes):
    """It has 2, 3 or 4 options, and the AI is wrong on every fourth."""
    count = 2 + number % 3
    fields = {
        "id": f"q{number}",
        "text": f"Question {number}?",
        "options": [f"Option {number}.{option}" for option in range(count)],
        "truth": number % count,
        "ai_answer": (number + (number % 4 == 0)) % count,
        "ai_confidence": 0.6 + 0.1 * (number % 4),
        "explanation": f"Reason {number}.",
        "people_accuracy": 0.6,
    }
    return fields | changes


def bank(size, **changes):
    return Bank.parse({"name": "made-up", "items": [item(number, **changes) for number in range(size)]})
