"""The end of a tenant: nobody gets in any more, and then its memory is erased."""

from django.db import transaction

from accounts.models import Tenant
from accounts.models.tenants import new_id_key
from accounts.principal import Principal
from memoryproject.operations.accounts import mail
from memoryproject.operations.erasure import erase_rows


@transaction.atomic
def close_tenant(tenant: Tenant) -> None:
    """Marks it as deleted, and ends its memberships and its invitations."""
    tenant.state = Tenant.State.DELETED
    tenant.save(update_fields=["state"])
    mail.tell_of_deletion(tenant.memberships.all(), "the service's operator erased it")
    tenant.memberships.all().delete()
    tenant.invitations.all().delete()


def purge_tenant(tenant: Tenant, author: str = "") -> None:
    """Erases a memory, and leaves no tombstones. Call outside any transaction.

    Mark the tenant as deleted first, if it is to be: that stops the writes that are in flight, and
    has its key changed here, so that nothing can confirm a guess at what it held.
    """
    erase_rows.remove_everything(Principal.of(tenant, author), leave_tombstones=False)
    deleted = Tenant.objects.filter(pk=tenant.pk, state=Tenant.State.DELETED)
    deleted.update(id_key=new_id_key(), name="")
