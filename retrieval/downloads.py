"""Fetches models and programs into the cache folder, once. Later runs need no network."""

import asyncio
import fcntl
import logging
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from accounts.errors import Unavailable

logger = logging.getLogger(__name__)
NOT_DOWNLOADED = "it has not been downloaded yet"
# The models that we choose are pinned, so that a change upstream cannot change anyone's vectors.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
_forbidden = False


def forbid() -> None:
    """From now on this process uses only what is in the cache."""
    global _forbidden
    _forbidden = True
    os.environ["HF_HUB_OFFLINE"] = "1"  # For libraries that fetch by themselves.


def _require_leave() -> None:
    if _forbidden:
        raise Unavailable(f"{NOT_DOWNLOADED}.")


def _announce(text: str) -> None:
    """On a terminal, the libraries' progress bars follow."""
    if sys.stderr.isatty():
        print(text, file=sys.stderr)
    else:
        logger.info(text)


def hub_file(model: str, name: str) -> Path:
    """A file of a Hugging Face model. `model` may also be a folder on this machine."""
    if Path(model).is_dir():
        return Path(model, name)
    cache: Path = settings.CACHE_DIR / "models"
    # The cache's layout is documented, and the hub's client takes longer to import than a model.
    own = cache / f"models--{model.replace('/', '--')}"
    with suppress(OSError):
        revision = REVISIONS.get(model) or (own / "refs/main").read_text().strip()
        if (cached := own / "snapshots" / revision / name).is_file():
            return cached
    _require_leave()
    from huggingface_hub import hf_hub_download

    _announce(f"Downloading {name} of {model}.")
    return Path(hf_hub_download(model, name, revision=REVISIONS.get(model), cache_dir=cache))


def conda_prefix(name: str, specs: Sequence[str], *, data_only: bool = False) -> Path:
    """A folder that holds these conda-forge packages.

    With `data_only` they are noarch packages, unpacked as they are and without what they need.
    """
    prefix: Path = settings.CACHE_DIR / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    _require_leave()
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                _announce(f"Downloading {', '.join(specs)} from conda-forge.")
                # Packages embed their own path, so this cannot be built aside and renamed.
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run((_unpack if data_only else _install)(prefix, specs))
                complete.touch()
    except Exception as error:  # rattler's errors share no narrower base.
        raise Unavailable(
            f"Could not install {', '.join(specs)} from conda-forge into {prefix}: {error}",
            guidance="The first run needs the network and a MEMORY_CACHE_DIR that it can write.",
        ) from error
    return prefix


async def _install(prefix: Path, specs: Sequence[str]) -> None:
    import rattler

    packages = prefix.parent / "conda"
    gateway = rattler.Gateway(cache_dir=packages / "repodata")
    platform = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=platform)
    await rattler.install(records, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())


async def _unpack(prefix: Path, specs: Sequence[str]) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    gateway = rattler.Gateway(cache_dir=prefix.parent / "conda" / "repodata")
    for spec in specs:
        found = await gateway.query(["conda-forge"], ["noarch"], [spec], recursive=False)
        newest = max(record for records in found for record in records)
        await download_and_extract(rattler.Client(), newest.url, prefix, newest.sha256)
