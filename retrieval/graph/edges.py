"""Walks the graph a ring at a time. Triples between the same two things gather into edges."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from memory.entities.links import MENTIONED_WITH
from memory.entities.merged_entities import Family
from memory.models import Status, status_at
from retrieval.filters import Filters
from retrieval.graph.entities import families_seen, readable, rows

# A step reads about this many triples, shared among the entities that it starts from.
TRIPLES_PER_STEP, MIN_PER_ENTITY = 4000, 20
WIDEST_RING = 200

Direction = Literal["outgoing", "incoming", "both"]
SIDES = {"outgoing": ["subject_id"], "incoming": ["object_id"], "both": ["subject_id", "object_id"]}


@dataclass
class Bond:
    """Every triple with one subject, predicate and object. The latest that holds stands for all."""

    subject: Family
    predicate: str
    object: Family
    triple_id: str
    status: Status
    facts: list[int] = field(default_factory=list)  # latest first

    @property
    def strength(self) -> tuple[bool, bool, int]:
        return self.predicate != MENTIONED_WITH, self.status != "past", len(self.facts)

    @property
    def ends(self) -> tuple[Family, Family]:
        return self.subject, self.object


@dataclass
class Walk:
    """Remembers the families that it meets, so that each is one object throughout."""

    filters: Filters
    truncated: bool = False
    _family_of: dict[int, Family] = field(default_factory=dict)

    def meet(self, family: Family) -> Family:
        for pk in family.pks:
            self._family_of.setdefault(pk, family)
        return self._family_of[family.head.pk]

    def families(self, pks: Collection[int]) -> dict[int, Family]:
        for family in set(
            families_seen(self.filters, pks={*pks} - self._family_of.keys()).values()
        ):
            self.meet(family)
        return self._family_of

    def step(
        self, ring: Collection[Family], direction: Direction = "both", most: int = TRIPLES_PER_STEP
    ) -> dict[Family, tuple[Family, Bond]]:
        """The ring's neighbours, most strongly bound first, each with where it was reached from."""
        reached: dict[Family, tuple[Family, Bond]] = {}
        for bond in self._bonds(ring, direction, "true", most):
            near, far = bond.ends if bond.subject in ring else bond.ends[::-1]
            reached.setdefault(far, (near, bond))
        return reached

    def among(self, families: Collection[Family]) -> list[Bond]:
        within = "object_id = ANY(%(pks)s::bigint[])"
        return self._bonds(families, "outgoing", within, TRIPLES_PER_STEP)

    def path(self, start: Family, goal: Family, longest: int) -> list[Bond] | None:
        """The shortest path, sought from both ends."""
        trails: list[dict[Family, list[Bond]]] = [{start: []}, {goal: []}]
        rings = [[start], [goal]]
        for _ in range(0 if start is goal else longest):
            side = int(len(rings[1]) < len(rings[0]))
            own, other = trails[side], trails[1 - side]
            new = {
                far: [*own[near], bond]
                for far, (near, bond) in self.step(rings[side]).items()
                if far not in own
            }
            own |= new
            if met := [family for family in new if family in other]:
                middle = min(met, key=lambda family: len(other[family]))
                return trails[0][middle] + trails[1][middle][::-1]
            if not new:
                break
            self.truncated |= len(new) > WIDEST_RING
            rings[side] = list(new)[:WIDEST_RING]
        return [] if start is goal else None

    def _bonds(
        self, near: Collection[Family], direction: Direction, condition: str, most: int
    ) -> list[Bond]:
        sides = SIDES[direction]
        filters, pks = self.filters, [pk for family in near for pk in family.pks]
        each = max(most // max(len(pks) * len(sides), 1), MIN_PER_ENTITY)
        query = " UNION ALL ".join(
            f"""
            SELECT edge.* FROM unnest(%(pks)s::bigint[]) near, LATERAL (
                SELECT triple.fact_id, subject_id, predicate, object_id, public_id,
                       valid_from, valid_to, conflicts_with <> '{{}}', row_number() OVER ()
                FROM (SELECT * FROM memory_triple triple
                      WHERE {side} = near AND {condition} AND {readable(filters, "triple")}
                      ORDER BY fact_id DESC OFFSET 0) triple,
                     LATERAL (SELECT * FROM memory_factversion version
                              WHERE fact_id = triple.fact_id AND {filters.admits_version("version")}
                              OFFSET 0) version
                LIMIT {each}
            ) edge
            """
            for side in sides
        )
        found = rows(filters, f"{query} ORDER BY 1 DESC, 5", pks=pks)
        family_of = self.families({pk for row in found for pk in (row[1], row[3])})
        bonds: dict[object, Bond] = {}
        for fact, subject, predicate, object_, triple_id, start, end, disputed, place in found:
            self.truncated |= place == each
            ends = family_of[subject], family_of[object_]
            if ends[0] is ends[1]:
                continue
            status = status_at(filters.moment, start, end, disputed)
            key = frozenset(ends) if predicate == MENTIONED_WITH else (ends, predicate)
            bond = bonds.setdefault(key, Bond(ends[0], predicate, ends[1], triple_id, status))
            if bond.status == "past" and status != "past":
                bond.triple_id, bond.status = triple_id, status
            if fact not in bond.facts[-1:]:
                bond.facts.append(fact)
        return sorted(bonds.values(), key=lambda bond: bond.strength, reverse=True)
