"""Emails: the message under its subject, without what it quotes, and then each attachment."""

import email
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from functools import partial

from lxml.etree import _Element as Element

from accounts.errors import Failure, Invalid
from extraction.files import quoting, webpages
from extraction.files.encodings import decode
from extraction.files.outline import LONGEST_HEADING, Document, Outline, one_line, tidy

LONGEST_LABEL = 500
_SHOWN = ("Subject", "From", "To", "Cc")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature")
_SIGNATURES_AND_MEDIA = (
    *_SIGNATURES,
    "application/x-pkcs7-signature",
    "image/",
    "audio/",
    "video/",
)
_MEANT = {
    **dict.fromkeys(("us-ascii", "ascii", "unknown-8bit", "x-unknown")),
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "ks_c_5601-1987": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
    "shift_jis": "cp932",
}
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_QUOTING_CLASSES = ("gmail_quote", "yahoo_quoted", "protonmail_quote")


def read(data: bytes, read_attachment: Callable[[bytes, str], list[Document]]) -> list[Document]:
    # The older parser takes broken headers as they come, where the newer one raises.
    message = email.message_from_bytes(data)
    if message.get_content_type() in _ENCRYPTED:
        raise Invalid("It is an encrypted email. Save a decrypted copy.")
    parts = list(_parts(message))
    letter = _letter(message, [part for part in parts if _is_body(part)])
    documents = [letter]
    for name, part in _attachments(parts).items():
        try:
            found = read_attachment(_bytes(part), name)
        except Failure as failure:
            letter.warnings.append(f"The attachment {name} is left out. {failure}")
            continue
        for document in found:
            document.attachment = "/".join(filter(None, [name, document.attachment]))
            document.thread = document.thread or letter.thread
            document.date = document.date or letter.date
        documents += found
    return documents


def _letter(message: Message, bodies: list[Message]) -> Document:
    subject = _header(message, "Subject")
    outline = Outline()
    outline.heading(1, textwrap.shorten(subject, LONGEST_HEADING, placeholder=" …"))
    if len(subject) > LONGEST_HEADING:
        outline.paragraph(subject)
    for name in _SHOWN[1:]:
        if value := _header(message, name):
            outline.paragraph(f"{name}: {value}")
    heading = outline.document().text
    own = partial(quoting.own_words, subject=subject, answers_another="In-Reply-To" in message)
    texts = [text for body in bodies if (text := own(_body_text(body)).strip())]
    senders = getaddresses([_raw_header(message, "From")]) or [("", "")]
    # A thread is named by its first message, which every reply lists first.
    ids = " ".join(_header(message, name) for name in ("References", "In-Reply-To", "Message-ID"))
    first_id = re.search(r"<([^<>\s]+)>", ids)
    return Document(
        "\n\n".join([heading, *texts]).strip(),
        source_type="email",
        speaker=(_decoded(senders[0][0]) or senders[0][1])[:LONGEST_LABEL],
        thread=(first_id[1] if first_id else quoting.topic(subject))[:LONGEST_LABEL],
        date=_date(message),
        message_id=_header(message, "Message-ID").strip("<>")[:200],
        warnings=_doubts(message, bodies),
    )


def _doubts(message: Message, bodies: list[Message]) -> list[str]:
    """About the encoding of what declares none."""
    values: list[object] = [message.get(name) for name in _SHOWN]
    headers = [value for value in values if isinstance(value, Header)]
    undeclared = [data for header in headers for data, _ in decode_header(header)]
    undeclared += [_bytes(body) for body in bodies if not _charset(body)]
    doubts: list[str] = []
    for data in undeclared:
        decode(data, doubts.append)
    return doubts[:1]


def _parts(message: Message) -> Iterator[Message]:
    """The leaves, with one of each set of alternatives."""
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        yield message
        return
    branches = [list(_parts(part)) for part in message.get_payload() if isinstance(part, Message)]
    if message.get_content_subtype() == "alternative" and branches:
        chosen = max(branches, key=_worth)
        others = [part for branch in branches if branch is not chosen for part in branch]
        branches = [chosen, [part for part in others if part.get_filename()]]
    for branch in branches:
        yield from branch


def _worth(alternative: list[Message]) -> float:
    """Plain text is preferred, unless it is a stub that points to the HTML."""
    worth = 0.0
    for part in filter(_is_body, alternative):
        is_plain = part.get_content_subtype() != "html"
        worth += len(_body_text(part).split()) * (2 if is_plain else 1)
    return worth


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    is_text = is_text or part.get_content_maintype() == "multipart"  # whose boundary is missing
    return is_text and part.get_content_disposition() != "attachment" and not part.get_filename()


def _body_text(part: Message) -> str:
    """With `>` before each line that it quotes."""
    outline = Outline()
    text = tidy(_text(_bytes(part), _charset(part)))
    if part.get_content_subtype() == "html":
        webpages.write(outline, webpages.parse(text), below=1, is_quote=_is_quote)
    elif str(part.get_param("format")).lower() == "flowed":
        drops_space = str(part.get_param("delsp")).lower() == "yes"
        outline.paragraph(quoting.unflowed(text, drops_space=drops_space))
    else:
        outline.paragraph(text)
    return outline.document().text


def _is_quote(element: Element) -> bool:
    """A sender may also indent their own words, or cite a contract, with a bare blockquote."""
    if element.tag != "blockquote":
        return "yahoo_quoted" in element.get("class", "")
    if element.get("type") == "cite" or element.get("cite"):
        return True
    classes = " ".join(outer.get("class", "") for outer in (element, *element.iterancestors()))
    above = element.xpath("string(preceding::text()[normalize-space()][1])")
    return any(name in classes for name in _QUOTING_CLASSES) or quoting.introduces_quote(above)


def _attachments(parts: list[Message]) -> dict[str, Message]:
    named: dict[str, Message] = {}
    for number, part in enumerate(parts, 1):
        if not _is_body(part) and not part.get_content_type().startswith(_SIGNATURES_AND_MEDIA):
            name = _decoded(part.get_filename() or "")[-200:] or f"part {number}"
            named[f"{number} {name}" if name in named else name] = part
    return named


def _bytes(part: Message) -> bytes:
    if part.is_multipart():  # An attached email.
        return b"".join(bytes(inner) for inner in part.get_payload() if isinstance(inner, Message))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _charset(part: Message) -> str | None:
    """Many programs declare ASCII whatever they send, and Latin-1 for Windows' superset of it."""
    declared = part.get_content_charset()
    return _MEANT.get(declared or "", declared)


def _text(data: bytes, declared: str | None) -> str:
    try:
        return data.decode(declared, errors="replace") if declared else decode(data)
    except LookupError:
        raise Invalid(f"It declares the unknown charset {declared!r:.60}.") from None


def _raw_header(message: Message, name: str) -> str:
    value = message.get(name, "")
    if isinstance(value, Header):  # It holds bytes beyond ASCII, in no declared charset.
        return "".join(decode(data) for data, _ in decode_header(value))
    return " ".join(value.split())


def _header(message: Message, name: str) -> str:
    return _decoded(_raw_header(message, name))


def _decoded(value: str) -> str:
    with suppress(HeaderParseError, Failure):
        value = "".join(
            _text(data, charset) if isinstance(data, bytes) else data
            for data, charset in (decode_header(value) if value.isascii() else [(value, None)])
        )
    return one_line(value)


def _date(message: Message) -> str:
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            date = parse(_header(message, "Date"))
            return (date if date.tzinfo else date.replace(tzinfo=UTC)).astimezone(UTC).isoformat()
    return ""
