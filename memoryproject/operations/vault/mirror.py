"""Keeps a page's sources equal to its entries: what is new, what was edited and what has gone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import chain, count
from pathlib import Path

from django.db.models import Exists, OuterRef, QuerySet
from rapidfuzz import fuzz

from accounts.principal import Principal, Trust
from extraction.files.markdown import unstruck
from extraction.files.vault_folder import Page, day_of
from extraction.notes import Entry, entries_of
from extraction.segmentation import split
from memory import duplicates, ids
from memory.clock import writing
from memory.erasure import tombstones
from memory.erasure.wording import blanked
from memory.models import Episode
from memory.sources import removals
from memory.sources.drafts import Draft
from memory.sources.episodes import Stored
from memoryproject.operations.imports.erased import unerased
from memoryproject.operations.write.storing import store_drafts

SOURCE_TYPE = tombstones.VAULT
ALIKE = 60  # out of 100: a new entry this much like one that has gone is an edit of it
MAX_COMPARED = 200


@dataclass(frozen=True)
class Vault:
    """Without a folder, its pages exist only as the entries that are stored."""

    actor: Principal
    project: str
    root: Path | None

    def thread_of(self, path: str) -> str:
        """A page is a thread, so that a later entry of the same minute corrects an earlier."""
        return str(self.root / path) if self.root else path

    def path_of(self, thread: str) -> str:
        return thread.removeprefix(f"{self.root}/") if self.root else thread

    def revisions(self, path: str | None = None) -> QuerySet[Episode]:
        """Every revision of every entry that it has had."""
        own = vault_episodes(self.actor).filter(source__project=self.project)
        if path:
            return own.filter(source__thread=self.thread_of(path))
        if self.root:
            return own.filter(source__thread__startswith=f"{self.root}/")
        return own.exclude(source__thread__startswith="/")

    def held(self, path: str | None = None) -> QuerySet[Episode]:
        """The latest revision of each entry that it has now, in the order of their arrival."""
        later = Episode.objects.filter(source=OuterRef("source"), revision__gt=OuterRef("revision"))
        current = self.revisions(path).filter(~Exists(later), ~removals.is_removed())
        return current.select_related("source").order_by("source_id")


def vault_episodes(reader: Principal) -> QuerySet[Episode]:
    """Only a vault stores files at an agent's trust, so `ingest` cannot pass for one."""
    own = {"source__type": SOURCE_TYPE, "source__trust": Trust.AGENT, "is_file": True}
    return Episode.objects.filter(reader.readable("source"), **own)


def mirror(vault: Vault, path: str, page: Page, *, is_appended: bool = False) -> list[Stored]:
    """Call while holding the tenant's clock, so that the page is not read twice at once.

    What `erase` removed is not read in again, unless it is the entry that has just been appended.
    """
    held: dict[tuple[str, str], list[Episode]] = defaultdict(list)
    for episode in vault.held(path):
        held[stamp_of(episode), episode.content].append(episode)
    entries = entries_of(page.text, day_of(path))
    if vault.root:  # Without a file, the entries are the only copy of what was struck out.
        left = [replace(entry, content=unstruck(entry.content)) for entry in entries]
        entries = [entry for entry in left if _below_headings(entry.content).strip()]
        is_appended = is_appended and entries[-1:] == left[-1:]
    written = [(entry, draft_of(vault, path, entry, page.modified)) for entry in entries]
    fresh = _not_held(written, held)
    older = len(fresh) - is_appended
    # An entry that has lost a sentence to `erase` is held without it, so it is compared so too.
    remains = without_erased(vault, [draft for _, draft in fresh[:older]])
    kept = [(entry, left) for (entry, _), left in zip(fresh, remains, strict=False) if left]
    fresh = _not_held(kept, held) + fresh[older:]
    gone = [episode for twins in held.values() for episode in twins]
    taken = set(vault.revisions(path).values_list("source__name", flat=True)) if fresh else set()
    for entry, draft in fresh:
        if earlier := _edited(entry, draft, gone):
            gone.remove(earlier)
            draft.source_id, draft.t_ref = earlier.source.name, None
        else:
            draft.source_id = next(
                name for name in _names(vault, entry, draft) if name not in taken
            )
            taken.add(draft.source_id)
    drafts = [draft for _, draft in fresh]
    older = len(drafts) - is_appended
    drafts[:older] = unerased(vault.actor, drafts[:older])
    stored = store_drafts(vault.actor, drafts) if drafts else []
    if gone or any(outcome.episode.revision > 1 for outcome in stored):
        with writing(vault.actor) as write:
            removals.remove(write, gone, at=write.stamp, reason=f"No longer in {path}.")
            duplicates.unfold_from_removed(write, vault.revisions(path))
    return stored


def without_erased(vault: Vault, drafts: Sequence[Draft]) -> list[Draft | None]:
    """Drafts of one page, less the sentences that were erased from it. None if nothing is left."""
    if not (drafts and tombstones.liftable(vault.actor).exists()):
        return list(drafts)
    pieces = [split(draft.content) for draft in drafts]
    barred = set(tombstones.barred_pieces(vault.actor, drafts[0], chain.from_iterable(pieces)))
    remains: list[Draft | None] = []
    for draft, own in zip(drafts, pieces, strict=True):
        spans = [(piece.start, piece.end) for piece in own if piece in barred]
        is_left = len(spans) < len(own)
        remains.append(replace(draft, content=blanked(draft.content, spans)) if is_left else None)
    return remains


def draft_of(vault: Vault, path: str, entry: Entry, modified: datetime) -> Draft:
    return Draft(
        content=entry.content,
        source_type=SOURCE_TYPE,
        project=vault.project,
        thread=vault.thread_of(path),
        t_ref=_written_at(vault, entry, modified),
        is_file=True,
        trust_at_most=Trust.AGENT,
        locators=[(0, entry.stamp)] if entry.stamp else [],
    )


def stamp_of(episode: Episode) -> str:
    return episode.locators[0][1] if episode.locators else ""


def _not_held(
    written: list[tuple[Entry, Draft]], held: dict[tuple[str, str], list[Episode]]
) -> list[tuple[Entry, Draft]]:
    """The others are struck off `held`."""
    fresh = []
    for entry, draft in written:
        if twins := held.get((entry.stamp, draft.content)):
            twins.pop(0)
        else:
            fresh.append((entry, draft))
    return fresh


def _written_at(vault: Vault, entry: Entry, modified: datetime) -> datetime:
    """The file's own time is the more exact, if it lies in the minute or the day that is stated.

    Nothing is written in the future: that comes of a clock, or a zone, that is ahead of ours.
    """
    now = datetime.now(vault.actor.zone)
    if entry.day:
        start = datetime.combine(entry.day, entry.clock or time(), vault.actor.zone)
        length = timedelta(minutes=1) if entry.clock else timedelta(days=1)
        if not start <= modified < start + length:
            return min(start, now)
    return min(modified, now)


def _edited(entry: Entry, draft: Draft, gone: list[Episode]) -> Episode | None:
    """The entry that this one took the place of, under the same date and time."""
    rivals = [episode for episode in gone if stamp_of(episode) == entry.stamp][:MAX_COMPARED]

    def likeness(episode: Episode) -> float:
        return fuzz.ratio(_ending(episode.content), _ending(draft.content))

    body = _below_headings(draft.content)
    if retitled := [episode for episode in rivals if _below_headings(episode.content) == body]:
        return max(retitled, key=likeness)
    best = max(rivals, key=likeness, default=None)
    return best if best and (entry.clock or likeness(best) >= ALIKE) else None


def _below_headings(content: str) -> str:
    return re.sub(r"\A(?:#+ .*\n\n)+", "", content)


def _ending(content: str) -> str:
    """Without the spaces that stand for what was erased."""
    return " ".join(content[-2000:].split())


def _names(vault: Vault, entry: Entry, draft: Draft) -> Iterable[str]:
    for attempt in count():
        mark = ids.digest(vault.actor.id_key, entry.stamp, draft.content, attempt)[:8]
        yield f"{draft.thread}#{mark}"
