"""Loads an export's rows into an empty tenant, with their own stamps."""

from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.db import DataError, IntegrityError

from accounts.errors import Invalid
from accounts.principal import Principal
from memory import bulk, tables
from memory.batches import weighed_batches
from memory.erasure.table_policy import exported
from memory.export.file_format import Header, Rows, damaged
from memory.models import Clock, Ledger
from memory.models.base import Record, Version
from memory.tables import ID_LISTS, Table, binary_columns, links_of

CHARACTERS_PER_BATCH = 4_000_000

Row = dict[str, Any]


@dataclass
class Loader:
    """Rows get new numbers, in their old order. Their public ids stay."""

    tenant_id: int
    pks: defaultdict[Table, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    counts: Counter[Table] = field(default_factory=Counter)
    columns: defaultdict[Table, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, table: Table, rows: list[Row]) -> None:
        name, links = table._meta.label_lower, links_of(table)
        columns = {own.attname for own in table._meta.fields} - {"tenant_id"}
        if not all(row.keys() <= columns for row in rows):
            raise _newer(f"a column of {name}")
        self.columns[table].update(rows[0])
        try:
            old = [row.pop("id") for row in rows]
            made = [table(tenant_id=self.tenant_id, **self._moved(table, links, r)) for r in rows]
            bulk.insert(made)
            self.pks[table].update(zip(old, (row.pk for row in made), strict=True))
        except (KeyError, TypeError, ValueError, DataError, IntegrityError):
            raise damaged(f"a row of {name} is incomplete, or does not fit the rest") from None
        self.counts[table] += len(rows)

    def _moved(self, table: Table, links: dict[str, Table], row: Row) -> Row:
        for column, target in links.items():
            if row.get(column) is not None:
                row[column] = self.pks[target][row[column]]
        for column, target in ID_LISTS.get(table, {}).items():
            row[column] = [self.pks[target][pk] for pk in row.get(column, ())]
        for column in binary_columns(table):
            row[column] = b64decode(row[column], validate=True)
        return row


def load(actor: Principal, rows: Rows, header: Header) -> Loader:
    Ledger.objects.create(tenant_id=actor.tenant_id, kind=Ledger.Kind.RESTORE, author=actor.author)
    known, loader = {t._meta.label_lower: t for t in exported()}, Loader(actor.tenant_id)
    for name, entries in groupby(rows, lambda entry: entry[0]):
        if name not in known:
            raise _newer(f"the table {name[:60]!r}")
        for batch in _batches(row for _, row in entries):
            loader.add(known[name], batch)
    for table in loader.counts:
        own, last = tables.own(table, actor.tenant_id), header.known_at
        if (issubclass(table, Record | Version) and own.filter(known_from__gt=last).exists()) or (
            issubclass(table, Version) and own.filter(known_to__gt=last).exists()
        ):
            raise damaged("it has rows from after it was made")
    Clock.objects.filter(tenant_id=actor.tenant_id).update(stamp=header.known_at)
    return loader


def _batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    def length(row: Row) -> int:
        return len(str(row.get("content", "")))

    return weighed_batches(rows, bulk.BATCH, weigh=length, full_at=CHARACTERS_PER_BATCH)


def _newer(unknown: str) -> Invalid:
    return Invalid(
        f"The export has {unknown} that this release does not restore.",
        guidance="Restore it with the release that made it, or a newer one.",
    )
