"""The library's lists. Each reads only as far as the page that it shows."""

from collections.abc import Collection
from typing import Annotated, Literal

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import EVERYWHERE, Principal
from memory.models import Episode
from memoryproject.operations.browse.bounds import COUNTED, reading_in_order
from memoryproject.operations.framework.arguments import Arguments, Label, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.library.selection import SelectionArguments, select
from retrieval.graph.entities import present, rows
from retrieval.models import Passage

MAX_PROJECTS, OPENING = 200, 200


class InProject(Paging):
    project: Label | None = Field(None, description="Only this project's.")


class ThreadArguments(InProject):
    kind: Literal["conversations", "notes"] | None = Field(
        None, description="Notes and documents are those outside any conversation."
    )


class FileArguments(Paging):
    file_of: Annotated[str, id_of("episode")] = Field(description="Any episode of the file.")


class Thread(TypedDict):
    """A conversation; or a note or a document, which is a thread of its own."""

    episode_id: str  # its first
    opening: str
    thread: str
    source_id: str
    source_type: str
    is_document: bool
    project: str
    episodes: int
    t_ref: str  # of its last
    archived: bool  # whether its last episode is


class File(TypedDict):
    episode_id: str  # its first
    file: str
    project: str
    source_type: str
    sources: int
    is_document: bool
    t_ingested: str


class Contents(TypedDict):
    file: str
    project: str
    threads: Page[Thread]


@operation(writes=False)
def list_projects(reader: Principal, arguments: Arguments) -> Reply[list[str]]:
    """List the projects that hold something, by name."""
    with reading_in_order(reader):
        filters = present(reader)
        found = rows(
            filters,
            f"""
            WITH RECURSIVE walk (project) AS (
                SELECT ''::text UNION ALL
                SELECT next.project FROM walk, LATERAL (
                    SELECT project FROM retrieval_passage passage
                    WHERE {filters.admits_origin("passage")} AND project > walk.project
                    ORDER BY project LIMIT 1) next
            ) SELECT project FROM walk OFFSET 1 LIMIT {MAX_PROJECTS}
            """,
        )
    return reply([project for (project,) in found if project != EVERYWHERE])


@operation(writes=False)
def list_threads(reader: Principal, arguments: ThreadArguments) -> Reply[Page[Thread]]:
    """List conversations, notes and documents, the latest first."""
    passages = Passage.objects.filter(reader.readable())
    later = passages.filter(thread_key=OuterRef("thread_key"), place__gt=OuterRef("place"))
    last = passages.filter(~Exists(later))
    if arguments.kind:
        last = last.filter(Q(thread="") if arguments.kind == "notes" else ~Q(thread=""))
    if arguments.project:
        last = last.filter(project=arguments.project)
    with reading_in_order(reader):
        keys = last.order_by("-t_ref", "-pk").values_list("thread_key", flat=True)
        return reply(arguments.page(_threads(reader, list(keys[arguments.window]))))


@operation(writes=False)
def list_files(reader: Principal, arguments: InProject) -> Reply[Page[File]]:
    """List the imported files, by project and name."""
    after = "project = %(named)s AND file > walk.file"
    if not arguments.project:
        after = "(project, file) > (walk.project, walk.file)"
    with reading_in_order(reader):
        filters = present(reader)
        imported = f"memory_source source WHERE {filters.admits_origin('source')} AND NOT file = ''"
        found = rows(
            filters,
            f"""
            WITH RECURSIVE walk (project, file, id, type) AS (
                SELECT ''::text, ''::text, 0::bigint, ''::text UNION ALL
                SELECT next.* FROM walk, LATERAL (
                    SELECT project, file, id, type FROM {imported} AND {after}
                    ORDER BY project, file, id LIMIT 1) next
            )
            SELECT episode.known_from, json_build_object(
                       'episode_id', episode.public_id, 'file', walk.file, 'project', walk.project,
                       'source_type', walk.type, 'is_document', episode.is_file,
                       'sources', (SELECT count(*) FROM (
                           SELECT FROM {imported} AND project = walk.project AND file = walk.file
                           LIMIT {COUNTED}) own))
            FROM (SELECT * FROM walk OFFSET %(offset)s + 1 LIMIT %(limit)s + 1) walk,
                 LATERAL (SELECT public_id, is_file, known_from FROM memory_episode
                          WHERE source_id = walk.id ORDER BY revision DESC LIMIT 1) episode
            """,
            named=arguments.project,
            offset=arguments.offset,
            limit=arguments.limit,
        )
    return reply(arguments.page([file | {"t_ingested": iso(added)} for added, file in found]))


@operation(writes=False)
def file_contents(reader: Principal, arguments: FileArguments) -> Reply[Contents]:
    """List the conversations or documents that came in one file, in its order."""
    with reading_in_order(reader):
        chosen = select(reader, SelectionArguments(file_of=arguments.file_of))
        keys = _openers(chosen.episodes).values_list("thread_key", flat=True)
        threads = arguments.page(_threads(reader, list(keys[arguments.window])))
    return reply(Contents(file=chosen.name, project=chosen.project, threads=threads))


def _openers(episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    earlier = episodes.filter(thread_key=OuterRef("thread_key"), position__lt=OuterRef("position"))
    # As a subquery with a limit, it is one probe for each episode, whatever the planner expects.
    first = episodes.alias(earlier=earlier.order_by("-position").values("pk")[:1])
    return first.filter(earlier=None).order_by("source_id")


def _threads(reader: Principal, keys: Collection[int]) -> list[Thread]:
    filters = present(reader)
    own = f"""memory_episode episode,
              LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
              WHERE episode.tenant_id = %(tenant)s AND thread_key = wanted.key
                AND {filters.admits_origin("source")}"""
    found = rows(
        filters,
        f"""
        SELECT last.t_ref, left(CASE thread WHEN '' THEN last.content ELSE first.content END, 800),
               json_build_object(
                   'episode_id', first.public_id, 'thread', thread, 'source_id', name,
                   'source_type', type, 'is_document', is_file, 'project', project,
                   'episodes', (SELECT count(*) FROM (SELECT FROM {own} LIMIT {COUNTED}) each),
                   'archived', coalesce((
                       SELECT archived FROM memory_factversion
                       WHERE known_to IS NULL AND fact_id = (
                           SELECT fact_id FROM memory_occurrence WHERE episode_id = last.id LIMIT 1)
                   ), false))
        FROM unnest(%(keys)s::bigint[]) WITH ORDINALITY AS wanted (key, place),
             LATERAL (SELECT public_id, content, thread, name, type, is_file, project FROM {own}
                      ORDER BY position LIMIT 1) first,
             LATERAL (SELECT episode.id, t_ref, content FROM {own}
                      ORDER BY position DESC LIMIT 1) last
        ORDER BY wanted.place
        """,
        keys=list(keys),
    )
    return [
        thread | {"t_ref": iso(said), "opening": summary_of(text, OPENING)}
        for said, text, thread in found
    ]
