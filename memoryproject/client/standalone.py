"""What the commands that start without Django share. Each has a `main(arguments)`."""

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from accounts.errors import Invalid


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(f"memory_mcp {name}", description=description, allow_abbrev=False)
        self.add_argument("--tenant", default="local", metavar="SLUG", help="By default, local.")

    def error(self, message: str) -> NoReturn:
        from memory.redaction import redact  # Slow, and a hook with flags imports this module.

        raise Invalid(f"{redact(message)}.", guidance=f"See `{self.prog} --help`.")


def own_command() -> list[str]:
    """How a host starts us. Its PATH is seldom the shell's, so the path is absolute."""
    # Links are left as they are: a package manager's link outlives an upgrade.
    for script in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name("memory_mcp")):
        if script.name == "memory_mcp" and script.is_file():
            return [str(script)]
    return [sys.executable, "-P", "-m", "memoryproject.cli"]
