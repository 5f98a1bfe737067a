"""The caller, as every operation sees them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import models

from accounts.errors import Forbidden, NotFound
from accounts.models import Tenant
from accounts.scope import NOBODY

# The author of all that an end user says, so that "I" is one person whichever key stored it.
END_USER = "0" * 32

# As a project, it is stored for all projects, and recalls from all.
EVERYWHERE = "*"


class Trust(models.IntegerChoices):
    """Comes from the channel, never from an argument. Lower trust never ends higher trust."""

    EXTERNAL = 1, "external"
    AGENT = 2, "agent"
    OPERATOR = 3, "operator"


@dataclass(frozen=True, kw_only=True)
class Principal:
    # Whose rows these are: the tenant's own, or one of its end users'.
    tenant_id: int
    # The tenant itself, which has the plan, the keys, the members and the audit log.
    root_id: int
    user_id: str = ""
    id_key: bytes = field(repr=False)
    zone: ZoneInfo
    tenant_since: datetime
    plan_id: int | None = None
    # The handle of the person behind the key. They are the author too, except for an end user.
    member: str = ""
    author: str = ""
    trust: Trust = Trust.AGENT
    read_only: bool = False
    projects: frozenset[str] | None = None
    tags: frozenset[str] | None = None
    default_project: str = ""
    # That of the repository which a stdio server was started in. `default_project` comes first.
    repository_project: str = ""
    # At the command line or on stdio: the caller has this machine's files, and needed no key.
    is_local: bool = False

    @classmethod
    def of(cls, tenant: Tenant, author: str = "") -> "Principal":
        """A caller with no limits inside `tenant`."""
        root = tenant.parent or tenant
        return cls(
            tenant_id=tenant.pk,
            root_id=root.pk,
            user_id=tenant.user_id,
            id_key=bytes(tenant.id_key),
            zone=ZoneInfo(root.time_zone),
            tenant_since=root.created_at,
            plan_id=root.plan_id,
            member=author,
            author=END_USER if tenant.parent else author,
        )

    @property
    def is_limited(self) -> bool:
        return self.projects is not None or self.tags is not None

    @property
    def limits(self) -> list[list[str] | None]:
        """The projects and the tags, in a form that can be part of an id."""
        return [None if limit is None else sorted(limit) for limit in (self.projects, self.tags)]

    def readable(self, path: str = "") -> models.Q:
        """Selects the rows this caller may read. `path` leads to their `project` and `tags`."""
        prefix = f"{path}__" if path else ""
        condition = models.Q(tenant_id=self.tenant_id)
        if self.projects is not None:
            condition &= models.Q(**{f"{prefix}project__in": sorted(self.projects)})
        if self.tags is not None:
            condition &= models.Q(**{f"{prefix}tags__contained_by": sorted(self.tags)})
        return condition

    def project_for(self, named: str | None, tags: Iterable[str] = ()) -> str:
        """Where a write goes. What is tagged `persona` is about the user, not the repository."""
        in_repository = "" if "persona" in tags else self.repository_project
        return named or self.default_project or in_repository

    def may_use(self, project: str) -> bool:
        return self.projects is None or project in self.projects

    def require_write(self) -> None:
        if self.read_only:
            raise Forbidden("This connection is read-only.")

    def require_memory(self) -> None:
        if self.tenant_id == NOBODY:
            raise NotFound("user_id: nothing is stored for this end user.")

    def require_project(self, project: str) -> None:
        if not self.may_use(project):
            allowed = ", ".join(sorted(self.projects or ()))
            raise Forbidden(f"project: this key is limited to {allowed}, and must name one.")

    def require_tags(self, tags: Iterable[str]) -> None:
        if self.tags is not None and (foreign := sorted(set(tags) - self.tags)):
            raise Forbidden(f"policy_tags: this key may not use {', '.join(foreign)}.")
