"""Procedural memory: a repeated lesson is a candidate until a person promotes or dismisses it."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Forbidden, NotFound
from accounts.principal import Principal, Trust
from accounts.scope import tenant_scope
from memory import ids, lifecycle
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write, writing
from memory.models import Episode, FactType
from memory.sources.drafts import Draft
from memoryproject.models import Job
from memoryproject.operations.framework.arguments import Arguments, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.jobs import jobs
from memoryproject.operations.write.storing import store_drafts
from retrieval.upkeep import lessons
from retrieval.upkeep.lessons import Lesson

EVIDENCE_SHOWN = 10


class ListArguments(Arguments):
    limit: int = Field(20, ge=1, le=100, description="The most candidates to return.")
    recent: bool = Field(
        False, description="Search only the latest 10,000 facts, which is quicker."
    )


class DismissArguments(Arguments):
    procedure_id: Annotated[str, id_of("procedure")] = Field(description="The candidate.")


class PromoteArguments(DismissArguments):
    lesson: Text | None = Field(None, max_length=2000, description="Your own wording of it.")


class Evidence(TypedDict):
    fact_id: str
    episode_id: str
    content: str
    t_ref: str


class Procedure(TypedDict):
    procedure_id: str
    lesson: str
    project: NotRequired[str]
    times: int
    evidence: list[Evidence]


@operation(writes=False)
def list_procedures(reader: Principal, arguments: ListArguments) -> Reply[list[Procedure]]:
    """List the lessons that have come up in several conversations, with their evidence."""
    with tenant_scope(reader.tenant_id):
        groups = lessons.repeated(reader, recent=arguments.recent)
    return reply([_procedure(reader, group) for group in groups[: arguments.limit]])


@operation(writes=True)
def promote_procedure(actor: Principal, arguments: PromoteArguments) -> Reply[str]:
    """Make a candidate an `experience` fact, and get the id of its episode."""
    with tenant_scope(actor.tenant_id):
        with writing(actor):  # The clock stays locked, so two people cannot both promote it.
            group = _candidate(actor, arguments.procedure_id)
        draft = Draft(
            content=arguments.lesson or group[0].text,
            source_type=lessons.SOURCE_TYPE,
            source_id=arguments.procedure_id,
            project=group[0].project,
            tags=group[0].tags,
        )
        (stored,) = store_drafts(actor, [draft])
        with writing(actor) as write:
            # The person has said what it is, so it is not read for a type or for claims.
            jobs.mark_done(list(stored.episode.jobs.filter(kind=Job.Kind.EXTRACT)))
            types = {fact.pk: FactType.EXPERIENCE for fact in stored.new_facts}
            recompute_versions(write, types.keys(), types)
            _rule(write, group, stored.episode)
    return reply(stored.episode.public_id)


@operation(writes=True)
def dismiss_procedure(actor: Principal, arguments: DismissArguments) -> Reply[str]:
    """Stop offering a candidate, however often it comes up again. Its evidence stays as it is."""
    with writing(actor) as write:
        _rule(write, _candidate(actor, arguments.procedure_id), None)
    return reply("dismissed")


def _candidate(actor: Principal, procedure_id: str) -> list[Lesson]:
    if actor.trust < Trust.OPERATOR:
        raise Forbidden(
            "Only a person decides what becomes a procedure.",
            guidance="Sign in, and decide it on the pages.",
        )
    for recent in (False, True):  # Among fewer facts, a group may begin with another lesson.
        for group in lessons.repeated(actor, recent=recent):
            if _id_of(actor, group) == procedure_id:
                return group
    raise NotFound(f"procedure_id: there is no {procedure_id}, or it has been decided.")


def _rule(write: Write, group: list[Lesson], promoted: Episode | None) -> None:
    lifecycle.rule(write, [lesson.pk for lesson in group], promoted)


def _id_of(reader: Principal, group: list[Lesson]) -> str:
    """From the first lesson, whose words are also the ones on offer, so neither changes."""
    return ids.public_id(reader.id_key, "procedure", group[0].fact_id)


def _procedure(reader: Principal, group: list[Lesson]) -> Procedure:
    procedure: Procedure = {
        "procedure_id": _id_of(reader, group),
        "lesson": group[0].text,
        "times": lessons.occasions(group),
        "evidence": [
            {
                "fact_id": lesson.fact_id,
                "episode_id": lesson.episode_id,
                "content": lesson.text,
                "t_ref": iso(lesson.t_ref),
            }
            for lesson in group[-EVIDENCE_SHOWN:]
        ],
    }
    if group[0].project:
        procedure["project"] = group[0].project
    return procedure
