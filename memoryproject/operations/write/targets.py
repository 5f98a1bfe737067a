"""The facts that a correction names, by their own ids or by their episodes'."""

from collections.abc import Iterable, Sequence

from accounts.errors import Invalid
from accounts.principal import Principal
from memory import ids
from memory.facts import find_fact
from memory.models import Episode, Fact
from memory.sources.episodes import find_episode

MAX_LISTED = 20  # facts in one list of a reply


def facts_named(reader: Principal, public_ids: Iterable[str], argument: str) -> list[Fact]:
    named = []
    for public_id in public_ids:
        if ids.kind_of(public_id) == "fact":
            named.append(find_fact(reader, public_id, argument))
        else:
            named += facts_of(find_episode(reader, public_id, argument))
    return list(dict.fromkeys(named))


def facts_of(episode: Episode) -> list[Fact]:
    """In reading order."""
    said = Fact.objects.filter(occurrences__episode=episode).order_by("occurrences__start", "pk")
    rows = said.select_related("episode__source").defer("episode__content", "episode__locators")
    return list(dict.fromkeys(rows))


def require_same_place(
    replaced: Iterable[Fact], project: str, tags: Sequence[str], argument: str
) -> None:
    """Whoever can read a fact has to be able to read what replaces it."""
    for fact in replaced:
        source = fact.episode.source
        if (source.project, source.tags) != (project, list(tags)):
            raise Invalid(
                f"{argument}: {fact.public_id} has the project {source.project!r} and the "
                f"policy_tags {source.tags}, and what replaces it must have the same.",
                guidance="Store the replacement there, or invalidate the fact instead.",
            )
