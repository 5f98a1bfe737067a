"""Works out what an erasure reaches. Nothing here changes a row."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from memory.duplicates import SUMMARY
from memory.models import Episode, Fact, Fold, Move, Occurrence, Ruling, Source

CORRECTION = "correction"  # the type of a source


@dataclass(frozen=True, kw_only=True)
class Extent:
    sources: set[int]  # Those that are left without an episode go too.
    episodes: set[int]
    facts: set[int]
    # Episodes that stay, and lose a sentence.
    cut: set[int] = field(default_factory=set)
    # Facts that stay because another revision says them too, each with the first that does.
    shared: dict[int, int] = field(default_factory=dict)
    # Those of them whose own episode goes.
    moved: dict[int, int] = field(default_factory=dict)


def of_episodes(episodes: QuerySet[Episode]) -> Extent:
    return _with_copies(_of_episodes(episodes))


def _of_episodes(episodes: QuerySet[Episode]) -> Extent:
    source_of = dict(episodes.values_list("pk", "source_id"))
    said = Occurrence.objects.filter(episode__in=source_of).values("fact_id")
    elsewhere = Occurrence.objects.filter(fact__in=said).exclude(episode__in=source_of)
    shared = dict(elsewhere.order_by("-episode_id").values_list("fact_id", "episode_id"))
    new = set(Fact.objects.filter(episode__in=source_of).values_list("pk", flat=True))
    return Extent(
        sources=set(source_of.values()),
        episodes=set(source_of),
        facts=new - shared.keys(),
        shared=shared,
        moved={fact: heir for fact, heir in shared.items() if fact in new},
    )


def of_fact(fact: Fact) -> Extent:
    return _with_copies(_of_facts({fact.pk}))


def _of_facts(named: Collection[int]) -> Extent:
    """An episode that says nothing else goes whole."""
    # A long table row is several facts, which have one span between them.
    said = Occurrence.objects.filter(fact__in=named)
    same_span = said.filter(episode=OuterRef("episode"), start=OuterRef("start"))
    places = Occurrence.objects.filter(Exists(same_span), episode__in=said.values("episode_id"))
    facts = set(places.values_list("fact_id", flat=True))
    touched = _episodes(Occurrence.objects.filter(fact__in=facts))
    cut = _saying_more(touched, facts)
    sources = Fact.objects.filter(pk__in=named).values_list("episode__source_id", flat=True)
    return Extent(sources=set(sources), episodes=touched - cut, facts=facts | {*named}, cut=cut)


def _with_copies(own: Extent) -> Extent:
    while True:
        revisions, sentences = _under_earlier_names(own)
        copies = (_copies_of(own.facts) | _corrections_of(own.facts) | revisions) - own.episodes
        more = [_of_episodes(Episode.objects.filter(pk__in=copies))] if copies else []
        if twins := (_corrected_by(own) | sentences | _under_later_names(own)) - own.facts:
            more.append(_of_facts(twins))
        if not more:
            return own
        own = _joined(own, more)


def _joined(own: Extent, more: list[Extent]) -> Extent:
    every = [own, *more]
    facts = {fact for each in every for fact in each.facts}
    touched = {episode for each in every for episode in each.cut}
    episodes = {episode for each in every for episode in each.episodes}
    cut = _saying_more(touched - episodes, facts)
    return Extent(
        sources={source for each in every for source in each.sources},
        episodes=episodes | (touched - cut),
        facts=facts,
        cut=cut,
        shared={f: heir for each in every for f, heir in each.shared.items() if f not in facts},
        moved={f: heir for each in every for f, heir in each.moved.items() if f not in facts},
    )


def _under_earlier_names(own: Extent) -> tuple[set[int], set[int]]:
    """Of renamed files: the old revisions of those that go whole, and others' old sentences."""
    revisions, sentences = set[int](), set[int]()
    for move in Move.objects.filter(later__in=own.sources).select_related("earlier"):
        last = move.earlier
        before = Episode.objects.filter(source=last.source_id, revision__lte=last.revision)
        if Episode.objects.filter(source=move.later_id).exclude(pk__in=own.episodes).exists():
            going = Fact.objects.filter(pk__in=own.facts, episode__source=move.later_id)
            sentences |= _saying(going, before)
        else:
            revisions.update(before.values_list("pk", flat=True))
    return revisions, sentences


def _under_later_names(own: Extent) -> set[int]:
    """Of renamed files: the copies of the sentences that go under the old name."""
    sentences = set[int]()
    for move in Move.objects.filter(earlier__source__in=own.sources).select_related("earlier"):
        last = move.earlier
        since = Episode.objects.filter(source=last.source_id, revision__gt=last.revision)
        # If another file has had the old name since, and goes too, that is the one that was meant.
        if not since.filter(pk__in=own.episodes).exists():
            going = Fact.objects.filter(pk__in=own.facts, episode__source=last.source_id)
            going = going.filter(episode__revision__lte=last.revision)
            sentences |= _saying(going, Episode.objects.filter(source=move.later_id))
    return sentences


def _saying(facts: QuerySet[Fact], episodes: QuerySet[Episode]) -> set[int]:
    """The facts of these episodes that have the same words."""
    same = Fact.objects.filter(episode__in=episodes, text__in=facts.values("text"))
    return set(same.values_list("pk", flat=True))


def _corrections_of(facts: Collection[int]) -> set[int]:
    """A correction is stored under the id of the fact that it puts right."""
    corrected = _as_corrected(Fact.objects.filter(pk__in=facts))
    corrections = Source.objects.filter(Exists(corrected), type=CORRECTION)
    return set(Episode.objects.filter(source__in=corrections).values_list("pk", flat=True))


def _corrected_by(own: Extent) -> set[int]:
    """The earlier wordings of what goes."""
    corrections = Source.objects.filter(pk__in=own.sources, type=CORRECTION)
    corrected = corrections.annotate(fact=Subquery(_as_corrected(Fact.objects.all()).values("pk")))
    return set(Fact.objects.filter(pk__in=corrected.values("fact")).values_list("pk", flat=True))


def _as_corrected(facts: QuerySet[Fact]) -> QuerySet[Fact]:
    """Anyone can name a source so, which must not reach a fact that they cannot read."""
    return facts.filter(
        tenant_id=OuterRef("tenant_id"),
        public_id=OuterRef("name"),
        episode__source__project=OuterRef("project"),
        episode__source__tags=OuterRef("tags"),
    )


def _copies_of(facts: Collection[int]) -> set[int]:
    """The lessons that were promoted in their very words, and the summaries made from them."""
    rulings = Ruling.objects.filter(fact__in=facts, promoted__content=F("fact__text"))
    # Deep compaction stores a summary as its own source, and folds several facts into it.
    others = Fold.objects.filter(into=OuterRef("into")).exclude(pk=OuterRef("pk"))
    summaries = Source.objects.filter(type=SUMMARY, name="", thread="")
    folds = Fold.objects.filter(Exists(others), fact__in=facts, into__episode__source__in=summaries)
    return {
        *rulings.values_list("promoted_id", flat=True),
        *folds.values_list("into__episode_id", flat=True),
    }


def _saying_more(episodes: Collection[int], facts: Collection[int]) -> set[int]:
    return _episodes(Occurrence.objects.filter(episode__in=episodes).exclude(fact__in=facts))


def _episodes(occurrences: QuerySet[Occurrence]) -> set[int]:
    return set(occurrences.values_list("episode_id", flat=True).distinct())
