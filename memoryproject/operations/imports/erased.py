"""Keeps what was erased out of an import."""

from collections.abc import Sequence
from dataclasses import replace

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.segmentation import split
from memory.erasure import tombstones
from memory.erasure.wording import blanked
from memory.sources.drafts import Draft
from memoryproject.operations.erasure.tombstones import lift_for
from memoryproject.operations.imports.files import File, Tally

WARNING = "What was erased earlier is left out; `lift-tombstones` lets it in again."


def without_erased(
    actor: Principal, drafts: Sequence[Draft], file: File, tally: Tally
) -> list[Draft]:
    if (kept := unerased(actor, drafts)) == list(drafts):
        return kept
    if file.lifts_tombstones:
        lift_for(actor, drafts)
        return list(drafts)
    tally.warn(file.name, WARNING)
    return kept


def unerased(actor: Principal, drafts: Sequence[Draft]) -> list[Draft]:
    with tenant_scope(actor.tenant_id):
        if not tombstones.liftable(actor).exists():
            return list(drafts)
        verdicts = zip(drafts, tombstones.barred(actor, drafts), strict=True)
        remains = [_remains(actor, draft) for draft, is_barred in verdicts if not is_barred]
    return [draft for draft in remains if draft]


def _remains(actor: Principal, draft: Draft) -> Draft | None:
    """A file that has changed comes in without the sentences that were erased from it."""
    if not (draft.is_file and tombstones.liftable(actor, draft.source_id).exists()):
        return draft
    pieces = split(draft.content)
    barred = tombstones.barred_pieces(actor, draft, pieces)
    if len(barred) == len(pieces):
        return None
    return replace(draft, content=blanked(draft.content, [(p.start, p.end) for p in barred]))
