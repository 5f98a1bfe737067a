"""An operator's look into one tenant. Each look at its text is audited."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q
from django.db.models.functions import Left
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.models import Tenant, User
from accounts.scope import tenant_scope
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.paging import PagingById
from memoryproject.operations.operator import records
from memoryproject.operations.operator.permissions import note
from retrieval.embedders import Recipe
from retrieval.models import Passage, Space, Vector

EXCERPT = 500  # characters


@dataclass(frozen=True)
class Kind:
    """`text` and `other` give each column's name and its path. The former are searched."""

    rows: Callable[[int], records.Records]
    text: dict[str, str]
    other: dict[str, str]


KINDS = {
    "episodes": Kind(
        records.episodes,
        {"content": "content", "source_id": "source__name", "project": "source__project"},
        {"revision": "revision", "t_ref": "t_ref"},
    ),
    "facts": Kind(records.facts, {"content": "text"}, {"episode_id": "episode__public_id"}),
    "claims": Kind(
        records.claims,
        {"subject": "subject", "predicate": "predicate", "value": "value"},
        {"starts": "starts", "fact_id": "fact__public_id"},
    ),
    "entities": Kind(records.entities, {"name": "name"}, {}),
    "triples": Kind(
        records.triples,
        {"subject": "subject__name", "predicate": "predicate", "object": "object__name"},
        {"fact_id": "fact__public_id"},
    ),
}


class Search(PagingById):
    q: Label | None = Field(
        None, description="Text to find; or a public id, which gives that row with its whole text."
    )


class SpaceState(TypedDict):
    model: str
    dimension: int
    active: bool
    passages: int
    embedded: int
    failed: int


def look(operator: User, tenant: Tenant, kind_name: str, search: Search) -> list[dict[str, Any]]:
    if (kind := KINDS.get(kind_name)) is None:
        raise NotFound(f"kind: must be one of {', '.join(KINDS)}.", guidance="Choose one of them.")
    with tenant_scope(tenant.pk):
        rows = kind.rows(tenant.pk)
        is_one = bool(search.q) and rows.filter(public_id=search.q).exists()
        if is_one:
            rows = rows.filter(public_id=search.q)
        elif search.q:
            matches = [(f"{path}__icontains", search.q) for path in kind.text.values()]
            rows = rows.filter(Q(*matches, _connector=Q.OR))
        texts = [F(path) if is_one else Left(path, EXCERPT) for path in kind.text.values()]
        found = search.of(
            rows.values_list(
                "pk", "public_id", *texts, *kind.other.values(), "known_from", "status"
            )
        )
        note_look(operator, tenant, kind_name, (row[1] for row in found))
    names = ["id", "public_id", *kind.text, *kind.other, "known_from", "status"]
    return [dict(zip(names, row, strict=True)) for row in found]


def note_look(operator: User, tenant: Tenant, kind_name: str, ids: Iterable[str]) -> None:
    """What was searched for may itself be the tenant's text, so only what was seen is noted."""
    whose = {"end_user": tenant.pk} if tenant.parent_id else {}
    note(operator, f"look.{kind_name}", tenant.parent_id or tenant.pk, seen=list(ids), **whose)


def find_memory(tenant_id: int) -> Tenant:
    """A tenant, or one of a tenant's end users."""
    if tenant := Tenant.objects.select_related("parent").filter(pk=tenant_id).first():
        return tenant
    raise NotFound("id: there is no such tenant.", guidance="See the list of tenants.")


def embedding_state(tenant: Tenant) -> list[SpaceState]:
    """One entry for each model that the tenant has vectors of: two during `reembed`."""
    with tenant_scope(tenant.pk):
        passages = Passage.objects.filter(tenant_id=tenant.pk).count()
        return [
            {
                "model": str(Recipe(**space.recipe)),
                "dimension": space.dimension,
                "active": space.is_active,
                "passages": passages,
                "embedded": Vector.objects.filter(tenant_id=tenant.pk, space=space.key).count(),
                "failed": len(space.failed),
            }
            for space in Space.objects.filter(tenant_id=tenant.pk).order_by("pk")
        ]
