import re

import numpy as np
import pandas as pd
import pytest

from hcai_bench.phishing.banks.embedding import load_encoder
from hcai_bench.phishing.banks.families import find_families
from hcai_bench.phishing.banks.inert import inert
from hcai_envs import InputError
from hcai_envs.phishing import starter_bank

BANK = starter_bank()


def test_it_is_balanced_and_says_who_wrote_it():
    assert len(BANK.emails) == 300 and BANK.labels.sum() == 150
    assert len({email.body for email in BANK.emails}) == 300
    assert all(email.signs for email in BANK.emails if email.phishing)
    assert "model-written and model-labelled" in BANK.caveat


def test_every_domain_is_reserved_for_examples():
    hosts = {
        host for e in BANK.emails for host in re.findall(r"(?:[\w-]+\.)+[a-zA-Z]{2,}(?![\w.-]*@)\b", e.embedded_text)
    }
    assert len(hosts) > 100
    assert [
        host for host in hosts if not re.search(r"\.(example|test|invalid)$|(^|\.)example\.(com|net|org)$", host)
    ] == []


def test_no_subject_or_body_has_a_live_link():
    texts = [text for email in BANK.emails for text in (email.subject, email.body)]
    assert [text for text in texts if inert(text).split() != text.split() or re.search("<[a-zA-Z/]", text)] == []


def test_no_one_word_or_length_tells_the_labels_apart():
    words = pd.Series([sorted(set(re.findall(r"\w+", e.embedded_text.lower()))) for e in BANK.emails]).explode()
    has = pd.crosstab(words.index, words.to_numpy()).to_numpy(bool)
    lengths = np.array([len(email.body) for email in BANK.emails])
    rules = np.c_[has, lengths[:, None] > lengths]
    assert np.abs((rules == BANK.labels[:, None]).mean(axis=0) - 0.5).max() < 0.2


def test_near_identical_emails_are_in_one_family():
    found = find_families([email.subject for email in BANK.emails], [email.body for email in BANK.emails])
    assert pd.Series(BANK.families).groupby(found).nunique().max() == 1


def test_its_embeddings_are_the_models():
    pytest.importorskip("sentence_transformers", reason="needs the extra text")
    try:
        encoder = load_encoder(BANK.model)
    except InputError:
        pytest.skip(f"needs the model {BANK.model}, which is neither on this machine nor within reach")
    made = encoder.encode([email.embedded_text for email in BANK.emails[::23]], normalize_embeddings=True)
    assert made == pytest.approx(BANK.embeddings[::23], abs=1e-3)
