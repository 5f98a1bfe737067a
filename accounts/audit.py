"""The audit log, which can only grow."""

from accounts.models.audit import AuditEntry


def record(action: str, *, actor: str, tenant_id: int | None = None, **details: object) -> None:
    """Call in the transaction that does the deed.

    `action` reads like `key.revoke`. `actor` is a person's handle in hex, as in
    `Principal.member`. `details` are JSON: ids and numbers, never text, addresses or secrets.
    """
    AuditEntry.objects.create(action=action, actor=actor, tenant_id=tenant_id, details=details)
