"""The backup file: a ZIP of a manifest, each table in COPY's text format, and any secrets."""

import hmac
import zipfile
import zlib
from typing import IO

from django.conf import settings
from pydantic import AwareDatetime, BaseModel, ValidationError

from accounts.errors import Invalid
from memory.export import file_format
from memoryproject.datafolder.secrets import NAMES, generated_secrets
from memoryproject.settings import environment

VERSION = 1
MANIFEST, SECRETS = "memory-mcp-backup.json", "secrets.json"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


class Dumped(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    version: int = VERSION
    taken_at: AwareDatetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Dumped]
    # Keyed hashes, by which a restore can tell that it runs with other secrets.
    fingerprints: dict[str, str]


def member(table: str) -> str:
    return f"tables/{table}.tsv"


def secrets_in_use() -> dict[str, str]:
    """Read afresh, since a restore replaces the generated ones."""
    return {
        name: environment.text(name) or generated_secrets(settings.DATA_DIR)[name] for name in NAMES
    }


def fingerprint(secret: str) -> str:
    return hmac.digest(secret.encode(), b"backup", "sha256")[:8].hex()


def verified(file: IO[bytes]) -> tuple[zipfile.ZipFile, Manifest]:
    """Reads all of it once, so that damage shows before anything is changed."""
    if file_format.is_export(file.read(100)):
        raise Invalid("The file is an export, not a backup.", guidance="Add --export.")
    try:
        archive = zipfile.ZipFile(file)
        if MANIFEST not in archive.namelist():
            raise Invalid("The file is not a backup.", guidance="Name one that `backup` wrote.")
        if archive.testzip():
            raise damaged("a checksum does not match")
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    except (*_UNREADABLE, ValidationError, UnicodeDecodeError):
        raise damaged("it is cut off or corrupt, or is some other kind of file") from None
    if manifest.version != VERSION:
        raise too_new()
    if not set(map(member, manifest.tables)) <= set(archive.namelist()):
        raise damaged("a table is missing")
    return archive, manifest


def damaged(cause: str) -> Invalid:
    return Invalid(
        f"The backup is damaged: {cause}.", guidance="Nothing was restored. Try another backup."
    )


def too_new() -> Invalid:
    return Invalid(
        "The backup was taken by a newer release.", guidance="Restore it with that release."
    )
