"""The people who share a tenant. It always keeps an owner."""

from typing import Annotated, Literal

from django.db import transaction
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Conflict, Forbidden, NotFound
from accounts.members.people import with_address
from accounts.members.roles import note, require_owner
from accounts.models import Membership, Tenant
from accounts.models.people import Invitation
from memoryproject.operations.accounts import invitations
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.replies import Reply, iso, reply

Role = Literal["owner", "member"]


class MemberEntry(TypedDict):
    id: str
    email: str
    name: str
    role: str
    joined_at: str


class InvitationEntry(TypedDict):
    id: int
    email: str
    role: str
    expires_at: str


class OneMember(Arguments):
    id: Label


class NewRole(OneMember):
    role: Role


class Invitee(Arguments):
    email: Label
    role: Role = "member"


class OneInvitation(Arguments):
    id: Annotated[int, Field(ge=0, lt=2**63)]


def list_members(member: Membership) -> Reply[list[MemberEntry]]:
    """Everyone who shares this tenant."""
    everyone = member.tenant.memberships.select_related("user").order_by("pk")
    return reply([_member_entry(one) for one in everyone])


@transaction.atomic
def set_role(member: Membership, arguments: NewRole) -> Reply[MemberEntry]:
    """Makes someone an owner or a member. For owners."""
    actor, other = _under_lock(member, arguments.id)
    require_owner(actor)
    if arguments.role != "owner":
        _step_down(other)
    other.role = arguments.role
    other.save(update_fields=["role"])
    note(actor, "member.role", person=arguments.id, role=arguments.role)
    return reply(_member_entry(other))


@transaction.atomic
def remove_member(member: Membership, arguments: OneMember) -> Reply[MemberEntry]:
    """Ends a membership with its keys and clients; what they stored stays. Anyone may leave."""
    actor, other = _under_lock(member, arguments.id)
    if other != actor:
        require_owner(actor)
    _step_down(other)
    entry = _member_entry(other)
    note(actor, "member.remove", person=arguments.id)
    other.delete()
    return reply(entry)


def list_invitations(member: Membership) -> Reply[list[InvitationEntry]]:
    """The invitations that are still open. For owners."""
    require_owner(member)
    waiting = invitations.still_open().filter(tenant=member.tenant).order_by("pk")
    return reply([_invitation_entry(one) for one in waiting])


def invite_member(member: Membership, arguments: Invitee) -> Reply[InvitationEntry]:
    """Mails an invitation to this tenant. For owners."""
    require_owner(member)
    if with_address(arguments.email.lower()).filter(memberships__tenant=member.tenant).exists():
        raise Conflict("email: is a member already.", guidance="Change their role instead.")
    invitation, _ = invitations.invite(
        email=arguments.email, by=member.user, tenant=member.tenant, role=arguments.role
    )
    return reply(_invitation_entry(invitation))


@transaction.atomic
def withdraw_invitation(member: Membership, arguments: OneInvitation) -> Reply[InvitationEntry]:
    """Stops an invitation's link from working. For owners."""
    require_owner(member)
    invitation = invitations.still_open().filter(tenant=member.tenant, pk=arguments.id).first()
    if invitation is None:
        raise NotFound("id: is not an open invitation.", guidance="Look at the list again.")
    entry = _invitation_entry(invitation)
    note(member, "invitation.withdraw", invitation=invitation.pk)
    invitation.delete()
    return reply(entry)


def is_last_owner(member: Membership) -> bool:
    owners = member.tenant.memberships.filter(role=Membership.Role.OWNER)
    return member.is_owner and not owners.exclude(pk=member.pk).exists()


def _under_lock(member: Membership, handle: str) -> tuple[Membership, Membership]:
    """The two as they are now. Without the lock, two owners could remove each other at once."""
    tenant = Tenant.objects.select_for_update(no_key=True).get(pk=member.tenant_id)
    everyone = {one.user.handle.hex: one for one in tenant.memberships.select_related("user")}
    if member.user.handle.hex not in everyone:
        raise Forbidden("You no longer belong to this memory.", guidance="Ask to be invited.")
    if handle not in everyone:
        raise NotFound("id: is not a member.", guidance="Look at the list again.")
    return everyone[member.user.handle.hex], everyone[handle]


def _step_down(member: Membership) -> None:
    if is_last_owner(member):
        raise Conflict("A memory needs an owner.", guidance="Make someone else an owner first.")
    # An invitation that they had sent would be a way back in.
    invitations.still_open().filter(tenant=member.tenant, invited_by=member.user).delete()


def _member_entry(member: Membership) -> MemberEntry:
    return {
        "id": member.user.handle.hex,
        "email": str(member.user),
        "name": member.user.first_name,
        "role": member.role,
        "joined_at": iso(member.created_at),
    }


def _invitation_entry(invitation: Invitation) -> InvitationEntry:
    return {
        "id": invitation.pk,
        "email": invitation.email,
        "role": invitation.role,
        "expires_at": iso(invitation.expires_at),
    }
