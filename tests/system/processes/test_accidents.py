"""What happens to a laptop's files and processes while memory is in use."""

import fcntl
import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest
from django.conf import settings
from django.test import override_settings

from accounts import file_locks
from accounts.errors import Unavailable
from extraction.claims.syntax import parsing
from memoryproject.datafolder.folder import Folder
from memoryproject.server import postgres, watcher
from retrieval import downloads, embedders
from retrieval.lazy_model import LazyModel, ModelUnavailable


def copy_of(name, cache):
    return shutil.copytree(settings.CACHE_DIR / name, cache / name, symlinks=True)


def truncate(path):
    path.write_bytes(path.read_bytes()[:1000])


def test_a_deleted_cache_is_installed_again_though_the_server_runs(database, tmp_path, monkeypatch):
    async def install(prefix, specs, staging):
        prefix.mkdir()

    monkeypatch.setattr(downloads, "_install", install)
    folder = Folder(settings.DATA_DIR)
    with override_settings(CACHE_DIR=tmp_path):
        postgres.attach(folder)
    assert (tmp_path / f"postgresql-{postgres.MAJOR}").is_dir()


def test_a_process_suspended_while_it_starts_the_server_holds_up_no_other_for_ever(
    database, tmp_path, monkeypatch
):
    monkeypatch.setattr(file_locks, "WAIT_SECONDS", 0.1)
    folder = Folder(tmp_path)
    with folder.lock("start"), pytest.raises(Unavailable, match=r"held .*start\.lock"):
        postgres.attach(folder)
    postgres.detach(folder)


def test_a_suspended_download_holds_up_no_other_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(file_locks, "WAIT_SECONDS", 0.1)
    with (
        Folder(tmp_path).lock("zstd"),
        override_settings(CACHE_DIR=tmp_path),
        pytest.raises(Unavailable, match=r"^Another process has held .*zstd\.lock"),
    ):
        downloads.conda_prefix("zstd", ["zstd"])


def test_a_watcher_that_was_suspended_leaves_its_server_running(tmp_path, monkeypatch):
    folder, naps = Folder(tmp_path), []
    folder.cluster.mkdir()

    def sleep_for_an_hour(seconds):
        naps.append(server.poll())
        if len(naps) == 3:
            folder.cluster.rmdir()

    def now():
        return time.time() + 3600 * len(naps)

    clock = SimpleNamespace(sleep=sleep_for_an_hour, time=now, monotonic=now)
    monkeypatch.setattr(watcher, "time", clock)
    monkeypatch.setattr(watcher, "_adopt", lambda _: psutil.Process(server.pid))
    monkeypatch.setattr(watcher, "_stop", lambda _: server.kill())
    with subprocess.Popen(["sleep", "60"]) as server, folder.lock("clients", fcntl.LOCK_SH):
        watcher.watch(folder, tmp_path, own_lock=-1)
    assert naps == [None, None, None]


@pytest.mark.parametrize("name", ["model_quantized.onnx", "tokenizer.json"])
def test_a_truncated_model_is_downloaded_again(database, tmp_path, monkeypatch, name):
    own = f"models/models--{settings.EMBEDDINGS_MODEL.replace('/', '--')}"
    hub, copy, fetched = settings.CACHE_DIR / own, copy_of(own, tmp_path), []

    def download(model, file, *, revision, cache_dir):
        fetched.append(file.rpartition("/")[2])
        return hub / "snapshots" / revision / file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    truncate(next(copy.rglob(name)))
    with override_settings(CACHE_DIR=tmp_path):
        model = LazyModel("model", lambda: embedders._load(embedders.configured())).get()
    assert (model.dimension, fetched) == (384, [name])


def test_an_abandoned_download_is_removed_and_one_under_way_is_not(tmp_path):
    (blobs := tmp_path / "models/models--some--model/blobs").mkdir(parents=True)
    for name in ("whole", "old.incomplete"):
        (blobs / name).touch()
        os.utime(blobs / name, (0, 0))
    (blobs / "new.incomplete").touch()
    with override_settings(CACHE_DIR=tmp_path):
        downloads.hub_cache("some/model")
    assert sorted(path.name for path in blobs.iterdir()) == ["new.incomplete", "whole"]


def test_the_wait_for_a_suspended_download_ends(tmp_path, monkeypatch):
    def download(*_, **__):
        return downloads.hub_file("some/model", "tokenizer.json")  # As another process would.

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(file_locks, "WAIT_SECONDS", 0.04)
    with override_settings(CACHE_DIR=tmp_path), pytest.raises(Unavailable, match="has held"):
        download()


def test_a_truncated_parser_is_downloaded_again(tmp_path, monkeypatch):
    parsing.parser.get()
    sound = settings.CACHE_DIR / "parser-3.8"

    async def unpack(prefix, specs, staging):
        shutil.copytree(sound, prefix)

    monkeypatch.setattr(downloads, "_unpack", unpack)
    truncate(next(copy_of(sound.name, tmp_path).rglob("tok2vec/model")))
    with override_settings(CACHE_DIR=tmp_path):
        assert LazyModel("parser", parsing._load).get()("Kilns cool.")[1].pos_


def test_sound_files_are_kept_when_loading_fails_for_another_reason(database, tmp_path):
    model = settings.EMBEDDINGS_MODEL
    copy = copy_of(f"models/models--{model.replace('/', '--')}", tmp_path)
    before = sorted(copy.rglob("*"))

    def load():
        downloads.hub_file(model, "tokenizer.json")
        raise MemoryError

    with override_settings(CACHE_DIR=tmp_path), pytest.raises(ModelUnavailable, match="Memory"):
        LazyModel("model", load).get()
    assert sorted(copy.rglob("*")) == before
