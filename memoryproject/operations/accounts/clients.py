"""The OAuth clients that people have let in."""

from allauth.idp.oidc.models import Token
from django.db import transaction
from typing_extensions import TypedDict

from accounts.errors import NotFound
from accounts.members.grants import WRITE, with_live_tokens
from accounts.members.roles import in_charge_of, note
from accounts.models import Membership
from accounts.models.people import Grant
from accounts.plans import require_active
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.replies import Reply, iso, reply


class ClientEntry(TypedDict):
    id: str
    name: str
    returns_to: str
    member: str
    read_only: bool
    created_at: str
    last_used_at: str | None


class OneClient(Arguments):
    id: Label


def connect_client(member: Membership, code: Token, returns_to: str) -> None:
    """Call in the transaction that issues the authorization code."""
    require_active(member.tenant.state)
    grant = Grant.objects.create(
        grant_id=code.get_grant_id(),
        membership=member,
        client_name=code.client.name,
        returns_to=returns_to,
        read_only=WRITE not in code.get_scopes(),
    )
    code.client.data = (code.client.data or {}) | {"used": True}
    code.client.save(update_fields=["data"])
    note(member, "client.connect", grant=grant.grant_id, read_only=grant.read_only)


def list_clients(member: Membership) -> Reply[list[ClientEntry]]:
    """The clients that can reach this tenant by OAuth. Members see only their own."""
    grants = with_live_tokens(Grant.objects.filter(in_charge_of(member)))
    return reply([_entry(one) for one in grants.select_related("membership__user").order_by("pk")])


@transaction.atomic
def disconnect_client(member: Membership, arguments: OneClient) -> Reply[ClientEntry]:
    """Ends a client's tokens at once."""
    grant = Grant.objects.filter(in_charge_of(member), grant_id=arguments.id).first()
    if grant is None:
        raise NotFound("id: is not a connected client.", guidance="Look at the list again.")
    grant.delete()
    note(member, "client.disconnect", grant=grant.grant_id)
    return reply(_entry(grant))


def _entry(grant: Grant) -> ClientEntry:
    return {
        "id": grant.grant_id,
        "name": grant.client_name,
        "returns_to": grant.returns_to,
        "member": str(grant.membership.user),
        "read_only": grant.read_only,
        "created_at": iso(grant.created_at),
        "last_used_at": iso(grant.last_used_at) if grant.last_used_at else None,
    }
