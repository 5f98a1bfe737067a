"""Runs the tagger over stored sentences, a turn at a time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cache
from itertools import groupby

from django.db.models.functions import Left

from accounts.principal import Principal
from extraction.changes import one_offs, tasks
from extraction.changes.context import said_before
from extraction.changes.pasting import pasted_in
from extraction.changes.reach import extends_to_all_projects, is_for_all_projects, without_reach
from extraction.learned.inputs import Turn
from extraction.learned.tagger import Tag, Tagger
from extraction.voices import is_document
from memory import ids, plans
from memory.kinds import LASTING, RULES, Kind
from memory.models import Classification, Episode, Fact, Form, Observation, Occurrence
from memory.sources.drafts import Piece
from memory.speakers import is_reply
from retrieval.language import is_foreign
from retrieval.lazy_model import LazyModel

# Probabilities. The first two are low, since they only decide what the judge gets to see.
MIN_LASTING, MIN_NEWS, MIN_PASTED, MIN_PLAN = 0.3, 0.08, 0.4, 0.5
SURE = 0.7
MAX_READ = 20_000  # characters of a turn. What comes later is pasted if their end is.
_ORDERS = re.compile(
    r"(?:^|[,;:] |\b(?:we|you|must|should|please) )(?:always|never)\b"
    r"|\b(?:(?:(?:any|every) ?time|whenever) (?:we|you)|in this (?:repo|code ?base))\b"
    r"|\b(?:anything|every|all new)\b[^,.]{0,60} (?:must|needs?|has to|have to)\b",
    re.IGNORECASE,
)
_CONVENTION = re.compile(
    r"\bwe (?:only use|use \S+ (?:for everything|everywhere|here|only))\b", re.IGNORECASE
)
_CUSTOM = re.compile(r"\b(?:always|never|must|should|prefer|we use)\b", re.IGNORECASE)
_FORBIDS = re.compile(r"\W*(?:please )?(?:don['’]?t|do not)\b(?! (?:forget|let me))", re.IGNORECASE)

Opening = tuple[str, list[Piece]]  # how a turn begins, and the facts that it was split into

tagger = LazyModel("sentence tagger", Tagger)


@dataclass(frozen=True)
class Turns:
    tenant: Principal
    turns: list[tuple[list[Fact], Turn]]
    agents: dict[int, str]  # by episode, where a program has named itself
    openings: dict[int, Opening]  # by episode, but for an assistant's replies

    def classifications(self) -> list[Classification]:
        """Runs the model, so call it outside any transaction."""
        pasted = cache(lambda episode_id: pasted_in(*self.openings.get(episode_id, ("", []))))
        made = []
        for facts, turn in self.turns:
            for fact, tag in zip(facts, _with_reaches(turn), strict=True):
                is_anothers = _lays_down(fact.text, tag) and _is_in(pasted(fact.episode_id), fact)
                own = replace(tag, kind=Kind.PASTED, confidence=1.0) if is_anothers else tag
                made.append(_classification(fact, own, self._scope(fact), self.tenant.zone))
        return made

    def _scope(self, fact: Fact) -> int:
        source, agent = fact.episode.source, self.agents.get(fact.episode_id)
        return ids.number(self.tenant.id_key, "scope", source.project, source.tags, agent)


def gather(tenant: Principal, runs: Sequence[Sequence[Fact]]) -> Turns:
    """Each run is in reading order, and of one episode."""
    talk = ([fact for fact in run if _is_talk(fact)] for run in runs)
    sections = [list(own) for run in talk for _, own in groupby(run, lambda fact: fact.heading)]
    before = said_before([facts[0].pk for facts in sections]) if sections else {}
    observed = Observation.objects.filter(episode__in={facts[0].episode_id for facts in sections})
    turns = [(facts, _turn(facts, before.get(facts[0].pk, ""))) for facts in sections]
    told = {facts[0].episode_id for facts, turn in turns if not turn.is_assistant}
    agents = observed.values_list("episode_id", "agent__public_id")
    return Turns(tenant, turns, dict(agents), _openings(told))


def _openings(episode_ids: Collection[int]) -> dict[int, Opening]:
    """A long turn takes several jobs, so this one may not have the facts that it begins with."""
    turns = Episode.objects.filter(pk__in=episode_ids).values_list("pk", Left("content", MAX_READ))
    openings: dict[int, Opening] = {pk: (content, []) for pk, content in turns}
    places = Occurrence.objects.filter(episode__in=episode_ids, start__lt=MAX_READ)
    fields = "episode", "fact__text", "start", "end", "fact__form"
    for pk, text, start, end, form in places.order_by("start").values_list(*fields):
        openings[pk][1].append(Piece(text, start, end, form=Form(form)))
    return openings


def tags_of(turn: Turn) -> list[Tag]:
    """Where the tagger is unsure what kind of lasting thing a person said, an order is a rule.

    So is a fact that is stated as a convention. What is marked TODO is a task. An order that is
    only for the work at hand is temporary.
    """

    def settled(text: str, tag: Tag) -> Tag:
        if tasks.is_marked(text) and tag.kind != Kind.PASTED:
            return replace(tag, kind=Kind.TASK, confidence=1.0, lasting=1.0, news=1.0)
        is_open = tag.kind != Kind.GLOBAL_RULE and tag.confidence < SURE and tag.lasting > 0.5
        is_custom = (is_open or tag.kind == Kind.STATE) and _CONVENTION.search(text)
        is_rule = not turn.is_assistant and (is_custom or (is_open and _ORDERS.search(text)))
        return replace(tag, kind=Kind.RULE, confidence=tag.lasting) if is_rule else tag

    tags = list(map(settled, turn.sentences, tagger.get().tag(turn)))
    for at in one_offs.for_now(turn, tags):
        if _orders(turn.sentences[at], tags[at]):
            tags[at] = replace(tags[at], kind=Kind.TEMPORARY, confidence=1.0)
    return tags


def is_pasted(classification: Classification) -> bool:
    return classification.kind == Kind.PASTED and classification.confidence >= MIN_PASTED


def _orders(text: str, tag: Tag) -> bool:
    return tag.kind in RULES or (tag.kind in LASTING and bool(_FORBIDS.match(text)))


def _lays_down(text: str, tag: Tag) -> bool:
    """Whether it would be briefed as the way to do things."""
    is_custom = tag.kind in LASTING and bool(_CUSTOM.search(text))
    return is_custom or tag.kind == Kind.DECISION or _orders(text, tag)


def _is_in(pasted: dict[str, bool], fact: Fact) -> bool:
    return pasted.get(fact.text, next(reversed(pasted.values()), False))


def _is_talk(fact: Fact) -> bool:
    """The models know only English, and would guess at anything else."""
    return fact.form != Form.ROW and not is_document(fact) and not is_foreign(fact.text)


def _turn(facts: list[Fact], before: str) -> Turn:
    episode = facts[0].episode
    return Turn(
        [fact.text for fact in facts], is_reply(episode.speaker, episode.source.thread), before
    )


def _with_reaches(turn: Turn) -> list[Tag]:
    """A rule's reach may come in the next sentence: "That goes for all my repos"."""
    tags = list(map(_with_reach, tags_of(turn), turn.sentences))
    for at, text in enumerate(turn.sentences[1:]):
        if tags[at].kind == Kind.RULE and extends_to_all_projects(text):
            tags[at] = replace(tags[at], kind=Kind.GLOBAL_RULE, confidence=tags[at].lasting)
            tags[at + 1] = replace(tags[at + 1], kind=Kind.CHATTER, lasting=0.0, news=0.0)
    return tags


def _with_reach(tag: Tag, text: str) -> Tag:
    """The words "in all my projects" would put all such rules on one topic."""
    if tag.kind not in RULES or not is_for_all_projects(text):
        return tag
    (bare,) = tagger.get().tag(Turn([without_reach(text) or text]))
    return replace(tag, kind=Kind.GLOBAL_RULE, confidence=tag.lasting, topic=bare.topic)


def _classification(fact: Fact, tag: Tag, scope: int, zone: tzinfo) -> Classification:
    is_prose, said_at = fact.form == Form.SENTENCE, fact.episode.t_ref
    is_plan = is_prose and tag.kind == Kind.PLAN and tag.confidence >= MIN_PLAN
    is_plan &= not fact.episode.claims  # Its author has said when it holds.
    dates = plans.dates_of(fact.text, said_at.astimezone(zone)) if is_plan else None
    return Classification(
        fact_id=fact.pk,
        kind=tag.kind,
        confidence=round(tag.confidence, 3),
        may_last=is_prose and tag.lasting >= MIN_LASTING,
        topic=tag.topic if is_prose and tag.news >= MIN_NEWS else b"",
        scope=scope,
        project=fact.episode.source.project,
        said_at=said_at,
        planned_for=dates.start if dates else None,
        passes_at=dates.end if dates else None,
    )
