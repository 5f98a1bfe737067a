import json
import signal
import subprocess
import threading
from functools import partial

import pytest

from accounts.errors import Conflict, Unavailable
from memoryproject.operations.jobs import reembed as reembedding
from memoryproject.operations.jobs import runner
from memoryproject.operations.jobs.reembed import reembed
from retrieval.index import spaces, vector_index, vectors
from retrieval.models import Space, Vector
from tests.retrieval.embedders.stand_in import restarted_with, serving
from tests.support.installation import COMMAND

PUPPY, KETTLE, RAIN = "My puppy chewed the sofa.", "The kettle leaks.", "Rain is due."


@pytest.fixture
def stocked(owner, monkeypatch):
    monkeypatch.setattr(reembedding, "PASSAGES_PER_STEP", 2)
    for text in (PUPPY, KETTLE, RAIN):
        owner.remember(text)
    return owner


def dimensions(caller):
    with caller.scope():
        return sorted(len(vector.embedding) for vector in Vector.objects.all())


def indexes(caller):
    prefix = f"{vector_index.INDEX_PREFIX}{caller.principal.tenant_id}_"
    return sum(name.startswith(prefix) for name in vector_index.tables())


def test_a_changed_setting_alone_keeps_the_old_model_and_says_so(stocked, provider):
    with restarted_with(**provider.settings()):
        stocked.remember("The invoice is overdue.")
        context = stocked.call("assemble_context", query="unpaid bill")
    assert context["result"][0]["content"] == "The invoice is overdue."
    assert (context["status"], dimensions(stocked)) == ("success", [384] * 4)
    assert "reembed" in context["warnings"][0]


def test_an_earlier_provider_is_not_sent_the_new_ones_key(owner, provider):
    with restarted_with(**provider.settings()):
        owner.remember(KETTLE)
    with serving() as other, restarted_with(**other.settings(EMBEDDINGS_API_KEY="sesame")):
        assert owner.contents("zorb") == [KETTLE]
    assert {key for _, key, _ in provider.requests} == {None}


def test_a_model_that_changes_its_dimension_is_not_mixed_in(owner, provider):
    with restarted_with(**provider.settings()):
        owner.remember(KETTLE)
    provider.dimension = 50
    with restarted_with(**provider.settings()):
        assert "reembed" in owner.call("extract", content=RAIN)["warnings"][0]
        assert owner.call("assemble_context", query="rain")["status"] == "partial"
        reembed(owner.principal)
        assert owner.call("assemble_context", query="zorb")["status"] == "success"
    assert dimensions(owner) == [50, 50]


@pytest.mark.parametrize(("dimension", "indexed"), [(96, 1), (4096, 0)])
def test_it_switches_to_any_dimension(stocked, provider, monkeypatch, dimension, indexed):
    monkeypatch.setattr(vector_index, "SCAN_LIMIT", 1)
    stocked.remember("The invoice is overdue.")
    assert indexes(stocked) == 1
    provider.dimension = dimension
    with restarted_with(**provider.settings()):
        result = reembed(stocked.principal)["result"]
        assert (result["embedded"], result["switched"]) == (4, True)
        assert reembed(stocked.principal)["result"]["embedded"] == 0
        context = stocked.call("assemble_context", query="zorb")
    assert context["result"][0]["content"] == KETTLE
    assert "warnings" not in context
    assert (dimensions(stocked), indexes(stocked)) == ([dimension] * 4, indexed)


def test_recall_and_writes_go_on_throughout(stocked, provider):
    steps = []

    def meanwhile(done, total):
        steps.append(done)
        assert stocked.contents("dog ruined furniture")[0] == PUPPY
        stocked.remember(f"Parcel {len(steps)} came.")

    with restarted_with(**provider.settings()):
        reembed(stocked.principal, progress=meanwhile)
    assert dimensions(stocked) == [96] * (3 + len(steps))


def test_a_job_overtaken_by_the_switch_embeds_again(stocked, provider, monkeypatch):
    real = vectors.embed

    def overtaken(*arguments):
        monkeypatch.setattr(vectors, "embed", real)
        embedded = real(*arguments)
        with stocked.scope():
            spaces.activate(spaces.prepare(stocked.principal.tenant_id, spaces.model_of(None)))
        return embedded

    stocked.ingest("The invoice is overdue.")
    monkeypatch.setattr(vectors, "embed", overtaken)
    with restarted_with(**provider.settings()):
        runner.work(stocked.principal.tenant_id)
    assert dimensions(stocked) == [96, 384, 384, 384]


def test_an_outage_stops_it_and_the_next_run_resumes(stocked, provider):
    provider.interfere = lambda texts: (503, {}, {}) if RAIN in texts else None
    with restarted_with(**provider.settings()):
        with pytest.raises(Unavailable, match="HTTP 503"):
            reembed(stocked.principal)
        assert stocked.contents("dog ruined furniture")[0] == PUPPY
        provider.interfere = lambda texts: None
        assert reembed(stocked.principal)["result"]["embedded"] == 1


def test_failures_are_counted_limited_and_retried(stocked, provider):
    provider.interfere = lambda texts: (400, {}, {}) if KETTLE in texts else None
    with restarted_with(**provider.settings()):
        with pytest.raises(Unavailable, match="--max-failures"):
            reembed(stocked.principal, max_failures=0)
        assert 384 in dimensions(stocked)
        tolerated = reembed(stocked.principal)
        assert (tolerated["status"], tolerated["result"]["failed"]) == ("partial", 1)
        assert dimensions(stocked) == [96, 96]
        provider.interfere = lambda texts: None
        assert reembed(stocked.principal)["result"]["embedded"] == 0
        assert reembed(stocked.principal, retry_failed=True)["status"] == "success"
        assert stocked.contents("zorb")[0] == KETTLE


def test_two_runs_cannot_overlap(stocked):
    with pytest.raises(Conflict):
        reembed(stocked.principal, progress=lambda done, total: reembed(stocked.principal))


def test_the_command_resumes_after_ctrl_c_and_after_a_kill(owner, provider, monkeypatch):
    owner.remember(" ".join(f"\n\n# Bay {number}\nIt is full." for number in range(300)))
    for name, value in provider.settings().items():
        monkeypatch.setenv(name, value)
    command = [COMMAND, "reembed", "--tenant", owner.membership.tenant.slug]

    def stopped_at(bay, how):
        ended = threading.Event()

        def interrupt(texts):
            if f"Bay {bay}: It is full." in texts:
                process.send_signal(how)
                ended.wait(60)

        provider.interfere = interrupt
        # A shell's background job ignores Ctrl-C, and would pass that on.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=heed)
        process.wait(120)
        ended.set()
        return process.returncode, dimensions(owner).count(96)

    assert stopped_at(128, signal.SIGINT) == (130, 128)
    assert stopped_at(256, signal.SIGKILL) == (-9, 256)
    provider.interfere = lambda texts: None
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["result"]
    assert (result["embedded"], result["switched"]) == (44, True)
    with owner.scope():
        assert Space.objects.get().recipe["model"] == "stand-in"
