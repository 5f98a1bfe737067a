"""The callers that tests share."""

import secrets
from dataclasses import dataclass, replace

from accounts.end_users import acting_for
from accounts.keys import create_key
from accounts.models import Membership
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import owner_of, principal_of
from memoryproject.operations.jobs import runner
from memoryproject.toolsets.native import OPERATIONS


@dataclass(frozen=True)
class Caller:
    membership: Membership
    principal: Principal

    @classmethod
    def of_new_tenant(cls):
        membership = owner_of(f"t{secrets.token_hex(8)}", create=True)
        return cls(membership, principal_of(membership))

    def but(self, **limits):
        """The same person with another trust or a narrower key."""
        if "author" in limits:
            limits["member"] = limits["author"]
        return replace(self, principal=replace(self.principal, **limits))

    def for_user(self, user_id):
        """As a key that is bound to this end user."""
        return replace(self, principal=acting_for(self.principal, user_id, create=True))

    def key(self, **limits):
        return create_key(owner=self.membership, **limits)[1]

    def scope(self):
        return tenant_scope(self.principal.tenant_id)

    def call(self, tool, **arguments):
        return OPERATIONS[tool](self.principal, arguments)

    def ingest(self, content, **arguments):
        return self.call("ingest", content=content, **arguments)["result"]

    def remember(self, content, **arguments):
        """Stores and fully processes `content`, and returns what was extracted."""
        return self.call("extract", content=content, **arguments)["result"]

    def catch_up(self):
        """Does the waiting jobs, as a worker would."""
        while runner.work(self.principal.tenant_id):
            pass

    def recall(self, query, **arguments):
        return self.call("assemble_context", query=query, **arguments)["result"]

    def contents(self, query, **arguments):
        return [item["content"] for item in self.recall(query, **arguments)]

    def snapshot(self):
        return self.call("assemble_context", query="anything")["snapshot"]
