"""What a caller says to undo a fact's end, or to move it."""

from django.db import models

from accounts.isolation import Link
from accounts.principal import Trust
from memory.models.base import Record
from memory.models.facts import Fact, Invalidation


class Reinstatement(Record):
    """Someone's word that a fact still holds. It undoes the invalidations that came before it."""

    fact = Link(Fact, related_name="reinstatements")
    reason = models.TextField(blank=True)
    trust = models.SmallIntegerField(choices=Trust)
    author = models.CharField(max_length=32, blank=True)


class EndDate(Record):
    """When a fact runs out, in place of any end that its words give. The latest one stands."""

    fact = Link(Fact, related_name="end_dates")
    ends = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)
    trust = models.SmallIntegerField(choices=Trust)
    author = models.CharField(max_length=32, blank=True)


def end_dates() -> models.QuerySet[EndDate]:
    """A subquery for a row about a fact: those given to the fact, the latest first."""
    return EndDate.objects.filter(fact=models.OuterRef("fact")).order_by("-pk")


def reinstated_since() -> models.Exists:
    """A condition on a record about a fact."""
    later = {"fact": models.OuterRef("fact"), "known_from__gt": models.OuterRef("known_from")}
    return models.Exists(Reinstatement.objects.filter(**later))


def standing_invalidations() -> models.QuerySet[Invalidation]:
    return Invalidation.objects.filter(~reinstated_since())
