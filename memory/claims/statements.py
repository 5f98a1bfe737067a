"""A claim as it has been read, before it is stored."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db import models


class ClaimKind(models.TextChoices):
    ATTRIBUTE = "attribute"
    QUANTITY = "quantity"
    RELATION = "relation"  # The value is a named thing, so the claim is also an edge.
    COMMITMENT = "commitment"


class Stance(models.TextChoices):
    HOLDS = "holds", "The value is true from the claim's start"
    ENDS = "ends", "The value, and no other, is no longer true from the claim's start"
    UNSURE = "unsure", "It holds, but a person decides whether it replaces another"
    ASIDE = "aside", "Recorded, and neither replaces nor is replaced"


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Statements meet in a slot when `subject_key`, `predicate` and `qualifiers` are equal."""

    kind: ClaimKind
    subject: str
    subject_key: str
    predicate: str
    qualifiers: dict[str, str] = field(default_factory=dict)
    value: str
    value_key: str  # Equal for equal values, however they are written.
    # A new value replaces the old. Where a slot has both sorts, only the exclusive are replaced.
    exclusive: bool
    stance: Stance = Stance.HOLDS
    # Only what the text itself says; otherwise the claim starts at its episode's `t_ref`.
    valid_from: datetime | None = None
    starts_by: datetime | None = None  # For "in March": `valid_from` is 1 March, and this 1 April.
    valid_to: datetime | None = None
    span: tuple[int, int]  # in the fact's text
