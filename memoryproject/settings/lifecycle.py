"""Decay, archiving, and the chat model that may help to tidy a memory."""

from accounts.errors import Misconfigured
from memoryproject.settings import environment

_CENTURY = 36_500  # Any more days than this would be off the calendar, and mean "never" as well.

LIFECYCLE_ENABLED = environment.flag("LIFECYCLE_ENABLED", False)
LIFECYCLE_DECAY_INTERVAL_SECS = environment.integer("LIFECYCLE_DECAY_INTERVAL_SECS", 3600)
LIFECYCLE_ARCHIVAL_INTERVAL_SECS = environment.integer("LIFECYCLE_ARCHIVAL_INTERVAL_SECS", 86_400)
LIFECYCLE_DECAY_THRESHOLD = environment.fraction("LIFECYCLE_DECAY_THRESHOLD", 0.3)
LIFECYCLE_DECAY_HALF_LIFE_DAYS = environment.positive("LIFECYCLE_DECAY_HALF_LIFE_DAYS", 365)
LIFECYCLE_ARCHIVAL_AGE_DAYS = min(
    environment.integer("LIFECYCLE_ARCHIVAL_AGE_DAYS", 90, least=0), _CENTURY
)

LIFECYCLE_CHAT_BASE_URL = environment.text("LIFECYCLE_CHAT_BASE_URL").rstrip("/")
LIFECYCLE_CHAT_MODEL = environment.text("LIFECYCLE_CHAT_MODEL")
LIFECYCLE_CHAT_API_KEY = environment.api_key("LIFECYCLE_CHAT_API_KEY")
LIFECYCLE_CHAT_PAIRS_PER_DAY = environment.integer("LIFECYCLE_CHAT_PAIRS_PER_DAY", 0, least=0)

if LIFECYCLE_CHAT_BASE_URL and not LIFECYCLE_CHAT_BASE_URL.startswith(("http://", "https://")):
    raise Misconfigured("LIFECYCLE_CHAT_BASE_URL: must look like https://host/v1.")
if LIFECYCLE_CHAT_BASE_URL and not LIFECYCLE_CHAT_MODEL:
    raise Misconfigured("LIFECYCLE_CHAT_MODEL: must name a model of LIFECYCLE_CHAT_BASE_URL.")
if LIFECYCLE_CHAT_PAIRS_PER_DAY and not LIFECYCLE_CHAT_BASE_URL:
    raise Misconfigured("LIFECYCLE_CHAT_PAIRS_PER_DAY: needs LIFECYCLE_CHAT_BASE_URL.")
