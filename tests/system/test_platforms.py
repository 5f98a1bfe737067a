import os
import sys

import pytest

from memoryproject.server import forking
from memoryproject.settings import machine
from requirements.supported import objection


@pytest.mark.parametrize(
    ("machine", "named"),
    [
        (((3, 10), "Linux", "x86_64", ""), "3.11 to 3.14"),
        (((3, 15), "Linux", "x86_64", ""), "3.11 to 3.14"),
        (((3, 12), "Darwin", "x86_64", "15.1"), "Apple silicon"),
        (((3, 12), "Darwin", "arm64", "13.6"), "macOS 14"),
        (((3, 12), "Windows", "AMD64", ""), "WSL"),
    ],
)
def test_the_install_names_what_a_machine_lacks(machine, named):
    assert named in objection(*machine)


def test_the_install_accepts_what_has_wheels():
    assert not objection((3, 11), "Linux", "aarch64", "")
    assert not objection((3, 14), "Darwin", "arm64", "14.0")


@pytest.mark.parametrize(("platform", "restarts"), [("darwin", 1), ("linux", 0)])
def test_a_worker_on_a_mac_restarts_once_so_that_it_can_fork(monkeypatch, platform, restarts):
    started = []

    def execve(program, arguments, environment):
        started.append(environment)
        os.environ.update(environment)

    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(os, "environ", {"PGGSSENCMODE": "require"})
    monkeypatch.setattr(os, "execve", execve)
    forking.restart_if_unsafe()
    forking.restart_if_unsafe()
    seen = [(each[forking.FORK_SAFETY], each["PGGSSENCMODE"]) for each in started]
    assert seen == [("YES", "require")] * restarts


@pytest.mark.parametrize(
    ("cores", "cpu", "memory", "processes"),
    [
        (1, "max 100000", "max", 1),
        (3, "max 100000", "max", 3),
        (64, "max 100000", "max", 4),
        (64, "250000 100000", "max", 2),
        (64, "max 100000", str(2**29), 1),
    ],
)
def test_web_processes_fit_the_container(monkeypatch, tmp_path, cores, cpu, memory, processes):
    (tmp_path / "cpu.max").write_text(f"{cpu}\n")
    (tmp_path / "memory.max").write_text(f"{memory}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(cores), raising=False)
    assert machine.web_processes() == processes
