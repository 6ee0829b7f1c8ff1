import re
import sys
from base64 import b64encode
from contextlib import suppress
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.phishing.banks import embedding, mime, read_emails
from hcai_bench.phishing.banks.families import find_families
from hcai_bench.phishing.banks.inert import from_html, inert, plain_text
from hcai_bench.phishing.datasets import emails_table
from hcai_bench.phishing.personal import ordinary_words, without_personal_details
from hcai_envs import InputError, make_batch
from hcai_envs.phishing.emails import MINILM, STARTER_EMAILS, starter_bank
from support.data_sets import phishing_files
from support.judgements import made_up_choices, stand_in_encoder, write_lab

LIVE = re.compile(r"://|\w@\w|\bwww\.\w|\w\.(?:com|example)\b|javascript:\w|[\x00-\x09\x0b-\x1f\u202e]", re.IGNORECASE)


@pytest.fixture
def embedded(monkeypatch):
    return stand_in_encoder(monkeypatch)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See https://a.example/x?id=7, now.", "See a[.]example, now."),
        ("https://bank.example@evil.example/login", "evil[.]example"),
        ("Write to a.b@c.example.", "Write to a[.]b[at]c[.]example."),
        ("Pay 3.50 at 192.0.2.1 by 5 p.m.Thanks", "Pay 3.50 at 192[.]0[.]2[.]1 by 5 p[.]m[.]Thanks"),
        ("Act now.Regards", "Act now. Regards"),
        ("Ann <ann@a.example>\r\n\r\n\r\nif 1 < 2", "Ann <ann[at]a[.]example>\n\nif 1 < 2"),
        ('<p>Go <a href="http://a.example/p">here</a></p><p>Bye</p>', "Go here [link: a[.]example]\n\nBye"),
        ('<a href="javascript:go()">x</a><img src="http://a.example/i.png"><script>go()</script>', "x [link]"),
        ("<html><title>T</title><style>p{}</style><![odd]>A &amp; B<br>C<!-- D -->", "A & B\nC"),
        ('<a href="http://[bad">never closed', "never closed [link]"),
        ("At https://evil[.]example/login?u=me now", "At evil[.]example now"),
        ("访问https://a.example/x了解。谢谢", "访问a[.]example了解。谢谢"),
        ('<div style="color: red; DISPLAY: none"><div>A</div>B<br></div>C<span hidden>D</span>', "C"),
        ('<p><span style="visibility:hidden">never closed</p>A<img hidden>B</i>', "A B"),
        ("<html><xml><o:PixelsPerInch>96</o:PixelsPerInch></xml><pre>A\nB</pre>C\nD", "A\nB\n\nC D"),
        pytest.param("<p>R&D</p>" + "<a b='>" * 50_000 + "<!--" * 50_000, "R&D", id="unfinished tags"),
    ],
)
def test_text_is_made_inert(text, expected):
    assert plain_text(text) == expected
    assert inert(expected) == expected


PIECES = ["http", "://", "www.", "a", ".com", ".example", "@", " ", "/", "<a href='", "'>", "</a>", "&#46;", "\u200b"]


@given(
    st.lists(st.sampled_from([*PIECES, "javascript:", "\x1b", "\u202e", "<p>", "<", "\n"]), max_size=25).map("".join)
)
def test_nothing_live_is_left(text):
    assert not LIVE.search(from_html(text)) and not LIVE.search(inert(text))


def test_personal_details_go_and_companies_stay():
    texts = [
        "zed[.]q[at]mail[.]example",
        "For Quill",
        "Dear Quill Zeddy,\nCall (555) 010-0199 or help[at]shop[.]example about order AB1234567 of $12,000.\n"
        "We are at 12 Long Acre Road. Ask Mary.\nThanks,\nShop",
    ]
    assert without_personal_details(texts, {"for", "ask"}) == [
        "person[at]mail[.]example",
        "For [name]",
        "Dear [name],\nCall [phone] or help[at]shop[.]example about order [number] of $12,000.\n"
        "We are at [address]. Ask [name].\nThanks,\nShop",
    ]
    assert without_personal_details(["Dear Valued Customer, hello"], set()) == ["Dear Valued Customer, hello"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See you soon! Quill Zeddy Head of Sales", "See you soon! [name] Head of Sales"),
        ("Go [link] Quill R. Zeddy Sales", "Go [link] [name] Sales"),
        ("This is Quill, from the shop.", "This is [name], from the shop."),
        ("Deals Quill, we picked these", "Deals [name], we picked these"),
        ("Act. Summer Sale ends. This is Urgent, so. Today, we close. Acme Wares, at last.", None),
        ("Write to us. San Quillo, CA", None),
    ],
)
def test_rare_words_are_a_name_where_one_may_stand(text, expected):
    ordinary = ordinary_words(["an urgent summer sale today at acme[.]example, from quill[.]zeddy[at]mail[.]example"])
    assert without_personal_details([text], ordinary) == [expected or text]


def test_a_name_that_one_version_shows_up_goes_from_the_others(tmp_path):
    (tmp_path / "Emails.csv").write_bytes(phishing_files()["Database/Emails.csv"])
    theirs = pd.read_csv(tmp_path / "Emails.csv")
    theirs.loc[:2, "Body"] = ["Dear Quill, hello", "A gift for Quill awaits", "A Quill pen"]
    theirs.to_csv(tmp_path / "Emails.csv")
    bodies = emails_table(tmp_path / "Emails.csv").body[:3].tolist()
    assert bodies == ["Dear [name], hello", "A gift for [name] awaits", "A Quill pen"]


def test_families_follow_subjects_texts_and_bases():
    text = "your parcel number {} could not be delivered so please pay the small fee today"
    subjects = ["Parcel", "Fee", "RE: fee!", "", "", "Lunch", "Other"]
    bodies = [text.format(1), "Hello " + text.format(22), "short", "one thing", "another", "", ""]
    assert find_families(subjects, bodies).tolist() == [0, 0, 0, 1, 2, 3, 4]
    assert find_families(subjects, bodies, [1, 2, 3, 4, 5, 4, 6]).tolist() == [0, 0, 0, 1, 2, 1, 3]


def test_the_starter_table_reads_as_the_starter_bank(embedded):
    bank = read_emails(STARTER_EMAILS)
    for read, shipped in zip(bank.emails, starter_bank().emails, strict=True):
        assert read == shipped.model_copy(update={"sender": inert(shipped.sender)})
    assert bank.name == "starter.csv" and bank.crowd is None


def write_table(path, **columns):
    pd.DataFrame({"Text": ["one", "two\nlines"], "Label": ["Phishing", "ham"]} | columns).to_csv(path, index=False)
    return path


def test_each_email_is_embedded_once_for_each_model(tmp_path, embedded, capsys):
    first = read_emails(write_table(tmp_path / "a.csv"))
    assert [(e.id, e.phishing, e.body) for e in first.emails] == [("1", True, "one"), ("2", False, "two\nlines")]
    assert "Embedding emails" in capsys.readouterr().err and len(embedded) == 2
    second = read_emails(write_table(tmp_path / "a.csv", Text=["new", "one"]), "all-MiniLM-L6-v2")
    assert len(embedded) == 3 and second.model == MINILM and (second.embeddings[1] == first.embeddings[0]).all()
    assert read_emails(tmp_path / "a.csv", "lab/other").model == "lab/other" and len(embedded) == 5


def test_a_damaged_cache_is_named_and_an_unwritable_one_is_done_without(tmp_path, embedded, data_cache, monkeypatch):
    (data_cache / "embeddings.sqlite").write_text("not a database, " * 100)
    with pytest.raises(InputError, match=r"Delete .*embeddings.sqlite"):
        read_emails(write_table(tmp_path / "a.csv"))
    monkeypatch.setenv("HCAI_DATA", str(tmp_path / "a.csv"))
    assert len(read_emails(tmp_path / "a.csv").emails) == 2


def test_without_the_extra_only_given_embeddings_load(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    choices = made_up_choices()
    write_lab(tmp_path / "lab", choices)
    bank = read_emails(tmp_path / "lab")
    assert bank.embeddings == pytest.approx(choices.attrs["emails"].bank.embeddings, abs=1e-6)
    assert bank.name == "lab" and "6 dimensions" in bank.model
    assert np.corrcoef(bank.crowd[choices.place], choices.said_phishing)[0, 1] > 0.5
    assert make_batch("phishing", 2, emails=str(tmp_path / "lab"), horizon=12).options.emails.bank.crowd is not None
    for source, model in ((tmp_path / "lab", "lab/other"), (write_table(tmp_path / "lab" / "more.csv"), MINILM)):
        with pytest.raises(InputError, match="extra `text`"):
            read_emails(source, model)


def test_a_models_own_code_is_never_trusted(tmp_path, monkeypatch):
    asked = []
    library = type(
        "Library", (), {"SentenceTransformer": staticmethod(lambda name, **options: asked.append(options) or 1 / 0)}
    )
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    with pytest.raises(InputError, match="Cannot load the embedding model 'lab/other'"):
        embedding.embed(["text"], "lab/other", download=False)
    assert asked == [{"trust_remote_code": False, "local_files_only": True}]
    (tmp_path / "modules.json").write_text("[]")
    (tmp_path / "custom.py").write_text("")
    with pytest.raises(InputError, match="holds code"):
        embedding.embed(["text"], str(tmp_path))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Label": ["spam", "ham"]}, "Line 2: phishing is 'spam'"),
        ({"id": [1, 1.0]}, "An earlier email has that id"),
        ({"Text": ["", "x"]}, "Give the email some text"),
        ({"family": ["", "x"]}, "have families found"),
    ],
)
def test_a_bad_table_of_emails_is_refused(tmp_path, columns, message):
    with pytest.raises(InputError, match=message):
        read_emails(write_table(tmp_path / "a.csv", **columns))


def test_an_overlong_text_is_cut_with_a_note(tmp_path, embedded):
    bank = read_emails(write_table(tmp_path / "a.csv", Text=["word " * 30_000, "x"]))
    assert len(bank.emails[0].body) == 100_000 and "1 overlong" in bank.caveat


def write_eml(path, html=""):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Zoë <z@a.example>", "secret@b.example", f"Café {path.stem}"
    message.set_content("Plain é https://a.example/secret", charset="latin-1")
    if html:
        message.add_alternative(html, subtype="html")
    message.add_attachment("<p>secret</p>", subtype="html", filename="a.html")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(message))


def test_a_folder_of_eml_files_is_labelled_by_its_subfolders(tmp_path, embedded):
    write_eml(tmp_path / "Phishing" / "may" / "a.eml", '<a href="https://evil.example/secret">Sign in</a>')
    write_eml(tmp_path / "ham" / "b.EML")
    (tmp_path / "ham" / "c.eml").write_bytes(
        "Subject: =?x?b?!?= Zoë\nContent-Type: text/plain; charset=no\n\né".encode()
    )
    (tmp_path / "ham" / "._b.eml").write_bytes(b"\0")
    assert [(e.id, e.phishing, e.sender, e.subject, e.body) for e in read_emails(tmp_path).emails] == [
        ("Phishing/may/a", True, "Zoë <z[at]a[.]example>", "Café a", "Sign in [link: evil[.]example]"),
        ("ham/b", False, "Zoë <z[at]a[.]example>", "Café b", "Plain é a[.]example"),
        ("ham/c", False, "", "=?x?b?!?= Zoë", "é"),
    ]


def multipart(kind, *parts):
    inner = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{inner}--{kind}--\n"


PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"
PICTURE = "Content-Type: image/png\nContent-Disposition: inline; filename=a.png\n\nx"


@pytest.mark.parametrize(
    ("content", "body", "has_attachment"),
    [
        (multipart("mixed", PLAIN + "One", PICTURE, PLAIN + "Two", HTML + "<p>Three"), "One\n\nTwo\n\nThree", False),
        (multipart("alternative", PLAIN + "Plain", multipart("related", HTML + "Rich", PICTURE)), "Rich", False),
        (multipart("alternative", PLAIN + "Plain", HTML + "<img src=a>"), "Plain", False),
        (multipart("mixed", PLAIN + "One", "Content-Type: text/html; name=a.html\n\nSecret"), "One", True),
        (multipart("mixed", PLAIN + "See this", "Content-Type: message/rfc822\n\nFrom: b\n\nSecret"), "See this", True),
        ("Content-Type: multipart/mixed; boundary=lost\n\nOne", "One", False),
        ("Content-Transfer-Encoding: base64 \n\nw6k=", "é", False),
    ],
)
def test_all_the_text_that_a_mail_program_shows_is_read(tmp_path, content, body, has_attachment):
    (tmp_path / "a.eml").write_text(f"\nSubject: S\n{content}")
    assert mime.read_eml(tmp_path / "a.eml") == ("", "S", body, has_attachment)


@pytest.mark.parametrize(
    ("charset", "content", "text"),
    [
        ("ISO-8859-1", "“€5”".encode("cp1252"), "“€5”"),
        ("ks_c_5601-1987", "안녕 똠".encode("cp949"), "안녕 똠"),
        ("windows-874", "สวัสดี".encode("cp874"), "สวัสดี"),
        ("gb2312", "喆好".encode("gbk"), "喆好"),
        ("us-ascii", "Grüße".encode(), "Grüße"),
        ("utf-8", "Grüße".encode() + b"\xa0", "Grüße\ufffd"),
    ],
)
def test_charsets_are_read_as_mail_programs_read_them(tmp_path, charset, content, text):
    first, second = (f"=?{charset}?B?{b64encode(half).decode()}?=" for half in (content[:3], content[3:]))
    headers = f'From: "{first}\n {second}"\nSubject: Zoë:{first} {second}!\nContent-Type: text/plain; charset={charset}'
    (tmp_path / "a.eml").write_bytes(f"{headers}\n\n".encode() + content)
    assert mime.read_eml(tmp_path / "a.eml")[:3] == (f'"{text}"', f"Zoë:{text}!", text)


def test_what_participants_will_not_see_of_eml_files_is_counted(tmp_path, embedded):
    write_eml(tmp_path / "ham" / "a.eml")
    write_eml(tmp_path / "ham" / "b.eml")
    (tmp_path / "ham" / "c.eml").write_text(f"Subject: S\n{HTML}<img src=a>")
    assert re.fullmatch(r"1 email.* no text to show\. 2 email.* an attachment.*", read_emails(tmp_path).caveat)


def test_a_table_may_label_eml_files(tmp_path, embedded, monkeypatch):
    write_eml(tmp_path / "x" / "a.eml")
    write_eml(tmp_path / "b.eml")
    with pytest.raises(InputError, match="has no label"):
        read_emails(tmp_path)
    labels = Path(tmp_path, "labels.csv")
    labels.write_text("file,phishing,family,Link Mismatch\na.eml,yes,f,1\nb,no,g,\n")
    found = [(e.id, e.phishing, e.family, e.signs) for e in read_emails(tmp_path).emails]
    assert found == [("b", False, "g", ()), ("x/a", True, "f", ("link_mismatch",))]
    labels.write_text("file,Email Type,family\na,Phishing Email,NA\nb,Safe Email,NA\n")
    with pytest.raises(InputError, match="Line 2: family is 'NA'"):
        read_emails(tmp_path)
    for rows, message in (("a,1", "no row for 'b.eml'"), ("a,1\nb,0\nc,0", "No one file"), ("a,1\nx/a,1", "twice")):
        labels.write_text(f"file,label\n{rows}\n")
        with pytest.raises(InputError, match=message):
            read_emails(tmp_path)
    (tmp_path / "b.eml").write_bytes(b"\x89PNG")
    with pytest.raises(InputError, match="no From or Subject"):
        read_emails(tmp_path)
    (tmp_path / "b.eml").write_text("Subject: S\nContent-Type: text/plain; name*0*=a; name*=b\n\nText")
    with suppress(InputError):  # Python's parser may not cope, but that is no traceback
        mime.read_eml(tmp_path / "b.eml")
    monkeypatch.setattr(mime, "LARGEST_FILE", 3)
    with pytest.raises(InputError, match="larger than the limit"):
        read_emails(tmp_path)
