"""Folds facts that say the same into one. No file is edited, and no text is lost."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple, NotRequired

from django.db.models import Exists, OuterRef
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from extraction.dedup_key import dedup_key
from memory import duplicates
from memory.clock import writing
from memory.models import Fold, Form, Observation
from memory.redaction import redact
from memory.sources.drafts import Draft
from memoryproject.operations.browse import catalogue
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.lifecycle import chat
from memoryproject.operations.lifecycle.preparing import TidyArguments, catch_up, prepared_vault
from memoryproject.operations.write.repositories import filters_on
from memoryproject.operations.write.storing import store_drafts
from retrieval.upkeep.clustering import clusters

MAX_LISTED = 200
# Of deep compaction: how alike facts' words must be, and the work of one run.
RELATED, LARGEST_CLUSTER, MAX_CLUSTERS, MAX_COMPARED = 0.45, 8, 25, 2000
MERGE = (
    "You tidy a memory. If the notes are about one matter and agree, merge them into one "
    "sentence that keeps every name, number, date and reason, and adds nothing. Answer with the "
    'JSON object {"sentence": "..."}, or {"sentence": null} if they should stay apart.'
)
_FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")


class CompactArguments(TidyArguments):
    project: Label | None = Field(None, description="Only this project's facts.")
    deep: bool = Field(False, description="Also have the chat model merge related facts.")


class Shown(TypedDict):
    fact_id: NotRequired[str]  # A merged sentence has none until it is stored.
    content: str


class Folding(TypedDict):
    kept: Shown
    folded: list[Shown]


class Compacted(TypedDict):
    dry_run: bool
    folded: int
    groups: list[Folding]


class _Context(NamedTuple):
    """Facts are compared only where the same words mean the same, for the same readers."""

    project: str
    tags: tuple[str, ...]
    author: str
    heading: str


@dataclass(frozen=True)
class _Note:
    pk: int
    fact_id: str
    text: str
    dedup_key: str
    trust: int
    since: datetime
    context: _Context

    @property
    def shown(self) -> Shown:
        return {"fact_id": self.fact_id, "content": self.text}


@operation(writes=True)
def compact(actor: Principal, arguments: CompactArguments) -> Reply[Compacted]:
    """Fold near-duplicate facts into one, which keeps the others as its sources."""
    if arguments.deep:
        chat.require_model()
    _, warnings = prepared_vault(actor, arguments)
    with tenant_scope(actor.tenant_id):
        notes = list(_notes(actor, arguments.project or ""))
    repeats = _repeats(notes, actor)
    into = {note.pk: kept.pk for kept, others in repeats for note in others}
    rest = [note for note in notes if note.pk not in into and note.trust == Trust.AGENT]
    related = islice(_clusters(rest[:MAX_COMPARED]), MAX_CLUSTERS) if arguments.deep else ()
    merges = [(text, cluster) for cluster in related if (text := _merged(cluster))]
    groups = [Folding(kept=kept.shown, folded=[n.shown for n in rest]) for kept, rest in repeats]
    merged = [Folding(kept={"content": t}, folded=[n.shown for n in c]) for t, c in merges]
    if not arguments.is_dry:
        with writing(actor):
            stored = store_drafts(actor, [_draft(*merge) for merge in merges]) if merges else []
            for outcome, (_, cluster), group in zip(stored, merges, merged, strict=True):
                fact = outcome.episode.occurrences.earliest("start").fact
                group["kept"]["fact_id"] = fact.public_id
                into |= {note.pk: fact.pk for note in cluster if note.pk != fact.pk}
            with writing(actor) as write:
                duplicates.fold(write, into)
        catch_up(actor)
    compacted: Compacted = {
        "dry_run": arguments.is_dry,
        "folded": sum(len(group["folded"]) for group in groups + merged),
        "groups": (merged + groups)[:MAX_LISTED],
    }
    return reply(compacted, guidance=arguments.guidance, warnings=warnings)


def _notes(actor: Principal, project: str) -> Iterator[_Note]:
    """The newest first. A document's and a conversation's sentences are part of a whole."""
    filters = filters_on(actor, project)
    keyed = Observation.objects.filter(episode=OuterRef("fact__episode"), slot__isnull=False)
    found = catalogue.active(filters).filter(
        ~Exists(keyed),
        # One that has been folded before is here because a person restored it.
        ~Exists(Fold.objects.filter(fact=OuterRef("fact"))),
        valid_to=None,
        valid_from__lte=filters.moment,
        conflicts_with=[],
        fact__form=Form.SENTENCE,
        fact__episode__speaker="",
        fact__episode__source__trust__gt=Trust.EXTERNAL,
    )
    rows = found.order_by("-valid_from", "-fact_id").values_list(
        *("fact_id", "fact__public_id", "fact__text", "fact__episode__source__trust", "valid_from"),
        *("fact__episode__source__project", "fact__episode__source__tags"),
        *("fact__episode__author", "fact__heading"),
    )
    for pk, fact_id, text, trust, since, own_project, tags, author, heading in rows:
        if said := dedup_key(text):
            context = _Context(own_project, tuple(tags), author, heading)
            yield _Note(pk, fact_id, text, said, trust, since, context)


def _repeats(notes: list[_Note], actor: Principal) -> list[tuple[_Note, list[_Note]]]:
    """The most trusted of each is kept, and of those the newest."""
    alike: dict[tuple[_Context, str], list[_Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: -note.trust):
        alike[note.context, note.dedup_key].append(note)
    groups = ((kept, [n for n in rest if n.trust <= actor.trust]) for kept, *rest in alike.values())
    return [(kept, others) for kept, others in groups if others]


def _clusters(notes: list[_Note]) -> Iterator[list[_Note]]:
    related = clusters(notes, lambda note: (note.context, note.text), RELATED)
    return (group[:LARGEST_CLUSTER] for group in related if len(group) > 1)


def _merged(cluster: list[_Note]) -> str | None:
    """A sentence that drops a figure, or brings one of its own, is not taken."""
    sentence = chat.ask(MERGE, [note.text for note in reversed(cluster)], "sentence")
    if not isinstance(sentence, str) or not (sentence := " ".join(redact(sentence).split())):
        return None
    figures = {figure for note in cluster for figure in _FIGURE.findall(note.text)}
    return sentence if figures == set(_FIGURE.findall(sentence)) else None


def _draft(sentence: str, cluster: list[_Note]) -> Draft:
    project, tags, _, heading = cluster[0].context
    return Draft(
        content=f"# {heading}\n\n{sentence}" if heading else sentence,
        source_type=duplicates.SUMMARY,
        project=project,
        tags=list(tags),
        t_ref=cluster[0].since,
        trust_at_most=Trust.AGENT,
    )
