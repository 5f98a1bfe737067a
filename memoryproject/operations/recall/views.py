"""What a `view_mode` adds to a recall's reply. `result` stays a list of items."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from memoryproject.operations.recall import briefing
from memoryproject.operations.recall.finding import Recall
from memoryproject.operations.recall.items import Item, size_of
from memoryproject.operations.recall.rules import weigh_rules
from retrieval import views
from retrieval.briefing.entries import SECTIONS, Section
from retrieval.filters import Filters
from retrieval.graph.communities import Community, Hub, communities, hubs
from retrieval.ranking.hits import Hit
from retrieval.views import ViewMode

VALUES_PER_FACET, HUBS, COMMUNITIES = 10, 10, 5


class Sections(TypedDict):
    """How many of the items belong to each, in this order."""

    persona: int  # profile and rules
    latest: int  # decisions, facts and last_session
    promises: int  # tasks and upcoming


class Work(TypedDict):
    thread: str
    edited: list[str]
    ran: list[str]


class Facet(TypedDict):
    facet: str
    value: str
    facts: int


class ViewFields(TypedDict):
    view_mode: NotRequired[ViewMode]
    sections: NotRequired[Sections]
    last_session: NotRequired[Work]
    facets: NotRequired[list[Facet]]
    hubs: NotRequired[list[Hub]]
    communities: NotRequired[list[Community]]


@dataclass(frozen=True)
class View:
    mode: ViewMode
    hits: list[Hit] | None = None  # in place of a search's
    section_of: dict[str, Section] = field(default_factory=dict)
    listings: dict[str, list[Any]] = field(default_factory=dict)  # the most telling first
    work: Work | None = None

    def add_fields(self, context: ViewFields, limit: int) -> None:
        """Call before the items are added. Listings take at most half of the bytes left."""
        reply = cast(dict[str, Any], context)
        if self.mode != "ranked":
            _add_if_room(reply, "view_mode", self.mode, limit)
        if self.mode == "wake_up":
            _add_if_room(reply, "sections", _counted(list(self.section_of.values())), limit)
        limit -= (limit - size_of(reply)) // 2
        if self.work:
            _add_if_room(reply, "last_session", self.work, limit)
        rows = ([(name, row) for row in rows] for name, rows in self.listings.items())
        for name in self.listings:
            _add_if_room(reply, name, [], limit)
        for name, row in filter(None, chain(*zip_longest(*rows))):
            _add_if_room(reply, name, [*reply.get(name, []), row], limit)

    def arrange(self, context: ViewFields, items: list[Item]) -> None:
        """Call last: the budget keeps the best items, and only then are they put in order."""
        if self.mode == "timeline":
            items.sort(key=lambda item: datetime.fromisoformat(item["t_valid"]))
        elif self.mode == "wake_up":
            items.sort(key=lambda item: SECTIONS.index(self.section_of[item["fact_id"]]))
            if "sections" in context:
                context["sections"] = _counted([self.section_of[i["fact_id"]] for i in items])


def view_of(mode: ViewMode | None, filters: Filters, recall: Recall, budget: int) -> View:
    """Runs inside the tenant's scope."""
    mode = mode or views.default_view(recall.query)
    if mode == "wake_up":
        return _of_briefing(briefing.briefing_of(filters, budget))
    if mode == "rules":
        return View(mode, weigh_rules(filters, recall, budget).hits())
    if mode == "facets":
        return View(mode, listings={"facets": _facets(filters)})
    if mode == "map":
        clusters = communities(filters, COMMUNITIES)
        return View(mode, listings={"hubs": hubs(filters, HUBS), "communities": clusters})
    return View(mode)


def _of_briefing(made: briefing.Briefing) -> View:
    last, work = made.last_session, None
    if last and (last.edited or last.ran):
        work = Work(thread=last.thread, edited=last.edited, ran=last.ran)
    section_of = {point.hit.best.fact_id: point.section for point in made.points}
    return View("wake_up", [point.hit for point in made.points], section_of, work=work)


def _facets(filters: Filters) -> list[Facet]:
    """Each facet's commonest value, then each one's second, so that a cut is fair to all."""
    each = (
        [Facet(facet=name, value=v, facts=n) for v, n in counts.most_common(VALUES_PER_FACET)]
        for name, counts in views.facets(filters).items()
    )
    return [row for row in chain(*zip_longest(*each)) if row]


def _counted(sections: list[Section]) -> Sections:
    count = Counter(sections)
    return {
        "persona": count["profile"] + count["rules"],
        "latest": count["decisions"] + count["facts"] + count["last_session"],
        "promises": count["tasks"] + count["upcoming"],
    }


def _add_if_room(reply: dict[str, Any], name: str, value: object, limit: int) -> None:
    if size_of(reply | {name: value}) <= limit:
        reply[name] = value
