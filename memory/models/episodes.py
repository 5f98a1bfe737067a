"""Text as it was received, and where it came from."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link
from accounts.principal import Trust
from memory.models.base import Record


class Source(Record):
    """Where episodes come from. All of its fields together identify it, but for `file`."""

    key = models.CharField(max_length=24, db_collation="C")
    project = models.TextField(blank=True)
    thread = models.TextField(blank=True)
    tags = ArrayField(models.TextField(), default=list)
    trust = models.SmallIntegerField(choices=Trust)
    type = models.TextField()
    # The caller's `source_id`. Blank when the text is its own source.
    name = models.TextField(blank=True)
    # The imported file that it first came in, which may hold many, as a chat export does.
    file = models.TextField(blank=True, default="")

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "key"], name="source_by_key")]
        indexes = [
            models.Index(
                fields=["tenant"],
                condition=models.Q(tags__contains=["persona"]) | models.Q(type="procedure"),
                name="sources_for_briefings",
            ),
            models.Index(
                fields=["tenant", "project", "file", "id"],
                condition=~models.Q(file=""),
                name="source_by_file",
            ),
        ]

    @property
    def identity(self) -> dict[str, object]:
        names = ("project", "thread", "tags", "trust", "type", "name")
        return {name: getattr(self, name) for name in names}


class Episode(Record):
    """Text as received, secrets redacted: one numbered revision of its source."""

    public_id = models.CharField(max_length=32, db_collation="C")
    source = Link(Source, related_name="episodes", db_index=False)
    revision = models.PositiveIntegerField()
    # Equal for episodes that say the same thing, whenever they say it.
    digest = models.CharField(max_length=24, db_collation="C")
    content = models.TextField()
    speaker = models.TextField(blank=True)
    author = models.CharField(max_length=32, blank=True)
    t_ref = models.DateTimeField()
    # A source outside any thread is a thread of its own.
    thread_key = models.BigIntegerField()
    position = models.PositiveIntegerField()
    # A file's revision is its whole text, so the sentences missing from it have ended.
    is_file = models.BooleanField(default=False)
    claims = models.JSONField(default=list)
    # [offset, label] pairs in order, such as [0, "page 1"], for citations.
    locators = models.JSONField(default=list)
    # The caller's own flat pairs. A fact has those of the latest episode that says it.
    metadata = models.JSONField(default=dict)

    class Meta(Record.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "public_id"], name="episode_by_id"),
            models.UniqueConstraint(fields=["source", "revision"], name="episode_by_revision"),
            models.UniqueConstraint(
                fields=["tenant", "thread_key", "position"], name="episode_by_position"
            ),
        ]

    @property
    def source_name(self) -> str:
        return self.source.name or self.public_id


class Move(Record):
    """A file was renamed or moved: `earlier` is its last revision before it became `later`."""

    earlier = Link(Episode, related_name="+")
    later = Link(Source, related_name="+")
