"""Erasing the entries that hold some words, from their pages and from every revision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.files import vault_folder
from extraction.notes import entries_of, without
from memory.clock import writing
from memory.models import Fact, Source
from memory.redaction import redact
from memoryproject.operations.erasure.erase import erase_sources
from memoryproject.operations.vault import pages
from memoryproject.operations.vault.mirror import SOURCE_TYPE, Vault, mirror
from memoryproject.operations.vault.notes import look_around
from retrieval.index import postings
from retrieval.index.indexing import text_of
from retrieval.index.terms import stems_of, terms_of
from retrieval.models import Passage

NEAREST = 5
MAX_NAMED = 100
TERMS_LOOKED_UP = 6


@dataclass(frozen=True)
class Forgetting:
    entries: list[tuple[str, str]]  # each one's page, and its text
    nearest: list[str]  # if no entry matched: related ones, to take other words from
    elsewhere: list[str]  # facts that hold the words, and are not this vault's to erase
    has_more_elsewhere: bool


def forget(actor: Principal, query: str, *, path: str | None, confirmed: bool) -> Forgetting:
    """An entry matches if it has every word of the query, in any form.

    That is no ranking, so what is erased is what the preview showed, and a retry erases no more.
    """
    vault, query = pages.open_vault(actor), redact(query)
    path, words = path and vault_folder.page_path(path), stems_of(query)
    with tenant_scope(actor.tenant_id):
        revisions = vault.revisions(path).order_by("pk")
        rows = revisions.values_list("source_id", "source__thread", "content")
        matches = {pk: (vault.path_of(at), text) for pk, at, text in rows if _holds(words, text)}
    written = [found for found in _in_pages(vault, words) if path in (None, found[0])]
    entries = [*matches.values(), *(found for found in written if found not in matches.values())]
    if confirmed and entries:
        _erase(vault, words, list(matches), sorted({page for page, _ in entries}))
    # The log would keep the very words that are to be forgotten.
    hits = [] if entries else look_around(vault, query, NEAREST, is_logged=False).hits
    with tenant_scope(actor.tenant_id):
        elsewhere = list(islice(_elsewhere(vault, query), MAX_NAMED + 1))
    return Forgetting(
        entries=entries,
        nearest=[hit.content for hit in hits if hit.best.source_type == SOURCE_TYPE],
        elsewhere=elsewhere[:MAX_NAMED],
        has_more_elsewhere=len(elsewhere) > MAX_NAMED,
    )


def _erase(vault: Vault, words: set[str], sources: list[int], paths: list[str]) -> None:
    """One transaction, with the files written last, so that any refusal leaves all as it was."""
    with writing(vault.actor):
        erase_sources(vault.actor, Source.objects.filter(pk__in=sources))
        if vault.root is None:
            return
        shortened = {}
        for path, page in pages.readable(vault, paths):
            text = _without(words, path, page.text)
            if text != page.text:
                page = shortened[path] = replace(page, text=text)
            # An entry that held the words only before an edit has gone with its history.
            mirror(vault, path, page)
        vault_folder.write(vault.root, shortened)


def _in_pages(vault: Vault, words: set[str]) -> Iterator[tuple[str, str]]:
    """A page may still hold an entry that `erase` has taken out of the store."""
    for path, page in pages.readable(vault, pages.paths(vault)):
        texts = (
            redact(entry.content) for entry in entries_of(page.text, vault_folder.day_of(path))
        )
        yield from ((path, text) for text in texts if _holds(words, text))


def _elsewhere(vault: Vault, query: str) -> Iterator[str]:
    """Of each passage with the words, the facts that have the most of them. Another vault's too."""
    if not (words := stems_of(query)):
        return
    passages = Passage.objects.filter(vault.actor.readable("episode__source"))
    terms = sorted(words.intersection(terms_of(query)), key=len)[-TERMS_LOOKED_UP:]
    if holders := [postings.holding(vault.actor.tenant_id, term) for term in terms]:
        passages = passages.filter(pk__in=set.intersection(*holders))
    others = passages.exclude(episode__in=vault.revisions()).order_by("pk")
    for speaker, pks in others.values_list("speaker", "fact_ids"):
        facts = list(Fact.objects.filter(pk__in=pks).order_by("pk"))
        if facts and _holds(words, text_of(speaker, facts)):
            shared = {fact.public_id: len(words & stems_of(fact.text)) for fact in facts}
            yield from (fact for fact, count in shared.items() if count == max(shared.values()))


def _holds(words: set[str], text: str) -> bool:
    return bool(words) and words <= stems_of(text)


def _without(words: set[str], path: str, page: str) -> str:
    entries = entries_of(page, vault_folder.day_of(path))
    unwanted = [entry for entry in entries if _holds(words, redact(entry.content))]
    return without(page, entries, unwanted) if unwanted else page
