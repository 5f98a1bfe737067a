"""Taking a tenant's memory away, and deleting it."""

from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Forbidden, Invalid, TooLarge
from accounts.models import Tenant
from accounts.principal import Principal
from accounts.tenants import LOCAL
from memory.export.file_format import MEDIA_TYPE
from memoryproject.operations.erasure.delete_tenant import close_tenant, purge_tenant
from memoryproject.operations.erasure.erase import EraseArguments, erase
from memoryproject.operations.erasure.export import export
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.toolsets.agents.shapes import TenantArguments
from memoryproject.toolsets.agents.tenancy import tenant_uuid, within

LARGEST_EXPORT = 8 * 2**20


class DeleteArguments(Arguments):
    tenant_id: Label = Field(description="Its id or slug.")
    confirm: bool = Field(False, description="Must be true. It cannot be undone.")


class Exported(TypedDict):
    tenant_id: str
    media_type: str
    content: str


class Deleted(TypedDict):
    tenant_id: str
    deleted: bool


@operation(writes=False)
def export_tenant(caller: Principal, arguments: TenantArguments) -> Exported:
    """Dump a tenant's whole history. Saved as a file, `content` suits `restore --export`."""
    reader, content = within(caller, arguments.tenant_id), bytearray()
    for chunk in export(reader):
        content += chunk
        if len(content) > LARGEST_EXPORT:
            raise TooLarge(
                f"The export is larger than a reply's limit of {LARGEST_EXPORT // 2**20} MiB.",
                guidance="Stream it with `memory_mcp export FILE` or GET /api/v1/export.",
            )
    return {"tenant_id": tenant_uuid(reader), "media_type": MEDIA_TYPE, "content": content.decode()}


@operation(writes=True, destructive=True, per_user=False)
def delete_tenant(caller: Principal, arguments: DeleteArguments) -> Deleted:
    """Erase a tenant and all that it holds, for good. Ask the user before confirming it."""
    actor = within(caller, arguments.tenant_id)
    if not actor.is_local:
        raise Forbidden(
            "A key cannot delete its tenant; its owner can, on the page /account/.",
            guidance="Ask the owner to sign in at /account/.",
        )
    # A dry run refuses whoever may not erase it all.
    held = erase.run(actor, EraseArguments(everything=True, dry_run=True))["result"]
    if not arguments.confirm:
        raise Invalid(
            f"confirm: must be true to erase this tenant and its {held['episodes']} episodes.",
            guidance="Ask the user, and offer `export_tenant` first.",
        )
    tenant = Tenant.objects.get(pk=actor.tenant_id)
    # This server's own tenant, and the command line's, are left empty but usable.
    if tenant.pk != caller.tenant_id and tenant.slug != LOCAL:
        close_tenant(tenant)
    purge_tenant(tenant, actor.author)
    return {"tenant_id": tenant_uuid(actor), "deleted": True}
