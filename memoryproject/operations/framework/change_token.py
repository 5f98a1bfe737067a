"""A cheap value that changes whenever anything happens in a tenant."""

from django.db.models import Count, Max

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.clock import last_stamp
from memoryproject.models import AppSession
from memoryproject.operations.framework import client_sessions


def change_token(reader: Principal) -> object:
    """Differs after each write, and after an app session has opened, changed or ended."""
    with tenant_scope(reader.tenant_id):
        sessions = client_sessions.live(reader.tenant_id, AppSession)
        return last_stamp(reader), sessions.aggregate(Count("pk"), Max("updated_at"))
