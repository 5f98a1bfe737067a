"""Zip archives, which Office files and chat exports both are."""

import zipfile
from collections.abc import Callable
from typing import IO

from accounts.errors import Invalid, TooLarge
from extraction.files.limits import LARGEST_UNPACKED, MIB

MARKS = (b"PK\x03\x04", b"PK\x05\x06")


def open_archive(
    stream: IO[bytes], will_read: Callable[[str], object] = lambda name: True
) -> zipfile.ZipFile:
    """Refuses it from its table of contents, for the members that will be read."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Invalid("It is corrupt: its archive is damaged or was cut short.") from None
    members = [member for member in archive.infolist() if will_read(member.filename)]
    if sum(member.file_size for member in members) > LARGEST_UNPACKED:
        raise TooLarge(f"It unpacks to more than the limit of {LARGEST_UNPACKED // MIB} MiB.")
    if any(member.flag_bits & 1 for member in members):
        raise Invalid("It is an encrypted archive. Save a copy without the password.")
    # The other methods unpack without bound, whatever size the table of contents gives.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Invalid("It is packed by an unusual method. Pack it again with deflate.")
    return archive
