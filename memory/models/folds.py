"""The record of each duplicate that compaction archived."""

from django.db import models

from accounts.isolation import Link
from memory.models.base import Record
from memory.models.facts import Fact


class Fold(Record):
    """Compaction archived `fact` because `into` says the same. It stays a source of `into`."""

    fact = Link(Fact, related_name="+", db_index=False)
    into = Link(Fact, related_name="folds")

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["fact", "into"], name="one_fold")]
