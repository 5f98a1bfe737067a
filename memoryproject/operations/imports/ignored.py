"""What Git ignores: dependencies and build output, which are nobody's notes."""

import os
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

Rules = list[tuple[Path, GitIgnoreSpec]]  # each with the folder that it is relative to

_ANY_NAME = "any name"


class Ignored:
    """Below `top`, which is itself wanted: rules that would leave out all of it do not apply."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._real = Path(os.path.realpath(top))
        line = [self._real, *self._real.parents]
        root = next((n for n, folder in enumerate(line) if os.path.exists(folder / ".git")), 0)  # noqa: PTH110
        inherited = [rule for folder in line[root::-1] for rule in _rules_in(folder)]
        wanted = [rule for rule in inherited if not _ignores([rule], self._real / _ANY_NAME, "")]
        self._rules = {self._real: wanted}

    def __call__(self, path: Path, *, is_folder: bool = False) -> bool:
        """Call for a folder before its contents, and leave those out if it is ignored."""
        real = self._real / path.relative_to(self._top)
        return _ignores(self._rules_for(real.parent), real, "/" * is_folder)

    def covers(self, path: Path) -> bool:
        """Whether the file, or any folder on the way to it, is ignored."""
        folders = path.relative_to(self._top).parents[:-1]
        return any(self(self._top / one, is_folder=True) for one in folders) or self(path)

    def _rules_for(self, folder: Path) -> Rules:
        if folder not in self._rules:
            is_repository = os.path.exists(folder / ".git")  # noqa: PTH110
            above = [] if is_repository else self._rules_for(folder.parent)
            self._rules[folder] = above + _rules_in(folder)
        return self._rules[folder]


def _ignores(rules: Rules, path: Path, ending: str) -> bool:
    """The nearest file that has a matching pattern decides."""
    verdicts = (
        patterns.check_file(path.relative_to(base).as_posix() + ending).include
        for base, patterns in reversed(rules)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_in(folder: Path) -> Rules:
    files = [folder / ".gitignore"]
    if os.path.exists(folder / ".git"):  # noqa: PTH110
        settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
        files = [Path(settings, "git/ignore"), folder / ".git/info/exclude", *files]
    lines = []
    for file in files:
        with suppress(OSError):
            if file.is_file():
                lines += file.read_text("utf-8-sig", "surrogateescape").splitlines()
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))] if lines else []


def _is_pattern(line: str) -> bool:
    """Git passes over one that is malformed."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
