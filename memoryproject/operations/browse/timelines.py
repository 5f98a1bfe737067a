"""Claims with the time during which each held."""

from collections.abc import Collection
from typing import Any, NotRequired

from typing_extensions import TypedDict

from extraction.claims.syntax.phrases import phrase_key, subject_key
from memory.models import Status, status_at
from memoryproject.operations.browse.lines import believed, in_view
from memoryproject.operations.framework.replies import iso
from retrieval.filters import Filters
from retrieval.graph.entities import rows

MAX_TERMS = 120


class Term(TypedDict):
    claim_id: str
    fact_id: str
    subject: str
    predicate: str
    qualifiers: dict[str, str]
    value: str
    status: Status
    valid_from: str
    valid_to: NotRequired[str]


class Timeline(TypedDict):
    """Oldest first. When there are too many, exclusive claims are kept, and then the latest."""

    terms: list[Term]
    truncated: bool


def timeline_of_names(filters: Filters, names: Collection[str]) -> Timeline:
    """What is claimed of whatever goes by these names, and the relations that lead to it."""
    keys = {key for name in names for key in (subject_key(name, None), phrase_key(name))}
    concerns = "subject_key = ANY(%(keys)s) OR (value_key = ANY(%(keys)s) AND kind = 'relation')"
    return _timeline(filters, concerns, keys=list(keys))


def timeline_of_fact(filters: Filters, fact_pk: int) -> Timeline:
    """The fact's claims, and the others that compete with them."""
    rivals = f"""ARRAY(
        SELECT rival.claim_id FROM memory_claim own
        JOIN memory_claimversion placed ON placed.claim_id = own.id AND {believed("placed")}
        JOIN memory_claimversion rival ON rival.tenant_id = %(tenant)s AND rival.slot = placed.slot
        WHERE own.fact_id = %(fact)s AND rival.exclusive AND {believed("rival")}
    )"""
    return _timeline(filters, f"fact_id = %(fact)s OR id = ANY({rivals})", fact=fact_pk)


def _timeline(filters: Filters, condition: str, **parameters: Any) -> Timeline:
    found = rows(
        filters,
        f"""
        SELECT version.valid_from, ending.moment, version.conflicts_with <> '{{}}',
               json_build_object(
                   'claim_id', claim.public_id, 'subject', subject, 'predicate', predicate,
                   'qualifiers', qualifiers, 'value', value,
                   'fact_id', (SELECT public_id FROM memory_fact WHERE id = claim.fact_id))
        FROM (SELECT * FROM memory_claim claim
              WHERE ({condition}) AND {in_view(filters, "claim")}
                AND stance <> 'ends' AND predicate <> 'other'  -- That is a clause left unread.
              ORDER BY exclusive DESC, starts DESC, id DESC OFFSET 0) claim,
             LATERAL (SELECT * FROM memory_claimversion version
                      WHERE claim_id = claim.id AND {believed("version")}
                        AND valid_to IS DISTINCT FROM valid_from OFFSET 0) version,
             -- A fact's end is its claims' too, unless one of them is what ended it.
             LATERAL (SELECT least(version.valid_to, (
                 SELECT valid_to FROM memory_factversion own
                 WHERE fact_id = claim.fact_id AND {believed("own")} AND NOT EXISTS (
                     SELECT FROM memory_claim sibling, LATERAL (
                         SELECT FROM memory_claimversion ended
                         WHERE claim_id = sibling.id AND {believed("ended")}
                           AND ended.valid_to = own.valid_to OFFSET 0) ended
                     WHERE sibling.fact_id = own.fact_id OFFSET 0)
             )) OFFSET 0) ending (moment)
        WHERE coalesce(ending.moment > version.valid_from, true)
        LIMIT {MAX_TERMS + 1}
        """,
        **parameters,
    )
    terms: list[Term] = []
    for start, end, disputed, term in sorted(found[:MAX_TERMS], key=lambda row: row[0]):
        term |= {
            "status": status_at(filters.moment, start, end, disputed),
            "valid_from": iso(start),
        }
        terms.append(term | ({"valid_to": iso(end)} if end else {}))
    return {"terms": terms, "truncated": len(found) > MAX_TERMS}
