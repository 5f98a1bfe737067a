"""The secrets of an embedded store, made on first use and kept in its data folder."""

import json
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from accounts.errors import Misconfigured

FILE = "secrets.json"
NAMES = ("SECRET_KEY", "MEMORY_MCP_API_KEY_PEPPER")


def generated_secrets(data_dir: Path) -> dict[str, str]:
    path = data_dir / FILE
    try:
        if not path.exists():
            _generate(data_dir)
        stored = json.loads(path.read_text())
        return {name: stored[name] for name in NAMES}
    except OSError as error:
        raise Misconfigured(f"MEMORY_DATA_DIR: cannot use {data_dir}: {error.strerror}.") from error
    except (ValueError, KeyError) as error:
        raise Misconfigured(
            f"MEMORY_DATA_DIR: {path} is damaged.",
            guidance="Restore it from a backup, or delete it and make new API keys.",
        ) from error


def replace_secrets(data_dir: Path, values: dict[str, str]) -> None:
    with _drafted(data_dir, values) as draft:
        draft.replace(data_dir / FILE)


def _generate(data_dir: Path) -> None:
    values = {name: secrets.token_hex(32) for name in NAMES}
    # Unlike a rename, a link never replaces the file of a process that got there first.
    with _drafted(data_dir, values) as draft, suppress(FileExistsError):
        os.link(draft, data_dir / FILE)


@contextmanager
def _drafted(data_dir: Path, values: dict[str, str]) -> Iterator[Path]:
    data_dir.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=data_dir)
    try:
        with os.fdopen(descriptor, "w") as file:
            json.dump(values, file)
            file.flush()
            os.fsync(descriptor)
        yield Path(draft)
    finally:
        Path(draft).unlink(missing_ok=True)
