"""The search index, which is derived from memory and can be built again; and a record of use."""

from retrieval.models.usage import Heat, LoggedQuery
from retrieval.models.vectors import Space, Vector
from retrieval.models.words import IndexSize, Passage, PostingBlock

__all__ = ["Heat", "IndexSize", "LoggedQuery", "Passage", "PostingBlock", "Space", "Vector"]
