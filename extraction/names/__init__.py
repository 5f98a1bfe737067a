"""Finds names in text, with the extractor that NER_EXTRACTOR chooses."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from django.conf import settings

from accounts.errors import Invalid
from extraction.names import rules, trained
from extraction.names.spans import Span
from memory.entities.names import name_key
from retrieval.lazy_model import LazyModel

RULES = "rules"
LONGEST_NAME = 120


def find(texts: Sequence[str], labels: Sequence[str] = ()) -> list[list[Span]]:
    """The names in each text. `labels` are the types to look for, in place of NER_LABELS."""
    chosen = settings.NER_EXTRACTOR
    model = None if chosen == RULES else _model(chosen).get()
    if labels and not isinstance(model, trained.ZeroShot):
        raise Invalid(
            f"zero_shot_labels: the extractor {chosen!r} knows only its own types.",
            guidance="Leave them out, or run the server with NER_EXTRACTOR=gliner.",
        )
    if model is None:
        found = [rules.find(text) for text in texts]
    else:
        wanted = list(dict.fromkeys(map(name_key, labels or settings.NER_LABELS)))
        found = model.find(texts, wanted, settings.NER_THRESHOLD)
    return [[span for span in own if span.end - span.start <= LONGEST_NAME] for own in found]


def models() -> list[LazyModel[Any]]:
    """What has to load before `find` can answer."""
    return [] if settings.NER_EXTRACTOR == RULES else [_model(settings.NER_EXTRACTOR)]


@cache
def _model(name: str) -> LazyModel[trained.Extractor]:
    return LazyModel(f"entity model {name}", partial(trained.load, name))
