"""Whether this process can serve."""

from django.db import connection

from accounts.errors import Unavailable
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.jobs.runner import WEB_MODELS
from memoryproject.server import store


def readiness() -> Reply[dict[str, str]]:
    """Ready once the database answers, and each model has loaded or definitely failed to."""
    with translate_errors():
        store.open_store()
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    for model in WEB_MODELS:
        model.start()
        if model.state == "loading":
            raise Unavailable(f"The {model.name} is still loading.")
    states = {model.name: model.state for model in WEB_MODELS}
    return reply({"database": "ready"} | states, partial="failed" in states.values())
