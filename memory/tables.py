"""Every table that holds a tenant's rows, and the links between them."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import BinaryField, QuerySet

from accounts.isolation import Link, TenantRow
from memory.batches import batches
from memory.bulk import BATCH
from memory.models import Claim, ClaimVersion, Fact, FactVersion

Table = type[TenantRow]

# Lists of ids, which no foreign key watches over: by table, each column and what it points at.
ID_LISTS: dict[Table, dict[str, Table]] = {
    ClaimVersion: {"conflicts_with": Claim},
    FactVersion: {"conflicts_with": Fact},
}


def links_of(table: Table) -> dict[str, Table]:
    """Each linking column, and the table that it points at."""
    return {
        field.attname: field.remote_field.model  # type: ignore[misc]
        for field in table._meta.fields
        if isinstance(field, Link)
    }


def binary_columns(table: Table) -> list[str]:
    """An export has these in base64."""
    return [field.attname for field in table._meta.fields if isinstance(field, BinaryField)]


@cache
def tables() -> tuple[Table, ...]:
    """Each comes after those that it points at."""
    every = [model for model in apps.get_models() if issubclass(model, TenantRow)]
    needs = {
        table: [*links_of(table).values(), *ID_LISTS.get(table, {}).values()] for table in every
    }
    return tuple(TopologicalSorter(needs).static_order())


def own(table: Table, tenant_id: int) -> QuerySet[Any]:
    return table._default_manager.filter(tenant_id=tenant_id)


def delete(rows: QuerySet[Any]) -> None:
    """Deletes the rows, and before them whatever links to them."""
    dependants = [
        (table, column)
        for table in reversed(tables())
        for column, target in links_of(table).items()
        if target is rows.model
    ]
    if not dependants:
        rows.delete()
        return
    # Locked, because vectors and heat are written without the tenant's clock.
    pks = list(rows.order_by("pk").select_for_update(of=["self"]).values_list("pk", flat=True))
    for batch in batches(pks, BATCH):
        for table, column in dependants:
            delete(table._default_manager.filter(**{f"{column}__in": batch}))
        rows.model._default_manager.filter(pk__in=batch).delete()
