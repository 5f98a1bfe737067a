"""An operator's look into one tenant. Each look at its text is audited."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, Model, Q
from django.db.models.functions import Left
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.models import Tenant, User
from accounts.scope import tenant_scope
from memory.models import Claim, Entity, Episode, Fact, Triple
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.paging import PagingById
from memoryproject.operations.operator.permissions import note
from retrieval.embedders import Recipe
from retrieval.models import Passage, Space, Vector

EXCERPT = 500  # characters


@dataclass(frozen=True)
class Kind:
    """`text` and `other` give each column's name and its path. The former are searched."""

    model: type[Model]
    text: dict[str, str]
    other: dict[str, str]


KINDS = {
    "episodes": Kind(
        Episode,
        {"content": "content", "source_id": "source__name", "project": "source__project"},
        {"revision": "revision", "t_ref": "t_ref"},
    ),
    "facts": Kind(Fact, {"content": "text"}, {"episode_id": "episode__public_id"}),
    "claims": Kind(
        Claim,
        {"subject": "subject", "predicate": "predicate", "value": "value"},
        {"starts": "starts", "fact_id": "fact__public_id"},
    ),
    "entities": Kind(Entity, {"name": "name"}, {}),
    "triples": Kind(
        Triple,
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
        rows = kind.model._default_manager.filter(tenant_id=tenant.pk)
        is_one = bool(search.q) and rows.filter(public_id=search.q).exists()
        if is_one:
            rows = rows.filter(public_id=search.q)
        elif search.q:
            matches = [(f"{path}__icontains", search.q) for path in kind.text.values()]
            rows = rows.filter(Q(*matches, _connector=Q.OR))
        texts = [F(path) if is_one else Left(path, EXCERPT) for path in kind.text.values()]
        found = search.of(
            rows.values_list("pk", "public_id", *texts, *kind.other.values(), "known_from")
        )
        # What was searched for may itself be the tenant's text, so only what was seen is noted.
        note(operator, f"look.{kind_name}", tenant.pk, seen=[row[1] for row in found])
    names = ["id", "public_id", *kind.text, *kind.other, "known_from"]
    return [dict(zip(names, row, strict=True)) for row in found]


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
