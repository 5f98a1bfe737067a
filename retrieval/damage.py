"""Finds the downloaded files that no longer match their checksums, and discards them."""

import hashlib
import json
from pathlib import Path

COMPLETE = ".complete"


def discard_from_hub_model(folder: Path) -> bool:
    """The hub's cache names each file by its checksum, and links to it from a snapshot."""
    files = [path for path in folder.glob("snapshots/*/**/*") if path.is_file()]
    damaged = [path for path in files if not _has_own_blob(folder, path)]
    for path in damaged:
        if path.is_symlink() and path.resolve().parent == (folder / "blobs").resolve():
            path.resolve().unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    return bool(damaged)


def discard_package(prefix: Path) -> bool:
    """An unpacked conda package lists its files. Without its mark, it is fetched again."""
    try:
        listed = json.loads((prefix / "info/paths.json").read_bytes())["paths"]
        is_sound = all(_digest(prefix / file["_path"]) == file["sha256"] for file in listed)
    except (FileNotFoundError, ValueError):
        is_sound = False
    if is_sound or not (prefix / COMPLETE).exists():
        return False
    (prefix / COMPLETE).unlink(missing_ok=True)
    return True


def _has_own_blob(folder: Path, path: Path) -> bool:
    """Large files go by their SHA-256, and small ones by their name in git."""
    as_in_git = b"blob %d\0" % path.stat().st_size
    blobs = folder / "blobs"
    return (blobs / _digest(path)).exists() or (blobs / _digest(path, "sha1", as_in_git)).exists()


def _digest(path: Path, algorithm: str = "sha256", header: bytes = b"") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, header)).hexdigest()
