"""`extract`: waits for an episode's processing, and reports what was read from it."""

from typing import Annotated, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from accounts import timeouts
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction import entity_linking
from memory.models import Episode, FactVersion
from memory.sources.episodes import find_episode
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.arguments import Label, Many, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs import extract_job, runner
from memoryproject.operations.write.changes import Change, ClaimEntry, claims_and_changes
from memoryproject.operations.write.ingest import EpisodeArguments
from memoryproject.operations.write.storing import store_draft
from retrieval.graph.entities import Card


class ExtractArguments(EpisodeArguments):
    episode_id: Annotated[str, id_of("episode")] | None = Field(
        None, description="An episode that is already stored."
    )
    content: Text | None = Field(None, description="Text to store first, as `ingest` would.")
    text: Text | None = Field(None, description="Another name for `content`.")

    zero_shot_labels: Annotated[Many[Label], Field(max_length=25)] = Field(
        [], description="More kinds of entity to look for, if the server runs GLiNER."
    )

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if sum(value is not None for value in (self.episode_id, self.content, self.text)) != 1:
            raise ValueError("episode_id, content, text: give exactly one of them")
        return self


class ExtractedFact(TypedDict):
    fact_id: str
    type: str
    content: str


class Extraction(TypedDict):
    episode_id: str
    entities: list[Card]
    facts: list[ExtractedFact]
    claims: list[ClaimEntry]
    links: list[entity_linking.Link]
    changes: list[Change]


@operation(writes=True)
def extract(actor: Principal, arguments: ExtractArguments) -> Reply[Extraction]:
    """Wait until an episode is fully processed, and see what was read from it.

    You need not call this after `ingest`, which processes everything by itself.
    """
    timeouts.lift_deadline()
    if arguments.zero_shot_labels:
        entity_linking.find_names(
            [], arguments.zero_shot_labels
        )  # Refuses before anything is stored.
    with quotas.extracting(actor):
        episode = episode_of(actor, arguments, wake=False)
        errors = runner.finish(actor.tenant_id, [episode.pk])
        if arguments.zero_shot_labels:
            extract_job.find_more_names(actor, episode, arguments.zero_shot_labels)
    warnings = arguments.warnings + errors
    return reply(extraction_of(actor, episode), partial=bool(errors), warnings=warnings)


def episode_of(actor: Principal, arguments: ExtractArguments, *, wake: bool) -> Episode:
    """Stores the content, or finds the episode that is named."""
    if content := arguments.content or arguments.text:
        return store_draft(actor, arguments.draft(actor, content), wake=wake).episode
    with tenant_scope(actor.tenant_id):
        return find_episode(actor, arguments.episode_id or "", "episode_id")


def extraction_of(reader: Principal, episode: Episode) -> Extraction:
    with tenant_scope(reader.tenant_id):
        entities, links = entity_linking.describe(reader, episode)
        claims, changes = claims_and_changes(reader, episode)
        return {
            "episode_id": episode.public_id,
            "entities": entities,
            "facts": _facts(episode),
            "claims": claims,
            "links": links,
            "changes": changes,
        }


def _facts(episode: Episode) -> list[ExtractedFact]:
    versions = FactVersion.objects.filter(fact__occurrences__episode=episode, known_to=None)
    rows = versions.order_by("fact__occurrences__start", "fact_id").values_list(
        "fact__public_id", "type", "fact__text"
    )
    return [
        {"fact_id": pk, "type": type, "content": text} for pk, type, text in dict.fromkeys(rows)
    ]
