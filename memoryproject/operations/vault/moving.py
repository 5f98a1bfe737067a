"""A vault whose folder was moved takes over from what was read at its old place."""

import os
from collections import defaultdict

from memory.clock import writing
from memory.models import Episode
from memory.sources import moves, removals
from memoryproject.operations.vault.mirror import Vault, vault_episodes

SHARED = 0.5  # of a page's entries


def take_over(vault: Vault) -> None:
    """Call once its pages are mirrored. A page is known by its entries."""
    with writing(vault.actor) as write:
        others = vault_episodes(vault.actor).filter(
            ~removals.is_removed(), source__project=vault.project, source__thread__startswith="/"
        )
        others = moves.in_place(others.exclude(source__thread__startswith=f"{vault.root}/"))
        pages: dict[str, list[Episode]] = defaultdict(list)
        for entry in others.select_related("source").defer("content"):
            pages[entry.source.thread].append(entry)
        # An entry that is missing from a folder that is still there is for that vault to end.
        gone = [entries for path, entries in pages.items() if not _has_folder(path)]
        here = {entry.digest: entry for entry in vault.held()} if gone else {}
        for entries in gone:
            dropped = [entry for entry in entries if entry.digest not in here]
            if len(dropped) <= len(entries) * (1 - SHARED):
                for entry in entries:
                    if entry.digest in here:
                        moves.hand_over(write, entry, here[entry.digest])
                removals.remove(write, dropped, at=write.stamp, reason="No longer in its page.")


def _has_folder(page: str) -> bool:
    return os.path.isdir(page.rpartition("/")[0])  # noqa: PTH112
