"""Storing, finding and reading notes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

from accounts.errors import NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.files import vault_folder
from extraction.notes import entries_of, with_entry
from memory.redaction import redact
from memoryproject.operations.recall import finding
from memoryproject.operations.recall.tenant_state import state_of
from memoryproject.operations.vault import pages
from memoryproject.operations.vault.mirror import SOURCE_TYPE, Vault
from retrieval.index.indexing import runs_of
from retrieval.models import Passage
from retrieval.ranking.evidence import Evidence
from retrieval.ranking.hits import Hit

DEEPEST_SEARCH = 100
LONGEST_READING = 100_000  # characters


@dataclass(frozen=True)
class Noted:
    path: str
    passages: int  # none if it was a repeat


@dataclass(frozen=True)
class Found:
    score: float
    place: str  # a page, or the source of what was stored some other way
    status: str
    said_at: datetime
    text: str


@dataclass(frozen=True)
class Reading:
    text: str
    is_cut: bool
    paths: list[str]


@dataclass(frozen=True)
class Survey:
    entries: int
    passages: int
    paths: list[str]
    pending: int
    root: Path | None
    model: str


def store(actor: Principal, content: str, *, long_term: bool) -> Noted:
    """Appends an entry. A repeat of the page's last, in its minute or the next, is a retry."""
    vault, now = pages.open_vault(actor), datetime.now(actor.zone)
    path = vault_folder.LONG_TERM if long_term else vault_folder.daily_path(now.date())
    heading = now.strftime("%Y-%m-%d %H:%M" if long_term else "%H:%M")
    content = re.sub(r"\r\n?", "\n", redact(content)).strip()

    minute_ago = (now.astimezone(UTC) - timedelta(minutes=1)).astimezone(actor.zone)
    just_now = {moment.strftime("%Y-%m-%d %H:%M") for moment in (minute_ago, now)}

    def append(page: str) -> str:
        longer = with_entry(page, heading, content)
        last = entries_of(longer, vault_folder.day_of(path))[-2:]
        is_repeat = len(last) == 2 and last[0].content == last[1].content
        return page if is_repeat and last[0].stamp in just_now else longer

    stored = pages.change(vault, path, append, appends=True)
    facts = [fact for entry in stored for fact in entry.new_facts]
    return Noted(path, len(list(runs_of(facts))))


def search(
    reader: Principal, query: str, *, limit: int, least_score: float | None
) -> tuple[list[Found], Evidence]:
    """Searches all of memory, not only the vault."""
    vault = pages.open_vault(reader)
    found = look_around(vault, query, min(limit, DEEPEST_SEARCH))
    hits = [hit for hit in found.hits if hit.relevance >= (least_score or 0)]
    finding.mark_recalled(reader, hits)
    return [_found(vault, hit) for hit in hits], found.evidence if hits else "none"


def look_around(vault: Vault, query: str, limit: int, *, is_logged: bool = True) -> finding.Finding:
    project = vault.project if vault.actor.default_project else ""
    return finding.find(vault.actor, query, limit, project=project, is_logged=is_logged)


def excerpt(reader: Principal, given: str, *, first: int, lines: int) -> Reading:
    """Lines of a page, counted from 1."""
    path = vault_folder.page_path(given)
    if (page := pages.read(pages.open_vault(reader), path)) is None:
        raise NotFound(f"path: there is no {path}.", guidance="`memory_status` lists the pages.")
    whole = redact(page.text).rstrip("\n").split("\n")
    text = "\n".join(whole[first - 1 : first - 1 + lines])
    is_cut = first - 1 + lines < len(whole) or len(text) > LONGEST_READING
    return Reading(text[:LONGEST_READING], is_cut, [path])


def recent(reader: Principal, days: int) -> Reading:
    """MEMORY.md, then the pages of the last days, today's first."""
    vault, today = pages.open_vault(reader), datetime.now(reader.zone).date()
    present = pages.paths(vault)
    daily = [
        path for path in present if (day := vault_folder.day_of(path)) and (today - day).days < days
    ]
    text, included = "", []
    wanted = [*{vault_folder.LONG_TERM}.intersection(present), *reversed(daily)]
    for path, page in pages.readable(vault, wanted):
        text += f"<!-- {path} -->\n{redact(page.text).strip()}\n\n"
        included.append(path)
        if len(text) > LONGEST_READING:
            break
    return Reading(text[:LONGEST_READING].rstrip(), len(text) > LONGEST_READING, included)


def survey(reader: Principal) -> Survey:
    vault = pages.open_vault(reader)
    with tenant_scope(reader.tenant_id):
        held = vault.held()
        return Survey(
            entries=held.count(),
            passages=Passage.objects.filter(episode__source__in=held.values("source")).count(),
            paths=pages.paths(vault),
            pending=state_of(reader).pending,
            root=vault.root if reader.is_local else None,
            model=settings.EMBEDDINGS_MODEL if settings.EMBEDDINGS_ENABLED else "",
        )


def _found(vault: Vault, hit: Hit) -> Found:
    fact = hit.best
    place = vault.path_of(fact.thread) if fact.source_type == SOURCE_TYPE else fact.source_id
    said_at = fact.t_ref.astimezone(vault.actor.zone)
    return Found(hit.relevance, place, hit.status, said_at, hit.content)
