import io
import json

import pytest

from accounts.errors import Invalid
from memoryproject.client import terminal


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")

    def shown(reply, show=terminal.print_reply):
        show(reply, stream := Terminal())
        return stream.getvalue()

    return shown


def test_a_recall_reads_as_text_and_is_json_when_piped(owner, shown):
    owner.remember("Ida lives in Graz.\x1b[2J", t_ref="2025-01-01", project="home")
    reply = owner.call("assemble_context", query="Where does Ida live?")
    first, second = shown(reply).splitlines()[:2]
    assert (first.startswith(" 1. Ida lives in Graz."), "\x1b" in shown(reply)) == (True, False)
    assert second == f"    2025-01-01 · home · {reply['result'][0]['fact_id']}"
    terminal.print_reply(reply, piped := io.StringIO())
    assert piped.getvalue() == json.dumps(reply) + "\n"
    assert shown(owner.call("assemble_context", query="Ida", project="work")) == "Nothing found.\n"


def test_a_listing_is_a_table_unless_that_would_cut_a_value(shown):
    rows = [{"id": "k1", "name": "東京", "ended": None}, {"id": "key2", "read_only": True}]
    assert shown({"status": "success", "result": rows}).splitlines() == [
        "id    name  read_only",
        "k1    東京  -",
        "key2  -     yes",
    ]
    key = "k" * 90
    assert shown({"result": [{"key": key}, {"key": 2}]}) == f"key: {key}\n\nkey: 2\n"


def test_findings_and_failures_say_what_to_do(shown):
    finding = {"check": "models", "state": "warning", "detail": "Not here.", "mend": "Fetch them."}
    assert shown({"result": [finding]}).splitlines() == [
        "warning  models  Not here.",
        "                 Fetch them.",
    ]
    failure = Invalid("query: is blank.", guidance="Ask something.")
    assert shown(failure, terminal.print_failure) == "Error: query: is blank.\nAsk something.\n"
