"""What kind of sentence each fact is, and whether a later one replaces it."""

from django.db import models
from django.utils import timezone

from accounts.isolation import Link, TenantRow
from accounts.principal import Trust
from memory.models.base import Record
from memory.models.facts import Fact


class Classification(TenantRow):
    """What the tagger made of a sentence. It is an estimate and not a belief, so has no history."""

    fact = Link(Fact, related_name="classifications", db_index=False)
    kind = models.CharField(max_length=16)  # a `memory.kinds.Kind`
    confidence = models.FloatField()
    # Whether a later sentence might replace it. If not, it may still be news of a change.
    may_last = models.BooleanField()
    # The tagger's vector: see `memory.topics`. Blank if the sentence can neither end nor be ended.
    topic = models.BinaryField(blank=True)
    scope = models.BigIntegerField()  # a keyed hash of its project, tags and agent
    # Copied from its source and episode, so that a briefing reads the latest few of each kind.
    project = models.TextField(blank=True, default="")
    said_at = models.DateTimeField(default=timezone.now)
    # Of a plan: see `memory.plans.Dates`.
    planned_for = models.DateTimeField(null=True)
    passes_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fact"], name="one_classification")]
        indexes = [
            models.Index(
                fields=["tenant", "scope", "kind", "said_at"],
                condition=~models.Q(topic=b""),
                name="topics_by_scope",
            ),
            models.Index(
                fields=["tenant", "kind"], condition=models.Q(may_last=True), name="lasting_by_kind"
            ),
            models.Index(
                fields=["tenant", "kind", "said_at"],
                condition=~models.Q(topic=b""),
                name="topics_by_time",
            ),
            models.Index(
                fields=["tenant", "project", "kind", "said_at"],
                condition=~models.Q(topic=b""),
                name="topics_by_project",
            ),
        ]


class Judgement(Record):
    """One word on a pair of facts. Of a pair's, the latest of the highest authority stands."""

    class Authority(models.IntegerChoices):
        MODEL = 1, "model"
        CHAT_MODEL = 2, "chat model"
        AGENT = 3, "agent"
        PERSON = 4, "person"

    class Outcome(models.TextChoices):
        REPLACES = "replaces", "The earlier is past"
        MAYBE = "maybe", "The earlier stays current, and the later comes with it"
        KEEPS = "keeps", "Both hold"

    earlier = Link(Fact, related_name="judgements")
    later = Link(Fact, related_name="+")
    outcome = models.CharField(max_length=16, choices=Outcome)
    authority = models.SmallIntegerField(choices=Authority)
    # A model's name, revision and thresholds; or a caller's handle.
    judge = models.CharField(max_length=128, blank=True)
    score = models.FloatField(null=True)
    trust = models.SmallIntegerField(choices=Trust)  # the caller's, or else the later fact's
    reason = models.TextField(blank=True)
