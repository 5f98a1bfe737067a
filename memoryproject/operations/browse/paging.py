"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, Generic, NotRequired, TypeVar

from pydantic import Field
from typing_extensions import TypedDict

from memoryproject.operations.framework.arguments import Arguments

Entry = TypeVar("Entry")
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
