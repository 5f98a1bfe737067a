"""Inserts many rows as one JSON value, several times faster than `bulk_create` compiles them."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import connection, models

from memory.batches import batches

BATCH = 2000


def insert(rows: Sequence[models.Model]) -> None:
    """The rows are of one model, with plain columns and no database defaults. They get ids."""
    if not rows:
        return
    meta = rows[0]._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    with connection.cursor() as cursor:
        for batch in batches(rows, BATCH):
            values = [{field.column: _value(row, field) for field in fields} for row in batch]
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({columns}) SELECT {columns}"
                f" FROM json_populate_recordset(NULL::{meta.db_table}, %s) RETURNING id",
                [json.dumps(values, default=datetime.isoformat, ensure_ascii=False)],
            )
            for row, (pk,) in zip(batch, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias


def _value(row: models.Model, field: "models.Field[Any, Any]") -> Any:
    value = getattr(row, field.attname)
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    if value is None and field.is_relation and (related := getattr(row, field.name, None)):
        # It was linked before it had an id. Assigning it again copies the id.
        setattr(row, field.name, related)
        return related.pk
    return value
