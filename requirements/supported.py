"""Says so before pip does, if the pinned libraries have no wheels for this Python or machine."""

import platform
import sys


def objection(python: "tuple[int, ...]", system: str, machine: str, macos: str) -> str:
    if not (3, 11) <= python[:2] <= (3, 14):
        return "Python 3.11 to 3.14 is needed: try make PYTHON=python3.13"
    if system not in ("Linux", "Darwin"):
        return "Linux or macOS is needed. On Windows, use WSL."
    if system == "Darwin" and machine != "arm64":
        return "On a Mac, Apple silicon and an arm64 Python are needed. Or use deploy/compose.yaml."
    if system == "Darwin" and int(macos.partition(".")[0]) < 14:
        return "macOS 14 or later is needed. Or use deploy/compose.yaml."
    return ""


if __name__ == "__main__":
    here = platform.system(), platform.machine(), platform.mac_ver()[0]
    sys.exit(objection(sys.version_info[:2], *here) or None)
