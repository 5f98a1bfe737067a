"""Groups new facts into passages, and makes them findable by their words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import connection

from memory.bulk import BATCH
from memory.clock import Write
from memory.models import Episode, Fact
from retrieval.index.terms import term_id, terms_in
from retrieval.index.traits import traits_of
from retrieval.models import Passage

# About 250 tokens, which is the window of the default embedding model.
LONGEST_PASSAGE = 1000


def index(write: Write, facts: Sequence[Fact]) -> list[Passage]:
    """`facts` are new, in reading order."""
    if not facts:
        return []
    last_place = _last_places(write, {fact.episode.thread_key for fact in facts})
    new_threads = sum(place == 0 for place in last_place.values())
    runs, passages, terms = list(runs_of(facts)), [], 0
    for run in runs:
        episode = run[0].episode
        last_place[episode.thread_key] += 1
        passages.append(_passage(episode, run, last_place[episode.thread_key]))
    Passage.objects.bulk_create(passages, batch_size=BATCH)
    for at in range(0, len(runs), BATCH):
        terms += _post(write, passages[at : at + BATCH], runs[at : at + BATCH])
    _grow(write, passages=len(passages), threads=new_threads, terms=terms)
    return passages


def text_of(speaker: str, facts: Sequence[Fact]) -> str:
    """What is searched: the facts, led by who said them and what they stand under."""
    leads = [lead for lead in (speaker, facts[0].heading) if lead]
    return ": ".join([*leads, " ".join(fact.text for fact in facts)])


def runs_of(facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    for _, section in groupby(facts, lambda fact: (fact.episode_id, fact.heading)):
        run: list[Fact] = []
        size = 0
        for fact in section:
            if run and size + len(fact.text) > LONGEST_PASSAGE:
                yield run
                run, size = [], 0
            run.append(fact)
            size += len(fact.text) + 1
        yield run


def _passage(episode: Episode, run: list[Fact], place: int) -> Passage:
    return Passage(
        tenant_id=episode.tenant_id,
        episode=episode,
        fact_ids=[fact.pk for fact in run],
        thread_key=episode.thread_key,
        place=place,
        traits=traits_of(" ".join(fact.text for fact in run)).value,
        project=episode.source.project,
        thread=episode.source.thread,
        tags=episode.source.tags,
        speaker=episode.speaker,
        t_ref=episode.t_ref,
    )


def _last_places(write: Write, thread_keys: set[int]) -> dict[int, int]:
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT wanted, (SELECT coalesce(max(place), 0) FROM retrieval_passage
                            WHERE tenant_id = %s AND thread_key = wanted)
            FROM unnest(%s::bigint[]) AS wanted
            """,
            [write.actor.tenant_id, list(thread_keys)],
        )
        return dict(cursor.fetchall())


def _post(write: Write, passages: Sequence[Passage], runs: Sequence[list[Fact]]) -> int:
    """Stores the passages' postings, and returns how many terms they hold."""
    rows, total = [], 0
    for passage, run in zip(passages, runs, strict=True):
        terms = terms_in(passage.speaker, run[0].heading, *(fact.text for fact in run))
        total += len(terms)
        rows += [
            (term_id(term), passage.pk, passage.thread_key, count, len(terms))
            for term, count in Counter(terms).items()
        ]
    if rows:
        # COPY is refused under row-level security; arrays are the next fastest way in.
        columns = ["{" + ",".join(map(str, column)) + "}" for column in zip(*rows, strict=True)]
        with connection.cursor() as cursor:
            cursor.execute(
                """
                INSERT INTO retrieval_posting
                    (tenant_id, term, passage_id, thread_key, count, length)
                SELECT %s, * FROM unnest(%s::int8[], %s::int8[], %s::int8[], %s::int2[], %s::int2[])
                """,
                [write.actor.tenant_id, *columns],
            )
    return total


def _grow(write: Write, *, passages: int, threads: int, terms: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO retrieval_indexsize AS size (tenant_id, passages, threads, terms)
            VALUES (%s, %s, %s, %s)
            ON CONFLICT (tenant_id) DO UPDATE SET
                passages = size.passages + excluded.passages,
                threads = size.threads + excluded.threads,
                terms = size.terms + excluded.terms
            """,
            [write.actor.tenant_id, passages, threads, terms],
        )
