"""The briefing: `wake_up`, a session's start and the home page all show this one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.models import FactVersion, believed_at
from memoryproject.operations.recall.tenant_state import state_of
from retrieval.briefing import candidates
from retrieval.briefing.candidates import Candidate
from retrieval.briefing.choice import choose
from retrieval.briefing.entries import SECTIONS, Section
from retrieval.briefing.points import Point, points_of
from retrieval.briefing.sessions import Session, session_of
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters
from retrieval.projects import in_project

BUDGET, MAX_CHANGES = 20, 10


@dataclass(frozen=True)
class Change:
    before: FactView
    after: FactView


@dataclass(frozen=True)
class Briefing:
    points: list[Point]  # the worthiest first, so that any first few are a briefing too
    last_session: Session | None
    # Only `briefing` fills these in. Both have the latest first.
    changes: Sequence[Change] = ()
    dismissed: Sequence[FactView] = ()

    @property
    def sections(self) -> dict[Section, list[Point]]:
        """In reading order, and only those that have something."""
        each = {name: [p for p in self.points if p.section == name] for name in SECTIONS}
        return {name: points for name, points in each.items() if points}


def briefing(reader: Principal, project: str | None = None, *, budget: int = BUDGET) -> Briefing:
    """What holds now in a project and everywhere; with no project, in all that may be read."""
    with tenant_scope(reader.tenant_id):
        filters = in_project(state_of(reader).present, project, everywhere=True)
        filters = replace(filters, hides_archived=True)
        said = _candidates(filters)
        latest_first = sorted({c.pk: c for c in said}.values(), key=lambda c: c.order, reverse=True)
        dismissed = [each.pk for each in latest_first if each.is_dismissed and each.holds]
        facts = read_facts(filters, dismissed)
        return replace(
            _briefing(filters, said, budget, joins=False),
            changes=_changes(filters, latest_first),
            dismissed=[facts[pk] for pk in dismissed if pk in facts],
        )


def briefing_of(filters: Filters, budget: int) -> Briefing:
    """For a model, so sentences of one turn share an item. Runs inside the tenant's scope."""
    return _briefing(filters, _candidates(filters), budget, joins=True)


def _candidates(filters: Filters) -> list[Candidate]:
    each = candidates.latest, candidates.singled_out, candidates.recent
    return [candidate for read in each for candidate in read(filters)]


def now_and_author(filters: Filters) -> tuple[datetime, str]:
    return (filters.moment.astimezone(filters.reader.zone), filters.reader.author)


def _briefing(filters: Filters, said: list[Candidate], budget: int, *, joins: bool) -> Briefing:
    choice = choose(said, *now_and_author(filters))
    # Some will turn out to be part of another's point, and need no place of their own.
    points = points_of(filters, choice.entries[: 2 * budget], choice.left_out, joins=joins)
    return Briefing(points[:budget], session_of(filters, choice.last) if choice.last else None)


def _changes(filters: Filters, latest_first: Sequence[Candidate]) -> list[Change]:
    news = [each.pk for each in latest_first if each.is_change][: 2 * MAX_CHANGES]
    later = read_facts(filters, news)
    replaced = FactVersion.objects.filter(believed_at(filters.known_at), superseded_by__in=later)
    last_ones = replaced.order_by("superseded_by_id", "-valid_from").distinct("superseded_by_id")
    before = dict(last_ones.values_list("superseded_by_id", "fact_id"))
    earlier = read_facts(filters, before.values())
    pairs = [Change(earlier[before[pk]], later[pk]) for pk in news if before.get(pk) in earlier]
    return pairs[:MAX_CHANGES]
