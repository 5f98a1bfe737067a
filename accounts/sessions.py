"""The session engine: Django's database sessions, stored with their person."""

from typing import Any

from django.contrib import auth
from django.contrib.sessions.backends import db

from accounts.models.people import BrowserSession

# What a signed-in session says of itself.
STARTED_AT, SEEN_AT, USER_AGENT, ADDRESS = "started_at", "seen_at", "user_agent", "address"


class SessionStore(db.SessionStore):
    @classmethod
    def get_model_class(cls) -> type[BrowserSession]:
        return BrowserSession

    def create_model_instance(self, data: dict[str, Any]) -> BrowserSession:
        session = super().create_model_instance(data)
        assert isinstance(session, BrowserSession)
        session.user_id = data.get(auth.SESSION_KEY)
        return session
