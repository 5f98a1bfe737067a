"""When names become one thing or two again, their claims change timelines."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db.models import Q

from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.entities.merged_entities import canonical_keys, families
from memory.models import Claim


@contextmanager
def regrouping(
    write: Write, *, pks: Collection[int] = (), keys: Collection[str] = ()
) -> Iterator[None]:
    """Goes around a change to the families of these entities, or of those with these names."""
    tenant_id = write.actor.tenant_id
    kin = set(families(tenant_id, pks=pks, keys=keys).values())
    names = {*keys, *(member.key for family in kin for member in family.members)}
    before = canonical_keys(tenant_id, names)
    yield
    moved = {name for name, _ in before.items() ^ canonical_keys(tenant_id, names).items()}
    claims = Claim.objects.filter(
        Q(subject_key__in=moved) | Q(value_key__in=moved), tenant_id=tenant_id
    )
    recompute_versions(write, set(claims.values_list("fact_id", flat=True)))
