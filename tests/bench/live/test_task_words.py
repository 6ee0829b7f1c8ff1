"""What the tasks' screens say in words: to a screen reader, and about the partner."""

import re

import numpy as np
import pytest

from hcai_bench.live.controls import TurnControls, find_controls
from hcai_bench.web.pictures import Pictures
from hcai_envs import make_batch

PICTURES = Pictures()


def turns(task, options, seat):
    """One seat's controls at each turn of a random game, and at its end."""
    batch, chance = make_batch(task, 1, seed=1, **options), np.random.default_rng(1)
    batch.reset()
    controls = find_controls(task)(batch, seat)
    yield controls
    while not batch.finished[0]:
        actions = [chance.integers(count) for count in batch.action_counts]
        batch.advance(np.array([[0 if task == "stopping" else actions[0], *actions[1:]]]))
        yield controls


def words_of(text):
    return set(re.findall(r"[a-z_]+\d*|\d+(?:\.\d+)?", text.lower()))


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("stopping", {"reading_noise": 7, "length": 5}),
        ("stopping", {"advice": "estimate", "length": 2}),
        ("cyber", {"horizon": 8}),
        ("cage2", {"horizon": 8, "spectator": True}),
    ],
)
def test_every_word_in_a_picture_is_also_in_the_views_text(task, options):
    for controls in turns(task, options, 0):
        view = controls.view()
        lettering = " ".join(mark[3] for mark in PICTURES.encode(view.picture)["marks"] if mark[0] == "t")
        text = words_of(view.model_dump_json(exclude={"picture": {"scene"}}))
        assert words_of(lettering) - {"spectator", "view"} <= text | {word.removesuffix("s") for word in text}


def test_the_cards_are_described_in_the_order_in_which_they_lie():
    picture = next(turns("advice", {}, 0)).view().picture
    sprites = [mark[5] for mark in PICTURES.encode(picture)["marks"] if mark[0] == "s"]
    colours = re.findall(r"\b(?:red|black)\b", picture.description)
    assert len(sprites) == 21
    assert len(set(zip(sprites, colours, strict=True))) == 2


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("kitchen", {"horizon": 1}),
        ("stopping", {"length": 1}),
        ("cyber", {"horizon": 4}),
        ("advice", {"horizon": 2}),
        ("advice", {"horizon": 2, "decider": "ai", "feedback": False}),
    ],
)
@pytest.mark.parametrize("seat", [0, 1])
def test_a_named_partner_is_called_nothing_else(task, options, seat):
    said = []
    for controls in turns(task, options, seat):
        controls.partner_name, controls.partner_named, controls.guided = "the robot", True, True
        said += [controls.goal(), controls.view().model_dump_json(exclude={"picture": {"scene"}})]
        if controls.batch.finished[0]:
            said.append(controls.outcome())
        elif isinstance(controls, TurnControls) and controls.batch.ledger.to_act[0, seat]:
            said.append(controls.prompt().model_dump_json())
    text = " ".join(said).lower()
    assert "the robot" in text
    assert not re.search(r"partner|the ai\b", text)
