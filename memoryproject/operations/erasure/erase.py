"""Erasure, as callers ask for it."""

from typing import Annotated, Self

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from accounts import end_users, timeouts
from accounts.errors import Forbidden, NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import erasure
from memory.clock import writing
from memory.erasure import extent, names
from memory.erasure.extent import Extent
from memory.facts import find_fact
from memory.models import Entity, Episode, Fact, Source
from memory.sources.episodes import find_episode
from memory.sources.namesakes import is_personal
from memoryproject.datafolder.folder import BACKUP_DAYS, Folder
from memoryproject.operations.erasure import erase_rows
from memoryproject.operations.framework.arguments import ForUser, Label, UserId, id_of
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_owner
from memoryproject.operations.framework.replies import Reply, reply

TARGETS = ("fact_id", "episode_id", "source_of", "source_id", "thread", "everything")


class EraseArguments(Consent, ForUser):
    fact_id: Annotated[str, id_of("fact")] | None = Field(
        None, description="One sentence, in every revision that says it."
    )
    episode_id: Annotated[str, id_of("episode")] | None = Field(None, description="One episode.")
    source_of: Annotated[str, id_of("episode")] | None = Field(
        None, description="Every revision of this episode's source."
    )
    source_id: Label | None = Field(
        None, description="Every revision of the sources with this id, or imported from this file."
    )
    thread: Label | None = Field(None, description="A whole conversation.")
    everything: bool = Field(
        False, description="The whole memory, end users included. Keys and members stay."
    )
    project: Label | None = Field(None, description="Narrows source_id or thread to one project.")
    user_id: UserId | None = Field(
        None, description="Your app's end user. With no other target, all that they have."
    )

    @property
    def is_whole(self) -> bool:
        return self.everything or not any(getattr(self, name) for name in TARGETS)

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        targets = sum(bool(getattr(self, name)) for name in TARGETS)
        if targets > 1 or not (targets or self.user_id):
            raise ValueError(f"Give exactly one of {', '.join(TARGETS)}, or user_id alone")
        if self.project and not (self.source_id or self.thread):
            raise ValueError("project: goes only with source_id or thread")
        return self


class Erased(TypedDict):
    dry_run: bool
    sources: int
    episodes: int
    facts: int
    entities: int


@operation(writes=True, destructive=True)
@timeouts.unhurried()
def erase(actor: Principal, arguments: EraseArguments) -> Reply[Erased]:
    """Remove text for good, from history too. It cannot be undone.

    To say that something is no longer true, use `invalidate` instead.
    """
    if arguments.is_whole:
        return reply(
            _erase_everything(actor, dry_run=arguments.dry_run), warnings=backup_warnings()
        )
    if arguments.dry_run:
        with tenant_scope(actor.tenant_id):
            reached = _extent(actor, arguments)
            counts = _counts(reached, dry_run=True)
    else:
        erase_rows.await_spool(actor)
        with writing(actor) as write:
            reached = _extent(actor, arguments)
            counts = _counts(reached, dry_run=False)
            erasure.begin(write)
            is_whole = not (arguments.fact_id or arguments.episode_id)
            erasure.leave_tombstones(write, reached, whole_sources=is_whole)
            erase_rows.remove(write, reached)
        erase_rows.clear_spool(actor, thread=arguments.thread, project=arguments.project)
    shared = (
        f"Other revisions of the source say {len(reached.shared)} of its sentences too, and keep "
        "them. To erase every revision, use source_of."
    )
    return reply(counts, warnings=[shared] * bool(reached.shared) + backup_warnings())


def facts_reached(actor: Principal, arguments: EraseArguments) -> list[Fact]:
    """Those that erasing a fact or an episode would take. Runs inside the tenant's scope."""
    reached = Fact.objects.filter(pk__in=_extent(actor, arguments).facts)
    return list(reached.filter(actor.readable("episode__source")).order_by("pk"))


@timeouts.unhurried()
def erase_sources(actor: Principal, sources: QuerySet[Source]) -> Erased:
    """For a caller that removes the text at its origin too, and so needs no tombstones."""
    with writing(actor) as write:
        readable = sources.filter(actor.readable())
        reached = extent.of_episodes(Episode.objects.filter(source__in=readable))
        counts = counts_of(actor, reached, dry_run=False)
        erasure.begin(write)
        erase_rows.remove(write, reached)
    return counts


def backup_warnings() -> list[str]:
    """The store took these by itself, so nobody may know of them."""
    if not (settings.EMBEDDED and any(Folder(settings.DATA_DIR).backups.glob("*.zip"))):
        return []
    return [
        "The backups in the data folder, taken before migrations, may still hold the text. "
        f"Each is deleted after {BACKUP_DAYS} days."
    ]


def _extent(actor: Principal, arguments: EraseArguments) -> Extent:
    if arguments.fact_id:
        reached = extent.of_fact(find_fact(actor, arguments.fact_id, "fact_id"))
    else:
        reached = extent.of_episodes(_episodes(actor, arguments))
    _require_trust(actor, Source.objects.filter(pk__in=reached.sources))
    return reached


def _episodes(actor: Principal, arguments: EraseArguments) -> QuerySet[Episode]:
    episodes = Episode.objects.filter(actor.readable("source"))
    if arguments.episode_id:
        return episodes.filter(pk=find_episode(actor, arguments.episode_id, "episode_id").pk)
    if arguments.source_of:
        return episodes.filter(source=find_episode(actor, arguments.source_of, "source_of").source)
    if arguments.project:
        episodes = episodes.filter(source__project=arguments.project)
    if name := arguments.source_id:
        # Replies give an episode's own id as the `source_id` of text that had none.
        unnamed = Episode.objects.filter(public_id=name, source__name="").values("source_id")
        wanted = Q(source__name=name) | Q(source__in=unnamed) | _attached_to(name)
        named = episodes.filter(wanted | Q(source__file=name))
        argument, episodes = "source_id", _without_others_uploads(actor, named, name)
    else:
        argument, episodes = "thread", episodes.filter(source__thread=arguments.thread)
    if not episodes.exists():
        raise NotFound(f"{argument}: nothing is stored under {getattr(arguments, argument)!r}.")
    return episodes


def _without_others_uploads(
    actor: Principal, named: QuerySet[Episode], name: str
) -> QuerySet[Episode]:
    """Two people's notes.txt are two files, and its name means the caller's own."""
    sent = named.exclude(author=actor.author).select_related("source").defer("content", "locators")
    theirs = [e for e in sent.filter(is_file=True) if is_personal(actor, e.source)]
    # The turns of a chat file have ids of their own.
    theirs += sent.filter(is_file=False, source__file=name).exclude(source__name=name)
    own = named.exclude(source__in=[episode.source_id for episode in theirs])
    if theirs and not own.exists():
        raise NotFound(
            "source_id: only other people have uploaded a file of that name.",
            guidance=f"To erase one, give its episode as source_of, such as {theirs[0].public_id}.",
        )
    return own


def _attached_to(name: str) -> Q:
    """Only an imported email has attachments. Any other `name#12` is a source of its own."""
    email = Episode.objects.filter(
        is_file=True,
        source__type="email",
        source__name=name,
        source__project=OuterRef("source__project"),
        source__tags=OuterRef("source__tags"),
    )
    return Q(Exists(email), is_file=True, source__name__startswith=f"{name}#")


def _erase_everything(actor: Principal, *, dry_run: bool) -> Erased:
    require_owner(actor, "Erasing everything")
    actor.require_memory()
    counts: Erased = {"dry_run": dry_run, "sources": 0, "episodes": 0, "facts": 0, "entities": 0}
    for memory in end_users.each_memory(actor):
        with tenant_scope(memory.tenant_id):
            _require_trust(memory, Source.objects.all())
            counts["sources"] += Source.objects.count()
            counts["episodes"] += Episode.objects.count()
            counts["facts"] += Fact.objects.count()
            counts["entities"] += Entity.objects.count()
    if not dry_run:
        erase_rows.remove_everything(actor, leave_tombstones=True)
    return counts


def counts_of(actor: Principal, reached: Extent, *, dry_run: bool) -> Erased:
    """Refuses an extent that holds something more trusted than the caller."""
    _require_trust(actor, Source.objects.filter(pk__in=reached.sources))
    return _counts(reached, dry_run=dry_run)


def _counts(reached: Extent, *, dry_run: bool) -> Erased:
    others = Episode.objects.filter(source__in=reached.sources).exclude(pk__in=reached.episodes)
    return {
        "dry_run": dry_run,
        "sources": len(reached.sources) - others.values("source_id").distinct().count(),
        "episodes": len(reached.episodes),
        "facts": len(reached.facts),
        "entities": names.count_named_only_by(reached.facts),
    }


def _require_trust(actor: Principal, sources: QuerySet[Source]) -> None:
    if sources.filter(trust__gt=actor.trust).exists():
        raise Forbidden(
            "Some of this was written by a signed-in person, who is more trusted than this caller.",
            guidance="Erase it from the pages, or from the command line.",
        )
