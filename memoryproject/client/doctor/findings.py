"""What a check has to say."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from accounts.errors import Failure
from memory.redaction import redact

FIX = "`memory_mcp doctor --fix`"


@dataclass(frozen=True)
class Finding:
    # A warning is something that mends itself with use, such as a download that is still to come.
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    mend: str = ""


def examine(check: Callable[[], Finding]) -> Finding:
    """A check that breaks is a finding too, and the others still run."""
    try:
        return check()
    except Failure as failure:
        return Finding("failed", redact(str(failure)), failure.guidance)
    except OSError as error:
        return Finding("failed", f"{error}.", "Check the permissions, and that the disk has room.")
    except Exception as error:
        return Finding("failed", redact(f"Unexpected {error!r}."), "Reinstall, or report this.")
