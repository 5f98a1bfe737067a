"""Episodes in brief: the latest, and those beside one in its thread."""

from django.db.models import QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import opening, summary_of
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply

OPENING = 280
TURNS_EACH_SIDE = 2


class LatestArguments(Paging):
    project: Label | None = Field(None, description="Only this project's.")


class Brief(TypedDict):
    episode_id: str
    opening: str
    source_id: str
    source_type: str
    speaker: str
    project: str
    t_ref: str


class Surroundings(TypedDict):
    earlier: list[Brief]
    later: list[Brief]


@operation(writes=False)
def latest_episodes(reader: Principal, arguments: LatestArguments) -> Reply[Page[Brief]]:
    """List what was stored, newest first."""
    episodes = _readable(reader)
    if arguments.project:
        episodes = episodes.filter(source__project=arguments.project)
    with tenant_scope(reader.tenant_id):
        latest = _briefs(episodes.order_by("-pk"), arguments.window)
    return reply(arguments.page(list(latest.values())))


def surroundings(reader: Principal, episode: Episode) -> Surroundings:
    """The turns before and after. An episode outside any thread has none."""
    if not episode.source.thread:
        return {"earlier": [], "later": []}
    reach = (episode.position - TURNS_EACH_SIDE, episode.position + TURNS_EACH_SIDE)
    thread = _readable(reader).filter(thread_key=episode.thread_key, position__range=reach)
    turns = _briefs(thread.order_by("position")).items()
    return {
        "earlier": [brief for turn, brief in turns if turn.position < episode.position],
        "later": [brief for turn, brief in turns if turn.position > episode.position],
    }


def _readable(reader: Principal) -> QuerySet[Episode]:
    return Episode.objects.filter(reader.readable("source"))


def _briefs(episodes: QuerySet[Episode], window: slice = slice(None)) -> dict[Episode, Brief]:
    light = episodes.prefetch_related("source").defer("content", "claims", "locators")
    return {
        episode: {
            "episode_id": episode.public_id,
            "opening": summary_of(episode.opening, OPENING),
            "source_id": episode.source_name,
            "source_type": episode.source.type,
            "speaker": episode.speaker,
            "project": episode.source.project,
            "t_ref": iso(episode.t_ref),
        }
        for episode in light.annotate(opening=opening(OPENING))[window]
    }
