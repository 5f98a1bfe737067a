"""A whole conversation, document, file or project, as a set of episodes."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from django.db.models import QuerySet
from pydantic import Field, model_validator

from accounts.errors import NotFound
from accounts.principal import Principal
from memory.models import Episode
from memory.sources.episodes import find_episode
from memoryproject.operations.framework.arguments import Arguments, Label, id_of

Whole = Literal["conversation", "document", "note", "file", "project"]
EpisodeId = Annotated[str, id_of("episode")]


class SelectionArguments(Arguments):
    thread_of: EpisodeId | None = Field(
        None, description="This episode's conversation, or else every revision of its source."
    )
    file_of: EpisodeId | None = Field(
        None, description="All that came in this episode's file, within its project."
    )
    project: Label | None = Field(None, description="All of a project.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if sum(map(bool, (self.thread_of, self.file_of, self.project))) != 1:
            raise ValueError("Choose one conversation, file or project")
        return self


@dataclass(frozen=True)
class Selection:
    whole: Whole
    name: str  # blank for a note that was given none
    project: str
    episodes: QuerySet[Episode]


def select(reader: Principal, arguments: SelectionArguments) -> Selection:
    """Runs inside the tenant's scope."""
    episodes = Episode.objects.filter(reader.readable("source"))
    if arguments.thread_of:
        return thread_of(reader, find_episode(reader, arguments.thread_of, "thread_of"))
    if arguments.file_of:
        source = find_episode(reader, arguments.file_of, "file_of").source
        if not source.file:
            raise NotFound("file_of: it did not come from a file.")
        # The exclusion lets the planner use the index of imported sources.
        imported = episodes.exclude(source__file="").filter(source__project=source.project)
        return Selection(
            "file", source.file, source.project, imported.filter(source__file=source.file)
        )
    project = arguments.project or ""
    if not (own := episodes.filter(source__project=project)).exists():
        raise NotFound("project: nothing is stored under it.")
    return Selection("project", project, project, own)


def thread_of(reader: Principal, episode: Episode) -> Selection:
    source = episode.source
    episodes = Episode.objects.filter(reader.readable("source"), thread_key=episode.thread_key)
    whole: Whole = "conversation" if source.thread else "document" if episode.is_file else "note"
    return Selection(whole, source.thread or source.name, source.project, episodes)
