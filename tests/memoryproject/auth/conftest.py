import pytest
from django.core import mail
from django.test import override_settings

from accounts.models.people import CacheEntry


@pytest.fixture(autouse=True)
def configure(database):
    """Changes settings for one test. Mail is kept, hashing is quick, and rate limits are new."""
    changes = []

    def change(**settings):
        changes.append(override_settings(**settings))
        changes[-1].enable()

    change(
        EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    mail.outbox = []
    CacheEntry.objects.all().delete()
    yield change
    for changed in reversed(changes):
        changed.disable()
