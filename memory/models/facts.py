"""Facts, where they occur, and what is believed of them."""

from datetime import datetime
from typing import Literal

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link
from accounts.principal import Trust
from memory.models import guards
from memory.models.base import Record, Version
from memory.models.episodes import Episode

Status = Literal["current", "past", "upcoming", "conflicting"]


class Form(models.TextChoices):
    SENTENCE = "sentence"
    ROW = "row"
    CODE = "code"


class FactType(models.TextChoices):
    NOTE = "note"
    DECISION = "decision"
    METRIC = "metric"
    PROMISE = "promise"
    EXPERIENCE = "experience"


class Fact(Record):
    """One sentence, list item or table row."""

    public_id = models.CharField(max_length=32, db_collation="C")
    # The revision that first said it. `occurrences` has that one and the later ones.
    episode = Link(Episode, related_name="new_facts")
    text = models.TextField()
    heading = models.TextField(blank=True)
    form = models.CharField(max_length=16, choices=Form)
    # A row that no cell identifies, such as one of a customer's orders. It claims nothing.
    is_listed = models.BooleanField(default=False)

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "public_id"], name="fact_by_id")]
        indexes = [models.Index(fields=["tenant", "known_from", "id"], name="fact_by_age")]


class Occurrence(Record):
    """Where a fact stands in an episode, as offsets in characters."""

    fact = Link(Fact, related_name="occurrences")
    episode = Link(Episode, related_name="occurrences")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()


class Invalidation(Record):
    """Someone's word that a fact ended at `t_invalid`."""

    class Kind(models.TextChoices):
        RETRACTED = "retracted", "Invalidated, and so left out of ordinary recall"
        REMOVED = "removed", "Gone from its file, and so past"
        REPLACED = "replaced", "What replaced it has been erased."

    fact = Link(Fact, related_name="invalidations")
    kind = models.CharField(max_length=16, choices=Kind)
    t_invalid = models.DateTimeField()
    reason = models.TextField()
    trust = models.SmallIntegerField(choices=Trust)
    author = models.CharField(max_length=32, blank=True)


_ENDED = {"superseded_by": None, "valid_to__isnull": False}


def _in_order(name: str, *fields: str, **where: object) -> models.Index:
    return models.Index(fields=["tenant", *fields, "id"], condition=models.Q(**where), name=name)


class FactVersion(Version):
    """What we believe of a fact: it is true during [valid_from, valid_to), which may be empty."""

    fact = Link(Fact, related_name="versions")
    type = models.CharField(max_length=16, choices=FactType, default=FactType.NOTE)
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True)
    # A plan stands from when it is made, and is `upcoming` until this.
    planned_for = models.DateTimeField(null=True)
    retracted_at = models.DateTimeField(null=True)
    superseded_by = Link(Fact, null=True, related_name="+", db_index=False)
    maybe_superseded_by = Link(Fact, null=True, related_name="+", db_index=False)
    conflicts_with = ArrayField(models.BigIntegerField(), default=list)
    # Out of ordinary recall, and no less true for that.
    archived = models.BooleanField(default=False, db_default=False)

    class Meta(Version.Meta):
        triggers = [*Version.Meta.triggers, guards.ONE_VERSION_OF_A_FACT]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(valid_to__gte=models.F("valid_from")), name="fact_valid_forwards"
            ),
            models.CheckConstraint(
                condition=models.Q(known_to__gte=models.F("known_from")), name="fact_known_forwards"
            ),
        ]
        indexes = [
            models.Index(
                fields=["superseded_by"],
                condition=models.Q(superseded_by__isnull=False),
                name="version_by_successor",
            ),
            models.Index(
                fields=["maybe_superseded_by"],
                condition=models.Q(maybe_superseded_by__isnull=False),
                name="version_by_possible_successor",
            ),
            # For lists of what happened in a range of time, of the archive and of doubts.
            _in_order("facts_begun", "valid_from", known_to=None),
            _in_order("facts_replaced", "valid_to", known_to=None, superseded_by__isnull=False),
            _in_order("facts_ended", "valid_to", known_to=None, **_ENDED),
            _in_order("versions_replaced", "known_from", superseded_by__isnull=False),
            _in_order("versions_ended", "known_from", **_ENDED),
            _in_order("facts_archived", known_to=None, archived=True),
            _in_order("facts_doubted", known_to=None, maybe_superseded_by__isnull=False),
        ]

    def status_at(self, moment: datetime) -> Status:
        disputed = bool(self.conflicts_with)
        return status_at(moment, self.valid_from, self.valid_to, disputed, self.planned_for)


def status_at(
    moment: datetime,
    start: datetime,
    end: datetime | None,
    disputed: bool,
    planned_for: datetime | None = None,
) -> Status:
    if end is not None and (end <= moment or end == start):
        return "past"
    if moment < start:
        return "upcoming"
    if disputed:
        return "conflicting"
    return "upcoming" if planned_for and moment < planned_for else "current"
