"""Works out what an erasure reaches. Nothing here changes a row."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from django.db.models import Exists, F, OuterRef, QuerySet

from memory.duplicates import SUMMARY
from memory.models import Episode, Fact, Fold, Occurrence, Ruling, Source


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
    """An episode that says nothing else goes whole."""
    # A long table row is several facts, which have one span between them.
    same_span = fact.occurrences.filter(episode=OuterRef("episode"), start=OuterRef("start"))
    revisions = fact.occurrences.values("episode_id")
    places = Occurrence.objects.filter(Exists(same_span), episode__in=revisions)
    facts = set(places.values_list("fact_id", flat=True))
    touched = _episodes(Occurrence.objects.filter(fact__in=facts))
    cut = _saying_more(touched, facts)
    own = Extent(sources={fact.episode.source_id}, episodes=touched - cut, facts=facts, cut=cut)
    return _with_copies(own)


def _with_copies(own: Extent) -> Extent:
    while found := _copies_of(own.facts) - own.episodes:
        copies = _of_episodes(Episode.objects.filter(pk__in=found))
        own = replace(
            own,
            sources=own.sources | copies.sources,
            episodes=own.episodes | copies.episodes,
            facts=own.facts | copies.facts,
        )
    return own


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
