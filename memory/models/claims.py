"""Claims, their places on timelines, and the changes that wait for a person."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.isolation import Link
from accounts.principal import Trust
from memory.claims.statements import ClaimKind, Stance
from memory.models.base import Record, Version, one_at_a_time
from memory.models.facts import Fact


class Claim(Record):
    """A subject's value for a predicate, read from a fact or given by the agent."""

    public_id = models.CharField(max_length=32, db_collation="C")
    fact = Link(Fact, related_name="claims")
    kind = models.CharField(max_length=16, choices=ClaimKind)
    subject = models.TextField()
    predicate = models.TextField()
    qualifiers = models.JSONField(default=dict)
    value = models.TextField()
    exclusive = models.BooleanField()
    stance = models.CharField(max_length=16, choices=Stance)
    topic = models.BigIntegerField()  # a keyed hash of project, tags, predicate and qualifiers
    # Equal for equal subjects and values, before aliases are taken into account.
    subject_key = models.TextField(db_collation="C")
    value_key = models.TextField(db_collation="C")
    starts = models.DateTimeField()  # the stated date, or else the episode's `t_ref`
    starts_by = models.DateTimeField(null=True)  # the end of the stated day, month or year
    stated_end = models.DateTimeField(null=True)
    # Offsets into the fact's text.
    span_start = models.PositiveIntegerField()
    span_end = models.PositiveIntegerField()

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["tenant", "public_id"], name="claim_by_id")]
        indexes = [
            models.Index(fields=["tenant", "subject_key"], name="claim_by_subject"),
            models.Index(fields=["tenant", "value_key"], name="claim_by_value"),
        ]


class Misreading(Record):
    """A better reader no longer finds this claim in its fact, so it never held."""

    claim = Link(Claim, related_name="misreadings", db_index=False)

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["claim"], name="one_misreading")]


def _among_open(name: str, *fields: str, **where: bool) -> models.Index:
    condition = models.Q(known_to=None, **where)
    return models.Index(fields=["tenant", *fields], condition=condition, name=name)


class ClaimVersion(Version):
    """A claim's place on its slot's timeline. A claim that stands aside has none."""

    claim = Link(Claim, related_name="versions")
    # Keyed hashes: of the topic and the subject's main name; and of those and the value's.
    slot = models.BigIntegerField()
    slot_value = models.BigIntegerField()
    # The claim's own, repeated for the indexes.
    exclusive = models.BooleanField()
    starts_by = models.DateTimeField(null=True)
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True)
    superseded_by = Link(Claim, null=True, related_name="+")
    conflicts_with = ArrayField(models.BigIntegerField(), default=list)

    class Meta(Version.Meta):
        constraints = [
            one_at_a_time("one_version_of_a_claim", "claim"),
            models.CheckConstraint(
                condition=models.Q(valid_to__gte=models.F("valid_from")),
                name="claim_valid_forwards",
            ),
        ]
        indexes = [
            models.Index(
                fields=["tenant", "slot", "known_to", "valid_to", "valid_from"],
                name="claim_versions_by_end",
            ),
            _among_open("open_claims_by_start", "slot", "valid_from"),
            _among_open("open_claims_by_value", "slot_value"),
            _among_open("open_exclusive_claims", "slot", exclusive=True),
            _among_open("open_vague_claims", "slot", "starts_by", starts_by__isnull=False),
        ]


class Proposal(Record):
    """A change that waits for a person: a claim's replacement, or a fact's invalidation."""

    class Cause(models.TextChoices):
        CONFLICT = "conflict", "They give different values from the same moment."
        UNSURE = "unsure", "The wording does not make clear that it replaces the other."
        TRUST = "trust", "It comes from a less trusted channel than what it would end."

    public_id = models.CharField(max_length=33, db_collation="C")
    cause = models.CharField(max_length=16, choices=Cause)
    fact = Link(Fact, related_name="proposals")  # what would end
    target = Link(Claim, null=True, related_name="+")
    candidate = Link(Claim, null=True, related_name="proposals")
    # For an invalidation, which has no claims.
    t_invalid = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    class Meta(Record.Meta):
        constraints = [
            models.UniqueConstraint(fields=["tenant", "public_id"], name="proposal_by_id")
        ]


class Verdict(Record):
    class Decision(models.TextChoices):
        ACCEPTED = "accepted", "The candidate replaces the target"
        REJECTED = "rejected", "Neither replaces the other"
        REVERSED = "reversed", "The target wins their conflict"

    proposal = Link(Proposal, related_name="verdicts", db_index=False)
    decision = models.CharField(max_length=16, choices=Decision)
    trust = models.SmallIntegerField(choices=Trust)
    author = models.CharField(max_length=32, blank=True)

    class Meta(Record.Meta):
        constraints = [models.UniqueConstraint(fields=["proposal"], name="one_verdict")]
