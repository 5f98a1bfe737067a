"""Moves claims to their new slots when entities are merged or split."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db.models import Q

from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.entities.merged_entities import families, main_names
from memory.models import Claim, Merge


@contextmanager
def regrouping(
    write: Write, *, pks: Collection[int] = (), keys: Collection[str] = ()
) -> Iterator[None]:
    """Wraps a change to the merges of these entities, or of those with these names."""
    tenant_id = write.actor.tenant_id
    kin = set(families(tenant_id, pks=pks, keys=keys).values())
    names = {*keys, *(member.key for family in kin for member in family.members)}
    before = _main_names(tenant_id, names)
    yield
    moved = {name for name, *_ in before ^ _main_names(tenant_id, names)}
    claims = Claim.objects.filter(
        Q(subject_key__in=moved) | Q(value_key__in=moved), tenant_id=tenant_id
    )
    recompute_versions(write, set(claims.values_list("fact_id", flat=True)))


def _main_names(tenant_id: int, names: Collection[str]) -> set[tuple[str, str, str, str]]:
    """Name, main name, project and whose word: for no project, and each with merges of its own."""
    merges = Merge.objects.filter(tenant_id=tenant_id, entity__key__in=names, known_to=None)
    projects = {project for own in merges.values_list("projects", flat=True) for project in own}
    return {
        (name, main, project, whose)
        for project in {"", *projects}
        for whose, mains in main_names(tenant_id, names, project)._asdict().items()
        for name, main in mains.items()
    }
