"""Words as people type them."""

from importlib import import_module

import numpy as np
import pytest
from django.db import connection

from memory.sources.drafts import Draft
from memoryproject.operations.jobs import jobs, runner
from memoryproject.operations.write.storing import store_drafts
from retrieval.embedders import embedder
from retrieval.graph.entities import present
from retrieval.index import indexing, postings
from retrieval.index.terms import stems_of, terms_of
from retrieval.language import is_foreign
from retrieval.models import IndexSize, Vector

ROUTES = " ".join(f"GET /v{n}/k{n}x_{n * 7} gave {n * 13};" for n in range(22))


@pytest.mark.parametrize(
    "spellings",
    [
        ("maxRetryCount", "max_retry_count", "MAX_RETRY_COUNT", "MaxRetryCount", "max-retry-count"),
        ("HTTPServer", "http_server"),
        ("Wrocław", "Wroclaw", "WROCŁAW"),
        ("kırmızı", "KIRMIZI", "kirmizi"),
        ("İzmir", "izmir"),
        ("Søren", "Soren"),
        ("Straße", "STRASSE"),
        ("أَحْمَد", "أحمد", "احمد"),
        ("שָׁלוֹם", "שלום"),
        ("ёлка", "ЕЛКА"),
    ],
)
def test_spellings_give_the_same_terms(spellings):
    assert len({tuple(terms_of(spelling)) for spelling in spellings}) == 1


@pytest.mark.parametrize("pair", [("мой", "мои"), ("かき", "がき"), ("काम", "कम"), ("7.2", "72")])
def test_a_mark_that_makes_another_word_is_kept(pair):
    assert len({tuple(terms_of(word)) for word in pair}) == 2


@pytest.mark.parametrize("typed", ["rate limit", "rateLimit", "rate_limit.py", "api", "github"])
def test_a_path_holds_its_parts(typed):
    assert set(terms_of(typed)) <= set(terms_of("GitHub: src/api/rate_limit.py"))


def test_an_exact_match_does_not_look_inside_a_name():
    assert stems_of("GitHub") == stems_of("github") != stems_of("git hub")


def test_a_note_is_found_by_its_files_name(owner):
    note = Draft(content="Turn the red wheel twice.", source_id="ops/boiler-reset.md", is_file=True)
    store_drafts(owner.principal, [note, Draft(content="The md of ops is away.")])
    assert owner.contents("boiler reset") == [note.content]
    assert owner.contents("boiler-reset.md")[0] == note.content


def test_the_end_of_a_long_passage_is_embedded(database):
    endings = ("Penguins waddle over the Antarctic ice. " * 3, "Bake the loaf until golden. " * 3)
    vectors = embedder.get().embed_passages([f"{ROUTES} {ending}" for ending in endings])
    penguins, bread = vectors @ embedder.get().embed_query("polar birds")
    assert penguins > bread + 0.03


def test_an_upgrade_indexes_again_while_search_works(owner, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(indexing, "terms_of_passage", lambda *passage: ["maxrow"])
        owner.remember(f"Set maxRows. {ROUTES}")
    with owner.scope(), connection.cursor() as cursor:
        Vector.objects.update(embedding=np.eye(384)[0])
        cursor.execute(import_module("memoryproject.migrations.0003_index_jobs").QUEUE)
    assert owner.contents("maxRows")
    assert not owner.contents("rows")
    runner.work(owner.principal.tenant_id)
    assert owner.contents("rows")
    assert not jobs.waiting(owner.principal.tenant_id).exists()
    with owner.scope():
        (posting,) = postings.read(present(owner.principal), ["row"]).lists["row"]
        assert IndexSize.objects.get().terms == posting["length"] > 1
        assert max(Vector.objects.get().embedding) < 0.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meine Schwester wohnt jetzt in Leipzig.", True),
        ("¿Dónde vive mi hermana?", True),
        ("Jutro jadę do Wrocławia pociągiem", True),
        ("大楼的电梯周一维修", True),
        ("Где живёт Anna?", True),
        ("We met at the café in Zürich.", False),
        ("My flight to Rio de Janeiro is at six.", False),
        ("npm run build", False),
    ],
)
def test_other_languages_are_told_from_english(text, expected):
    assert is_foreign(text) == expected
