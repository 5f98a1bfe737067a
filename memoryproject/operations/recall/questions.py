"""Reads a query: its wording, as search wants it, and the slot that it asks for."""

from dataclasses import replace

from extraction.claims import slots_asked
from retrieval.filters import Filters
from retrieval.question import Question, read_question


def question_of(query: str, filters: Filters) -> Question:
    asked_at = filters.asked_at.astimezone(filters.reader.zone)
    slots = frozenset(slots_asked(query, filters.reader.author, asked_at))
    return replace(read_question(query, asked_at), slots=slots)
