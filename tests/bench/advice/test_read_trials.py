import numpy as np
import pandas as pd
import pytest

from hcai_agents.advice.table import TIE
from hcai_bench.advice.trials.form import TrialForm
from hcai_bench.advice.trials.reading import read_trials
from hcai_envs import InputError

ANSWERS = ["truth", "first", "advice", "final"]


def choices(options=4, trials=200, seed=0):
    random = np.random.default_rng(seed)
    truth, guess, other = random.integers(options, size=(3, trials))
    first = np.where(random.random(trials) < 0.4, truth, guess)
    advice = np.where(random.random(trials) < 0.6, truth, other)
    final = np.where(random.random(trials) < 0.5, first, advice)
    return pd.DataFrame(
        {"person": np.arange(trials) // 10, "truth": truth, "first": first, "advice": advice, "final": final}
    )


def estimates(low, high, noise, trials=200):
    random = np.random.default_rng(0)
    truth = random.integers(low, high + 1, trials)
    first, advice = (np.rint(truth + random.normal(0, sd, trials)).clip(low, high) for sd in (noise, noise / 2))
    answers = {"truth": truth, "first": first, "advice": advice, "final": np.rint((first + advice) / 2)}
    return pd.DataFrame({"person": np.arange(trials) // 10} | answers).astype(int)


def spelled(table, labels, columns=ANSWERS):
    return table.assign(**{name: np.array(labels, object)[table[name]] for name in columns})


def edited(table, column, value, row=5):
    table = table.astype({column: object})
    table.loc[row, column] = value
    return table


@pytest.fixture
def read(tmp_path):
    def read(table, **form):
        table.to_csv(tmp_path / "trials.csv", index=False)
        return read_trials(tmp_path / "trials.csv", TrialForm(**form))

    return read


def assert_scored_like(trials, codes):
    for answer in ANSWERS[1:]:
        assert trials.scores(answer).tolist() == (codes[answer] == codes.truth).tolist()


@pytest.mark.parametrize(
    ("truths", "answers"),
    [
        ("0 1 2 3", "0.0 1.0 2.0 3.0"),
        ("101 102 103 104", "101 102 103 104"),
        ("01 02 03 04", "1 2 3 4"),
        ("A B C D", "a b c d"),
        ("cat Émeu none =1+1", "CAT émeu None =1+1"),
        ("FALSE TRUE", "0 1"),
        ("no yes", "N Y"),
        ("-1 1", "-1 1"),
    ],
)
def test_labels_are_categories_however_they_are_spelled(read, truths, answers):
    codes = choices(len(truths.split()))
    assert_scored_like(read(spelled(spelled(codes, truths.split(), ["truth"]), answers.split(), ANSWERS[1:])), codes)


def test_hundreds_of_codes_and_options_that_differ_by_item_are_categories(read):
    codes = choices(500, 600)
    assert_scored_like(read(codes), codes)
    codes = choices()
    own = codes.assign(
        **{name: [f"q{row % 50} option {code}" for row, code in enumerate(codes[name])] for name in ANSWERS}
    )
    assert_scored_like(read(own), codes)


@pytest.mark.parametrize("table", [estimates(18, 90, 8), estimates(0, 5000, 900), estimates(1, 7, 1) + 0.25])
def test_amounts_are_scored_by_their_error(read, table):
    trials = read(table)
    assert trials.scores("first") == pytest.approx((table["first"] - table.truth).abs())
    assert any("read as numbers" in note for note in trials.notes)


def test_ratings_could_be_either_so_the_user_decides(read):
    ratings = estimates(1, 7, 1.5)
    with pytest.raises(InputError, match=r"--answers categorical.*--answers numeric"):
        read(ratings)
    assert read(ratings, answers="numeric").is_numeric
    assert_scored_like(read(ratings, answers="categorical"), ratings)


@pytest.mark.parametrize("whole", [1, 100])
def test_graded_advice_on_a_yes_or_no_question_is_asked_about(read, whole):
    codes = choices(2)
    table = codes.assign(advice=np.where(codes.advice, 0.8 * whole, 0.3 * whole))
    with pytest.raises(InputError, match="--answers probability"):
        read(table)
    trials = read(table, answers="probability")
    assert_scored_like(trials, codes)
    assert trials.confidence("advice") == pytest.approx(np.where(codes.advice, 0.8, 0.7))
    assert trials.confidence("first") is None


LETTERS = spelled(choices(), list("ABCD"))
SURE = LETTERS.assign(first_confidence=0.7, advice_confidence=85)
STATED = choices(2).assign(first_0=0.25, first_1=0.75)


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        (LETTERS, "truth", ""),
        (LETTERS, "truth", "AA"),
        (LETTERS, "final", "NA"),
        (LETTERS, "person", ""),
        (LETTERS, "first", "banana"),
        (LETTERS, "final", "E"),
        (choices(), "advice", -1),
        (choices(), "first", 2.5),
        (choices(500, 600), "first", "timeout"),
        (estimates(18, 90, 8), "first", "old"),
        (estimates(18, 90, 8), "final", -99),
        (SURE, "first_confidence", 1.5),
        (SURE, "first_confidence", 70),
        (SURE, "first_confidence", "high"),
        (SURE, "advice_confidence", 101),
        (SURE, "advice_confidence", 0.85),
        (STATED, "first", 2),
        (STATED, "first_0", 0.5),
        (STATED, "first_1", -0.75),
    ],
    ids=lambda value: "" if isinstance(value, pd.DataFrame) else str(value),
)
def test_a_bad_cell_is_named_by_its_line(read, table, column, value):
    with pytest.raises(InputError, match=f"trials.csv: Line 7: {column}"):
        read(edited(table, column, value))


def test_a_rare_option_can_be_listed_and_a_list_is_enforced(read):
    table = edited(LETTERS, "final", "E")
    assert read(table, options=list("ABCDE")).options == read(table, options=["any"]).options == tuple("abcde")
    with pytest.raises(InputError, match=r"Line 7: final is 'E'. The options are"):
        read(table, options=list("ABCD"))


def test_a_column_in_another_code_is_not_scored_as_always_wrong(read):
    with pytest.raises(InputError, match="Nothing in that column is among the truths"):
        read(spelled(choices(), list("ABCD"), ["truth", "first", "final"]))


def test_trials_without_advice_and_with_gaps_are_counted(read):
    table = edited(edited(edited(LETTERS, "advice", ""), "final", ""), "first", "skip", row=8)
    trials = read(table, missing=["skip"], drop_missing=True)
    assert len(trials) == 198
    assert "Left out 1 row without advice (line 7)." in trials.notes
    assert "Left out 1 row with a missing cell (line 10)." in trials.notes


def test_confidences_are_shares_percentages_or_unused_ratings(read):
    trials = read(edited(SURE, "first_confidence", "").assign(sure=[1, 5] * 100), final_confidence="Sure")
    assert np.isnan(trials.confidence("first")[5]) and trials.confidence("first")[0] == 0.7
    assert set(trials.confidence("advice")) == {0.85} and trials.confidence("final") is None
    assert set(read(SURE.assign(first_confidence="70%")).confidence("first")) == {0.7}


def test_a_usual_header_may_have_a_space_or_a_point_for_its_underscore(read):
    trials = read(choices(2).assign(**{"Advice Confidence": 0.8, "first.0": 0.25, "first.1": 0.75}))
    assert set(trials.confidence("advice")) == {0.8} and set(trials.probabilities("first")[:, 1]) == {0.75}


def test_probabilities_can_stand_in_for_answers_and_their_ties_are_split(read):
    table = spelled(choices(2), ["A", "B"]).drop(columns=["first", "final"])
    table = table.assign(first_a=50, first_b=50, final_a=20, final_b=80)
    trials = read(table)
    assert set(trials.answers("first")) == {TIE} and set(trials.answers("final")) == {1}
    assert set(read(table.assign(first="A", final="B")).answers("first")) == {TIE}  # as argmax would give
    assert read(table.assign(first=["A", "B"] * 100, final="B")).answers("first").tolist() == [0, 1] * 100


def test_the_person_is_found_under_a_usual_header_unless_two_could_be(read):
    assert read(LETTERS.rename(columns={"person": "Subject"})).frame.participant.nunique() == 20
    assert read(LETTERS.assign(subject="maths")).frame.participant.nunique() == 20
    with pytest.raises(InputError, match="--unit-column"):
        read(LETTERS.rename(columns={"person": "worker_id"}).assign(subject="maths"))


def test_several_files_are_one_table_and_messages_name_the_file(tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.xlsx"]
    table = estimates(0, 5000, 900)
    table[:100].to_csv(files[0], index=False, sep=";")
    table[100:].to_excel(files[1], index=False)
    assert read_trials(files).truth().tolist() == table.truth.tolist()
    edited(table, "truth", "", row=105)[100:].to_excel(files[1], index=False)
    with pytest.raises(InputError, match=r"Line 7 of b.xlsx: truth is empty"):
        read_trials(files)


@pytest.mark.parametrize("column", ANSWERS)
@pytest.mark.parametrize("codes", ["0 1 2 3", "2 3 4 5", "4 3 2 1"])
def test_a_column_that_is_coded_otherwise_is_refused(read, column, codes):
    table = spelled(choices(), list("1234"))
    table[column] = np.array(codes.split())[choices()[column]]
    with pytest.raises(InputError, match=r"coded otherwise.*--options any"):
        read(table, answers="categorical")
    assert_scored_like(read(table, options=["any"]), table)


def test_a_label_that_one_column_spells_otherwise_is_refused(read):
    table = spelled(
        spelled(choices(2), ["benign", "malig"], ["advice"]), ["benign", "malignant"], ["truth", "first", "final"]
    )
    with pytest.raises(InputError, match="'malig' for 'malignant'"):
        read(table)


@pytest.mark.parametrize("options", [2, 4, 10])
def test_advice_at_chance_is_not_taken_for_another_coding(read, options):
    for seed in range(5):
        table = choices(options, seed=seed).assign(advice=np.random.default_rng(seed + 9).integers(options, size=200))
        assert_scored_like(read(table, answers="categorical"), table)


@pytest.mark.parametrize(
    ("person", "ai"),
    [
        ("confidence", "ai_confidence"),
        ("Initial conf", "Model confidence (0-100)"),
        ("conf_before_advice", "AIConfidence"),
    ],
)
def test_confidences_are_found_under_plain_headers(read, person, ai):
    trials = read(choices().assign(**{person: 60, ai: 80, "confidence after": 70}))
    assert [trials.confidence(side)[0] for side in ANSWERS[1:]] == [0.6, 0.8, 0.7]


def test_a_confidence_that_is_not_used_is_named_with_its_option(read):
    trials = read(choices().assign(how_sure=60, ai_conf=70, model_conf=80))
    assert trials.confidence("first") is None and trials.confidence("advice") is None
    unused = [note for note in trials.notes if "was not used" in note]
    assert len(unused) == 3 and "--first-confidence-column" in unused[0] and "--advice-confidence-column" in unused[1]


@pytest.mark.parametrize(
    ("column", "out", "kept"),
    [("practice", True, False), ("Is practice", "yes", ""), ("scored", 0, 1), ("excluded", True, False)],
)
def test_rows_that_are_not_for_scoring_are_left_out_and_counted(read, column, out, kept):
    table = choices()
    trials = read(table.assign(**{column: [out] * 20 + [kept] * 180}))
    assert_scored_like(trials, table[20:])
    assert any(note.startswith("Left out 20 rows where") for note in trials.notes)
