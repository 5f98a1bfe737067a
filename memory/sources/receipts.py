"""The rows that say what earlier imports of a file stored. An entry is one draft's hash."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import QuerySet, Value
from django.db.models.functions import Greatest

from memory.clock import Write
from memory.models import Episode, Receipt


def of_file(tenant_id: int, file: int) -> QuerySet[Receipt]:
    return Receipt.objects.filter(tenant_id=tenant_id, file=file)


def add(write: Write, file: int, stored: Iterable[tuple[int, Episode]], seen_at: datetime) -> None:
    tenant_id = write.actor.tenant_id
    Receipt.objects.bulk_create(
        Receipt(tenant_id=tenant_id, file=file, entry=entry, episode=episode, seen_at=seen_at)
        for entry, episode in stored
    )


def mark_seen(write: Write, receipts: Collection[Receipt], seen_at: datetime) -> None:
    rows = Receipt.objects.filter(pk__in=[receipt.pk for receipt in receipts])
    rows.update(seen_at=Greatest("seen_at", Value(seen_at)))


def delete_unseen(write: Write, file: int, since: datetime) -> None:
    of_file(write.actor.tenant_id, file).filter(seen_at__lt=since).delete()
