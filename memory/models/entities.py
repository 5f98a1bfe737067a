"""Named things, and what makes several names one thing."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link
from accounts.principal import Trust
from memory.models.base import Record, Version, one_at_a_time


class Entity(Record):
    """One name of a thing. Merges gather the names of one thing into a family."""

    public_id = models.CharField(max_length=32, db_collation="C")
    name = models.TextField()
    key = models.TextField(db_collation="C")
    # Equal for names that may be spellings of each other, so that an index finds the candidates.
    shape = models.BigIntegerField()

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "public_id"], name="entity_by_id")]
        indexes = [
            models.Index(fields=["tenant", "key"], name="entity_by_key"),
            models.Index(fields=["tenant", "shape", "id"], name="entity_by_shape"),
        ]


class Alias(Version):
    """Someone's word that a thing of this type goes by a name. Its own name is one."""

    entity = Link(Entity, related_name="aliases")
    name = models.TextField()
    key = models.TextField(db_collation="C")
    type = models.TextField()

    class Meta(Version.Meta):
        constraints = [one_at_a_time("one_version_of_an_alias", "entity", "key")]
        indexes = [models.Index(fields=["tenant", "key"], name="alias_by_key")]


class Merge(Version):
    """Two entities are one thing. Nothing else is rewritten, so closing this undoes it."""

    class Reason(models.TextChoices):
        SPELLING = "spelling", "The names look alike"
        ALIAS = "alias", "One was given as an alias of the other"
        REQUEST = "request", "Someone asked for it"

    entity = Link(Entity, related_name="merges")
    into = Link(Entity, related_name="+")
    reason = models.CharField(max_length=16, choices=Reason)
    # The projects in which it holds. Without any, it holds in all.
    projects = ArrayField(models.TextField(), default=list)
    # Of whoever asked for it. A merge by spelling has none, nor has one that 0.1.0 made.
    trust = models.SmallIntegerField(choices=Trust, null=True)

    class Meta(Version.Meta):
        constraints = [
            one_at_a_time("one_merge_of_an_entity", "entity"),
            models.CheckConstraint(
                condition=~models.Q(entity=models.F("into")), name="merge_into_another"
            ),
        ]
