"""A person's own details, their tenants, and a tenant's name and time zone."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field, StringConstraints
from typing_extensions import TypedDict

from accounts.errors import Invalid, NotFound
from accounts.members.roles import note, require_owner
from accounts.models import Membership, Tenant, User
from memoryproject.operations.framework.arguments import Arguments, Label
from memoryproject.operations.framework.replies import Reply, reply


class Profile(TypedDict):
    id: str
    email: str
    name: str
    is_operator: bool


class TenantEntry(TypedDict):
    slug: str
    name: str
    owner: str
    role: str
    state: str
    time_zone: str


class Naming(Arguments):
    name: Annotated[Label, StringConstraints(max_length=150)] = ""


class TenantName(Arguments):
    name: Annotated[Label, StringConstraints(max_length=60)]


class Zone(Arguments):
    time_zone: Label = Field(description="An IANA name, such as Europe/Lisbon.")


def get_profile(person: User) -> Reply[Profile]:
    """Who is signed in."""
    profile: Profile = {
        "id": person.handle.hex,
        "email": person.email or person.company_email,
        "name": person.first_name,
        "is_operator": person.is_operator,
    }
    return reply(profile)


def set_profile(person: User, arguments: Naming) -> Reply[Profile]:
    """Sets the name that teammates see."""
    person.first_name = arguments.name
    person.save(update_fields=["first_name"])
    return get_profile(person)


def list_tenants(person: User) -> Reply[list[TenantEntry]]:
    """The tenants that the person belongs to."""
    return reply([_entry(member) for member in places_of(person)])


def get_tenant(member: Membership) -> Reply[TenantEntry]:
    """The tenant that this session works in."""
    return reply(_entry(member))


@transaction.atomic
def rename_tenant(member: Membership, arguments: TenantName) -> Reply[TenantEntry]:
    """Sets the name that pages and mail give the tenant. Its slug stays. For owners."""
    require_owner(member)
    member.tenant.name = " ".join(arguments.name.split())
    member.tenant.save(update_fields=["name"])
    note(member, "tenant.rename")
    return get_tenant(member)


@transaction.atomic
def set_time_zone(member: Membership, arguments: Zone) -> Reply[TenantEntry]:
    """Sets the zone in which times without an offset are read from now on. For owners."""
    require_owner(member)
    if arguments.time_zone not in time_zones():
        raise Invalid("time_zone: must be an IANA name, such as Europe/Lisbon.")
    member.tenant.time_zone = arguments.time_zone
    member.tenant.save(update_fields=["time_zone"])
    note(member, "tenant.time_zone")
    return get_tenant(member)


def places_of(person: User) -> QuerySet[Membership]:
    theirs = person.memberships.exclude(tenant__state=Tenant.State.DELETED)
    return theirs.select_related("tenant", "user").order_by("pk")


def place_in(person: User, slug: str) -> Membership:
    if member := places_of(person).filter(tenant__slug=slug).first():
        return member
    raise NotFound("slug: you do not belong to this tenant.", guidance="Choose one of your own.")


@cache
def time_zones() -> list[str]:
    return sorted((available_timezones() | {"UTC"}) - {"localtime", "Factory"})


def _entry(member: Membership) -> TenantEntry:
    owner = member.tenant.memberships.filter(role=Membership.Role.OWNER).order_by("pk").first()
    return {
        "slug": member.tenant.slug,
        "name": str(member.tenant),
        "owner": str(owner.user) if owner else "",
        "role": member.role,
        "state": member.tenant.state,
        "time_zone": member.tenant.time_zone,
    }
