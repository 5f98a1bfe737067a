"""However a term's postings are cut into blocks, they read as one list."""

from dataclasses import replace
from importlib import import_module
from random import Random

import pytest
from django.db import connection

from memory.clock import writing
from memory.sources.drafts import Draft
from memoryproject.operations.write.storing import store_drafts
from retrieval.graph.entities import present
from retrieval.index import blocks, indexing, postings
from retrieval.index.terms import term_id
from retrieval.index.unindexing import unindex
from retrieval.models import IndexSize, Passage, PostingBlock

WORDS = ["kiln", "clay", "wheel", "slip", "grog"]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 3)
    monkeypatch.setattr(blocks, "PAGE", 4)


def store(caller, chance, count):
    drafts = [
        Draft(
            content=" ".join(chance.choices(WORDS, [8, 4, 2, 1, 1], k=chance.randint(1, 4))),
            source_id=str(chance.random()),
            project=chance.choice("ab"),
        )
        for _ in range(count)
    ]
    store_drafts(caller.principal, drafts)


def expected(passages):
    said = [
        (one, one.episode.content.split())
        for one in passages.select_related("episode").order_by("pk")
    ]
    return {
        term: [
            (one.pk, one.thread_key, words.count(term), len(words))
            for one, words in said
            if term in words
        ]
        for term in WORDS
    }


def read(filters):
    return {term: rows.tolist() for term, rows in postings.read(filters, WORDS).lists.items()}


def check(owner):
    whole, filters = expected(Passage.objects), present(owner.principal)
    assert read(filters) == whole
    assert IndexSize.objects.get().terms == sum(one[2] for rows in whole.values() for one in rows)
    some = Passage.objects.filter(project="a")
    assert read(replace(filters, few=tuple(one.pk for one in some)[::-1])) == expected(some)
    assert read(present(owner.but(projects=frozenset("a")).principal)) == expected(some)
    holders = {term: {one[0] for one in rows} for term, rows in whole.items()}
    assert {term: postings.holding(owner.principal.tenant_id, term) for term in WORDS} == holders
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, {postings.held_by('passage', '%(terms)s')} FROM retrieval_passage passage",
            {"tenant": owner.principal.tenant_id, "terms": list(map(term_id, WORDS))},
        )
        for pk, held in cursor.fetchall():
            assert held == [term_id(term) for term in WORDS if pk in holders[term]]


def test_lists_stay_right_as_passages_come_go_and_are_read_again(owner, outsider, small_blocks):
    chance = Random(1)
    for count in (14, 1, 1, 2, 9, 1):
        store(owner, chance, count)
        store(outsider, chance, 1)
        with writing(owner.principal) as write:
            check(owner)
            pks = list(Passage.objects.order_by("pk").values_list("pk", flat=True))
            indexing.reindex(write, chance.sample(pks, 4))
            check(owner)
            unindex(write, Passage.objects.filter(pk__in=chance.sample(pks, 2)))
            check(owner)


def test_single_writes_fill_a_block_before_they_begin_another(owner, small_blocks):
    for number in range(7):
        owner.ingest("kiln", source_id=str(number))
    with owner.scope():
        stored = PostingBlock.objects.order_by("first_id").values_list("postings", flat=True)
        assert [len(one) // blocks.PACKED.size for one in stored] == [3, 3, 1]


def test_an_upgrade_packs_the_postings_that_were_rows(owner):
    store(owner, Random(2), 80)
    with owner.scope(), connection.cursor() as cursor:
        rows = [
            (owner.principal.tenant_id, term_id(term), *one)
            for term, own in expected(Passage.objects).items()
            for one in own
        ]
        assert sum(row[1] == term_id("kiln") for row in rows) > blocks.BLOCK
        PostingBlock.objects.all().delete()
        cursor.execute(
            "WITH retrieval_posting (tenant_id, term, passage_id, thread_key, count, length) AS"
            " (SELECT * FROM unnest(%s::int8[], %s::int8[], %s::int8[], %s::int8[],"
            " %s::int2[], %s::int2[]))"
            + import_module("retrieval.migrations.0005_posting_blocks").PACK,
            [list(column) for column in zip(*reversed(rows), strict=True)],
        )
        check(owner)
