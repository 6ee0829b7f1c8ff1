from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hcai_envs import InputError, Team, make_batch
from hcai_envs.cues import CuesOptions, learn, orient
from hcai_envs.trials import encode_answer
from support.cue_tables import towns

A, B = (int(encode_answer(option, 0.5)) for option in (0, 1))


def started(games=1, **options):
    batch = make_batch("cues", games, seed=1, **options)
    batch.reset()
    return batch


@pytest.mark.parametrize("kind", ["choose", "classify"])
def test_a_generated_world_has_the_validities_asked_for(kind):
    asked = [1.0, 0.9, 0.7, 0.55, 0.2]
    batch = started(200, horizon=1000, validities=asked, kind=kind, training="all")
    cues, truth = batch.world.values[batch.dealt.objects], batch.log().truth
    lead = (cues[:, :, 1] - cues[:, :, 0] if kind == "choose" else 2 * cues[:, :, 0] - 1) * (2 * truth - 1)[..., None]
    assert (lead > 0).sum(axis=(0, 1)) / (lead != 0).sum(axis=(0, 1)) == pytest.approx(asked, abs=0.005)
    assert batch.view("cues", 0).validity[0] == pytest.approx([1, 0.9, 0.8, 0.7, 0.55])


def test_recognition_has_its_validity_and_hides_cues_from_the_person_only():
    batch = started(200, horizon=500, recognition_validity=0.8, ai_knows_all=True)
    known, truth = batch.dealt.recognised, batch.log().truth
    assert (known.argmax(axis=2) == truth)[known.sum(axis=2) == 1].mean() == pytest.approx(0.8, abs=0.01)
    person, ai = batch.view("cues", 0), batch.view("cues", 1)
    assert ai.recognised.all() and ai.positive[~person.recognised].any()
    assert not person.positive[~person.recognised].any() and not person.graded[~person.recognised].any()


@given(arrays(int, (7, 3), elements=st.integers(0, 1)), arrays(int, 7, elements=st.integers(0, 3)))
def test_validity_is_right_over_right_and_wrong_pairs(values, criterion):
    known = learn([values], [criterion])
    for rank, cue in enumerate(known.column[0]):
        signs = [
            (values[a, cue] - values[b, cue]) * (criterion[a] - criterion[b]) for a, b in combinations(range(7), 2)
        ]
        right, wrong = sum(sign > 0 for sign in signs), sum(sign < 0 for sign in signs)
        assert known.validity[0, rank] == pytest.approx(max(right, wrong) / (right + wrong) if right + wrong else 0.5)
        assert known.reversed[0, rank] == (wrong > right)
    assert (np.diff(known.validity[0]) <= 0).all()


def test_a_generated_cue_that_said_nothing_in_training_points_either_way():
    known = started(500, training=2).world.knowledge
    assert known.reversed[known.validity == 0.5].mean() == pytest.approx(0.5, abs=0.05)


def test_numbers_and_categories_are_cut_where_the_classes_part():
    values = [[[9, 0], [7, 2], [6, 0], [2, 1], [1, 3], [0, 1]]]
    known = learn(values, [[0, 0, 0, 1, 1, 1]], [0, 4], classes=True)
    positive, graded = orient([[[4.1, 2], [3.9, 3]]], known)
    assert positive.tolist() == [[[0, 0], [1, 1]]]
    assert graded[0, :, 0] == pytest.approx([4.9 / 9, 5.1 / 9])


def test_a_table_is_split_by_object_and_stays_split():
    batch = make_batch("cues", 20, seed=0, objects=towns(), training=12, horizon=200, alternatives=3)
    for _ in range(2):
        batch.reset()
        trained = batch.view("training", 0).criterion  # a town's size is its number
        for training, trials in zip(trained, batch.dealt.objects, strict=True):
            assert len(set(training)) == 12
            assert set(trials.ravel()) == set(range(30)) - set(training)
        assert (np.diff(np.sort(batch.dealt.objects), axis=2) > 0).all()
        assert (batch.dealt.objects.argmax(axis=2) == batch.log().truth).all()
    assert len({frozenset(one) for one in trained}) == 20


def test_what_is_known_does_not_depend_on_the_test_objects():
    batch = started(objects=towns(), training=12)
    trained = batch.view("training", 0).criterion[0]
    other = started(objects=towns(scores=[size if size in trained else -size for size in range(30)]), training=12)
    assert all(map(np.array_equal, batch.view("cues", 0), other.view("cues", 0)))


def test_cases_to_classify_come_once_each():
    batch = started(objects=towns(scores=[0, 1] * 15, classes=("small", "large")), training=10, horizon=20)
    assert len(set(batch.dealt.objects.ravel())) == 20
    assert (batch.log().truth[0] == batch.dealt.objects.ravel() % 2).all()


@pytest.mark.parametrize("tested", [2, 3, 8, 9, 20])
def test_no_pair_comes_again_until_all_have_been_met(tested):
    pairs, lap = tested * (tested - 1) // 2, tested // 2
    batch = make_batch("cues", 40, seed=0, objects=towns(), training=30 - tested, horizon=7)
    dealt = np.concatenate([batch.reset() and batch.dealt.objects.copy() for _ in range(pairs // 7 + 1)], axis=1)
    for own in dealt[:, :pairs]:
        assert len({frozenset(pair) for pair in own}) == pairs
        assert all(len(set(objects)) == 2 * lap for objects in own.reshape(-1, 2 * lap))
    assert (dealt[..., 0] < dealt[..., 1]).mean() == pytest.approx(0.5, abs=0.1)


def test_each_lap_has_new_options_and_no_object_twice():
    laps = started(objects=towns(), training=10, alternatives=4, horizon=10).dealt.objects.reshape(2, 5, 4)
    assert [len(set(lap.ravel())) for lap in laps] == [20, 20]
    assert len({frozenset(options) for options in laps.reshape(10, 4)}) == 10


def test_results_of_a_table_with_feedback_warn_of_memory():
    def warns(**options):
        return "remember" in " ".join(Team(make_batch("cues", 1, **options), ["tally", "tally"]).caveats)

    assert warns(objects=towns()) and not warns(objects=towns(), feedback=False) and not warns()


def test_options_that_tie_are_drawn_again():
    batch = started(50, objects=towns(scores=[0, 1] * 15), training="all")
    assert (batch.log().chances.max(axis=2) == 1).all()


def test_partners_are_told_nothing_of_the_world():
    for world in ({"objects": towns()}, {"validities": [0.91, 0.62]}):
        told = Team(make_batch("cues", 1, **world), ["tally", "tally"]).partners[0].seat.options.model_dump_json()
        assert "Town" not in told and "0.91" not in told and '"scores":[0' not in told


def test_a_closed_cue_is_unseen_until_that_seat_pays_for_it():
    batch = started(40, cost=0.1, horizon=1)
    batch_open, look = started(40, horizon=1), batch.first_look
    assert len(np.unique(batch.view("cues", 0).graded)) == 1 and "yes" not in batch.text()
    for actions in ([look + 2, look], [A, look + 1], [0, B]):
        batch.step([actions] * 40)
    person, ai, whole = batch.view("cues", 0), batch.view("cues", 1), batch_open.view("cues", 0).positive
    assert np.array_equal(person.positive, whole * [0, 0, 1, 0, 0, 0])
    assert np.array_equal(ai.positive, whole * [1, 1, 0, 0, 0, 0])
    assert batch.action_mask(0)[0, look:].tolist() == [True, True, False, True, True, True]
    batch.step([[look + 5, 0]] * 40)
    score, truth, found = batch.step([[B, 0]] * 40).score, batch.log().truth[:, 0], batch.measures()
    assert score == pytest.approx(truth - 0.4)
    assert found["first_alone"] == pytest.approx(1 - truth - 0.1) and found["advice_alone"] == pytest.approx(
        truth - 0.2
    )
    assert (found["opened"] == 2).all() and (found["opened_by_ai"] == 2).all() and (found["accuracy"] == truth).all()


def test_opening_a_cue_twice_counts_as_a_pass():
    batch = started(cost=0.1, horizon=1, seats=1)
    batch.step([[batch.first_look]])
    assert batch.step([[batch.first_look]]).score == pytest.approx(0.5 - 0.1)


def test_an_export_shows_what_was_seen_in_the_tables_order():
    batch = started(objects=towns(), cost=0, seats=1)
    batch.step([[batch.first_look]])
    shown, opened = batch.situation(0), batch.world.knowledge.column[0, 0]
    town = int(shown["a"][0].split()[1])
    expected = [value if cue == opened else np.nan for cue, value in enumerate(towns().values[town])]
    assert np.array_equal([shown[f"a{cue}"][0] for cue in (1, 2, 3)], expected, equal_nan=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objects": towns(), "training": 29}, "1 would be left"),
        ({"objects": towns(), "kind": "classify"}, "two values"),
        ({"objects": towns(), "validities": [0.9]}, "Leave validities out"),
        ({"kind": "classify", "alternatives": 3}, "two classes"),
        ({"kind": "classify", "recognition_validity": 0.8}, "Recognition is for choosing"),
        ({"training": "most"}, "Unless it is all"),
        ({"validities": [0.5] * 17}, "at most 16"),
        ({"criterion": "size"}, "Set objects"),
        ({"objects": towns().model_dump() | {"values": [[0, 0, 3]] * 30}}, "from 0 to 2"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        CuesOptions.parse(options)
