"""Lifts the facts that will last from the daily pages to MEMORY.md."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.db.models import Exists, OuterRef
from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.dedup_key import dedup_key
from extraction.files import vault_folder
from extraction.notes import with_item
from extraction.segmentation import split
from memory.batches import batches
from memory.claims.statements import Stance
from memory.models import Claim, FactType, Form
from memory.redaction import redact
from memory.sources.drafts import Draft
from memoryproject.operations.browse import catalogue
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.lifecycle import chat
from memoryproject.operations.lifecycle.preparing import TidyArguments, catch_up, prepared_vault
from memoryproject.operations.vault import pages
from memoryproject.operations.vault.mirror import SOURCE_TYPE, Vault, without_erased
from memoryproject.operations.write.repositories import filters_on
from retrieval.models import Heat

SECTIONS: dict[str, str] = {
    FactType.DECISION: "Important Decisions",
    FactType.EXPERIENCE: "User Preferences",
}
OTHER_SECTION = "Facts"
# A fact's score: what it is, plus a step for each other day that says it, and one for being used.
LASTING, CLAIM, ANY_NOTE, STEP = 0.8, 0.6, 0.4, 0.2
MUCH_USED = 3  # points of heat
NOTES_PER_REQUEST = 40
SCORE = (
    "You choose what belongs in a long-term memory. Score each note from 0 (passing) to 1 (will "
    'still matter in a year). Answer with the JSON object {"scores": [...]}, in the notes\' order.'
)


class PromoteArguments(TidyArguments):
    lookback_days: int = Field(30, ge=1, le=36500, description="How many days of pages to read.")
    threshold: float = Field(0.8, ge=0, le=1, description="The least score that is promoted.")
    deep: bool = Field(False, description="Have the chat model give the scores, not the rules.")


class Lifted(TypedDict):
    fact_id: str
    content: str
    path: str
    section: str
    score: float


class Promoted(TypedDict):
    dry_run: bool
    promoted: list[Lifted]


@dataclass(frozen=True)
class _Candidate:
    fact_id: str
    text: str
    path: str
    section: str
    said_at: datetime
    score: float


@operation(writes=True)
def promote(actor: Principal, arguments: PromoteArguments) -> Reply[Promoted]:
    """Copy lasting facts from the vault's recent daily pages to MEMORY.md, with their dates."""
    if arguments.deep:
        chat.require_model()
    vault, warnings = prepared_vault(actor, arguments)
    first_day = datetime.now(actor.zone).date() - timedelta(days=arguments.lookback_days - 1)
    with tenant_scope(actor.tenant_id):
        candidates = _unerased(vault, list(_candidates(vault, first_day)))
    if arguments.deep:
        candidates = list(_scored_by_the_model(candidates))
    chosen = [candidate for candidate in candidates if candidate.score >= arguments.threshold]

    def add(page: str) -> str:
        for each in chosen:
            stamp = each.said_at.astimezone(actor.zone).strftime("%Y-%m-%d %H:%M")
            page = with_item(page, each.section, stamp, each.text)
        return page

    if chosen and not arguments.is_dry:
        pages.change(vault, vault_folder.LONG_TERM, add)
        catch_up(actor)
    lifted = [
        Lifted(fact_id=c.fact_id, content=c.text, path=c.path, section=c.section, score=c.score)
        for c in chosen
    ]
    promoted = Promoted(dry_run=arguments.is_dry, promoted=lifted)
    return reply(promoted, guidance=arguments.guidance, warnings=warnings)


def _candidates(vault: Vault, first_day: date) -> Iterator[_Candidate]:
    """Facts that still hold, oldest first. What a person took out of MEMORY.md stays out."""
    filters = filters_on(vault.actor, vault.project)
    believed = catalogue.versions(filters)
    long_term = believed.filter(fact__episode__in=vault.revisions(vault_folder.LONG_TERM))
    stored = [(dedup_key(t), by) for t, by in long_term.values_list("fact__text", "superseded_by")]
    # The page may also say what the store no longer has. What was superseded may be news again.
    promoted = set(_written(vault)) - {said for said, _ in stored}
    promoted |= {said for said, successor in stored if not successor}
    standing = believed.filter(
        fact__episode__in=vault.revisions(), fact__form=Form.SENTENCE, valid_to=None
    )
    found = standing.filter(conflicts_with=[]).annotate(
        has_claim=Exists(Claim.objects.filter(fact=OuterRef("fact"), stance=Stance.HOLDS)),
        is_used=Exists(Heat.objects.filter(fact=OuterRef("fact"), points__gte=MUCH_USED)),
    )
    days: dict[str, set[date]] = defaultdict(set)
    latest: dict[str, _Candidate] = {}
    for version in found.select_related("fact__episode__source").order_by("valid_from", "fact_id"):
        fact = version.fact
        path = vault.path_of(fact.episode.source.thread)
        text = f"{fact.heading}: {fact.text}" if fact.heading else fact.text
        day, said = vault_folder.day_of(path), dedup_key(fact.text) and dedup_key(text)
        if not day or day < first_day or not said or said in promoted:
            continue
        days[said].add(day)
        if not version.archived and version.type != FactType.PROMISE:
            worth = (
                LASTING if version.type in SECTIONS else CLAIM if version.has_claim else ANY_NOTE
            )
            section = SECTIONS.get(version.type, OTHER_SECTION)
            score = worth + STEP * version.is_used
            latest[said] = _Candidate(
                fact.public_id, text, path, section, fact.episode.t_ref, score
            )
    for said, candidate in latest.items():
        score = candidate.score + STEP * (len(days[said]) - 1)
        yield replace(candidate, score=round(min(score, 1), 2))


def _written(vault: Vault) -> Iterator[str | None]:
    """The `dedup_key` of each sentence in MEMORY.md."""
    for _, page in pages.readable(vault, [vault_folder.LONG_TERM]):
        yield from (dedup_key(piece.text) for piece in split(redact(page.text)))


def _unerased(vault: Vault, candidates: list[_Candidate]) -> list[_Candidate]:
    """What was erased from MEMORY.md would not be read in again, so it is not put there."""
    thread = vault.thread_of(vault_folder.LONG_TERM)
    drafts = [
        Draft(content=each.text, source_type=SOURCE_TYPE, project=vault.project, thread=thread)
        for each in candidates
    ]
    remains = zip(candidates, drafts, without_erased(vault, drafts), strict=True)
    return [candidate for candidate, draft, left in remains if left == draft]


def _scored_by_the_model(candidates: list[_Candidate]) -> Iterator[_Candidate]:
    for batch in batches(candidates, NOTES_PER_REQUEST):
        scores = chat.ask(SCORE, [candidate.text for candidate in batch], "scores")
        is_sound = isinstance(scores, list) and len(scores) == len(batch)
        if not (is_sound and all(isinstance(s, int | float) and 0 <= s <= 1 for s in scores)):
            raise chat.trouble("did not give each note a score from 0 to 1")
        yield from (replace(c, score=score) for c, score in zip(batch, scores, strict=True))
