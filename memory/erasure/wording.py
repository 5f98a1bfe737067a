"""Takes single sentences out of episodes that stay."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q

from memory import ids, tables
from memory.clock import Write
from memory.erasure import timelines
from memory.erasure.extent import Extent
from memory.models import Claim, Episode, Mention, Observation, Triple


def blanked(content: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spaces take the text's place, so that every offset into the rest still holds."""
    parts, at = [], 0
    for start, end in sorted(spans):
        start = max(start, at)
        parts += [content[at:start], " " * (end - start)]
        at = max(at, end)
    return "".join([*parts, content[at:]])


def cut(write: Write, extent: Extent) -> set[int]:
    """Returns the facts that may stand differently afterwards."""
    unsettled: set[int] = set()
    for episode in Episode.objects.filter(pk__in=extent.cut).iterator(10):
        spans = episode.occurrences.filter(fact__in=extent.facts).values_list("start", "end")
        before, content = episode.content.casefold(), blanked(episode.content, spans)
        after = f"{episode.speaker}\n{content}".casefold()
        given = claims_left(episode, before, after)
        unsettled |= drop_borrowed(write, episode, extent.facts, before, after)
        digest = ids.digest(write.actor.id_key, episode.digest, write.stamp)
        Episode.objects.filter(pk=episode.pk).update(content=content, claims=given, digest=digest)
    # An agent's payload may say the sentence again, in any form.
    Observation.objects.filter(episode__in=extent.cut).update(
        payload={}, projection=Observation.Projection.DIGEST, slot=None, value=None
    )
    return unsettled


def claims_left(episode: Episode, before: str, after: str) -> list[dict[str, Any]]:
    """Those given with the episode whose words it still has. Both texts are in folded case."""
    return [
        claim
        for claim in episode.claims
        if not any(_is_lost(claim[part], before, after) for part in ("subject", "value"))
    ]


def _is_lost(words: str, before: str, after: str) -> bool:
    return words.casefold() in before and words.casefold() not in after


def drop_borrowed(
    write: Write, episode: Episode, going: Collection[int], before: str, after: str
) -> set[int]:
    """A later sentence's "she" may have taken its name from the one that goes."""
    staying = Q(fact__episode=episode) & ~Q(fact__in=going)
    for mention in Mention.objects.filter(staying):
        if _is_lost(mention.name, before, after):
            ends = Q(subject=mention.entity_id) | Q(object=mention.entity_id)
            tables.delete(Triple.objects.filter(ends, fact=mention.fact_id))
            tables.delete(Mention.objects.filter(pk=mention.pk))
    borrowers = [
        pk
        for pk, *parts in Claim.objects.filter(staying).values_list("pk", "subject", "value")
        if any(_is_lost(part, before, after) for part in parts)
    ]
    claims = Claim.objects.filter(pk__in=borrowers)
    unsettled = timelines.unlink_claims(write, claims)
    tables.delete(claims)
    return unsettled
