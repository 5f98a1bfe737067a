"""Tells a document's format from its content, with its name as a hint, and reads it.

Each reader is imported when it is needed, and runs only in the parser's process.
"""

import io
import re
from functools import partial
from importlib import import_module
from pathlib import PurePath

from accounts.errors import Failure, Invalid, TooLarge
from extraction.files import archives, delimited, mailboxes, markdown
from extraction.files.encodings import encoding_of
from extraction.files.limits import LARGEST_FILE, MIB
from extraction.files.outline import Document

TEXT_SUFFIXES = {".txt", ".text", ".md", ".markdown"}
TABLE_SUFFIXES = {".csv", ".tsv"}
PAGE_SUFFIXES = {".html", ".htm", ".xhtml"}
PACKED_SUFFIXES = {".pdf", ".docx", ".xlsx", ".pptx"}
MAIL_SUFFIXES = {".eml", *mailboxes.SUFFIXES}
SUFFIXES = TEXT_SUFFIXES | TABLE_SUFFIXES | PAGE_SUFFIXES | PACKED_SUFFIXES | MAIL_SUFFIXES
DEEPEST_ATTACHMENT = 4

_OFFICE = {"word/": "word", "xl/": "workbooks", "ppt/": "slides"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html)", re.I | re.S
)
MAIL_OPENING = 2**16  # characters in which its headers are looked for
_HEADERS = re.compile(r"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MAIL_ONLY = re.compile(r"^(?:message-id|mime-version|received|return-path):", re.I | re.M)
_MAIL = re.compile(r"^(?:from|to|subject|date|content-type):", re.IGNORECASE | re.MULTILINE)


def read(data: bytes, name: str, depth: int = 0) -> list[Document]:
    """The file's text, then that of its attachments. A fault of the file is a `Failure`."""
    try:
        documents = _read(data, PurePath(name).suffix.lower(), depth)
    except (Failure, ImportError, MemoryError):
        raise
    except Exception as error:  # Each library has its own ways of meeting a damaged file.
        cause = f"{type(error).__name__}: {str(error)[:200]}".rstrip(".: ")
        raise Invalid(f"It is corrupt and cannot be read ({cause}).") from error
    documents = [document for document in documents if document.text.strip("# \t\n")]
    if not documents:
        raise Invalid("It is empty: it holds no text.")
    if sum(len(document.text) for document in documents) > LARGEST_FILE:
        raise TooLarge(f"Its text is longer than the limit of {LARGEST_FILE // MIB} MiB.")
    return documents


def _read(data: bytes, suffix: str, depth: int) -> list[Document]:
    if reader := _binary_reader(data, suffix):
        return [import_module(f"extraction.files.{reader}").read(data)]
    if suffix in PACKED_SUFFIXES:
        raise Invalid(f"It is corrupt, or is not the {suffix} file that its name says.")
    doubts: list[str] = []
    encoding = encoding_of(data, doubts.append)
    text = data.decode(encoding, errors="replace")
    if _is_mail(text[:MAIL_OPENING], suffix):
        return _read_mail(data, encoding, depth)
    document = _read_text(text, suffix)
    document.warnings += doubts
    return [document]


def _read_text(text: str, suffix: str) -> Document:
    if suffix in PAGE_SUFFIXES or (_PAGE.match(text) and suffix not in (".md", ".markdown")):
        from extraction.files import webpages

        return webpages.read(text)
    if suffix in TABLE_SUFFIXES or delimited.is_tabbed(text):
        return delimited.read(text)
    return markdown.read(text, suffix)


def _binary_reader(data: bytes, suffix: str) -> str | None:
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if data.startswith(archives.MARKS):
        names = archives.open_archive(io.BytesIO(data)).namelist()
        for folder, reader in _OFFICE.items():
            if "[Content_Types].xml" in names and any(name.startswith(folder) for name in names):
                return reader
        raise Invalid("It is an archive, but no DOCX, XLSX, PPTX or chat export. Unpack it first.")
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Invalid("It is an encrypted Office file. Save a copy without the password.")
    if data.startswith((_OLD_OFFICE, b"{\\rtf")):
        raise Invalid("It is in an older Office format. Save it as DOCX, XLSX, PPTX or EML.")
    return None


def _read_mail(data: bytes, encoding: str, depth: int) -> list[Document]:
    from extraction.files import mail

    if depth > DEEPEST_ATTACHMENT:
        raise TooLarge(f"It is nested deeper than the limit of {DEEPEST_ATTACHMENT} emails.")
    if encoding.lower().startswith(("utf-8-sig", "utf-16", "utf-32")):  # An editor has saved it.
        data = data.decode(encoding, "replace").encode()
    if mailboxes.is_mailbox(data) and len(list(mailboxes.messages(io.BytesIO(data)))) > 1:
        raise Invalid("It is a mailbox. Import it by itself, as the mail program saved it.")
    return mail.read(data.lstrip(), partial(read, depth=depth + 1))


def _is_mail(opening: str, suffix: str) -> bool:
    headers = _HEADERS.match(opening.lstrip() + "\n")
    if not headers or not _MAIL.search(headers[0]):
        return False
    # A memo also starts with From and To, so without the suffix it takes a mail program's headers.
    return suffix in MAIL_SUFFIXES or bool(_MAIL_ONLY.search(headers[0]))
