import runpy
import threading

import pytest
from django.db.models.functions import Now
from django.test import override_settings

from accounts.errors import Misconfigured
from memoryproject.operations.jobs import jobs, runner
from memoryproject.server.health import readiness
from memoryproject.settings import embeddings
from retrieval import downloads
from retrieval.embedders import Recipe, TextRefused, embedder, remote
from retrieval.lazy_model import ModelUnavailable
from tests.retrieval.embedders.stand_in import restarted_with, serving

KETTLE = "The kettle leaks."
LLAMA_CPP = {"error": {"code": 500, "message": "input (992 tokens) is too large to process."}}


def client_of(provider):
    model = remote.RemoteEmbedder(Recipe("openai-compatible", "stand-in", provider.url))
    provider.requests.clear()
    return model


@pytest.mark.parametrize(
    ("kind", "path"), [("openai-compatible", "/embeddings"), ("ollama", "/api/embed")]
)
def test_a_remote_model_finds_by_meaning(owner, provider, kind, path):
    with restarted_with(**provider.settings(kind, EMBEDDINGS_API_KEY="sesame")):
        for text in ("Rain is due.", KETTLE, "Bins go out tonight."):
            owner.ingest(text)
        runner.work(owner.principal.tenant_id)
        assert owner.contents("zorb")[0] == KETTLE
    assert {request[:2] for request in provider.requests} == {(path, "Bearer sesame")}


def test_prompts_lead_the_texts(owner, provider):
    prompts = {"EMBEDDINGS_QUERY_PROMPT": "query: ", "EMBEDDINGS_PASSAGE_PROMPT": "passage: "}
    with restarted_with(**provider.settings(**prompts)):
        owner.remember(KETTLE)
        owner.recall("zorb")
    assert {f"passage: {KETTLE}", "query: zorb"} <= set(provider.texts)


def test_a_model_that_finds_all_texts_alike_can_still_tell_them_apart(owner, provider):
    provider.dimension, provider.in_common = 400, 2
    with restarted_with(**provider.settings()):
        for text in (KETTLE, "Bins go out on every second Tuesday night."):
            owner.remember(text)
        assert owner.contents("zorb")[0] == KETTLE
        assert owner.call("assemble_context", query="crankshaft")["evidence"] == "none"


def test_many_texts_go_in_batches_and_come_back_in_order(provider):
    texts = [f"word{number}" for number in range(130)]
    vectors = client_of(provider).embed_passages(texts)
    assert [len(request[2]) for request in provider.requests] == [64, 64, 2]
    assert (7 * vectors).tolist() == [provider.vector(text) for text in texts]


def test_long_texts_go_in_smaller_batches(provider):
    client_of(provider).embed_passages(["x" * 5000] * 3)
    assert [len(request[2]) for request in provider.requests] == [2, 1]


def test_a_provider_that_takes_fewer_texts_gets_fewer(provider):
    model, texts = client_of(provider), [f"word{number}" for number in range(20)]
    provider.interfere = lambda texts: (413, {}, {}) if len(texts) > 10 else None
    assert (7 * model.embed_passages(texts)).tolist() == list(map(provider.vector, texts))


@pytest.mark.parametrize("refusal", [(400, {}, {}), (500, {}, LLAMA_CPP)])
def test_a_text_longer_than_the_models_window_is_embedded_by_its_start(provider, refusal):
    model, long = client_of(provider), "kettle " * 100 + "rain " * 140
    provider.interfere = lambda texts: refusal if max(map(len, texts)) > 700 else None
    expected = model.embed_passages(["kettle", "bins"]).tolist()
    assert model.embed_passages([long, "bins"]).tolist() == expected
    assert model.embed_query(long).tolist() == expected[0]


def test_a_provider_on_this_machine_is_not_reached_through_a_proxy(provider, monkeypatch):
    with serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert client_of(provider).embed_query("kettle").any()
    assert not proxy.requests


def test_a_default_model_is_read_at_its_pinned_revision(tmp_path):
    model = embeddings.EMBEDDINGS_MODEL
    own = tmp_path / "models" / f"models--{model.replace('/', '--')}"
    files = {"refs/main": "newer", "snapshots/newer/tokenizer.json": "changed"}
    files[f"snapshots/{downloads.REVISIONS[model]}/tokenizer.json"] = "pinned"
    for name, content in files.items():
        (own / name).parent.mkdir(parents=True)
        (own / name).write_text(content)
    with override_settings(CACHE_DIR=tmp_path):
        assert downloads.hub_file(model, "tokenizer.json").read_text() == "pinned"


def test_a_text_that_ollama_cannot_embed_is_no_outage(provider):
    model, error = client_of(provider), "failed to encode response: json: unsupported value: NaN"
    provider.interfere = lambda texts: (500, {}, {"error": error}) if KETTLE in texts else None
    with pytest.raises(TextRefused):
        model.embed_passages([KETTLE])
    assert len(provider.requests) == 1
    assert model.embed_query("zorb").any()


def test_what_was_embedded_before_an_outage_is_kept(owner, provider, monkeypatch):
    monkeypatch.setattr(runner, "PART", 1)
    provider.interfere = lambda texts: (429, {}, {}) if "Two" in texts[0] else None
    with restarted_with(**provider.settings()):
        stored = owner.call("extract", content="# One\nIt leaks.\n\n# Two\nIt holds.")
        provider.interfere = lambda texts: None
        again = owner.call("extract", episode_id=stored["result"]["episode_id"])
    assert (stored["status"], again["status"]) == ("partial", "success")
    assert provider.texts.count("One: It leaks.") == 1


def test_a_text_is_sent_once_for_each_tenant(owner, outsider, provider):
    with restarted_with(**provider.settings()):
        for caller in (owner, outsider):
            for project in ("home", "office"):
                caller.remember(KETTLE, project=project)
                assert caller.contents("zorb", project=project) == [KETTLE]
    assert (provider.texts.count(KETTLE), provider.texts.count("zorb")) == (2, 2)


@pytest.mark.parametrize(
    "headers",
    [
        {"Retry-After": "4"},
        {"Retry-After": "4.0"},
        {"Retry-After": "9", "retry-after-ms": "4000"},
        {"Retry-After": "Thu Jan  1 00:00:04 1970"},
    ],
)
def test_retry_after_is_obeyed(provider, monkeypatch, headers):
    monkeypatch.setattr(remote, "time", lambda: 0)
    model, pauses = client_of(provider), []
    monkeypatch.setattr(remote, "sleep", pauses.append)
    provider.interfere = lambda texts: None if pauses else (429, headers, {})
    assert len(model.embed_passages([KETTLE])) == 1
    assert pauses == [4]


@pytest.mark.parametrize("wait", ["600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_after_a_long_retry_after_nobody_calls(provider, wait):
    model = client_of(provider)
    provider.interfere = lambda texts: (429, {"Retry-After": wait}, {})
    for call in (lambda: model.embed_passages([KETTLE]), lambda: model.embed_query("zorb")):
        with pytest.raises(ModelUnavailable, match="HTTP 429"):
            call()
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    ("status", "body", "tries", "cause"),
    [
        (503, {}, 3, "HTTP 503"),
        (520, {}, 3, "HTTP 520"),
        (401, {}, 1, "HTTP 401; check EMBEDDINGS_API_KEY"),
        (404, {}, 1, "HTTP 404.*EMBEDDINGS_MODEL"),
        (200, "<html>", 1, "something other"),
        (200, {"data": []}, 1, "one embedding for each"),
        (200, {"data": [{"embedding": [1, 2]}]}, 1, "2 dimensions, not 96"),
        (200, {"data": [{"embedding": [None] * 96}]}, 1, "not numbers"),
    ],
)
def test_only_passing_trouble_is_retried_and_not_for_long(provider, status, body, tries, cause):
    model = client_of(provider)
    provider.interfere = lambda texts: (status, {}, body)
    with pytest.raises(ModelUnavailable, match=cause):
        model.embed_passages([KETTLE])
    assert len(provider.requests) == tries


def test_a_query_does_not_wait_for_a_silent_provider(provider, monkeypatch):
    model, released = client_of(provider), threading.Event()
    monkeypatch.setattr(remote, "QUERY_SECONDS", 0.05)
    provider.interfere = lambda texts: released.wait() and None
    with pytest.raises(ModelUnavailable, match="did not answer"):
        model.embed_query("zorb")
    released.set()


def test_an_outage_leaves_words_and_mends_itself(owner, provider):
    tenant_id = owner.principal.tenant_id
    with restarted_with(**provider.settings()):
        embedder.get()
        provider.interfere = lambda texts: (503, {}, {})
        assert owner.call("extract", content=KETTLE)["status"] == "partial"
        context = owner.call("assemble_context", query="kettle")
        assert (context["status"], len(context["result"])) == ("partial", 1)
        assert "HTTP 503" in context["warnings"][0]
        provider.interfere = lambda texts: None
        jobs.waiting(tenant_id).update(due_at=Now())
        runner.work(tenant_id)
        assert owner.contents("zorb") == [KETTLE]


def test_disabled_is_no_fault_and_enabling_catches_up(owner):
    with restarted_with(EMBEDDINGS_ENABLED=False):
        assert owner.call("extract", content="My puppy chewed the sofa.")["status"] == "success"
        context = owner.call("assemble_context", query="puppy")
        assert (context["status"], context["pending"], len(context["result"])) == ("success", 0, 1)
        assert "warnings" not in context
        assert owner.contents("dog ruined furniture") == []
        for model in runner.WEB_MODELS:
            model.start().join()
        assert readiness()["result"]["embedding model"] == "disabled"
    runner.work(owner.principal.tenant_id)
    assert owner.contents("dog ruined furniture") == ["My puppy chewed the sofa."]


def test_sentence_transformers_agrees_with_the_onnx_model(database, models_extra):
    expected = embedder.get().embed_query(KETTLE)
    with restarted_with(
        EMBEDDINGS_PROVIDER="sentence-transformers",
        EMBEDDINGS_MODEL="sentence-transformers/all-MiniLM-L6-v2",
    ):
        model = embedder.get()
    same, other = model.embed_passages([KETTLE, "Rain is due."]) @ expected
    assert other < 0.5 < 0.95 < same
    assert model.embed_query(KETTLE) @ expected > 0.95


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"PROVIDER": "candle"}, "PROVIDER: must be one of onnx"),
        ({"PROVIDER": "ollama"}, "MODEL"),
        ({"PROVIDER": "ollama", "MODEL": "m", "BASE_URL": "127.0.0.1:9"}, "BASE_URL"),
        ({"PROVIDER": "ollama", "MODEL": "m", "BASE_URL": "http://me:pw@127.0.0.1:9"}, "BASE_URL"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, given, named):
    for name, value in given.items():
        monkeypatch.setenv(f"EMBEDDINGS_{name}", value)
    with pytest.raises(Misconfigured, match=f"EMBEDDINGS_{named}"):
        runpy.run_path(embeddings.__file__)
