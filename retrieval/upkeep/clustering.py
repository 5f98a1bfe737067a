"""Groups texts that share most of their terms."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from typing import TypeVar

from retrieval.index.terms import terms_of

Member = TypeVar("Member")
MIN_SHARED = 2


def clusters(
    members: Iterable[Member],
    read: Callable[[Member], tuple[Hashable, str]],
    min_likeness: float,
) -> list[list[Member]]:
    """Each joins the group whose first member it is most like, so no chain drifts off the point.

    `read` gives a member's kind and text, and only those of one kind meet. Likeness is the cosine
    between two sets of terms.
    """
    groups: list[list[Member]] = []
    sizes: list[int] = []
    having = defaultdict[object, list[int]](list)
    for member in members:
        kind, text = read(member)
        terms = {(kind, term) for term in terms_of(text)}
        shared = Counter(chain.from_iterable(having[term] for term in terms))
        likeness = {
            number: count / math.sqrt(len(terms) * sizes[number])
            for number, count in shared.items()
            if count >= MIN_SHARED
        }
        best = max(sorted(likeness), key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= min_likeness:
            groups[best].append(member)
            continue
        for term in terms:
            having[term].append(len(groups))
        groups.append([member])
        sizes.append(len(terms))
    return groups
