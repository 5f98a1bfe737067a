"""Loads claims for a timeline: each in its subject's slot, with its endings and verdicts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from django.db.models import Exists, F, Min, Q, Subquery
from django.db.models.functions import Concat

from accounts.principal import Principal, Trust
from memory import ids
from memory.claims import gazetteer
from memory.claims.statements import ClaimKind, Stance
from memory.claims.timeline import Entry
from memory.entities.merged_entities import MainNames, main_names
from memory.judgements.rivals import spared_by
from memory.models import Claim, Invalidation, Verdict, end_dates, standing_invalidations

Judged = dict[tuple[str, str], int]  # by the keys of a subject and a value, a verdict's trust


def entries(reader: Principal, claim_ids: Collection[int]) -> dict[int, Entry]:
    """By claim, its entry, with the earliest start that its words allow. Asides are left out."""
    rows = _rows(claim_ids) if claim_ids else []
    if not rows:
        return {}
    facts = {row["fact"] for row in rows}
    endings, spared = _endings(facts), spared_by(facts)
    judged = _verdicts(claim_ids)
    judged_keys = {key for others in judged.values() for other in others for key in other}
    keys: dict[str, set[str]] = defaultdict(judged_keys.copy)
    for row in rows:
        keys[row["project"]].update((row["subject_key"], row["value_key"]))
    mains = {project: main_names(reader.tenant_id, own, project) for project, own in keys.items()}

    found = {}
    for row in rows:
        pk, ended = row["id"], endings.get(row["fact"], {})
        main, topic = mains[row.pop("project")], row.pop("topic")
        # Each agent's memory is its own. A key's topic has named its agent already.
        agent, is_keyed = row.pop("agent"), row.pop("is_keyed")
        topic = ids.number(reader.id_key, topic, agent) if agent and not is_keyed else topic
        terms = [row.pop(name) for name in ("subject_key", "predicate", "value_key", "kind")]
        placed = _placed(reader.id_key, main.by_anyone, topic, *terms)
        number = partial(_number, reader.id_key, main.by_anyone, within=placed["slot"])
        ends = [*ended.values(), *([row["start"]] if row.pop("misreadings") else [])]
        given_end, was_over = row.pop("given_end"), row.pop("was_over")
        if row.pop("has_given_end") and not was_over:
            row["stated_end"] = given_end
        found[pk] = entry = Entry(
            withdrawn_at=min(ends, default=None),
            removed_at=ended.get(Invalidation.Kind.REMOVED),
            overrules=_overruled(reader.id_key, main, topic, judged.get((pk, True), {})),
            spares=frozenset(number(value) for _, value in judged.get((pk, False), ())),
            spared_facts=frozenset(spared.get(row["fact"], ())),
            **placed,
            **row,  # What is left of it are fields of an entry.
        )
        if entry.trust == Trust.OPERATOR:
            unaliased = _placed(reader.id_key, main.by_operators, topic, *terms)
            if unaliased != placed:
                found[pk] = replace(entry, unaliased=replace(entry, **unaliased))
    return found


def _placed(
    id_key: bytes,
    mains: dict[str, str],
    topic: int,
    subject: str,
    predicate: str,
    value: str,
    kind: str,
) -> dict[str, Any]:
    """The fields of an entry that depend on which names stand for one thing."""
    slot = _number(id_key, mains, subject, topic)
    name = mains.get(value, value) if kind == ClaimKind.RELATION else ""
    return {
        "slot": slot,
        "value": _number(id_key, mains, value, slot),
        "words": gazetteer.name_parts(predicate, name),
        "extent": gazetteer.extent_of(predicate, name),
    }


def _overruled(id_key: bytes, main: MainNames, topic: int, judged: Judged) -> dict[int, int]:
    """Through an agent's alias, a verdict reaches only what an agent's would."""
    values: dict[int, int] = {}
    for mains, most in ((main.by_anyone, Trust.AGENT), (main.by_operators, Trust.OPERATOR)):
        for (subject, value), trust in judged.items():
            number = _number(id_key, mains, value, _number(id_key, mains, subject, topic))
            values[number] = max(values.get(number, 0), min(trust, most))
    return values


def _number(id_key: bytes, mains: dict[str, str], key: str, within: int) -> int:
    return ids.number(id_key, mains.get(key, key), within)


def _rows(claim_ids: Collection[int]) -> list[dict[str, Any]]:
    claims = Claim.objects.filter(pk__in=claim_ids).exclude(stance=Stance.ASIDE)
    rows = claims.values(
        *("id", "fact", "kind", "exclusive", "stance", "starts_by", "stated_end"),
        *("topic", "subject_key", "predicate", "value_key", "misreadings"),
        name=Concat("fact__public_id", "public_id"),
        start=F("starts"),
        said_at=F("fact__episode__t_ref"),
        was_over=Q(stated_end__lte=F("fact__episode__t_ref")),
        has_given_end=Exists(end_dates()),
        given_end=Subquery(end_dates().values("ends")[:1]),
        source=F("fact__episode__source"),
        revises=Q(fact__episode__is_file=True, fact__episode__revision__gt=1),
        project=F("fact__episode__source__project"),
        agent=F("fact__episode__observations__agent__public_id"),
        is_keyed=~Q(fact__episode__claims=[]),
        trust=F("fact__episode__source__trust"),
        thread=F("fact__episode__thread_key"),
        turn=F("fact__episode__position"),
    )
    return [dict(row) for row in rows]


def _endings(fact_ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """By fact and by kind, its earliest invalidation."""
    endings: dict[int, dict[str, Any]] = defaultdict(dict)
    rows = standing_invalidations().filter(fact_id__in=fact_ids).values_list("fact_id", "kind")
    for fact, kind, moment in rows.annotate(Min("t_invalid")):
        endings[fact][kind] = moment
    return endings


def _verdicts(claim_ids: Collection[int]) -> dict[tuple[int, bool], Judged]:
    """By claim, and by whether it replaces them: the claims that it was judged against."""
    judged: dict[tuple[int, bool], Judged] = defaultdict(dict)
    concerned = Q(proposal__candidate__in=claim_ids) | Q(proposal__target__in=claim_ids)
    verdicts = Verdict.objects.filter(concerned).order_by("trust")
    rows = verdicts.values_list(
        *("decision", "trust"),
        *(f"proposal__candidate__{name}" for name in ("id", "subject_key", "value_key")),
        *(f"proposal__target__{name}" for name in ("id", "subject_key", "value_key")),
    )
    for decision, trust, *sides in rows:
        own, other = sides[:3], sides[3:]
        if decision == Verdict.Decision.REVERSED:
            own, other = other, own
        _, subject, value = other
        judged[own[0], decision != Verdict.Decision.REJECTED][subject, value] = trust
    return judged
