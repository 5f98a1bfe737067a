"""Remembers what the last import of a file stored, so that the next one adds only the rest.

The rule for repeats cannot do this alone. It compares with a source's latest revision, so a file
that takes a source from A to B would take it back to A and on to B each time it was imported.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from django.db.models import QuerySet, Value
from django.db.models.functions import Greatest

from accounts.principal import Principal
from memory import ids
from memory.clock import writing
from memory.drafts import Draft
from memory.episodes import Stored
from memory.models import Receipt
from memoryproject.operations.imports.repeats import Repeats


@dataclass(frozen=True)
class Receipts:
    """One import of one file."""

    actor: Principal
    source_id: str
    began: datetime = field(default_factory=lambda: datetime.now(UTC))

    def store(self, drafts: Sequence[Draft], repeats: Repeats) -> tuple[list[Stored], list[int]]:
        """What was stored now, and the ids of the episodes that an earlier import stored."""
        entries = [self._entry(draft) for draft in drafts]
        # Under the tenant's clock, so that episodes and their receipts are committed together.
        with writing(self.actor):
            spare = defaultdict(list)
            for receipt in self._all().filter(entry__in=entries).exclude(seen_at=self.began):
                spare[receipt.entry].append(receipt)
            met, fresh = [], []
            for entry, draft in zip(entries, drafts, strict=True):
                if spare[entry]:
                    met.append(spare[entry].pop())
                else:
                    fresh.append((entry, draft))
            Receipt.objects.filter(pk__in=[receipt.pk for receipt in met]).update(
                seen_at=Greatest("seen_at", Value(self.began))
            )
            stored = repeats.store([draft for _, draft in fresh])
            Receipt.objects.bulk_create(
                Receipt(
                    tenant_id=self.actor.tenant_id,
                    file=self._file,
                    entry=entry,
                    episode_id=outcome.episode.pk,
                    seen_at=self.began,
                )
                for (entry, _), outcome in zip(fresh, stored, strict=True)
            )
        return stored, [receipt.episode_id for receipt in met]

    def forget_the_rest(self) -> None:
        """An entry that has left the file is news again if it comes back."""
        with writing(self.actor):
            self._all().filter(seen_at__lt=self.began).delete()

    @property
    def _file(self) -> int:
        """Callers have receipts of their own, so that none can learn of another's or end them."""
        actor = self.actor
        caller = (actor.author, actor.trust, actor.default_project, actor.limits)
        return ids.number(actor.id_key, "file", self.source_id, caller)

    def _entry(self, draft: Draft) -> int:
        return ids.number(self.actor.id_key, "entry", vars(draft))

    def _all(self) -> QuerySet[Receipt]:
        return Receipt.objects.filter(tenant_id=self.actor.tenant_id, file=self._file)
