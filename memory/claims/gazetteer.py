"""Well-known places and what they lie in, so that "Brooklyn" does not replace "New York"."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

PLACE_PREDICATES = ("home", "country", "location", "headquarters")
_LONGEST_NAME = 4  # words
_SIDES = {
    *("north", "south", "east", "west", "northern", "southern", "eastern", "western"),
    *("northeast", "northwest", "southeast", "southwest", "central", "downtown", "upstate"),
}


Extent = Literal["area", "unknown", ""]


class _Atlas(NamedTuple):
    usual_names: dict[str, str]
    around: dict[str, list[str]]  # Every place, with those that it lies directly in.
    areas: frozenset[str]


@cache
def _atlas() -> _Atlas:
    tables = tomllib.loads((files("memory.claims") / "gazetteer.toml").read_text("utf-8"))
    around: dict[str, list[str]] = defaultdict(list)
    for outer, inners in (tables["areas"] | tables["cities"]).items():
        around.setdefault(outer, [])
        for inner in inners.split(","):
            around[inner.strip()].append(outer)
    usual_names = {
        other.strip(): usual
        for usual, others in tables["other_names"].items()
        for other in others.split(",")
    }
    return _Atlas(usual_names, dict(around), frozenset(tables["areas"]))


def usual_name(key: str) -> str:
    """For "nyc" that is "new york". A name that has no other is returned as it is."""
    plain = _unaccented(key)
    return _atlas().usual_names.get(plain, plain if plain in _atlas().around else key)


def is_place(key: str) -> bool:
    return usual_name(key) in _atlas().around


def is_area(key: str) -> bool:
    """Whether it is a country, a state or the like, in which there are many towns."""
    return usual_name(key) in _atlas().areas


def extent_of(predicate: str, key: str) -> Extent:
    """Whether a place is a whole area, or one that the gazetteer lacks, which may lie in any."""
    if predicate not in PLACE_PREDICATES or not key:
        return ""
    terms = [term for term in _terms(_unaccented(key).split()) if term not in _SIDES]
    if not any(term in _atlas().around for term in terms):
        return "unknown"
    return "area" if all(term in _atlas().areas for term in terms) else ""


def name_parts(predicate: str, key: str) -> frozenset[str]:
    """The words of a name. A place has the places that it mentions, and all those around them."""
    words = _unaccented(key).split()
    terms = list(_terms(words)) if predicate in PLACE_PREDICATES else []
    known = [term for term in terms if term in _atlas().around]
    if not known:
        return frozenset(words)
    around = set().union(*(_around(one, set(known[at + 1 :])) for at, one in enumerate(known)))
    own = {f"{term} of {known[0]}" if term in _SIDES else term for term in terms}
    # For all that the atlas knows, Hackney may be in North London or in South London.
    sides = {f"{side} of {outer}" for side in _SIDES for outer in around}
    return frozenset(own | around | sides) - {"greater", "state"}


def _terms(words: list[str]) -> Iterator[str]:
    """The words, with those of a known place joined."""
    while words:
        starts = (" ".join(words[:length]) for length in range(_LONGEST_NAME, 0, -1))
        term = next((start for start in starts if is_place(start)), words[0])
        yield usual_name(term)
        words = words[len(term.split()) :]


def _around(place: str, named_after: Set[str] = frozenset()) -> set[str]:
    """The places around it. In "Richmond, Virginia", the other terms choose among namesakes."""
    each = [{near, *_around(near)} for near in _atlas().around[place]]
    return set().union(*([one for one in each if one & named_after] or each))


def _unaccented(key: str) -> str:
    return (
        key if key.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", key))
    )
