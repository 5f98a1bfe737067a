"""What facts say of entities. Mentions and triples are valid when their fact is, and as it is.

The tenant leads every index. Otherwise, until a growing table is analysed, the planner prefers
an index that has the tenant alone, and reads all of its rows.
"""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link, TenantRow
from memory.models.base import Record
from memory.models.entities import Entity
from memory.models.episodes import Source
from memory.models.facts import Fact


class Mention(Record):
    """A fact names an entity, or is said by it."""

    fact = Link(Fact, related_name="mentions", db_index=False)
    entity = Link(Entity, related_name="mentions", db_index=False)
    # The fact's own, so that a key's limits are checked with one probe.
    source = Link(Source, related_name="+", db_index=False)
    name = models.TextField()  # as this fact spells it
    type = models.TextField(blank=True)  # a guess
    is_speaker = models.BooleanField(default=False)

    class Meta(Record.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "entity", "fact"], name="mention_by_entity")
        ]
        indexes = [
            models.Index(fields=["tenant", "fact"], name="mention_by_fact"),
            models.Index(fields=["tenant", "source"], name="mention_by_source"),
        ]


class Triple(Record):
    """An edge between two entities, resting on a fact."""

    public_id = models.CharField(max_length=32, db_collation="C")
    fact = Link(Fact, related_name="triples", db_index=False)
    source = Link(Source, related_name="+", db_index=False)
    subject = Link(Entity, related_name="+", db_index=False)
    predicate = models.TextField()
    object = Link(Entity, related_name="+", db_index=False)

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "public_id"], name="triple_by_id")]
        indexes = [
            models.Index(fields=["tenant", "subject", "object", "fact"], name="triple_by_subject"),
            models.Index(fields=["tenant", "object", "subject", "fact"], name="triple_by_object"),
            models.Index(fields=["tenant", "fact"], name="triple_by_fact"),
            models.Index(fields=["tenant", "source"], name="triple_by_source"),
        ]


class Clustering(TenantRow):
    """A tenant's communities as last worked out. It holds no text, and can be rebuilt."""

    # Side by side: each entity, and the number of its community.
    entity_ids = ArrayField(models.BigIntegerField())
    communities = ArrayField(models.IntegerField())
    triples = models.PositiveIntegerField()  # how many the tenant had then

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_clustering")]
