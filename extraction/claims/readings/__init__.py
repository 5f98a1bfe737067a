"""What a clause claims, given the frame that it fits. No findings means "try the next frame"."""

from collections.abc import Callable

from extraction.claims.findings import Finding
from extraction.claims.frames import Fit
from extraction.claims.readings import choices, events, measures, offices, plain, routines
from extraction.claims.utterance import Utterance

_READERS: dict[str, Callable[[Fit, Utterance], list[Finding]]] = {
    "": plain.named_predicate,
    "destination": plain.destination,
    "other": plain.other,
    "office": offices.office,
    "holder": offices.holder,
    "handover": offices.handover,
    "date": events.date,
    "status": events.status,
    "attribute": measures.attribute_value,
    "count": measures.count,
    "payment": measures.payment,
    "routine": routines.routine,
    "dose": routines.dose,
    "whereabouts": routines.whereabouts,
    "uses": choices.uses,
    "preference": choices.preference,
    "feeling": choices.feeling,
}


def find(fit: Fit, said: Utterance) -> list[Finding]:
    return _READERS[fit.frame.reader](fit, said)
