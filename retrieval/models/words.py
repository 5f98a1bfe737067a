from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link, TenantRow
from memory.models import Episode


class Passage(TenantRow):
    """The unit of search: a chat turn, or a run of facts. Each fact is in exactly one."""

    episode = Link(Episode, related_name="passages")
    fact_ids = ArrayField(models.BigIntegerField())
    thread_key = models.BigIntegerField()
    place = models.PositiveIntegerField()  # counts up through the thread
    traits = models.SmallIntegerField(default=0)  # see `retrieval.traits`
    # Copied from the episode and its source, so that filtering and ranking need no join.
    project = models.TextField(blank=True)
    thread = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list)
    speaker = models.TextField(blank=True)
    t_ref = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "thread_key", "place"], name="passage_by_place"
            )
        ]
        indexes = [
            models.Index(fields=["tenant", "t_ref"], name="passage_by_time"),
            models.Index(fields=["tenant", "project", "t_ref"], name="passage_by_project"),
            # For the library's lists, where either sort may be a few among very many.
            *(
                models.Index(
                    fields=["tenant", *fields, "t_ref"], condition=sort, name=name + suffix
                )
                for name, sort in (("turns", ~models.Q(thread="")), ("notes", models.Q(thread="")))
                for suffix, fields in (("_by_time", []), ("_by_project", ["project"]))
            ),
        ]


class PostingBlock(TenantRow):
    """A stretch of the list of the passages that hold a term. A term's blocks never overlap.

    PostgreSQL's own text search loses its index under row-level security, and ignores how rare
    a word is. Equality on (tenant, term) keeps its index, and gives each tenant real BM25.
    """

    pk = models.CompositePrimaryKey("tenant_id", "term", "first_id")
    term = models.BigIntegerField()
    # Its oldest passage and its newest.
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    postings = models.BinaryField()  # as `retrieval.index.blocks` packs them


class IndexSize(TenantRow):
    """The running totals that BM25 needs."""

    passages = models.BigIntegerField()
    threads = models.BigIntegerField()
    terms = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_index_size")]
