"""A few passages in a large memory, such as a new project's, are searched as a memory of their own.

The indexes hold the whole tenant, and would be read a long way for the little that is in view.
"""

from dataclasses import replace

from accounts import prepared
from retrieval.filters import Filters

FEW = 2000


def narrowed(filters: Filters) -> Filters:
    """The same filters, with the passages of their origins if they are few."""
    if not filters.narrows_origin:
        return filters
    (passages,) = prepared.rows(
        f"""SELECT ARRAY(SELECT id FROM retrieval_passage passage
                         WHERE {filters.admits_origin("passage")} LIMIT {FEW})""",
        filters.parameters,
    )[0]
    return replace(filters, few=tuple(passages)) if len(passages) < FEW else filters
