"""The tools that answer a question, from one project or from all."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.framework.arguments import Arguments, Label, Many, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.excerpts import summary_of
from memoryproject.operations.write.repositories import chosen_project
from memoryproject.toolsets.projects.services.answers import Match, answer
from memoryproject.toolsets.projects.shapes import (
    FACT_TYPES,
    MEMORY_TYPES,
    MemoryType,
    ProjectArguments,
    Response,
)


class QuestionArguments(Arguments):
    question: Text = Field(max_length=8000, description="A question, or words to look for.")
    top_k: int = Field(12, ge=1, le=50, description="The most results.")
    min_confidence: float = Field(0, ge=0, le=1, description="0.9 leaves out documents.")
    include_stale: bool = Field(False, description="Also what is no longer true.")
    history: bool = Field(False, description="The same, and ranks the past as high as the present.")
    answer_mode: Literal["auto", "deterministic", "llm"] = Field(
        "auto", description="Every mode answers with quotations; there is no LLM."
    )
    types: Many[MemoryType] = Field([], description="Only memories of these types.")
    tags: Annotated[Many[Label], Field(max_length=32)] = Field(
        [], description="Only memories with one of these tags."
    )


class QueryArguments(QuestionArguments, ProjectArguments):
    top_k: int = Field(8, ge=1, le=50, description="The most results.")


class Source(TypedDict):
    episode_id: str
    source_id: str
    source_kind: str


class Result(TypedDict):
    memory_id: str
    summary: str
    memory_type: MemoryType
    status: str
    score: float
    snippet: str
    match_kind: str
    score_explanation: list[str]
    tags: list[str]
    sources: list[Source]
    project: NotRequired[str]
    project_name: NotRequired[str]
    repo_root: NotRequired[str]


class Citation(TypedDict):
    result_number: int
    memory_id: str
    summary: str


class Generation(TypedDict):
    method: Literal["deterministic"]
    fallback_reason: NotRequired[str]


class Diagnostics(TypedDict):
    evidence: str
    pending_episodes: int
    warnings: list[str]


class Answered(TypedDict):
    answer: str
    confidence: float
    insufficient_evidence: bool
    results: list[Result]
    answer_citations: list[Citation]
    answer_generation: Generation
    diagnostics: Diagnostics


@operation(writes=False)
def memory_query(reader: Principal, arguments: QueryArguments) -> Response[Answered]:
    """Ask one project's memory a question. The answer quotes and cites what is stored."""
    return _answered(reader, arguments, chosen_project(reader, arguments.project))


@operation(writes=False)
def memory_search_all(reader: Principal, arguments: QuestionArguments) -> Response[Answered]:
    """Search every project. Each result names its project and, if known, its repository's root."""
    return _answered(reader, arguments, project="")


def _answered(reader: Principal, arguments: QuestionArguments, project: str) -> Response[Answered]:
    found = answer(
        reader,
        arguments.question,
        project=project,
        limit=arguments.top_k,
        with_past=arguments.include_stale,
        looks_back=arguments.history,
        least_confidence=arguments.min_confidence,
        fact_types={FACT_TYPES.get(type, "note") for type in arguments.types},
        tags=arguments.tags,
    )
    results = [*map(_result, found.matches)]
    generation: Generation = {"method": "deterministic"}
    if arguments.answer_mode == "llm":
        generation["fallback_reason"] = "This server answers without an LLM."
    answered: Answered = {
        "answer": found.text,
        "confidence": found.confidence,
        "insufficient_evidence": found.evidence != "found",
        "results": results,
        "answer_citations": [
            {"result_number": number, "memory_id": cited["memory_id"], "summary": cited["summary"]}
            for number, cited in enumerate(results[: found.cited], 1)
        ],
        "answer_generation": generation,
        "diagnostics": {
            "evidence": found.evidence,
            "pending_episodes": found.pending,
            "warnings": found.warnings,
        },
    }
    return {"response": answered}


def _result(match: Match) -> Result:
    card = match.card
    result: Result = {
        "memory_id": card.fact_id,
        "summary": summary_of(card.text),
        "memory_type": MEMORY_TYPES[card.type],
        "status": card.status,
        "score": match.relevance,
        "snippet": match.excerpt,
        "match_kind": match.tier,
        "score_explanation": [f"{signal} {gain:+}" for signal, gain in match.signals.items()],
        "tags": card.tags,
        "sources": [
            Source(
                episode_id=card.episode_id, source_id=card.source_id, source_kind=card.source_type
            )
        ],
    }
    if card.project:
        result["project"] = result["project_name"] = card.project
    if match.repo_root:
        result["repo_root"] = match.repo_root
    return result
