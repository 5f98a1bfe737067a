"""Which model a tenant's vectors came from. Only `reembed` changes that; a setting does not."""

from dataclasses import asdict

from django.db import connection

from accounts.scope import tenant_scope
from retrieval.embedders import Embedder, Recipe, embedder, model_for
from retrieval.index.vectors import space_of
from retrieval.lazy_model import ModelUnavailable
from retrieval.models import Space

REEMBED = "Run `memory_mcp reembed`"


def active(tenant_id: int) -> Space | None:
    """None until the tenant's first vector is stored."""
    with tenant_scope(tenant_id):
        return Space.objects.filter(tenant_id=tenant_id, is_active=True).first()


def model_of(space: Space | None, patience: float | None = None) -> Embedder:
    """The model that writes and searches in a space; without one, that of the settings."""
    if space is None:
        return embedder.get(patience)
    model = model_for(Recipe(**space.recipe)).get(patience)
    if space_of(model) != space.key:
        raise ModelUnavailable(
            f"The embedding model now gives {model.dimension} dimensions, and the stored vectors "
            f"have {space.dimension}. {REEMBED}."
        )
    return model


def hold(tenant_id: int, model: Embedder) -> bool:
    """Whether the model's space is the active one. If so, it stays so until this scope ends."""
    query = "SELECT key FROM retrieval_space WHERE tenant_id = %s AND is_active FOR SHARE"
    with connection.cursor() as cursor:
        cursor.execute(query, [tenant_id])
        if not cursor.rowcount:
            _add(tenant_id, model, is_active=True)
            cursor.execute(query, [tenant_id])
        return bool(cursor.fetchone() == (space_of(model),))


def prepare(tenant_id: int, model: Embedder) -> Space:
    """The model's space, for `reembed` to fill."""
    _add(tenant_id, model, is_active=True)
    _add(tenant_id, model, is_active=False)
    return Space.objects.get(tenant_id=tenant_id, key=space_of(model))


def activate(space: Space) -> None:
    """Waits for those who `hold` the old space, so that none adds to it afterwards."""
    Space.objects.filter(tenant_id=space.tenant_id, is_active=True).update(is_active=False)
    Space.objects.filter(pk=space.pk).update(is_active=True)


def _add(tenant_id: int, model: Embedder, *, is_active: bool) -> None:
    """Does nothing if the space is known, or if it would be a second active one."""
    space = Space(
        tenant_id=tenant_id,
        key=space_of(model),
        recipe=asdict(model.recipe),
        dimension=model.dimension,
        is_active=is_active,
    )
    Space.objects.bulk_create([space], ignore_conflicts=True)
