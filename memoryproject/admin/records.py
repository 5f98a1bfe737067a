"""Read-only lists and pages of one tenant's episodes, facts, claims, entities and triples."""

from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.db.models import F
from django.db.models.functions import Left
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst

from memoryproject.admin import record_tables
from memoryproject.admin.display import (
    EXCERPT,
    Table,
    badge,
    column,
    excerpt,
    moment,
    status_filter,
)
from memoryproject.admin.memory import MemoryAdmin
from memoryproject.admin.record_tables import fact_link, record_link
from memoryproject.operations.operator import records
from memoryproject.operations.operator.records import Records

CLOCKS = ["true_from", "true_to", "known"]


class RecordAdmin(MemoryAdmin):
    date_hierarchy = "known_from"
    search_help_text = "Words, in any order; or an id. Each look is audited."
    title_parts: tuple[str, ...]  # the attributes that say what a record is

    its_id = column("public_id", "id")
    state = column("status", show=badge)
    true_from = column("valid_from", show=moment)
    true_to = column("valid_to", show=moment)
    known = column("known_from", show=moment)
    its_fact = column("fact", show=fact_link)
    in_project = column("project", show=lambda name: name or None)

    def title_of(self, obj: Any) -> str:
        says = " · ".join(attrgetter(part)(obj) for part in self.title_parts)
        return f"{capfirst(self.opts.verbose_name)}: {Truncator(says).chars(60)}"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["its_id", *super().get_fields(request, obj)]


class EpisodeAdmin(RecordAdmin):
    kind, title_parts = "episodes", ("start",)
    list_display = ["opening", "state", "speaker", "in_project", "its_source", "said", "known"]
    list_filter = [
        status_filter(*records.EPISODE_STATUSES),
        *("source__trust", "source__type", "source__project"),
    ]
    linked_by = ("source",)
    search_fields = ["content", "speaker", "source__name", "source__thread", "=public_id"]
    fields = [
        *("content", "state", "speaker", "in_project", "in_thread", "its_source", "origin"),
        *("metadata", "revision", "said", "known"),
    ]

    opening = column("start", "content", excerpt)
    its_source = column("name", "source", lambda name: excerpt(name) or None)
    in_thread = column("thread", show=lambda name: name or None)
    said = column("t_ref", "said at", moment)

    def records(self) -> Records:
        """An episode may be megabytes long, so a list reads only its start."""
        rows: Records = (
            records.episodes(self.tenant.pk)
            .defer("content", "claims", "locators")
            .annotate(start=Left("content", EXCERPT + 1), name=F("source__name"))
            .annotate(project=F("source__project"), thread=F("source__thread"))
        )
        return rows

    def origin(self, episode: Any) -> str:
        source = episode.source
        tags = "".join(f", tagged {tag}" for tag in source.tags)
        return f"{source.type}, with {source.get_trust_display()} trust{tags}"

    def tables(self, obj: Any) -> list[Table]:
        said_here = {"occurrences__episode__public_id": obj.public_id}
        return [
            record_tables.revisions(obj),
            record_tables.facts("Facts", obj.tenant_id, **said_here),
        ]


class FactAdmin(RecordAdmin):
    kind, title_parts = "facts", ("text",)
    list_display = ["says", "state", "of_kind", "in_project", *CLOCKS]
    list_filter = [
        status_filter(*records.FACT_STATUSES),
        "classifications__kind",
        "form",
        "episode__source__project",
    ]
    linked_by = ("occurrences__episode__public_id", "mentions__entity__public_id")
    search_fields = ["text", "heading", "=public_id"]
    fields = ["text", "heading", "state", "of_kind", "of_type", "in_project", "said_in", *CLOCKS]

    says = column("text", show=excerpt)
    of_kind = column("kind")
    of_type = column("type")

    def records(self) -> Records:
        rows: Records = records.facts(self.tenant.pk).annotate(
            kind=F("classifications__kind"),
            type=F("belief__type"),
            project=F("episode__source__project"),
            episode_public_id=F("episode__public_id"),
        )
        return rows

    def said_in(self, fact: Any) -> str | None:
        return record_link(fact.tenant_id, fact.episode_public_id)

    def tables(self, obj: Any) -> list[Table]:
        return [
            record_tables.fact_versions(obj),
            record_tables.invalidations(obj),
            record_tables.judgements(obj),
            record_tables.claims("Claims", obj.tenant_id, fact__public_id=obj.public_id),
            record_tables.triples("Triples", obj.tenant_id, fact__public_id=obj.public_id),
        ]


class ClaimAdmin(RecordAdmin):
    kind, title_parts = "claims", ("subject", "predicate", "value")
    list_display = ["subject", "predicate", "its_value", "its_stance", "state", *CLOCKS, "its_fact"]
    list_filter = [status_filter(*records.CLAIM_STATUSES), "kind", "exclusive"]
    linked_by = ("fact__public_id",)
    search_fields = ["subject", "predicate", "value", "=public_id"]
    fields = [
        *("subject", "predicate", "value", "qualifiers", "state", "stance", "exclusive"),
        *("its_fact", *CLOCKS),
    ]

    its_value = column("value", show=excerpt)
    its_stance = column("stance")  # The page gives its meaning; a list has room for the word.

    def records(self) -> Records:
        return records.claims(self.tenant.pk).select_related("fact")

    def tables(self, obj: Any) -> list[Table]:
        return [record_tables.claim_versions(obj)]


class EntityAdmin(RecordAdmin):
    kind, title_parts = "entities", ("name",)
    list_display = fields = ["name", "state", "known"]
    list_filter = [status_filter(*records.ENTITY_STATUSES)]
    search_fields = ["name", "aliases__name", "=public_id"]

    def records(self) -> Records:
        return records.entities(self.tenant.pk)

    def tables(self, obj: Any) -> list[Table]:
        tenant_id, its_id = obj.tenant_id, obj.public_id
        return [
            record_tables.aliases(obj),
            record_tables.merges(obj),
            record_tables.facts("Facts", tenant_id, mentions__entity__public_id=its_id),
            record_tables.triples("As a subject", tenant_id, subject__public_id=its_id),
            record_tables.triples("As an object", tenant_id, object__public_id=its_id),
        ]


class TripleAdmin(RecordAdmin):
    kind, title_parts = "triples", ("subject.name", "predicate", "object.name")
    list_display = fields = ["its_subject", "predicate", "its_object", "state", *CLOCKS, "its_fact"]
    list_display_links = ["predicate"]
    list_filter = [status_filter(*records.FACT_STATUSES), "source__project"]
    linked_by = ("fact__public_id", "subject__public_id", "object__public_id")
    search_fields = ["subject__name", "predicate", "object__name", "=public_id"]

    def records(self) -> Records:
        return records.triples(self.tenant.pk).select_related("fact", "subject", "object")

    @admin.display(description="subject", ordering="subject__name")
    def its_subject(self, triple: Any) -> str | None:
        return record_link(triple.tenant_id, triple.subject.public_id, triple.subject.name)

    @admin.display(description="object", ordering="object__name")
    def its_object(self, triple: Any) -> str | None:
        return record_link(triple.tenant_id, triple.object.public_id, triple.object.name)

    def tables(self, obj: Any) -> list[Table]:
        return [record_tables.fact_versions(obj.fact)]
