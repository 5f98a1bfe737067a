"""For those who have a chat model: it settles the pairs that the judge is unsure of."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts.errors import Unavailable
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.changes.pairing import Pair, Said
from memory.models import Judgement
from memoryproject.operations.lifecycle import chat

logger = logging.getLogger(__name__)
AUTHORITY = Judgement.Authority.CHAT_MODEL
MAX_PAIRS, SECONDS = 20, 45  # of the one call that a batch of jobs makes
OUTCOMES = {
    "replaces": Judgement.Outcome.REPLACES,
    "unsure": Judgement.Outcome.MAYBE,
    "keeps": Judgement.Outcome.KEEPS,
}
INSTRUCTIONS = (
    "Each note has an earlier and a later sentence from one memory, each with what was said just "
    'before it. Answer {"verdicts": [...]} with one word for each note, in order: "replaces" if '
    'the later makes all of the earlier out of date, finished or wrong; "keeps" if both hold; '
    '"unsure" if only a part is out of date, or you cannot tell.'
)


def ask(tenant: Principal, maybes: list[Pair]) -> list[Judgement]:
    """Without a usable answer they stay maybes, until `reprocess` asks again."""
    if not (settings.LIFECYCLE_CHAT_PAIRS_PER_DAY and (pairs := _to_ask(tenant, maybes))):
        return []
    notes = [{"earlier": _shown(pair.earlier), "later": _shown(pair.later)} for pair in pairs]
    try:
        outcomes = _outcomes(chat.ask(INSTRUCTIONS, notes, "verdicts", SECONDS), len(pairs))
    except Unavailable as failure:
        logger.warning("%s", failure)
        return []
    return [
        Judgement(
            earlier=pair.earlier.fact,
            later=pair.later.fact,
            outcome=outcome,
            authority=AUTHORITY,
            judge=settings.LIFECYCLE_CHAT_MODEL[:128],
            trust=pair.later.fact.episode.source.trust,
        )
        for pair, outcome in zip(pairs, outcomes, strict=True)
    ]


def _to_ask(tenant: Principal, maybes: list[Pair]) -> list[Pair]:
    if not (talk := [pair for pair in maybes if pair.is_talk]):
        return []
    with tenant_scope(tenant.tenant_id):
        answered = Judgement.objects.filter(authority=AUTHORITY)
        today = answered.filter(known_from__gt=timezone.now() - timedelta(days=1)).count()
        before = answered.filter(earlier__in=[pair.earlier.fact for pair in talk])
        settled = set(before.values_list("earlier_id", "later_id"))
    room = min(max(settings.LIFECYCLE_CHAT_PAIRS_PER_DAY - today, 0), MAX_PAIRS)
    return [pair for pair in talk if pair.ids not in settled][:room]


def _shown(said: Said) -> dict[str, str]:
    day = said.fact.episode.t_ref.date().isoformat()
    return {"date": day, "before": said.sentence.before, "sentence": said.sentence.text}


def _outcomes(verdicts: object, count: int) -> list[Judgement.Outcome]:
    words = [str(word) for word in verdicts] if isinstance(verdicts, list) else []
    if len(words) != count or not OUTCOMES.keys() >= set(words):
        raise chat.trouble("did not give one known verdict for each pair")
    return [OUTCOMES[word] for word in words]
