"""Parts of the graph that are small enough to draw: round an entity, along a path, or its hubs."""

from dataclasses import replace
from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.entities.merged_entities import Family
from memory.models import Status, Triple
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.browse.names import cards_of, family_by_id
from memoryproject.operations.framework.arguments import Arguments, Moment, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.write.entities import EntityId
from retrieval.filters import Filters
from retrieval.graph.communities import best_connected
from retrieval.graph.edges import Bond, Direction, Walk
from retrieval.graph.entities import Card, present

EDGES_PER_NODE = 4
TRIPLES_PER_RING = 1000  # the latest, from which its entities are chosen
FACTS_PER_EDGE, FACTS_PER_LEG = 20, 3


class Times(Arguments):
    valid_at: Moment | None = Field(None, description="Only what was true at this time.")
    as_of: Moment | None = Field(None, description="Only what was true, and known, at this time.")

    def filters(self, reader: Principal) -> Filters:
        now = present(reader)
        known_at = min(self.as_of or now.known_at, now.known_at)
        return replace(now, known_at=known_at, valid_at=self.valid_at or self.as_of)


class NeighbourArguments(Times):
    entity_id: EntityId | None = Field(None, description="By default, the best connected.")
    direction: Direction = Field("both", description="Which edges to follow.")
    depth: int = Field(1, ge=1, le=6, description="How many edges away to go.")
    limit: int = Field(30, ge=2, le=100, description="The most entities to show.")


class PathArguments(Times):
    from_entity_id: EntityId
    to_entity_id: EntityId
    max_depth: int = Field(4, ge=1, le=8, description="The most edges in the path.")


class EdgeArguments(Times):
    triple_id: Annotated[str, id_of("triple")]


class Edge(TypedDict):
    triple_id: str
    subject_id: str
    predicate: str
    object_id: str
    status: Status
    facts: int


class Graph(TypedDict):
    """The first node is where it starts. `truncated` says that a bound left something out."""

    nodes: list[Card]
    edges: list[Edge]
    truncated: bool


class Path(Graph):
    """Nodes and edges are in walking order. Without a path there are the two ends alone."""

    found: bool
    facts: list[Line]


class EdgeView(TypedDict):
    subject: Card
    predicate: str
    object: Card
    status: NotRequired[Status]
    facts: list[Line]
    truncated: bool


@operation(writes=False)
def neighbours(reader: Principal, arguments: NeighbourArguments) -> Reply[Graph]:
    """Show an entity with those around it, the most strongly bound first."""
    with tenant_scope(reader.tenant_id):
        walk = Walk(arguments.filters(reader))
        if arguments.entity_id:
            centre = walk.meet(family_by_id(walk.filters, arguments.entity_id, "entity_id"))
            shown, leading = _around(walk, centre, arguments)
        else:
            shown, leading = _hubs(walk, arguments.limit), []
        # The edges that led to each node come first, so that no cut leaves one adrift.
        bonds = {bond.triple_id: bond for bond in leading}
        if arguments.direction == "both":
            known = {(frozenset(bond.ends), bond.predicate) for bond in leading}
            for bond in walk.among(shown):
                if (frozenset(bond.ends), bond.predicate) not in known:
                    bonds[bond.triple_id] = bond
        most = EDGES_PER_NODE * arguments.limit
        walk.truncated |= len(bonds) > most
        return reply(_graph(walk, shown, list(bonds.values())[:most]))


@operation(writes=False)
def path_between(reader: Principal, arguments: PathArguments) -> Reply[Path]:
    """Show the shortest path between two entities, and the facts that it rests on."""
    with tenant_scope(reader.tenant_id):
        walk = Walk(arguments.filters(reader))
        start = walk.meet(family_by_id(walk.filters, arguments.from_entity_id, "from_entity_id"))
        goal = walk.meet(family_by_id(walk.filters, arguments.to_entity_id, "to_entity_id"))
        found = walk.path(start, goal, arguments.max_depth)
        bonds, stops = found or [], [start]
        for bond in bonds:
            stops.append(bond.object if bond.subject is stops[-1] else bond.subject)
        lines = lines_of(walk.filters, [pk for bond in bonds for pk in bond.facts[:FACTS_PER_LEG]])
        graph = _graph(walk, [*stops, goal], bonds)
    path: Path = {**graph, "found": found is not None, "facts": list(lines.values())}
    return reply(path)


@operation(writes=False)
def edge_details(reader: Principal, arguments: EdgeArguments) -> Reply[EdgeView]:
    """Show the facts that an edge rests on."""
    with tenant_scope(reader.tenant_id):
        walk = Walk(arguments.filters(reader))
        known = Triple.objects.filter(
            reader.readable("source"), known_from__lte=walk.filters.known_at
        )
        triple = known.filter(public_id=arguments.triple_id).first()
        if triple is None:
            raise NotFound(f"triple_id: there is no {arguments.triple_id}.")
        family_of = walk.families([triple.subject_id, triple.object_id])
        ends = [family_of[triple.subject_id], family_of[triple.object_id]]
        alike = [bond for bond in walk.among({*ends}) if bond.predicate == triple.predicate]
        bond = min(alike, key=lambda bond: bond.subject is not ends[0], default=None)
        facts = bond.facts if bond else [triple.fact_id]
        card_of = cards_of(walk.filters, ends)
        view: EdgeView = {
            "subject": card_of[ends[0]],
            "predicate": triple.predicate,
            "object": card_of[ends[1]],
            "facts": list(lines_of(walk.filters, facts[:FACTS_PER_EDGE]).values()),
            "truncated": len(facts) > FACTS_PER_EDGE,
        }
    if bond:
        view["status"] = bond.status
    return reply(view)


def _around(
    walk: Walk, centre: Family, arguments: NeighbourArguments
) -> tuple[list[Family], list[Bond]]:
    shown, ring, leading = [centre], [centre], []
    for _ in range(arguments.depth):
        reached = walk.step(ring, arguments.direction, TRIPLES_PER_RING)
        new = [family for family in reached if family not in shown]
        ring = new[: arguments.limit - len(shown)]
        shown += ring
        leading += [reached[family][1] for family in ring]
        walk.truncated |= len(ring) < len(new)
        if not ring or len(ring) < len(new):
            break
    return shown, leading


def _hubs(walk: Walk, limit: int) -> list[Family]:
    """Those with no edge are shown only while the graph has none."""
    degrees = best_connected(walk.filters, limit + 1)
    best = [family for family in degrees if degrees[family]] or list(degrees)
    walk.truncated |= len(best) > limit
    return [walk.meet(family) for family in best[:limit]]


def _graph(walk: Walk, shown: list[Family], bonds: list[Bond]) -> Graph:
    edges: list[Edge] = [
        {
            "triple_id": bond.triple_id,
            "subject_id": bond.subject.head.public_id,
            "predicate": bond.predicate,
            "object_id": bond.object.head.public_id,
            "status": bond.status,
            "facts": len(bond.facts),
        }
        for bond in bonds
    ]
    nodes = list(cards_of(walk.filters, shown).values())
    return {"nodes": nodes, "edges": edges, "truncated": walk.truncated}
