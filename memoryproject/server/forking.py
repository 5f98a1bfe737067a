"""Makes it safe, on macOS, for a process that has threads to fork and go on without `exec`."""

import os
import sys
from urllib.request import getproxies

FORK_SAFETY = "OBJC_DISABLE_INITIALIZE_FORK_SAFETY"


def environment() -> dict[str, str]:
    """For a process that will fork. Whatever is already set stays as it is."""
    if sys.platform != "darwin":
        return dict(os.environ)
    # With a proxy variable set, Python does not ask the system, which would crash a fork.
    proxies = {f"{scheme}_proxy": url for scheme, url in getproxies().items()}
    return {
        FORK_SAFETY: "YES",  # Otherwise a fork aborts when onnxruntime loads Apple's frameworks.
        "PGGSSENCMODE": "disable",  # libpq would look for a ticket through Apple's Kerberos.
        **({"no_proxy": "localhost"} | proxies),
        **os.environ,
    }


def restart_if_unsafe() -> None:
    """Objective-C reads its variable only as a process starts."""
    if FORK_SAFETY not in os.environ and FORK_SAFETY in (safe := environment()):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], safe)
