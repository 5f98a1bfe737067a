"""Marks of what was erased, by which an import knows to leave it out.

A mark holds the project and tags, so a limited key can neither bar nor detect another's text.
An upload that is known only by its file's name is its sender's, and so are the marks on that name.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from django.db.models import Q, QuerySet

from accounts.principal import Principal
from memory import ids
from memory.clock import Write
from memory.models import Episode, Fact, Source, Tombstone
from memory.sources.drafts import Draft, Piece
from memory.sources.namesakes import is_personal

Origin = tuple[str, list[str], str, str]  # project, tags, thread, source_id
VAULT = "vault"  # the type of a source that is one entry of a page


def mark_sources(write: Write, episodes: QuerySet[Episode]) -> None:
    """Bars the sources of these episodes, with every later revision."""
    actor = write.actor
    named = episodes.exclude(source__name="").select_related("source").defer("content", "locators")
    marks = {
        _whole(actor.id_key, _origin(e.source), *_sender(actor, e)): e.source.name
        for e in named.iterator(1000)
    }
    _add(write, marks)


def mark_episodes(write: Write, episodes: Iterable[Episode]) -> None:
    key = write.actor.id_key
    _add(write, {_text(key, _origin(e.source), e): e.source.name for e in episodes})


def mark_sentences(write: Write, facts: Iterable[Fact]) -> None:
    """For files, which still hold the sentence when something else in them has changed."""
    actor, said = write.actor, ((fact.text, fact.episode) for fact in facts)
    marks = {
        _sentence(actor.id_key, e.source, text, *_sender(actor, e)): e.source.name
        for text, e in said
    }
    _add(write, marks)


def follow(
    write: Write, earlier: Source, draft: Draft, split: Callable[[str], Iterable[Piece]]
) -> None:
    """The sentences that were erased from a file stay out of it under its new name."""
    key = write.actor.id_key
    if liftable(write.actor, earlier.name).exists():
        texts = {_sentence(key, earlier, piece.text): piece.text for piece in split(draft.content)}
        erased = _found(write.actor, texts)
        _add(write, {_sentence(key, draft, texts[mark]): draft.source_id for mark in erased})


def reserve(write: Write, episode_ids: Collection[str]) -> None:
    """The ids of facts that outlive their episode are made from its id, so that stays taken."""
    _add(write, {ids.number(write.actor.id_key, public_id): None for public_id in episode_ids})


def reserved(reader: Principal, episode_ids: Collection[str]) -> list[str]:
    marks = {ids.number(reader.id_key, public_id): public_id for public_id in episode_ids}
    return [marks[mark] for mark in _found(reader, marks)]


def liftable(reader: Principal, source_id: str | None = None) -> QuerySet[Tombstone]:
    every = Tombstone.objects.filter(tenant_id=reader.tenant_id, source__isnull=False)
    return every.filter(source=ids.number(reader.id_key, source_id)) if source_id else every


def lift(write: Write, source_id: str | None) -> int:
    """Call after `erasure.begin`. Returns how many there were."""
    return liftable(write.actor, source_id).delete()[0]


def lift_for(write: Write, drafts: Sequence[Draft]) -> int:
    """As `lift`, of whatever bars these, under whichever name it was erased."""
    key = write.actor.id_key
    marks = [mark for draft in drafts for mark in _bars(write.actor, draft)]
    files = [ids.number(key, draft.source_id) for draft in drafts if draft.is_file]
    return liftable(write.actor).filter(Q(mark__in=marks) | Q(source__in=files)).delete()[0]


def barred(reader: Principal, drafts: Sequence[Draft]) -> list[bool]:
    """Whether each draft, or its whole source, was erased."""
    marks = [_bars(reader, draft) for draft in drafts]
    found = _found(reader, [mark for own in marks for mark in own])
    return [not found.isdisjoint(own) for own in marks]


def barred_pieces(reader: Principal, draft: Draft, pieces: Iterable[Piece]) -> list[Piece]:
    sentence = partial(_sentence, reader.id_key, draft)
    marks = [
        (piece, {sentence(piece.text), sentence(piece.text, reader.author)}) for piece in pieces
    ]
    found = _found(reader, [mark for _, own in marks for mark in own])
    return [piece for piece, own in marks if own & found]


def _bars(reader: Principal, draft: Draft) -> list[int]:
    key, origin = reader.id_key, _origin(draft)
    return [_whole(key, origin), _whole(key, origin, reader.author), _text(key, origin, draft)]


def _sender(reader: Principal, episode: Episode) -> list[str]:
    return [episode.author] if episode.is_file and is_personal(reader, episode.source) else []


def _origin(of: Source | Draft) -> Origin:
    return of.project, of.tags, of.thread, of.name if isinstance(of, Source) else of.source_id


def _whole(key: bytes, origin: Origin, *sender: str) -> int:
    return ids.number(key, "source", origin, *sender)


def _text(key: bytes, origin: Origin, said: Episode | Draft) -> int:
    """A file is known under any name. A turn's "yes" bars no other turn's."""
    place = origin[:2] if said.is_file else (*origin, said.speaker)
    return ids.number(key, "text", place, said.content)


def _sentence(key: bytes, of: Source | Draft, text: str, *sender: str) -> int:
    """An entry is named after its words, so an erased sentence is barred from its whole page."""
    if (of.type if isinstance(of, Source) else of.source_type) == VAULT:
        return ids.number(key, "sentence", _origin(of)[:3], text.rstrip(".!"))
    return ids.number(key, "sentence", _origin(of), text, *sender)


def _found(reader: Principal, marks: Collection[int]) -> set[int]:
    found = Tombstone.objects.filter(tenant_id=reader.tenant_id, mark__in=marks)
    return set(found.values_list("mark", flat=True))


def _add(write: Write, source_by_mark: Mapping[int, str | None]) -> None:
    key, known = write.actor.id_key, _found(write.actor, source_by_mark)
    write.add(
        [
            Tombstone(mark=mark, source=None if name is None else ids.number(key, name))
            for mark, name in source_by_mark.items()
            if mark not in known
        ]
    )
