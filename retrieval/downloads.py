"""Fetches models and programs into the cache folder, once. Later runs need no network."""

import asyncio
import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from django.conf import settings

from accounts import file_locks
from accounts.errors import Unavailable
from retrieval import damage

logger = logging.getLogger(__name__)
NOT_DOWNLOADED = "it has not been downloaded yet"
# The models that we choose are pinned, so that a change upstream cannot change anyone's vectors.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
# What conda packages bring for compilers and readers. Running a program needs none of it.
UNNEEDED_FOLDERS = ("include", "man", "share/doc", "share/man")
ABANDONED_SECONDS = 3600  # for which nothing has been added to a download
Loaded = TypeVar("Loaded")

_forbidden = False
# While a model loads: the folders that it has asked for, and how to rid each of damaged files.
_asked_for: ContextVar[dict[Path, Callable[[Path], bool]]] = ContextVar("asked_for")


def forbid() -> None:
    """From now on this process uses only what is in the cache."""
    global _forbidden
    _forbidden = True
    os.environ["HF_HUB_OFFLINE"] = "1"  # For libraries that fetch by themselves.


def mending(load: Callable[[], Loaded]) -> Loaded:
    """If loading fails and a downloaded file is damaged, fetches it anew and loads once more."""
    asked_for: dict[Path, Callable[[Path], bool]] = {}
    token = _asked_for.set(asked_for)
    try:
        return load()
    except Exception:
        damaged = [] if _forbidden else [at for at, discard in asked_for.items() if discard(at)]
        if not damaged:
            raise
    finally:
        _asked_for.reset(token)
    logger.warning("A file in %s was damaged, and is being downloaded again.", damaged[0])
    return load()


def _require_leave() -> None:
    if _forbidden:
        raise Unavailable(f"{NOT_DOWNLOADED}.")


def _announce(text: str) -> None:
    """On a terminal, the libraries' progress bars follow."""
    if sys.stderr.isatty():
        print(text, file=sys.stderr)
    else:
        logger.info(text)


def hub_cache(model: str) -> Path:
    """The folder to give a library that fetches this Hugging Face model by itself."""
    _asked_for.get({})[_folder_of(model)] = damage.discard_from_hub_model
    _remove_abandoned(cache := _folder_of(model).parent)
    return cache


def _remove_abandoned(cache: Path) -> None:
    """The hub's client neither resumes nor removes the download of a process that was ended."""
    for part in cache.glob("*/blobs/*.incomplete"):
        with suppress(OSError):
            if part.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                part.unlink()


def _folder_of(model: str) -> Path:
    return Path(settings.CACHE_DIR, "models", f"models--{model.replace('/', '--')}")


def hub_file(model: str, name: str) -> Path:
    """A file of a Hugging Face model. `model` may also be a folder on this machine."""
    if Path(model).is_dir():
        return Path(model, name)
    # The cache's layout is documented, and the hub's client takes longer to import than a model.
    cache, own = hub_cache(model), _folder_of(model)
    with suppress(OSError):
        revision = REVISIONS.get(model) or (own / "refs/main").read_text().strip()
        if (cached := own / "snapshots" / revision / name).is_file():
            return cached
    _require_leave()
    from huggingface_hub import hf_hub_download

    # The client has a lock too, but would wait for ever for a holder that is suspended.
    with _alone(own):
        _announce(f"Downloading {name} of {model}.")
        return Path(hf_hub_download(model, name, revision=REVISIONS.get(model), cache_dir=cache))


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        file_locks.take(lock.fileno(), Path(lock.name))
        yield


def conda_prefix(name: str, specs: Sequence[str], *, data_only: bool = False) -> Path:
    """A folder that holds these conda-forge packages.

    With `data_only` they are noarch packages, unpacked as they are and without what they need.
    """
    prefix: Path = settings.CACHE_DIR / name
    complete = prefix / damage.COMPLETE
    if data_only:
        _asked_for.get({})[prefix] = damage.discard_package
    if complete.exists():
        return prefix
    _require_leave()
    try:
        with _alone(prefix):
            if not complete.exists():
                _announce(f"Downloading {', '.join(specs)} from conda-forge.")
                # Packages embed their own path, so this cannot be built aside and renamed.
                shutil.rmtree(prefix, ignore_errors=True)
                # The packages and their index. Only a try that failed has any use for them.
                staging = prefix.with_name(f"{name}.download")
                asyncio.run((_unpack if data_only else _install)(prefix, specs, staging))
                shutil.rmtree(staging, ignore_errors=True)
                complete.touch()
    except Unavailable:
        raise
    except Exception as error:  # rattler's errors share no narrower base.
        raise Unavailable(
            f"Could not install {', '.join(specs)} from conda-forge into {prefix}: {error}",
            guidance="The first run needs the network and a MEMORY_CACHE_DIR that it can write.",
        ) from error
    return prefix


async def _install(prefix: Path, specs: Sequence[str], staging: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=staging / "repodata")
    platform = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=platform)
    await rattler.install(records, prefix, cache_dir=staging, show_progress=sys.stderr.isatty())
    for folder in UNNEEDED_FOLDERS:
        shutil.rmtree(prefix / folder, ignore_errors=True)
    for archive in prefix.glob("lib/*.a"):
        archive.unlink()


async def _unpack(prefix: Path, specs: Sequence[str], staging: Path) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    gateway = rattler.Gateway(cache_dir=staging / "repodata")
    for spec in specs:
        found = await gateway.query(["conda-forge"], ["noarch"], [spec], recursive=False)
        newest = max(record for records in found for record in records)
        await download_and_extract(rattler.Client(), newest.url, prefix, newest.sha256)
