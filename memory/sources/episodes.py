"""Storing episodes: which are repeats, and which revision of which source the others become."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import facts, ids
from memory.clock import Write
from memory.erasure import tombstones
from memory.models import Episode, Fact, Source
from memory.sources import namesakes
from memory.sources.drafts import Draft, Piece
from memory.speakers import speaks_as_author


@dataclass
class Stored:
    episode: Episode
    is_new: bool
    new_facts: list[Fact] = field(default_factory=list)
    ended: int = 0  # facts that the file's last revision had, and this one has not
    has_namesake: bool = False  # Another file has its name, and it is no revision of that.


@dataclass
class _Arrival:
    index: int
    draft: Draft
    pieces: Sequence[Piece]
    digest: str
    source: Source
    has_namesake: bool = False


def store(
    write: Write, drafts: Sequence[tuple[Draft, Sequence[Piece]]], *, repeats_are_news: bool = False
) -> list[Stored]:
    """Stores the drafts as if one by one, in a number of queries that the batch does not grow."""
    arrivals = [_arrival(write.actor, index, *pair) for index, pair in enumerate(drafts)]
    if repeats_are_news:  # With a date of its own, each is a new statement.
        for at in undated_repeats(write.actor, [draft for draft, _ in drafts]):
            arrivals[at].draft = replace(arrivals[at].draft, t_ref=_now(write, arrivals[at]))
    _tell_namesakes_apart(write, [a for a in arrivals if a.draft.is_personal and a.draft.is_file])
    _attach_sources(write, arrivals)
    outcome: dict[int, Stored] = {}
    for run in _runs_of_distinct_sources(arrivals):
        outcome |= _store_run(write, run)
    return [outcome[index] for index in range(len(drafts))]


def undated_repeats(actor: Principal, drafts: Sequence[Draft]) -> dict[int, int]:
    """The drafts that are news only if their earlier facts have ended.

    By index, the id of the episode that said the same, or 0 if that is another of the drafts.
    """
    if not any(map(_is_said_now, drafts)):
        return {}
    arrivals = [_arrival(actor, index, draft, ()) for index, draft in enumerate(drafts)]
    keys, tenant_id = {arrival.source.key for arrival in arrivals}, actor.tenant_id
    known = Episode.objects.filter(source__tenant_id=tenant_id, source__key__in=keys)
    with tenant_scope(tenant_id):
        rows = known.order_by("pk").values_list("source__key", "digest", "pk")
        said = {(key, digest): pk for key, digest, pk in rows}
    repeats = {}
    for arrival in arrivals:
        wording = arrival.source.key, arrival.digest
        if _is_said_now(arrival.draft) and wording in said:
            repeats[arrival.index] = said[wording]
        said.setdefault(wording, 0)
    return repeats


def episodes_of(actor: Principal, drafts: Sequence[Draft]) -> QuerySet[Episode]:
    """Every revision of the sources that these drafts are, or would be, stored under."""
    keys = [_arrival(actor, index, draft, ()).source.key for index, draft in enumerate(drafts)]
    return Episode.objects.filter(source__tenant_id=actor.tenant_id, source__key__in=keys)


def find_episode(reader: Principal, public_id: str, argument: str) -> Episode:
    episodes = Episode.objects.filter(reader.readable("source"), public_id=public_id)
    episode = episodes.select_related("source").defer("content").first()
    if episode is None:
        raise NotFound(f"{argument}: there is no {public_id}.")
    return episode


def source_key(actor: Principal, draft: Draft) -> str:
    """That of the source which the draft would be stored under."""
    return _arrival(actor, 0, draft, ()).source.key


def digest_of(actor: Principal, draft: Draft) -> str:
    """That of the episode which the draft would become."""
    return _arrival(actor, 0, draft, ()).digest


def _arrival(actor: Principal, index: int, draft: Draft, pieces: Sequence[Piece]) -> _Arrival:
    actor.require_project(draft.project)
    actor.require_tags(draft.tags)
    voice = actor.author if speaks_as_author(draft.speaker) and not draft.is_file else ""
    said = [draft.content, draft.speaker, voice, draft.claims]
    digest = ids.digest(actor.id_key, *said, *filter(None, [draft.metadata]))
    source = Source(
        project=draft.project,
        thread=draft.thread,
        tags=draft.tags,
        trust=int(min(actor.trust, draft.trust_at_most)),
        type=draft.source_type,
        name=draft.source_id,
        file=draft.file,
    )
    whose = actor.author if draft.is_personal else ""
    source.key = ids.digest(actor.id_key, source.identity, whose if draft.source_id else digest)
    return _Arrival(index, draft, pieces, digest, source)


def _tell_namesakes_apart(write: Write, uploads: list[_Arrival]) -> None:
    """An upload revises the one of its sender's files of that name which it continues, if any."""
    names = {upload.source.name for upload in uploads}
    sent = Episode.objects.filter(source__name__in=names, author=write.actor.author, is_file=True)
    latest = sent.order_by("source_id", "-revision").distinct("source_id")
    earlier = defaultdict(list)
    for episode in latest.select_related("source").defer("content", "locators"):
        if namesakes.is_personal(write.actor, episode.source):
            earlier[repr(episode.source.identity)].append(episode)
    for upload in uploads:
        if not (rivals := earlier.get(repr(upload.source.identity))):
            continue
        if continued := namesakes.continued(rivals, upload.digest, upload.pieces):
            upload.source = continued.source
        else:
            upload.source.key = ids.digest(write.actor.id_key, upload.source.key, upload.digest)
            upload.has_namesake = True


def _attach_sources(write: Write, arrivals: list[_Arrival]) -> None:
    sources = {arrival.source.key: arrival.source for arrival in arrivals}
    known = Source.objects.filter(tenant_id=write.actor.tenant_id, key__in=sources)
    sources |= {source.key: source for source in known}
    write.add([source for source in sources.values() if source.pk is None])
    for arrival in arrivals:
        arrival.source = sources[arrival.source.key]


def _runs_of_distinct_sources(arrivals: list[_Arrival]) -> Iterator[list[_Arrival]]:
    """A source's second revision has to see its first in the database."""
    run: dict[int, _Arrival] = {}
    for arrival in arrivals:
        if arrival.source.pk in run:
            yield list(run.values())
            run = {}
        run[arrival.source.pk] = arrival
    if run:
        yield list(run.values())


def _store_run(write: Write, run: list[_Arrival]) -> dict[int, Stored]:
    latest, same_dated = _earlier_revisions(run)
    outcome: dict[int, Stored] = {}
    fresh: list[tuple[_Arrival, Episode]] = []
    for arrival in run:
        source_id = arrival.source.pk
        dated = arrival.draft.t_ref is not None and not arrival.draft.is_file
        twin = (same_dated if dated else latest).get(source_id)
        if not twin and arrival.draft.once and arrival.source.name:
            twin = latest.get(source_id)  # A host may give its copy of a turn another time.
        if twin and _says_the_same(arrival, twin) and _is_repeat(write, arrival.draft, twin):
            outcome[arrival.index] = Stored(twin, is_new=False)
        else:
            fresh.append((arrival, _next_revision(write, arrival, latest.get(source_id))))
    episodes = [episode for _, episode in fresh]
    _tell_returns_apart(write, episodes)
    _place_in_threads(write, episodes)
    write.add(episodes)
    revisions = [
        facts.Revision(
            episode=episode,
            pieces=arrival.pieces,
            previous=latest.get(arrival.source.pk),
            is_dated=arrival.draft.t_ref is not None,
        )
        for arrival, episode in fresh
    ]
    for (arrival, episode), made in zip(fresh, facts.record(write, revisions), strict=True):
        outcome[arrival.index] = Stored(episode, True, made.new, made.ended, arrival.has_namesake)
    return outcome


def _earlier_revisions(run: list[_Arrival]) -> tuple[dict[int, Episode], dict[int, Episode]]:
    """By source: its latest revision, and its latest with the arriving `t_ref`."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT (SELECT id FROM memory_episode WHERE source_id = arriving.source
                    ORDER BY revision DESC LIMIT 1),
                   (SELECT id FROM memory_episode
                    WHERE source_id = arriving.source AND t_ref = arriving.t_ref
                    ORDER BY revision DESC LIMIT 1)
            FROM unnest(%s::bigint[], %s::timestamptz[]) AS arriving (source, t_ref)
            """,
            [[arrival.source.pk for arrival in run], [arrival.draft.t_ref for arrival in run]],
        )
        pairs = cursor.fetchall()
    found = Episode.objects.defer("content").in_bulk({pk for pair in pairs for pk in pair if pk})
    latest = {found[pk].source_id: found[pk] for pk, _ in pairs if pk}
    return latest, {found[pk].source_id: found[pk] for _, pk in pairs if pk}


def _is_repeat(write: Write, draft: Draft, twin: Episode) -> bool:
    """Saying something again without a date is news only if it had stopped being true."""
    if draft.is_file:
        return not facts.removed().filter(occurrences__episode=twin).exists()
    return not _is_said_now(draft) or facts.all_stand(twin, write.stamp)


def _says_the_same(arrival: _Arrival, twin: Episode) -> bool:
    """A transcript's turn is the same turn when a later reading finds metadata for it."""
    draft = arrival.draft
    if draft.once and draft.metadata and not twin.metadata:
        return (twin.content, twin.speaker) == (draft.content, draft.speaker)
    return twin.digest == arrival.digest


def _is_said_now(draft: Draft) -> bool:
    return draft.t_ref is None and not (draft.is_file or draft.once)


def _now(write: Write, arrival: _Arrival) -> datetime:
    """Undated drafts of one batch were said one after another, not all at once."""
    return write.stamp + timedelta(microseconds=arrival.index)


def _next_revision(write: Write, arrival: _Arrival, previous: Episode | None) -> Episode:
    draft, source, key = arrival.draft, arrival.source, write.actor.id_key
    t_ref = draft.t_ref or _now(write, arrival)
    if draft.is_file and previous and t_ref <= previous.t_ref:
        # The file changed but its date did not move on, so all we know is that it differs now.
        t_ref = max(write.stamp, previous.t_ref)
    thread = ("thread", source.project, source.thread) if source.thread else ("source", source.key)
    return Episode(
        public_id=ids.public_id(key, "episode", source.key, arrival.digest, draft.t_ref),
        source=source,
        revision=previous.revision + 1 if previous else 1,
        digest=arrival.digest,
        content=draft.content,
        speaker=draft.speaker,
        author=write.actor.author,
        t_ref=t_ref,
        thread_key=ids.number(key, *thread),
        is_file=draft.is_file,
        claims=draft.claims,
        locators=draft.locators,
        metadata=draft.metadata,
    )


def _tell_returns_apart(write: Write, episodes: list[Episode]) -> None:
    """A source that returns to earlier content would otherwise get that revision's id again."""
    revised = {episode.public_id: episode for episode in episodes if episode.revision > 1}
    taken = Episode.objects.filter(tenant_id=write.actor.tenant_id, public_id__in=revised)
    erased = tombstones.reserved(write.actor, revised)
    for public_id in {*taken.values_list("public_id", flat=True), *erased}:
        episode = revised[public_id]
        episode.public_id = ids.public_id(
            write.actor.id_key, "episode", public_id, episode.revision
        )


def _place_in_threads(write: Write, episodes: list[Episode]) -> None:
    if not episodes:
        return
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT thread, (SELECT coalesce(max(position), 0) FROM memory_episode
                            WHERE tenant_id = %s AND thread_key = thread)
            FROM unnest(%s::bigint[]) AS thread
            """,
            [write.actor.tenant_id, list({episode.thread_key for episode in episodes})],
        )
        last = dict(cursor.fetchall())
    for episode in episodes:
        last[episode.thread_key] += 1
        episode.position = last[episode.thread_key]
