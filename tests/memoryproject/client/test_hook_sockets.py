"""Which warm process a hook reaches."""

import os
import shutil
import stat
from contextlib import closing
from pathlib import Path

import pytest

from memoryproject.client.hooks import sockets
from memoryproject.client.hooks.clients import LocalMemory
from memoryproject.client.hooks.listener import Listener
from tests.support.installation import eventually


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """For a data folder whose own path is unfit for a socket."""
    monkeypatch.setenv("MEMORY_DATA_DIR", str(tmp_path / ("Zoë's home " * 8)))
    made = Path(sockets.folder())
    yield made
    shutil.rmtree(made)


def reached(groups):
    """The name that the answering process gave its socket."""
    with sockets.connect(groups) as connection:
        return Path(connection.getpeername()).name.removeprefix(".")


def test_a_folder_that_others_may_enter_is_not_used(folder):
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.chmod(0o755)
    with pytest.raises(PermissionError, match="not private"):
        sockets.connect(sockets.groups())


def test_a_suspended_server_is_waited_for_once_and_is_first_again_when_it_resumes(folder):
    groups = sockets.groups()
    (server, server_path), (resident, resident_path) = map(sockets.listen, groups)
    with closing(Listener(resident, resident_path, LocalMemory)):
        assert [reached(groups) for _ in range(3)] == [Path(resident_path).name] * 3
        server.settimeout(0)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()
        server.settimeout(None)
        assert sockets.connect(groups[:1]) is None  # With no other, it is still tried.
        with closing(Listener(server, server_path, LocalMemory)):
            eventually(Path(server_path).exists)
            assert reached(groups) == Path(server_path).name
    assert list(folder.iterdir()) == []


def test_other_settings_get_another_resident_but_the_same_server(monkeypatch):
    server, resident = sockets.groups()
    monkeypatch.setenv("TERM_SESSION_ID", "another")
    assert sockets.groups() == [server, resident]
    monkeypatch.setenv("EMBEDDINGS_MODEL", "another")
    assert [group in (server, resident) for group in sockets.groups()] == [True, False]
    monkeypatch.setenv("DATABASE_URL", "postgresql:///another")
    assert server not in sockets.groups()


def test_after_an_upgrade_or_a_new_migration_no_earlier_process_is_reached(tmp_path, monkeypatch):
    for app in sockets.APPS:
        (tmp_path / app / "migrations").mkdir(parents=True)
    (module := tmp_path / "memoryproject/client/hooks/sockets.py").parent.mkdir(parents=True)
    module.touch()
    monkeypatch.setattr(sockets, "__file__", str(module))
    seen = sockets.groups()
    (tmp_path / "memory/migrations/__pycache__").mkdir()
    assert sockets.groups() == seen
    (tmp_path / "memory/migrations/0099_later.py").touch()
    seen += sockets.groups()
    os.utime(module, (0, 0))
    assert len({*seen, *sockets.groups()}) == 6
