"""Stores a file's episodes a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from accounts import timeouts
from accounts.errors import Forbidden, Invalid, TooLarge
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.files.sandbox import Sandbox
from memory.batches import weighed_batches
from memory.clock import writing
from memory.models import Episode
from memory.redaction import redact
from memory.sources import moves
from memory.sources.drafts import Draft
from memory.sources.episodes import Stored
from memoryproject.operations.imports.contents import Unrelated, drafts_of
from memoryproject.operations.imports.erased import without_erased
from memoryproject.operations.imports.files import File, Tally
from memoryproject.operations.imports.moved import Moved
from memoryproject.operations.imports.receipts import Receipts
from memoryproject.operations.write.repeats import WARNING, Repeats
from memoryproject.operations.write.storing import store_drafts

EPISODES_PER_BATCH = 256
CHARACTERS_PER_BATCH = 500_000
LONGEST_PLACE = 2500  # The two share an index entry.
# These are the file's fault. Any other failure, such as a lost database, would meet the next too.
FAULTS = (Forbidden, Invalid, TooLarge)
NAMESAKE = (
    "It has little in common with the earlier file of that name, so both are kept. "
    "To replace a file whatever it says, upload each version with the same source_id."
)


@dataclass
class Importer:
    actor: Principal
    sandbox: Sandbox
    # Hears the ids of each batch's episodes. Without it, processing is left to a worker.
    process: Callable[[list[int]], None] | None = None
    tally: Tally = field(default_factory=Tally)
    moved: Moved | None = None  # for files on this machine

    @timeouts.unhurried()
    def add(self, file: File) -> None:
        """Raises one of `FAULTS` if the file as a whole cannot be imported."""
        receipts, has_entries = Receipts(self.actor, file.source_id), False
        totals, repeats = self.tally.totals, Repeats(self.actor, is_request=self.process is None)
        try:
            # Under a plan a file is one batch, so that a refusal leaves none of it stored.
            for batch in _batches(self._drafts(file), whole=bool(self.actor.plan_id)):
                origins = self.moved.origins(batch) if self.moved else {}
                if not (batch := without_erased(self.actor, batch, file, self.tally)):
                    continue
                if batch[0].is_file:
                    stored, earlier = self._store_documents(batch, origins), list[int]()
                else:
                    stored, earlier = receipts.store(batch, repeats)
                    has_entries = True
                self._count(file, batch, stored)
                # Duplicates too: an import that was killed may have left their processing undone.
                episode_ids = earlier + [outcome.episode.pk for outcome in stored]
                # A fact whose heading was edited belongs to the revision that first said it.
                older = {fact.episode_id for outcome in stored for fact in outcome.new_facts}
                episode_ids += older.difference(episode_ids)
                del stored, batch  # A large document's facts need not be held meanwhile.
                if self.process:
                    self.process(episode_ids)
        except Unrelated:
            if not file.is_incidental:
                raise
            totals["skipped"] += 1
            return
        if repeats.gave_up:
            self.tally.warn(file.name, WARNING)
        if has_entries:
            receipts.forget_the_rest()
        totals["files"] += 1

    def _store_documents(self, batch: list[Draft], origins: dict[str, Episode]) -> list[Stored]:
        store = partial(store_drafts, self.actor, batch, wake=self.process is None)
        if not origins:
            return store()
        with tenant_scope(self.actor.tenant_id):  # One transaction, so that a kill leaves no twins.
            stored = store()
            with writing(self.actor) as write:
                for draft, outcome in zip(batch, stored, strict=True):
                    if earlier := origins.get(draft.source_id):
                        outcome.ended += moves.hand_over(write, earlier, outcome.episode)
        return stored

    def _count(self, file: File, batch: list[Draft], stored: list[Stored]) -> None:
        totals, new = self.tally.totals, sum(outcome.is_new for outcome in stored)
        totals["episodes"] += new
        totals["duplicates"] += len(batch) - new
        totals["facts"] += sum(len(outcome.new_facts) for outcome in stored)
        totals["ended"] += sum(outcome.ended for outcome in stored)
        if any(outcome.has_namesake for outcome in stored):
            self.tally.warn(file.name, NAMESAKE)

    def _drafts(self, file: File) -> Iterator[Draft]:
        name = redact(file.source_id)
        for draft in drafts_of(self.actor, file, self.sandbox, self.tally):
            draft.tags, draft.file = sorted({*draft.tags, *file.tags}), name
            if len((draft.project + name).encode()) > LONGEST_PLACE:
                raise TooLarge(f"Its name and project are longer than {LONGEST_PLACE:,} bytes.")
            yield draft


def _batches(drafts: Iterable[Draft], *, whole: bool) -> Iterator[list[Draft]]:
    if whole:
        return iter([list(drafts)])
    return weighed_batches(
        drafts, EPISODES_PER_BATCH, weigh=lambda one: len(one.content), full_at=CHARACTERS_PER_BATCH
    )
