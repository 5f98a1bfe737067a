"""Groups new facts into passages, and makes them findable by their words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from django.db import connection

from memory.bulk import BATCH
from memory.clock import Write
from memory.models import Episode, Fact
from retrieval.index import blocks
from retrieval.index.terms import term_id, terms_in, terms_of_file
from retrieval.index.traits import traits_of
from retrieval.models import Passage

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
        lists, size = _postings(passages[at : at + BATCH], runs[at : at + BATCH])
        blocks.append(write.actor.tenant_id, lists)
        terms += size
    _grow(write, passages=len(passages), threads=new_threads, terms=terms)
    return passages


def reindex(write: Write, passage_ids: Collection[int]) -> None:
    """Reads the passages' words again, after a change to how words are read."""
    stored = Passage.objects.filter(pk__in=passage_ids).select_related("episode__source")
    passages = list(stored.defer("episode__content", "episode__locators"))
    facts = Fact.objects.in_bulk([pk for passage in passages for pk in passage.fact_ids])
    runs = [[facts[pk] for pk in passage.fact_ids] for passage in passages]
    for passage, run in zip(passages, runs, strict=True):
        passage.traits = traits_of(" ".join(fact.text for fact in run)).value
    Passage.objects.bulk_update(passages, ["traits"])
    dropped = blocks.remove(write.actor.tenant_id, passage_ids)
    lists, size = _postings(passages, runs)
    blocks.merge(write.actor.tenant_id, lists)
    _grow(write, passages=0, threads=0, terms=size - dropped)


def terms_of_passage(speaker: str, path: str, facts: Sequence[Fact]) -> list[str]:
    texts = (fact.text for fact in facts)
    return terms_in(speaker, facts[0].heading, *texts) + terms_of_file(path)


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


def _file_of(episode: Episode) -> str:
    """A vault's page is a thread, whose entries have no names."""
    return episode.source.name or (episode.source.thread if episode.is_file else "")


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


def _postings(passages: Sequence[Passage], runs: Sequence[list[Fact]]) -> tuple[blocks.Lists, int]:
    """With how many terms the passages hold."""
    lists, total = defaultdict(list), 0
    for passage, run in zip(passages, runs, strict=True):
        terms = terms_of_passage(passage.speaker, _file_of(passage.episode), run)
        total += len(terms)
        for term, count in Counter(map(term_id, terms)).items():
            lists[term].append(
                blocks.PACKED.pack(passage.pk, passage.thread_key, count, len(terms))
            )
    return lists, total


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
