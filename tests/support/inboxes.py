"""Made-up banks of emails for the phishing task."""

import numpy as np

from hcai_envs.phishing import Email, EmailBank

HOSTILE = (
    '<script>document.title="ran"</script><img src="https://pictures.example/a.png"> <a href="https://a.example">A</a> '
    "![B](https://pictures.example/b.png) [C](http://c.example/x) **D** www.e.example \x1b[31m\u202e\x00"
)


def made_up_bank(size=120, family_size=3, text="Text", seed=0, **more):
    """The phishing emails come first, and their embeddings lean one way."""
    labels = np.arange(size) < size // 2
    emails = tuple(
        Email(
            id=f"id{number:04}",
            family=f"family{number % (size // family_size)}",
            phishing=label,
            sender=text[:200],
            subject=f"No. {number} {text[:200]}",
            body=text,
            signs=("urgent",) if label else (),
        )
        for number, label in enumerate(labels.tolist())
    )
    embeddings = np.random.default_rng(seed).normal(size=(size, 8))
    embeddings[:, 0] += np.where(labels, 1.5, -1.5)
    return EmailBank("made-up", emails, embeddings, model="made-up", **more)
