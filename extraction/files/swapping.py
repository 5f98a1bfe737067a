"""Renames that overwrite nothing, which Python's `os` does not offer."""

import ctypes
import errno
import os
import sys

_CALL, _EXCHANGE, _IF_FREE = (
    ("renameatx_np", 2, 4) if sys.platform == "darwin" else ("renameat2", 2, 1)
)


def swap(folder: int, one: str, other: str) -> bool:
    """Exchanges two files in one step. If `other` is missing, `one` takes its name.

    Returns false where the file system cannot do that, as NFS cannot.
    """
    try:
        return _rename(folder, one, other, _IF_FREE)
    except FileExistsError:
        return _rename(folder, one, other, _EXCHANGE)


def _rename(folder: int, one: str, other: str, how: int) -> bool:
    call = getattr(ctypes.CDLL(None, use_errno=True), _CALL)
    if call(folder, os.fsencode(one), folder, os.fsencode(other), how) == 0:
        return True
    if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
        return False
    raise OSError(code, os.strerror(code))
