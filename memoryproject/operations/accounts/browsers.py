"""The browsers in which a person is signed in, and signing them out."""

from datetime import UTC, datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from typing_extensions import TypedDict

from accounts import audit, keys
from accounts.errors import NotFound
from accounts.models import User
from accounts.models.people import BrowserSession
from accounts.sessions import ADDRESS, SEEN_AT, STARTED_AT, USER_AGENT, SessionStore
from memoryproject.operations.framework.replies import iso

# A User-Agent also names the products that it descends from, so the first match counts.
BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "macOS",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


class SessionEntry(TypedDict):
    id: str
    browser: str
    address: str
    started_at: str | None
    last_used_at: str | None
    current: bool


def sessions_of(person: User, current_key: str | None) -> list[SessionEntry]:
    """The current one, and then the most recently used."""
    entries = [_entry(session, current_key) for session in _live(person)]
    return sorted(entries, key=lambda one: (one["current"], one["last_used_at"] or ""))[::-1]


@transaction.atomic
def end_session(person: User, session_id: str) -> None:
    ended = [session.pk for session in _live(person) if _id(session) == session_id]
    if not ended:
        raise NotFound("id: is not one of your sessions.", guidance="Look at the list again.")
    person.sessions.filter(pk__in=ended).delete()
    audit.record("session.end", actor=person.handle.hex)


@transaction.atomic
def end_all(person: User, *, by: User) -> int:
    """Says how many there were. Keys and connected clients go on working."""
    ended, _ = _live(person).delete()
    audit.record("session.end_all", actor=by.handle.hex, person=person.handle.hex)
    return ended


def _live(person: User) -> QuerySet[BrowserSession]:
    return person.sessions.filter(expire_date__gt=timezone.now())


def _id(session: BrowserSession) -> str:
    """The key itself would sign its reader in."""
    return keys.digest(session.session_key).hex()[:16]


def _entry(session: BrowserSession, current_key: str | None) -> SessionEntry:
    data = SessionStore().decode(session.session_data)
    started_at, seen_at = (
        iso(datetime.fromtimestamp(data[name], UTC)) if name in data else None
        for name in (STARTED_AT, SEEN_AT)
    )
    return {
        "id": _id(session),
        "browser": _browser(data.get(USER_AGENT, "")),
        "address": data.get(ADDRESS, ""),
        "started_at": started_at,
        "last_used_at": seen_at or started_at,
        "current": session.session_key == current_key,
    }


def _browser(user_agent: str) -> str:
    browser, system = (
        next((name for mark, name in names.items() if mark in user_agent), "")
        for names in (BROWSERS, SYSTEMS)
    )
    return (browser or "Unknown browser") + (f" on {system}" if system else "")
