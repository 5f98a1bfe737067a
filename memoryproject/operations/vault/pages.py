"""Opening a caller's vault, and reading and changing its pages, with a folder or without."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from accounts.errors import Invalid, TooLarge
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import LOCAL, slug_of
from extraction.files import vault_folder
from extraction.files.vault_folder import Page, Sample
from memory.clock import writing
from memory.sources.episodes import Stored
from memoryproject.operations.vault.mirror import Vault, mirror, stamp_of, vault_episodes
from memoryproject.operations.vault.moving import take_over
from memoryproject.operations.write.repositories import home_project

logger = logging.getLogger(__name__)

# By tenant and folder: its files as this process last read them.
_read: dict[tuple[int, Path], dict[str, Sample]] = {}


def open_vault(caller: Principal) -> Vault:
    """Takes in whatever has been edited since the last look."""
    vault = vault_of(caller)
    refresh(vault)
    return vault


def vault_of(caller: Principal) -> Vault:
    """A folder stays in the project that it was first read into, so it is never stored twice."""
    if (root := _folder_of(caller)) is None:
        return Vault(caller, home_project(caller), None)
    with tenant_scope(caller.tenant_id):
        earlier = vault_episodes(caller).filter(source__thread__startswith=f"{root}/")
        projects = earlier.values_list("source__project", flat=True)[:1]
        return Vault(caller, next(iter(projects), caller.default_project), root)


def refresh(vault: Vault) -> None:
    """A folder that is missing altogether may only be unmounted, so nothing in it has ended."""
    if vault.root is None or vault.actor.read_only or not vault.root.is_dir():
        return
    key, present = (vault.actor.tenant_id, vault.root), vault_folder.samples(vault.root)
    before = _read.get(key, {})
    if present == before and key in _read:
        return
    changed = [path for path, sample in present.items() if sample != before.get(path)]
    for path in [*changed, *(set(_stored_paths(vault)) - set(present))]:
        try:
            with writing(vault.actor):
                mirror(vault, path, vault_folder.read(vault.root, path) or Page("", timezone.now()))
        except (Invalid, TooLarge) as fault:
            logger.warning("Vault: %s is passed over. %s", path, fault)
    if key not in _read:
        take_over(vault)
    _read[key] = present


def is_unread(vault: Vault) -> bool:
    """Whether its folder has pages, and nothing of them has been taken in."""
    with tenant_scope(vault.actor.tenant_id):
        return bool(
            vault.root and not vault.revisions().exists() and vault_folder.samples(vault.root)
        )


def paths(vault: Vault) -> list[str]:
    return list(vault_folder.samples(vault.root)) if vault.root else _stored_paths(vault)


def read(vault: Vault, path: str) -> Page | None:
    if vault.root:
        return vault_folder.read(vault.root, path)
    with tenant_scope(vault.actor.tenant_id):
        entries = list(vault.held(path))
    if not entries:
        return None
    day = vault_folder.day_of(path)
    parts = (
        f"## {stamp_of(entry).removeprefix(f'{day} ')}\n\n{entry.content}" for entry in entries
    )
    return Page("\n\n".join([title_of(path), *parts]) + "\n", entries[-1].t_ref)


def readable(vault: Vault, wanted: list[str]) -> Iterator[tuple[str, Page]]:
    """Passes over those that are too large, or are not text."""
    for path in wanted:
        with suppress(Invalid, TooLarge):
            if page := read(vault, path):
                yield path, page


def change(
    vault: Vault, path: str, edit: Callable[[str], str], *, appends: bool = False
) -> list[Stored]:
    """The file is written last, so that a refusal by the store leaves it as it was."""
    with writing(vault.actor) as write:
        if (page := read(vault, path)) and vault.root:
            mirror(vault, path, page)  # So that what a person wrote keeps the file's own time.
        page = page or Page("", write.stamp)
        text = edit(page.text if page.text.strip() else title_of(path))
        if text == page.text:
            return []
        vault_folder.require_small(path, len(text.encode()))
        page = replace(page, text=text, modified=timezone.now())
        stored = mirror(vault, path, page, is_appended=appends)
        if vault.root:
            vault_folder.write(vault.root, {path: page})
    return stored


def title_of(path: str) -> str:
    return f"# {vault_folder.day_of(path) or 'Memory'}"


def _stored_paths(vault: Vault) -> list[str]:
    with tenant_scope(vault.actor.tenant_id):
        threads = vault.held().order_by().values_list("source__thread", flat=True).distinct()
        return sorted(map(vault.path_of, threads))


def _folder_of(caller: Principal) -> Path | None:
    """For whoever has this machine: a local caller, or a key to all of `up`'s local tenant."""
    if caller.user_id:  # The folder is its owner's own memory.
        return None
    slug = slug_of(caller)
    if caller.projects is not None or not (
        caller.is_local or (settings.EMBEDDED and slug == LOCAL)
    ):
        return None
    if settings.VAULT:
        return Path(settings.VAULT).expanduser().resolve()
    nearby = Path(".memory")
    if caller.is_local and nearby.is_dir() and not nearby.is_symlink():
        return nearby.resolve()
    kept: Path = settings.DATA_DIR / "vaults" / slug
    return kept
