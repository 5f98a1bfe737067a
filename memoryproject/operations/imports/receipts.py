"""Remembers what the last import of a file stored, so that the next one adds only the rest.

The rule for repeats cannot do this alone. It compares with a source's latest revision, so a file
that takes a source from A to B would take it back to A and on to B each time it was imported.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from accounts.principal import Principal
from memory import ids
from memory.clock import Write, writing
from memory.sources import receipts
from memory.sources.drafts import Draft
from memory.sources.episodes import Stored
from memoryproject.operations.write.repeats import Repeats
from memoryproject.operations.write.storing import require_room, store_drafts


@dataclass(frozen=True)
class Receipts:
    """One import of one file."""

    actor: Principal
    source_id: str
    began: datetime = field(default_factory=lambda: datetime.now(UTC))

    def store(self, drafts: Sequence[Draft], repeats: Repeats) -> tuple[list[Stored], list[int]]:
        """What was stored now, and the ids of the episodes that an earlier import stored."""
        with writing(self.actor) as write:
            fresh, earlier = self._sort_out(write, drafts)
        stored: list[Stored] = []
        for run in repeats.runs(fresh):
            if self.actor.plan_id and run.stop and not run.start:
                require_room(self.actor, fresh)  # So that a refusal leaves none of them stored.
            # Under the tenant's clock, so that episodes and their receipts are committed together.
            with writing(self.actor) as write:
                new, met = self._sort_out(write, fresh[run])  # Another import may have got there.
                outcomes = store_drafts(
                    self.actor, new, wake=repeats.is_request, repeats_are_news=repeats.gave_up
                )
                episodes = (outcome.episode for outcome in outcomes)
                entries = zip(map(self._entry, new), episodes, strict=True)
                receipts.add(write, self._file, entries, self.began)
            stored, earlier = stored + outcomes, earlier + met
        return stored, earlier

    def forget_the_rest(self) -> None:
        """An entry that has left the file is news again if it comes back."""
        with writing(self.actor) as write:
            receipts.delete_unseen(write, self._file, self.began)

    def _sort_out(self, write: Write, drafts: Sequence[Draft]) -> tuple[list[Draft], list[int]]:
        """The drafts that have no receipt, and the episodes of those that have one."""
        entries = [self._entry(draft) for draft in drafts]
        known = receipts.of_file(self.actor.tenant_id, self._file).filter(entry__in=entries)
        spare = defaultdict(list)
        for receipt in known.exclude(seen_at=self.began):
            spare[receipt.entry].append(receipt)
        met, fresh = [], []
        for entry, draft in zip(entries, drafts, strict=True):
            if spare[entry]:
                met.append(spare[entry].pop())
            else:
                fresh.append(draft)
        receipts.mark_seen(write, met, self.began)
        return fresh, [receipt.episode_id for receipt in met]

    @property
    def _file(self) -> int:
        """Callers have receipts of their own, so that none can learn of another's or end them."""
        actor = self.actor
        caller = (actor.author, actor.trust, actor.default_project, actor.limits)
        return ids.number(actor.id_key, "file", self.source_id, caller)

    def _entry(self, draft: Draft) -> int:
        fields = {name: v for name, v in vars(draft).items() if v or name != "metadata"}
        del fields["file"]  # It is the same for all of a file's entries.
        return ids.number(self.actor.id_key, "entry", fields)
