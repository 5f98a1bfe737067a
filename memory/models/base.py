"""Base classes for records and versions; the clock, the erasure ledger and tombstones."""

from datetime import datetime

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import DateTimeRangeField, RangeOperators
from django.db import models

from accounts.isolation import TenantRow
from memory.models import guards


class Record(TenantRow):
    """Written once. The database fills in `known_from`."""

    known_from = models.DateTimeField(editable=False)

    class Meta:
        abstract = True
        triggers = [
            guards.STAMP_RECORD,
            guards.EDIT_TO_ERASE,
            guards.ERASE_ONLY,
            guards.NO_TRUNCATE,
        ]


class Version(TenantRow):
    """A state, known during [known_from, known_to). A change closes it and adds another."""

    known_from = models.DateTimeField(editable=False)
    known_to = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True
        triggers = [guards.STAMP_VERSION, guards.CLOSE_ONCE, guards.ERASE_ONLY, guards.NO_TRUNCATE]


def believed_at(moment: datetime, path: str = "") -> models.Q:
    """Selects the versions that were believed at `moment`."""
    prefix = f"{path}__" if path else ""
    still_open = models.Q(**{f"{prefix}known_to": None})
    closed_later = models.Q(**{f"{prefix}known_to__gt": moment})
    return models.Q(**{f"{prefix}known_from__lte": moment}) & (still_open | closed_later)


def one_at_a_time(name: str, *fields: str) -> ExclusionConstraint:
    """Versions that agree in `fields` are never believed at the same moment."""
    known = models.Func(
        "known_from", "known_to", function="tstzrange", output_field=DateTimeRangeField()
    )
    same = [(field, RangeOperators.EQUAL) for field in fields]
    return ExclusionConstraint(name=name, expressions=[*same, (known, RangeOperators.OVERLAPS)])


class Clock(TenantRow):
    """A tenant's latest stamp, and the transaction that took it."""

    stamp = models.DateTimeField()
    writer = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_clock")]
        triggers = [guards.TICK, guards.NO_DELETE, guards.NO_TRUNCATE]


class Ledger(TenantRow):
    """An entry lets the write that made it erase, or keep old stamps. It stays for ever."""

    class Kind(models.TextChoices):
        ERASURE = "erasure"
        RESTORE = "restore"

    known_from = models.DateTimeField(editable=False)
    kind = models.CharField(max_length=16, choices=Kind)
    author = models.CharField(max_length=32)

    class Meta:
        indexes = [models.Index(fields=["tenant", "known_from"], name="ledger_by_stamp")]
        triggers = [
            guards.STAMP_RECORD,
            guards.RESTORE_INTO_EMPTY,
            guards.NO_EDIT,
            guards.NO_DELETE,
            guards.NO_TRUNCATE,
        ]


class Tombstone(Record):
    """Keeps erased text from being imported again. It holds keyed hashes and no text."""

    source = models.BigIntegerField(null=True)  # of the `source_id`; without one, it stays for good
    mark = models.BigIntegerField()

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "mark"], name="tombstone_by_mark")]
