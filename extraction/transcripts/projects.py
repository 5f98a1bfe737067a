"""Which repository a folder is in, and what tells that one from others of the same name."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

GIT_SECONDS = 2
MAX_FIRST_COMMITS = 10
MAX_LOCAL_CLONES = 5
_WORKTREE = re.compile(r"gitdir: (.+?)(?:/\.git|/\.bare|\.git)/worktrees/[^/]+")
_NETWORK_ADDRESSES = (
    re.compile(r"(?!file:)[\w+.-]+://(?:.*@)?([^/:]+)(?::\d*)?/(.+)"),
    re.compile(r"(?:[^/@]*@)?([^/:]+):(?!//)(.+)"),  # as scp writes them
)


@dataclass(frozen=True)
class Checkout:
    """A repository's working folder, or a plain folder, which has only its `root`."""

    root: str
    remote: str = ""  # as HOST/PATH, with no scheme or credentials
    # Usually one. An amended first commit, or a branch with a history of its own, adds another.
    first_commits: tuple[str, ...] = ()
    project: str = ""  # from `git config memory.project`
    # It is gone, or on another machine, so only its path is known.
    is_unseen: bool = False

    @property
    def name(self) -> str:
        return self.root.rpartition("/")[2]


def checkout_of(folder: str, *, local: bool) -> Checkout:
    """Only with `local` is the disk looked at."""
    is_here = local and Path(folder).is_absolute()
    if is_here and (tree := _working_tree(Path(folder))):
        settings = _settings(tree / ".git")
        roots = ("rev-list", "--max-parents=0", "--first-parent", "--reflog", "--branches")
        return Checkout(
            root=str(_main_checkout(tree)),
            remote=_remote(tree, settings),
            first_commits=tuple(_git(tree / ".git", *roots)[-MAX_FIRST_COMMITS:]),
            project=settings.get("memory.project", "").strip(),
        )
    root = _plain(folder)
    if is_here and os.path.isdir(root):  # noqa: PTH112 (unlike Path's, it never raises)
        return Checkout(os.path.realpath(root))
    return Checkout(root, is_unseen=True)


def project_of(folder: str, *, local: bool) -> str:
    """The name that a project in `folder` has, unless another repository had it first."""
    if local and Path(folder).is_absolute() and (root := repository_of(Path(folder))):
        return root.name
    return _plain(folder).rpartition("/")[2]


def repository_of(folder: Path) -> Path | None:
    tree = _working_tree(folder)
    return tree and _main_checkout(tree)


def _plain(folder: str) -> str:
    """Claude Code's worktrees are inside their repository, and are soon deleted."""
    return folder.replace("\\", "/").partition("/.claude/worktrees/")[0].rstrip("/") or "/"


def _working_tree(folder: Path) -> Path | None:
    with suppress(OSError, ValueError):
        for root in (path := folder.absolute(), *path.parents):
            # A home folder under version control does not make all in it one project.
            if (root / ".git").exists() and root != Path.home():
                return root
    return None


def _main_checkout(tree: Path) -> Path:
    """Every worktree of a repository shares its memory."""
    link = tree / ".git"
    with suppress(OSError, ValueError):
        if link.is_file() and (found := _WORKTREE.fullmatch(link.read_text().strip())):
            return (tree / found[1]).resolve()
    return tree


def _remote(tree: Path, settings: dict[str, str]) -> str:
    """A clone of a folder on this machine has that folder's remote."""
    for _ in range(MAX_LOCAL_CLONES):
        urls = [url for name, url in settings.items() if name.startswith("remote.")]
        if not (url := settings.get("remote.origin.url") or next(iter(urls), "")):
            break
        for address in _NETWORK_ADDRESSES:
            if found := address.fullmatch(url.strip()):
                path = re.split("[?#]", found[2])[0].strip("/").removesuffix(".git")
                return f"{found[1]}/{path}".lower()
        tree = tree / url.removeprefix("file://")
        settings = _settings(tree / ".git") or _settings(tree)
    return ""


def _settings(git_dir: Path) -> dict[str, str]:
    lines = _git(git_dir, "config", "--get-regexp", r"^(remote\..*\.url|memory\.project)$")
    return {name: value for name, _, value in (line.partition(" ") for line in lines)}


def _git(git_dir: Path, *arguments: str) -> list[str]:
    """Its lines of output; none without git, or if it takes long."""
    try:
        done = subprocess.run(
            ["git", f"--git-dir={git_dir}", *arguments],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return []
    return done.stdout.decode(errors="replace").splitlines()
