"""Where the service is, for links that are made outside a request."""

from django.conf import settings
from django.core.cache import cache

KEY = "memory.address"


def public_url() -> str:
    return settings.PUBLIC_BASE_URL or str(cache.get(KEY, "http://127.0.0.1:8080"))


def listening_at(url: str) -> None:
    cache.set(KEY, url, timeout=None)
