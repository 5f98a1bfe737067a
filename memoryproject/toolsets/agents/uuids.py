"""Public ids as UUIDs, which is what agents' clients expect. Each leads back to its record."""

from typing import Literal, get_args
from uuid import UUID

Kind = Literal["tenant", "agent", "thread", "episode", "episode_digest", "keyed", "job"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def uuid_of(kind: Kind, public_id: str) -> str:
    """Version 8: the id's 24 digits around the version and the variant, and then the kind."""
    digits = public_id.rpartition(":")[2]
    return str(UUID(f"{digits[:12]}8{digits[12:15]}8{digits[15:]}{KINDS.index(kind):06x}"))


def public_id_of(prefix: str, uuid: UUID) -> str:
    """The id that `uuid` was made from, if it was made from one."""
    return f"{prefix}:{uuid.hex[:12]}{uuid.hex[13:16]}{uuid.hex[17:26]}"
