"""What a client may know of the server's settings: no address, path or secret."""

from importlib.metadata import version
from typing import NotRequired

from django.conf import settings
from typing_extensions import TypedDict

from accounts.principal import Principal
from accounts.tenants import slug_of
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.declaration import operation
from memoryproject.toolsets.agents.projections import PROJECTION_NAMES
from memoryproject.toolsets.agents.tenancy import tenant_uuid


class Configuration(TypedDict):
    version: str
    tenant_id: str
    tenant_slug: str
    time_zone: str
    read_only: bool
    embedder_provider: str
    embedder_model: NotRequired[str]
    projections: list[str]


@operation(writes=False, per_user=False)
def get_config(reader: Principal, arguments: Arguments) -> Configuration:
    """Show the tenant that calls go to by default, and how the server is set up."""
    configuration: Configuration = {
        "version": version("memory-mcp"),
        "tenant_id": tenant_uuid(reader),
        "tenant_slug": slug_of(reader),
        "time_zone": reader.zone.key,
        "read_only": reader.read_only,
        "embedder_provider": "disabled",
        "projections": list(PROJECTION_NAMES.values()),
    }
    if settings.EMBEDDINGS_ENABLED:
        configuration["embedder_provider"] = settings.EMBEDDINGS_PROVIDER
        configuration["embedder_model"] = settings.EMBEDDINGS_MODEL
    return configuration
