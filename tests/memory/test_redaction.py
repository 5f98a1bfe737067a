import io
import logging

import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.errors import Invalid
from memory.redaction import MARK, redact
from memory.sources.drafts import Draft
from memoryproject.management.base import Command
from memoryproject.server.logs import Formatter

RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "PRIVATE KEY-----"
SECRETS = [
    f"ghp_{RANDOM}",
    f"github_pat_{RANDOM}",
    f"glpat-{RANDOM}",
    f"sk-proj-{RANDOM}",
    f"sk-ant-api03-{RANDOM}",
    f"sk_live_{RANDOM}",
    f"xoxb-1234-{RANDOM}",
    f"hf_{RANDOM}",
    f"AIza{RANDOM}",
    "AKIA" + RANDOM[:16].upper(),
    f"mem_sk_{'ab' * 8}_{'cd' * 32}",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"-----BEGIN RSA {PEM}\n{RANDOM}\n{RANDOM}\n-----END RSA {PEM}",
    f"-----BEGIN {PEM}\n{RANDOM}",
]


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret[:14])
def test_a_secret_goes_and_its_sentence_stays(secret):
    assert redact(f"We use {secret} until May.") == f"We use {MARK} until May."


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Use postgres://app:{}@db.example/prod today.", "p@ss/w0rd"),
        ("Use redis://:{}@cache.example:6379 today.", "hunter"),
        ("export DB_PASSWORD={} then run it", "opensesame"),
        ('{{"api_key": "{}"}}', "not very random"),
        ("curl -H 'Authorization: Bearer {}'", "abcdefghij"),
        ("The wifi password is {}.", "tulip4ever!x"),
        ("The password is `{}`, she said.", "opensesame"),
        ('The password is "{}".', "open sesame"),
        ("API key: `{}`", RANDOM),
        ("The token is `{}`.", RANDOM),
        ("**Password:** {}", "tulip4ever"),
        ("**Password**: {}", "tulip4ever"),
        ("password     = {}", "tulip4ever"),
        (r"{{\"password\": \"{}\"}}", "opensesame"),
        (r"first line\n{}\nlast line", f"ghp_{RANDOM}"),
        ("DB_PASSWORD={}\nDB_HOST=db", "a&b;c(9),x"),
        ("DB_PASS={}", "mysecretpassword"),
        ("SECRET_KEY = '{}'", "x(9$k=a&b#c@d)e!f"),
        ("https://example.org/feed?token={}&page=2", "opensesame"),
        ("smtp://bob@example.org:{}@mail.example.org", "hunter"),
        ("mysql --password {} app", "tulip4ever"),
        ("curl -s -u admin:{} https://example.org", "hunter"),
        ("| Host | Password |\n| --- | --- |\n| a \\| b | {} |\n| db | n/a |", "opensesame"),
        ("Password | Host\r\n--- | ---\r\n{} | db\r\n", "opensesame"),
        ("| Password | {} |", "tulip4ever"),
    ],
)
def test_a_secret_is_known_by_its_setting(template, secret):
    assert redact(template.format(secret)) == template.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        "The task-management-system-overview is done.",
        "The password is stored in the vault.",
        "Set max_tokens=4000 and token=$TOKEN.",
        "See https://example.org:8443/people/@alice for more.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixed it.",
        "token = read_token(path)",
        "Open http://localhost:5173?email=bob@example.org now.",
        "Load http://[::1]:8080/@vite/client first.",
        "Pull docker://nginx:1.25@sha256:0123abcd again.",
        "The password is argon2id-hashed.",
        "connect(user=user, password=password, token=self.token)",
        'password=os.environ["DB_PASSWORD"]',
        "Set max_token=100000 and eos_token='<|endoftext|>' and pad_token='padding'.",
        "The secret is `DB_PASSWORD`, and the --password option reads it.",
        "The project sk-telecom-billing-2024-api is live.",
        "if password == expected1: pass",
        "My password manager2000 is slow.",
        "docker run -u 1000:1000 app",
        "| Token | Price |\n| --- | --- |\n| Ethereum | 3000 |",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_nul_does_not_hide_a_secret():
    assert redact(f"ghp_\x00{RANDOM}") == MARK


@settings(max_examples=40)
@given(st.lists(st.sampled_from([*SECRETS, "password=", "token is ", "\n"]) | st.text()))
def test_redacting_again_changes_nothing(parts):
    once = redact(" ".join(parts))
    assert redact(once) == once


def test_no_table_holds_a_secret_from_any_argument(owner):
    secret = SECRETS[0]
    labels = dict.fromkeys(("source_id", "thread", "speaker"), secret)
    claims = [{"subject": "deploy", "predicate": "token", "value": secret}]
    stored = owner.remember(f"It is {secret}.", claims=claims, **labels)
    owner.call("invalidate", fact_id=stored["facts"][0]["fact_id"], reason=secret)
    owner.call("resolve", entity_type="key", canonical_name=secret, aliases=[secret])
    with owner.scope(), connection.cursor() as cursor:
        everything = ""
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT string_agg(whole::text, ' ') FROM {table} whole")
            everything += cursor.fetchone()[0] or ""
    assert f"It is {MARK}." in everything
    assert RANDOM.lower() not in everything.lower()


@pytest.mark.parametrize("argument", ["project", "policy_tags"])
def test_a_label_that_decides_who_may_read_cannot_be_a_secret(owner, argument):
    with pytest.raises(Invalid, match=f"{argument}: looks like a secret"):
        owner.ingest("The kettle is blue.", **{argument: SECRETS[0]})


def test_a_claim_gives_away_a_secret_that_its_prose_does_not():
    claim = {"subject": "wifi", "predicate": "password", "value": "opensesame"}
    draft = Draft(content="Say opensesame to get online.", claims=[claim])
    assert (draft.content, draft.claims[0]["value"]) == (f"Say {MARK} to get online.", MARK)


def test_logs_are_redacted_with_their_tracebacks():
    error = ValueError(SECRETS[0])
    record = logging.LogRecord("x", logging.ERROR, "", 0, SECRETS[1], (), (ValueError, error, None))
    assert Formatter(plain=True).format(record).endswith(f" {MARK}\nValueError")


HOSTILE = "a\x1b]0;title\x07\x9b2J\u202egpj.exe\r\nforged é"


def test_control_characters_are_spelt_out_in_logs():
    record = logging.LogRecord("x", logging.INFO, "", 0, "Imported %s.", (HOSTILE,), None)
    assert Formatter(plain=True).format(record).isprintable()


def test_control_characters_are_spelt_out_on_a_terminal(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    class Terminal(io.StringIO):
        def isatty(self):
            return True

    Command(stdout=(terminal := Terminal())).print({"content": HOSTILE})
    assert all(line.isprintable() for line in terminal.getvalue().split("\n"))
    assert "a\\u001b]0;title\\u0007\\u009b2J\\u202egpj.exe" in terminal.getvalue()
