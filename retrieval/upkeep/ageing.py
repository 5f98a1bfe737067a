"""How far each fact has faded, and which episodes have gone cold."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import (
    Case,
    Exists,
    F,
    FloatField,
    Func,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Greatest
from django.utils import timezone

from accounts.principal import Principal, Trust
from memory.models import ClaimVersion, Episode, FactType, FactVersion, Occurrence
from retrieval.models import Heat

CONFIDENCE = {Trust.OPERATOR: 1.0, Trust.AGENT: 0.9, Trust.EXTERNAL: 0.7}
# While they hold, these matter however long nobody has asked about them.
LASTING = (FactType.DECISION, FactType.PROMISE, FactType.EXPERIENCE)


def believed(reader: Principal) -> QuerySet[FactVersion]:
    """The open version of each fact that the reader may see."""
    own = reader.readable("fact__episode__source") if reader.is_limited else reader.readable()
    return FactVersion.objects.filter(own, known_to=None)


def share_left(now: datetime) -> Func:
    """Of a fact's version: it halves with each half-life since the fact was last said or used."""
    said = Occurrence.objects.filter(fact=OuterRef("fact_id")).order_by("-episode_id")
    used = Heat.objects.filter(tenant=OuterRef("tenant_id"), fact=OuterRef("fact_id"))
    touched = Greatest(
        F("valid_from"),
        Subquery(said.values("episode__t_ref")[:1]),
        Subquery(used.values("last_used")),
    )
    seconds = Func(Value(now) - touched, template="extract(epoch FROM %(expressions)s)::float")
    half_life = Value(settings.LIFECYCLE_DECAY_HALF_LIFE_DAYS * 86_400.0)
    # Bounded, since PostgreSQL takes an underflow for an error.
    template = "power(0.5::float, least(greatest(%(expressions)s, 0), 64))"
    return Func(seconds, half_life, arg_joiner=" / ", template=template, output_field=FloatField())


def threshold_share(trust: str) -> Case:
    """The share at which the confidence of a fact falls to the threshold. `trust` is a path."""
    threshold = settings.LIFECYCLE_DECAY_THRESHOLD
    return Case(
        *(When(**{trust: level}, then=threshold / whole) for level, whole in CONFIDENCE.items()),
        output_field=FloatField(),
    )


def cold_episodes(reader: Principal) -> QuerySet[Episode]:
    """Old, long unused, and saying nothing but what has ended or faded. Oldest first."""
    now = timezone.now()
    since = now - timedelta(days=settings.LIFECYCLE_ARCHIVAL_AGE_DAYS)
    live = FactVersion.objects.filter(fact__episode=OuterRef("pk"), known_to=None, archived=False)
    fact = OuterRef("fact_id")
    is_wanted = Exists(
        Heat.objects.filter(tenant=OuterRef("tenant_id"), fact=fact, last_used__gt=since)
    ) | Exists(Occurrence.objects.filter(fact=fact, known_from__gt=since))
    states_something = Exists(
        ClaimVersion.objects.filter(claim__fact=fact, known_to=None, exclusive=True, valid_to=None)
    )
    matters = (
        Q(type__in=LASTING)
        | Q(valid_from__gt=now)
        | Q(planned_for__gt=now)
        | ~Q(conflicts_with=[])
        | states_something
        | Q(share__gte=threshold_share("fact__episode__source__trust"))
    )
    holds = Q(valid_to=None) | Q(valid_to__gt=now)
    warm = live.alias(share=share_left(now)).filter(is_wanted | (holds & matters))
    old = Episode.objects.filter(reader.readable("source"), known_from__lte=since)
    return old.filter(Exists(live), ~Exists(warm)).order_by("pk")
