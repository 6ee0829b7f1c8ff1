"""Made-up files, laid out like those of the public data sets' authors, and a loopback server for them."""

import hashlib
import io
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.io import savemat

from hcai_bench.data import sets

PRIVATE = "private-"  # begins every id and personal detail


def _csv(rows):
    return pd.DataFrame(rows).to_csv(index=False).encode()


def cards_files():
    """Three people a group, the last inattentive. Each plays a test and two games, listed backwards."""
    files = {}
    for group in ("A", "B", "B_calibration", "BP", "C"):
        games = {
            "game_id": [7, 0, -2],
            "trial_id": [2, 1, 0],
            "human_conf": [50, 70, 0],
            "human_AI_conf": [20, 90, 0],
            "AI_conf": [41, 85, None] if group == "BP" else [54, 85, 0],
            "true_prob": [41.538462, 96.923077, 0],
            "nr_reds_shown": [13, 21, 0],
            "initial_decision": ["Red", "Red", "Black"],
            "final_decision": ["Black", "Red", "Black"],
            "outcome": ["Black", "Red", "Black"],
        } | ({"AI_conf_pre": [54, 85, 0]} if group == "BP" else {})
        people = [pd.DataFrame(games).assign(participant_id=f"{PRIVATE}{group}-{k}") for k in range(3)]
        files[f"study_data/group_{group}.csv"] = _csv(pd.concat(people))
    for name, groups in (("filtered_ids", ("A", "B", "BP", "C")), ("filtered_ids_cal", ("B_calibration",))):
        files[f"analysis/data/{name}.csv"] = _csv({"participant_id": [f"{PRIVATE}{group}-2" for group in groups]})
    return files


def quiz_files():
    """Two people in each of two conditions answer three questions. The AI names no option for the last."""
    questions = {
        "question_num": [1, 2, 3],
        "topic": ["b", "a", "c"],
        "question": ["How many?\nCount.", "Which?", "Why?"],
        **{f"option{letter}": [f"0{place}", "None", "NA"] for place, letter in enumerate("ABCD")},
        "correct_answer": ["B", "D", "A"],
        "advice_answer": ["B", "A", "None"],
        "justification": ["\nSo B.", "So A.", ""],
        **{f"init_choice{k}": [p, 0.25, 0.25] for k, p in zip("ABCD", (1 / 6, 1 / 6, 0.5, 1 / 6), strict=True)},
        **{f"adjusted_choice{k}": [p, 0.25, 0.25] for k, p in zip("ABCD", (0, 1, 0, 0), strict=True)},
        "major": f"{PRIVATE}major",
    }
    cells = [("AI chatbot", "no"), ("expert", "yes")] * 2
    people = [
        pd.DataFrame(questions).assign(participant_id=f"{PRIVATE}{k}", advisor=advisor, give_justification=justified)
        for k, (advisor, justified) in enumerate(cells)
    ]
    return {"data/cleaned_responses/responses_0425_features.csv": _csv(pd.concat(people))}


def guan_files():
    """Two people play ten problems in each condition."""
    random, file = np.random.default_rng(0), io.BytesIO()
    stimuli = random.integers(0, 101, (2, 10, 4, 8)).astype(float)
    stimuli[:, :, :2, 4:] = np.nan
    study = {
        "stimuli": stimuli,
        "decisions": random.integers(1, 5, (2, 10, 4)),
        "order": random.random((2, 10, 4)).argsort(axis=1) + 1,
        "conditionOrder": np.array([[2, 4, 1, 3], [3, 1, 2, 4]]),
    }
    savemat(file, {"d": study})
    return {"Data/optimalStoppingGuanEtAl2020.mat": file.getvalue()}


def phishing_files():
    """Ten emails of each label, each in two styles. Four people judge one style of each, listed backwards."""
    tags = "Sender Mismatch", "Request Credentials", "Subject Suspicious", "Urgent", "Offer", "Link Mismatch"
    emails = [
        {"EmailId": 2 * base + styled, "BaseEmailID": base + 1, "Author": "Human", "Prompt": f"{PRIVATE}prompt"}
        | {"Style": "GPT" if styled else "Plaintext", "Type": "phishing" if base % 2 else "ham"}
        | {"Sender": f"{PRIVATE}ann@mail.example", "Subject": f"Topic {word}"}
        | {"Body": f'<p>{word} {word} {word} <a href="https://{word}.example/{PRIVATE}path">{word}</a></p>'}
        | dict.fromkeys(tags, base % 2)
        for base, word in enumerate(2 * letter for letter in "abcdefghijklmnopqrst")
        for styled in (0, 1)
    ]
    trials = [*(("preTraining", n) for n in (1, 2)), *(("Training", n) for n in range(1, 18)), ("postTraining", 1)]
    judgements = [
        {"UserId": f"{PRIVATE}{person}", "Experiment": 2, "ExperimentCondition": "IBL Emails Points Feedback"}
        | {"EmailId": None if person + place == 0 else 2 * place + person % 2, "PhaseTrial": trial, "PhaseValue": phase}
        | {"Decision": (place % 2 == 1) != ((place + person) % 5 == 0), "Confidence": place % 5}
        | {"EmailAction": place % 7 - 1, "ReactionTime": 1234}
        for person in range(4)
        for place, (phase, trial) in reversed(list(enumerate(trials)))
    ]
    return {"Database/Annotations.csv": _csv(judgements), "Database/Emails.csv": _csv(emails)}


MADE_UP = {"cards": cards_files, "quiz": quiz_files, "guan2020": guan_files, "phishing": phishing_files}


@contextmanager
def made_up_authors(monkeypatch):
    """Points the data sets at a loopback server. It has `files` and `asked`, and hangs up unless `online`."""
    files, asked = {}, []
    authors = SimpleNamespace(files=files, asked=asked, online=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.removeprefix("/")
            asked.append(path)
            if not authors.online:
                return
            self.send_response(200 if path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(path, b""))

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    entries = {}
    for name, make in MADE_UP.items():
        files |= (own := make())
        real = sets.find_data_set(name)
        hashes = {path: hashlib.sha256(own[path]).hexdigest() for path in real.originals}
        local = replace(real, url=f"http://127.0.0.1:{server.server_port}", originals=hashes)
        entries[name] = SimpleNamespace(load=lambda local=local: local)
    monkeypatch.setattr(sets, "_entries", lambda: entries)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    try:
        yield authors
    finally:
        server.shutdown()
        server.server_close()
