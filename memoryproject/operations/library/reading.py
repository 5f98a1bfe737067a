"""A whole conversation or document in order, with each sentence's standing."""

from itertools import groupby
from typing import NamedTuple, NotRequired

from django.db.models import Exists, OuterRef, QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import Episode, Occurrence
from memory.sources.episodes import find_episode
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.library.selection import EpisodeId, Whole, thread_of
from retrieval.filters import Filters
from retrieval.graph.entities import present, rows

LONGEST_TAIL = 20_000  # characters after a message's last fact


class ReadArguments(Paging):
    thread_of: EpisodeId = Field(description="Without an offset, the page with this is read.")
    limit: int = Field(200, ge=1, le=200, description="The most sentences to read.")


class Span(TypedDict):
    """A sentence or a row, or else what lies between two: white space, a heading."""

    text: str
    fact: NotRequired[Line]


class Message(TypedDict):
    episode_id: str
    speaker: str
    t_ref: str
    spans: list[Span]


class Reading(TypedDict):
    whole: Whole
    name: str
    project: str
    file: str
    messages: Page[Message]  # Its offsets count sentences, so a long message spans pages.


class Place(NamedTuple):
    episode: int
    fact: int
    start: int
    end: int


@operation(writes=False)
def read_thread(reader: Principal, arguments: ReadArguments) -> Reply[Reading]:
    """Read a conversation, or the latest revision of a document, from beginning to end."""
    with tenant_scope(reader.tenant_id):
        episode = find_episode(reader, arguments.thread_of, "thread_of")
        chosen = thread_of(reader, episode)
        said = Occurrence.objects.filter(episode__in=_unrevised(chosen.episodes))
        if "offset" not in arguments.model_fields_set:
            earlier = said.filter(episode__position__lt=episode.position).count()
            arguments = arguments.model_copy(update={"offset": earlier - earlier % arguments.limit})
        in_order = said.order_by("episode__position", "start", "pk")
        # One more on each side shows where a message that is cut by the page begins and ends.
        around = slice(max(arguments.offset - 1, 0), arguments.window.stop)
        places = [Place(*row) for row in in_order.values_list(*Place._fields)[around]]
        before = places.pop(0) if arguments.offset and places else None
        page = arguments.page(places)
        after = places[-1] if "next_offset" in page else None
        messages = _messages(present(reader), page["entries"], before, after)
    paged: Page[Message] = {"entries": messages, "offset": page["offset"], "limit": page["limit"]}
    if "next_offset" in page:
        paged["next_offset"] = page["next_offset"]
    reading: Reading = {
        "whole": chosen.whole,
        "name": chosen.name,
        "project": chosen.project,
        "file": episode.source.file,
        "messages": paged,
    }
    return reply(reading)


def _unrevised(episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """A file's revision is its whole text. Any other adds to those before it."""
    later = Episode.objects.filter(source=OuterRef("source"), revision__gt=OuterRef("revision"))
    return episodes.exclude(Exists(later), is_file=True)


def _messages(
    filters: Filters, places: list[Place], before: Place | None, after: Place | None
) -> list[Message]:
    runs = {pk: list(run) for pk, run in groupby(places, lambda place: place.episode)}
    starts = [before.end if before and before.episode == pk else 0 for pk in runs]
    ends = [
        run[-1].end + (0 if after and after.episode == pk else LONGEST_TAIL)
        for pk, run in runs.items()
    ]
    texts = rows(
        filters,
        """
        SELECT public_id, speaker, t_ref, substr(content, start + 1, stop - start)
        FROM unnest(%(pks)s::bigint[], %(starts)s::int[], %(ends)s::int[])
                 WITH ORDINALITY AS wanted (id, start, stop, place),
             LATERAL (SELECT * FROM memory_episode WHERE id = wanted.id OFFSET 0) episode
        ORDER BY place
        """,
        pks=list(runs),
        starts=starts,
        ends=ends,
    )
    lines = lines_of(filters, [place.fact for place in places])
    return [
        Message(episode_id=id, speaker=who, t_ref=iso(said), spans=_spans(text, start, run, lines))
        # Not strict, since an erasure may have come between the two queries.
        for (id, who, said, text), start, run in zip(texts, starts, runs.values(), strict=False)
    ]


def _spans(text: str, origin: int, run: list[Place], lines: dict[int, Line]) -> list[Span]:
    """`text` begins at the offset `origin` of its episode."""
    spans: list[Span] = []
    at = 0
    for place in run:
        start, end = place.start - origin, place.end - origin
        if start >= at and place.fact in lines:  # The facts of one long row share a span.
            spans += [Span(text=text[at:start]), Span(text=text[start:end], fact=lines[place.fact])]
            at = end
    return [span for span in [*spans, Span(text=text[at:])] if span["text"]]
