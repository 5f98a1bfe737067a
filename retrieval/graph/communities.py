"""The graph from above: its best connected entities, and the clusters that they fall into.

A request looks at the latest edges only. When a tenant has more than that, a worker clusters the
whole graph, and keys without limits are shown those clusters.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from typing_extensions import TypedDict

from accounts import prepared
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import ids
from memory.entities.merged_entities import Family
from memory.models import Clustering, Triple
from retrieval.filters import Filters
from retrieval.graph.entities import Card, admitted, cards, families_seen, present, rows

EDGES_IN_A_REQUEST = 2000
EDGES_IN_A_REBUILD = 100_000
GROWTH_BEFORE_A_REBUILD = 1.25
MAX_COUNTED = 1000  # facts of one hub
MEMBERS_SHOWN = 8
SEED = 0

Weights = Counter[tuple[int, int]]  # how many triples join two heads of families


class Hub(Card):
    facts: int
    degree: int


class Community(TypedDict):
    community_id: str
    label: str
    size: int
    members: list[Card]


def hubs(filters: Filters, limit: int) -> list[Hub]:
    degrees = best_connected(filters, limit)
    card_of, facts = cards(filters, degrees), _fact_counts(filters, list(degrees))
    return [{**card_of[one], "facts": facts[one], "degree": degrees[one]} for one in degrees]


def best_connected(filters: Filters, limit: int) -> dict[Family, int]:
    """Those with the most neighbours, and how many; and then those that are named most."""
    weights, _ = _graph(filters, EDGES_IN_A_REQUEST)
    degree = Counter(end for edge in weights for end in edge)
    named = [
        pk for (pk,) in rows(filters, _latest(filters, "mention", "entity_id", EDGES_IN_A_REQUEST))
    ]
    head_of = _heads(filters, set(named))
    often = Counter(head_of[pk] for pk in named)
    best = sorted({*degree, *often}, key=lambda pk: (-degree[pk], -often[pk], pk))[:limit]
    family_of = families_seen(filters, pks=best)
    return {family_of[pk]: degree[pk] for pk in best}


def communities(filters: Filters, limit: int) -> list[Community]:
    """Largest first, each with its best connected members."""
    weights, is_whole = _graph(filters, EDGES_IN_A_REQUEST)
    clusters = (None if is_whole else _stored(filters)) or _cluster(weights)
    shown = [cluster[:MEMBERS_SHOWN] for cluster in clusters[:limit]]
    family_of = families_seen(filters, pks=[pk for members in shown for pk in members])
    card_of = cards(filters, set(family_of.values()))
    found: list[Community] = []
    for cluster, pks in zip(clusters, shown, strict=False):
        # A stored cluster may hold entities that have been merged or erased since.
        own = dict.fromkeys(family_of[pk] for pk in pks if pk in family_of)
        if members := [card_of[family] for family in own if family in card_of]:
            found.append(
                {
                    "community_id": ids.public_id(
                        filters.reader.id_key, "community", members[0]["entity_id"]
                    ),
                    "label": ", ".join(member["canonical_name"] for member in members[:3]),
                    "size": len(cluster),
                    "members": members,
                }
            )
    return found


def refresh(tenant: Principal) -> None:
    """Rebuilds the clusters if requests need them, and the graph has outgrown the last ones."""
    with tenant_scope(tenant.tenant_id):
        own = {"tenant_id": tenant.tenant_id}
        then = Clustering.objects.filter(**own).values_list("triples", flat=True).first() or 0
        due = max(EDGES_IN_A_REQUEST, int(then * GROWTH_BEFORE_A_REBUILD))
        has_grown = Triple.objects.filter(**own)[due:].exists()
    if has_grown:
        rebuild(tenant)


def rebuild(tenant: Principal) -> int:
    """Clusters the graph as it stands, and says how many communities it has."""
    with tenant_scope(tenant.tenant_id):
        weights, _ = _graph(present(tenant), EDGES_IN_A_REBUILD)
        triples = Triple.objects.filter(tenant_id=tenant.tenant_id).count()
    clusters = _cluster(weights)
    clustering = Clustering(
        tenant_id=tenant.tenant_id,
        entity_ids=[pk for cluster in clusters for pk in cluster],
        communities=[number for number, cluster in enumerate(clusters) for _ in cluster],
        triples=triples,
    )
    with tenant_scope(tenant.tenant_id):
        Clustering.objects.bulk_create(
            [clustering],
            update_conflicts=True,
            unique_fields=["tenant"],
            update_fields=["entity_ids", "communities", "triples"],
        )
    return len(clusters)


def _graph(filters: Filters, most: int) -> tuple[Weights, bool]:
    """The latest edges, and whether there are no more."""
    edges = rows(filters, _latest(filters, "triple", "subject_id, object_id", most + 1))
    head_of = _heads(filters, {end for edge in edges for end in edge})
    heads = ([head_of[end] for end in edge] for edge in edges)
    weights = Counter((min(ends), max(ends)) for ends in heads if ends[0] != ends[1])
    return weights, len(edges) <= most


def _heads(filters: Filters, pks: set[int]) -> dict[int, int]:
    """Few entities have ever been merged, and only those are worth a search for their family."""
    query = "SELECT entity_id FROM memory_merge WHERE entity_id = ANY(%(pks)s::bigint[])"
    merged = [pk for (pk,) in rows(filters, query, pks=prepared.array(pks))]
    family_of = families_seen(filters, pks=merged)
    return {pk: family_of[pk].head.pk if pk in family_of else pk for pk in pks}


def _latest(filters: Filters, row: str, columns: str, most: int) -> str:
    return f"""
        SELECT {columns} FROM memory_{row} {row}
        WHERE tenant_id = %(tenant)s AND {admitted(filters, row)} ORDER BY id DESC LIMIT {most}
    """


def _cluster(weights: Weights) -> list[list[int]]:
    """Louvain's communities, largest first, each with its best connected member first."""
    if not weights:
        return []
    import networkx

    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_weighted_edges_from((*edge, weight) for edge, weight in sorted(weights.items()))
    degree = Counter(end for edge in weights for end in edge)
    clusters = [
        sorted(members, key=lambda pk: (-degree[pk], pk))
        for members in networkx.community.louvain_communities(graph, seed=SEED)
    ]
    return sorted(clusters, key=lambda cluster: (-len(cluster), cluster[0]))


def _stored(filters: Filters) -> list[list[int]]:
    """They rest on every fact as it stands, so no narrower filter may see them."""
    whole = replace(present(filters.reader), asked_at=filters.asked_at)
    if filters.reader.is_limited or filters != whole:
        return []
    clustering = Clustering.objects.filter(tenant_id=filters.reader.tenant_id).first()
    clusters = defaultdict(list)
    if clustering:
        for pk, number in zip(clustering.entity_ids, clustering.communities, strict=True):
            clusters[number].append(pk)
    return list(clusters.values())


def _fact_counts(filters: Filters, wanted: list[Family]) -> Mapping[Family, int]:
    family_of = {pk: family for family in wanted for pk in family.pks}
    found = rows(
        filters,
        f"""
        SELECT wanted, ARRAY(
            SELECT fact_id FROM memory_mention mention
            WHERE entity_id = wanted AND {admitted(filters, "mention")} LIMIT {MAX_COUNTED}
        ) FROM unnest(%(pks)s::bigint[]) wanted
        """,
        pks=list(family_of),
    )
    facts = defaultdict(set)
    for pk, own in found:
        facts[family_of[pk]].update(own)
    return {family: min(len(own), MAX_COUNTED) for family, own in facts.items()}
