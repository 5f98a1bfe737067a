"""The tables on a record's page: its versions, and the records that it leads to."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils.http import urlencode

from memory.models import Alias, Episode, Fact, Merge
from memoryproject.admin.display import EXCERPT, Table, badge, excerpt, link, memory_address, moment
from memoryproject.operations.operator import records

SHOWN = 50
CLOCKS = ["Known from", "Known to", "Valid from", "Valid to"]
KIND_OF = {
    "episode": "episodes",
    "fact": "facts",
    "claim": "claims",
    "entity": "entities",
    "triple": "triples",
}


def record_link(tenant_id: int, public_id: str | None, text: str = "") -> str | None:
    if not public_id:
        return None
    address = memory_address(tenant_id, KIND_OF[public_id.partition(":")[0]], public_id)
    return link(address, excerpt(text) or public_id)


def fact_link(fact: Fact | None) -> str | None:
    return record_link(fact.tenant_id, fact.public_id, fact.text) if fact else None


def facts(title: str, tenant_id: int, **lookup: str) -> Table:
    found = records.facts(tenant_id).filter(**lookup).distinct()
    return _linked(title, "facts", tenant_id, found, lookup, ["text"])


def claims(title: str, tenant_id: int, **lookup: str) -> Table:
    found = records.claims(tenant_id).filter(**lookup)
    parts = ["subject", "predicate", "value", "stance"]
    return _linked(title, "claims", tenant_id, found, lookup, parts)


def triples(title: str, tenant_id: int, **lookup: str) -> Table:
    found = records.triples(tenant_id).filter(**lookup)
    parts = ["subject__name", "predicate", "object__name"]
    return _linked(title, "triples", tenant_id, found, lookup, parts)


def _linked(
    title: str,
    kind: str,
    tenant_id: int,
    found: records.Records,
    lookup: dict[str, str],
    parts: list[str],
) -> Table:
    """The first few, and the way to the list of them all."""
    columns = ("pk", "public_id", "status", "valid_from", "valid_to", *parts)
    values = found.order_by("pk").values_list(*columns)[: SHOWN + 1]
    rows = [
        [
            record_link(tenant_id, its_id, " · ".join(text)),
            badge(status),
            moment(start),
            moment(end),
        ]
        for _, its_id, status, start, end, *text in values
    ]
    more = f"{memory_address(tenant_id, kind)}?{urlencode(lookup)}" if len(rows) > SHOWN else ""
    return Table(title, ["Says", "Status", "Valid from", "Valid to"], rows[:SHOWN], more)


def revisions(episode: Episode) -> Table:
    every = Episode.objects.filter(source=episode.source_id).order_by("-revision")
    values = every.values_list(
        "revision", "public_id", Left("content", EXCERPT + 1), "t_ref", "known_from"
    )
    rows = [
        [number, record_link(episode.tenant_id, its_id, text), moment(said), moment(known)]
        for number, its_id, text, said, known in values[:SHOWN]
    ]
    more = f"{memory_address(episode.tenant_id, 'episodes')}?source={episode.source_id}"
    headings = ["Revision", "Content", "Said at", "Known from"]
    return Table("Versions", headings, rows, more if len(rows) == SHOWN else "")


def fact_versions(fact: Fact) -> Table:
    rows = [
        [
            *_clocks(version),
            moment(version.retracted_at),
            fact_link(version.superseded_by),
            fact_link(version.maybe_superseded_by),
            "archived" if version.archived else None,
        ]
        for version in _in_order(
            fact.versions.select_related("superseded_by", "maybe_superseded_by")
        )
    ]
    headings = [*CLOCKS, "Invalidated from", "Replaced by", "Maybe replaced by", "Archive"]
    return Table("Versions", headings, rows)


def judgements(fact: Fact) -> Table:
    """The latest on whether a later fact replaces this one."""
    latest = fact.judgements.select_related("later").order_by("-pk")[:SHOWN]
    rows = [
        [
            moment(one.known_from),
            fact_link(one.later),
            one.outcome,
            f"{one.get_authority_display()} {one.judge}",
            None if one.score is None else f"{one.score:.2f}",
            one.reason or None,
        ]
        for one in latest
    ]
    return Table(
        "Judgements", ["Known from", "Later fact", "Outcome", "By", "Score", "Reason"], rows
    )


def invalidations(fact: Fact) -> Table:
    rows = [
        [
            moment(one.known_from),
            one.kind,
            moment(one.t_invalid),
            one.get_trust_display(),
            one.reason,
        ]
        for one in _in_order(fact.invalidations.all())
    ]
    return Table("Invalidations", ["Known from", "Kind", "Ends it at", "Trust", "Reason"], rows)


def claim_versions(claim: Any) -> Table:
    rows = [
        [
            *_clocks(version),
            (later := version.superseded_by)
            and record_link(claim.tenant_id, later.public_id, later.value),
            len(version.conflicts_with) or None,
        ]
        for version in _in_order(claim.versions.select_related("superseded_by"))
    ]
    return Table("Versions", [*CLOCKS, "Replaced by", "Conflicts"], rows)


def aliases(entity: Any) -> Table:
    rows = [
        [moment(alias.known_from), moment(alias.known_to), alias.name, alias.type]
        for alias in _in_order(Alias.objects.filter(entity=entity))
    ]
    return Table("Aliases", ["Known from", "Known to", "Name", "Type"], rows)


def merges(entity: Any) -> Table:
    both_ways = Merge.objects.filter(entity=entity) | Merge.objects.filter(into=entity)
    rows = [
        [
            moment(merge.known_from),
            moment(merge.known_to),
            *(
                record_link(one.tenant_id, one.public_id, one.name)
                for one in (merge.entity, merge.into)
            ),
            merge.get_reason_display(),
        ]
        for merge in _in_order(both_ways.select_related("entity", "into"))
    ]
    return Table("Merges", ["Known from", "Known to", "Entity", "Merged into", "Why"], rows)


def _in_order(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.order_by("known_from", "pk")


def _clocks(version: Any) -> list[str | None]:
    times = (version.known_from, version.known_to, version.valid_from, version.valid_to)
    return list(map(moment, times))
