"""`hcai advise`, against a mock server."""

from pathlib import Path

import pytest

from hcai_bench.advice.adviser.replies import confidence_in, explanation_in, option_in
from hcai_bench.advice.items.reading import read_items
from hcai_bench.language.client import Completion
from hcai_envs import make_batch
from support.bot import Bot
from support.chat_server import HANG, ChatServer, Raw

TABLE = """\
question,option_a,option_b,option_c,truth,people_accuracy,ignore_note
"Which is least?
Think.",-3,2,=7,-3,0.5,private
Capital of Peru?,Cusco,Lima,Tacna,Lima,0.6,
Capital of Côte d'Ivoire?,Abidjan,Man,Yamoussoukro,Yamoussoukro,0.7,
"""
GOOD = "Answer: B\nConfidence: 80%\nExplanation: =It seems so."


@pytest.fixture
def server():
    with ChatServer(GOOD) as running:
        yield running


@pytest.fixture
def advise(hcai, server):
    Path("items.csv").write_text(TABLE, encoding="utf-8")

    def run(*more, online=True):
        address = ("--llm-url", server.url) if online else ()
        return hcai("advise", "items.csv", "--out", "advised.csv", "--llm-model", "small", *address, *more)

    return run


@pytest.mark.parametrize(
    ("text", "option"),
    [
        *[(text, 1) for text in ("B", "(b)", "**Answer:** B. Lima", "Answer: lima.", "The answer is B.", "B - Lima")],
        *[(text, 1) for text in ('{"answer": "B", "confidence": 80}', "Hm.\nFinal answer:\nB, as it is", "B (Lima)")],
        ("Answer: E. coli", 2),
        *[('The letter of one option is "A."', 0), ('The letter of one option is "B. Cusco."', None)],
        *[(text, None) for text in ("", "A city in Peru", "I cannot say.", "Answer: D", "Answer: A or B", "Not Lima")],
        *[(text, None) for text in ("Answer: A. Lima", "Answer: A\nAnswer: B", "A. Cusco\nB. Lima", "Answer: A, B")],
        ("Answer: the letter of one option", None),
    ],
)
def test_an_option_is_read_only_where_one_is_plainly_named(text, option):
    assert option_in(Completion(text), ["Cusco", "Lima", "E. coli"]) == option


@pytest.mark.parametrize(
    ("text", "share"),
    [
        *[("80%", 0.8), ("80", 0.8), ("0.8", 0.8), ("0.5%", 0.005), ("**95%**", 0.95), ("I am 70% sure.", 0.7)],
        ("The chance that your answer is right is 100%.", 1),
        *[(text, None) for text in ("high", "120%", "-5%", "1", "7/10", "0% to 100%", "50-60%")],
    ],
)
def test_a_confidence_is_never_guessed(text, share):
    assert confidence_in(Completion(f"Answer: B\nConfidence: {text}\nExplanation: 9 of 10 say so.")) == share


def test_an_explanation_that_is_cut_off_ends_at_a_sentence():
    assert explanation_in(Completion("Explanation: It is 2.5. Also 3.1 is", cut_off=True)) == "It is 2.5."
    assert explanation_in(Completion("Explanation: It is", cut_off=True)) is None


def test_the_table_is_a_labelled_bank_with_the_users_own_cells(advise, hcai):
    assert "3 of 3 items, and 33% rightly" in advise("--workers", 2)
    bank = read_items("advised.csv")
    assert [(item.truth, item.ai_answer, item.ai_confidence) for item in bank.items] == [(n, 1, 0.8) for n in range(3)]
    first = bank.items[0]
    assert (first.text, first.options) == ("Which is least?\nThink.", ("-3", "2", "=7"))
    assert first.explanation == "(=It seems so.)" and "private" in Path("advised.csv").read_text("utf-8")
    printed = hcai("match", "advice", "--team", "heuristic,heuristic", "--set", "items=advised.csv")
    assert "those of the language model small" in printed
    batch = make_batch("advice", 1, items=bank)
    batch.restart()
    assert batch.recorded_options(0)["items"]["language_model"] == "small"


def test_scored_records_name_the_model_too(advise, hcai):
    advise()
    for name in "ab":
        with Bot(seed=ord(name)):
            hcai("play", "advice", "--set", "items=advised.csv", "--name", name, "--episodes", 3, "--out", "played")
    assert "those of the language model small" in " ".join(hcai("score", "played").split())


def test_what_is_sent_does_not_depend_on_the_truth_or_on_other_columns(advise, server):
    advise()
    changed = TABLE.replace("=7,-3,0.5,private", "=7,2,0.1,").replace("Tacna,Lima", "Tacna,Cusco")
    Path("items.csv").write_text(changed, encoding="utf-8")
    advise("--cache", "other.jsonl")
    assert len(server.requests) == 6
    assert [one.body for one in server.requests[:3]] == [one.body for one in server.requests[3:]]


@pytest.mark.parametrize(("fault", "words"), [(Raw(503), "HTTP 503"), (HANG, "--llm-timeout")])
def test_it_resumes_and_then_repeats_with_no_server(advise, server, fault, words):
    server.reply = lambda request: fault if "Peru" in request.text else GOOD
    with pytest.raises(SystemExit, match=f"of 3 replies are still missing.*{words}"):
        advise("--llm-timeout", 1)
    assert not Path("advised.csv").exists()
    with Path("advised.replies.jsonl").open("a") as cache:
        cache.write('{"asked": "torn')
    server.reply = GOOD
    assert "gave 1 new" in advise()
    first = Path("advised.csv").read_bytes()
    Path("advised.csv").unlink()
    assert "gave 0 new" in advise(online=False)
    assert Path("advised.csv").read_bytes() == first and len(server.requests) == 4
    assert "127.0.0.1" not in Path("advised.replies.jsonl").read_text()
    with pytest.raises(SystemExit, match="lacks 3 of 3 replies by large"):
        advise("--llm-model", "large", online=False)


def test_a_failing_server_is_soon_given_up_on(advise, server):
    Path("items.csv").write_text("question,options,truth\n" + "".join(f"Q{n}?,Up|Down,Up\n" for n in range(20)))
    server.reply = Raw(401)
    with pytest.raises(SystemExit, match=r"20 of 20 .* --llm-key-env"):
        advise()
    assert len(server.requests) == 3


def test_missing_parts_are_asked_for_once_and_never_invented(advise, server):
    def reply(request):
        last = request.body["messages"][-1]["content"]
        if "Peru" in request.text:
            return {"Which": "B", "What": "90%", "Why": "I recall it."}.get(last.split()[0], "Surely not Cusco.")
        return "" if "least" in request.text else "Answer: C\nExplanation: It is."

    server.reply = reply
    printed = advise()
    assert "For 1, its replies named no option" in printed and "no confidence for 1" in printed
    kept = [(item.ai_answer, item.ai_confidence, item.explanation) for item in read_items("advised.csv").items]
    assert kept == [(1, None, "I recall it."), (2, None, "It is.")]
    assert "90%" in Path("advised.csv").read_text("utf-8") and len(server.requests) == 8


def test_options_that_look_like_marks_are_not_confused_with_them(advise, server):
    Path("items.csv").write_text("question,options,truth,ai_answer\nSign?,-1|none,none,none\nGroup?,B|A|O,O,O\n")
    server.reply = lambda request: "" if "Sign" in request.text else GOOD
    assert "in place of these columns: ai_answer" in advise()
    assert [(item.text, item.ai_answer) for item in read_items("advised.csv").items] == [("Group?", 1)]


def test_mistakes_are_found_before_anything_is_sent(advise, server):
    Path("mine.csv").write_text("precious")
    for out, words in (("items.csv", "different files"), ("mine.csv", "did not write it"), ("a.xlsx", r"\.csv")):
        with pytest.raises(SystemExit, match=words):
            advise("--out", out)
    with pytest.raises(SystemExit, match="not a cache"):
        advise("--cache", "mine.csv")
    Path("items.csv").write_text(TABLE.replace("Tacna,Lima", "Tacna,Quito"), encoding="utf-8")
    with pytest.raises(SystemExit, match="Quito"):
        advise()
    assert not server.requests and Path("mine.csv").read_text() == "precious"


def test_empty_replies_make_no_table(advise, server):
    server.reply = ""
    with pytest.raises(SystemExit, match="No reply named an option"):
        advise()
    assert not Path("advised.csv").exists()
