"""The episodes beside one in its thread, in brief."""

from django.db.models import QuerySet
from typing_extensions import TypedDict

from accounts.principal import Principal
from memory.models import Episode
from memoryproject.operations.framework.excerpts import opening, summary_of
from memoryproject.operations.framework.replies import iso

OPENING = 280
TURNS_EACH_SIDE = 2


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


def surroundings(reader: Principal, episode: Episode) -> Surroundings:
    """The turns before and after. An episode outside any thread has none."""
    if not episode.source.thread:
        return {"earlier": [], "later": []}
    reach = (episode.position - TURNS_EACH_SIDE, episode.position + TURNS_EACH_SIDE)
    thread = Episode.objects.filter(
        reader.readable("source"), thread_key=episode.thread_key, position__range=reach
    )
    turns = _briefs(thread.order_by("position")).items()
    return {
        "earlier": [brief for turn, brief in turns if turn.position < episode.position],
        "later": [brief for turn, brief in turns if turn.position > episode.position],
    }


def _briefs(episodes: QuerySet[Episode]) -> dict[Episode, Brief]:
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
        for episode in light.annotate(opening=opening(OPENING))
    }
