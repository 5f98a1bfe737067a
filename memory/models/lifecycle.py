"""How far facts have faded, and what people made of repeated lessons and of briefings."""

from django.db import models

from accounts.isolation import Link, TenantRow
from accounts.principal import Trust
from memory.models.base import Record
from memory.models.episodes import Episode
from memory.models.facts import Fact


class Decay(TenantRow):
    """The share of a fact's confidence that was left when that was last worked out.

    It is an estimate and not a belief, so it has no history. A fresh fact has no row.
    """

    fact = Link(Fact, related_name="decays", db_index=False)
    share = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "fact"], name="decay_by_fact")]


class Ruling(Record):
    """A person's word on a repeated lesson, noted on each fact that was evidence for it."""

    fact = Link(Fact, related_name="rulings")
    promoted = Link(Episode, null=True, related_name="+")  # None if the lesson was dismissed.
    author = models.CharField(max_length=32, blank=True)


class Mark(Record):
    """Someone's word on whether a fact belongs in briefings. A fact's latest one stands."""

    class Choice(models.TextChoices):
        PINNED = "pinned"
        DISMISSED = "dismissed"
        CLEARED = "cleared"

    fact = Link(Fact, related_name="marks")
    choice = models.CharField(max_length=16, choices=Choice)
    trust = models.SmallIntegerField(choices=Trust)
    author = models.CharField(max_length=32, blank=True)

    class Meta(Record.Meta):
        indexes = [models.Index(fields=["tenant", "fact"], name="marks_by_tenant")]
