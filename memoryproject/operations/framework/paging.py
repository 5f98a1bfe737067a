"""Long lists, a page at a time: by offset, or by id or cursor where the list grows at its head."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Generic, NotRequired, TypeVar

from django.db.models import QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Invalid
from accounts.principal import Principal
from memory import ids
from memoryproject.operations.framework.arguments import Arguments, Label

Entry = TypeVar("Entry")
LARGEST_ID = 2**63 - 1
Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Offset = Annotated[int, Field(ge=0, le=10**9)]


class Page(TypedDict, Generic[Entry]):
    entries: list[Entry]
    offset: int
    limit: int
    next_offset: NotRequired[int]


class Paging(Arguments):
    offset: Offset = Field(0, description="How many entries to skip.")
    limit: int = Field(25, ge=1, le=200, description="The most entries to list.")

    @property
    def window(self) -> slice:
        """One more than a page, which tells whether another follows."""
        return slice(self.offset, self.offset + self.limit + 1)

    def page(self, fetched: Sequence[Entry]) -> Page[Entry]:
        entries = list(fetched[: self.limit])
        page: Page[Entry] = {"entries": entries, "offset": self.offset, "limit": self.limit}
        if len(fetched) > self.limit:
            page["next_offset"] = self.offset + self.limit
        return page


class PagingById(Arguments):
    limit: int = Field(50, ge=1, le=200)
    before: Id | None = Field(None, description="The last `id` of the previous page.")

    @property
    def filters(self) -> dict[str, Any]:
        """What a subclass adds, where it was given."""
        return self.model_dump(exclude=set(PagingById.model_fields), exclude_none=True)

    def of(self, rows: QuerySet[Any, Any]) -> list[Any]:
        """Newest first."""
        earlier = rows if self.before is None else rows.filter(pk__lt=self.before)
        return list(earlier.order_by("-pk")[: self.limit])


class PagingByCursor(Arguments):
    """The cursor is a row's number, enciphered: the gaps would show how much others store."""

    limit: int = Field(50, ge=1, le=500, description="The most entries to list.")
    cursor: Label | None = Field(None, description="The `next_cursor` of the page before.")

    def before(self, reader: Principal) -> int:
        if self.cursor is None:
            return LARGEST_ID
        if parts := re.fullmatch("([0-9a-f]{24})([0-9a-f]{16})", self.cursor):
            pk = int(parts[2], 16) ^ ids.number(reader.id_key, "cursor", parts[1])
            if _cursor(reader, pk) == self.cursor:
                return pk
        raise Invalid(
            "cursor: is not a `next_cursor` of this memory.", guidance="Start again without it."
        )

    def next_cursor(self, reader: Principal, fetched: Sequence[int]) -> str | None:
        """`fetched` has one row more than a page, if another page follows."""
        return _cursor(reader, fetched[self.limit - 1]) if len(fetched) > self.limit else None


def _cursor(reader: Principal, pk: int) -> str:
    seal = ids.digest(reader.id_key, "cursor", pk)
    return f"{seal}{pk ^ ids.number(reader.id_key, 'cursor', seal):016x}"
