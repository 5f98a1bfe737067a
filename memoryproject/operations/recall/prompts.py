"""What is worth adding to a prompt that did not ask for it."""

from dataclasses import replace

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from extraction.transcripts.noise import is_acknowledgement
from memory.redaction import MARK, redact
from memoryproject.operations.framework.arguments import Arguments, Label, Text
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.recall.finding import Recall, mark_recalled, recalling
from memoryproject.operations.recall.items import Item, fit
from memoryproject.operations.recall.rules import weigh_rules
from retrieval.facts import fade
from retrieval.filters import Filters
from retrieval.index.terms import terms_of
from retrieval.projects import in_project
from retrieval.ranking.hits import Hit
from retrieval.search import Found
from retrieval.views import default_view

# A host shows fewer answers, but leaves out those that its model has already seen.
MAX_ANSWERS, MAX_RULES = 9, 2
NEAR_THE_BEST = 0.8
BYTES_PER_ITEM = 2800


class PromptArguments(Arguments):
    prompt: Text = Field(max_length=8000, description="What the user has just said.")
    project: Label | None = Field(
        None, description="Only this project, and what holds in all projects."
    )


class ForPrompt(TypedDict):
    answers: list[Item]
    rules: list[Item]


@operation(writes=False)
def recall_for_prompt(reader: Principal, arguments: PromptArguments) -> Reply[ForPrompt]:
    """Get what to add to a prompt, as hooks do: its answers, and the rules that it touches.

    Both are often empty: answers are given only when `assemble_context` would say `found`.
    """
    # The mark of a secret would match every fact that has had one.
    prompt = redact(arguments.prompt).replace(MARK, "").strip()
    if not prompt or is_acknowledgement(prompt):
        return reply(ForPrompt(answers=[], rules=[]))
    with recalling(reader, prompt) as recall:
        filters = in_project(recall.state.present, arguments.project, everywhere=True)
        weighing = weigh_rules(replace(filters, hides_archived=True), recall, MAX_RULES)
        found = _search(recall, filters)
        answers, rules = _sure_enough(found), weighing.hits()
        fade([hit.best for hit in answers + rules])
    mark_recalled(reader, answers + rules)
    recall.log(filters, "prompt", found.evidence, len(answers + rules))
    result = ForPrompt(answers=_items(answers, MAX_ANSWERS), rules=_items(rules, MAX_RULES))
    return reply(result, partial=recall.is_partial, warnings=recall.warnings)


def _search(recall: Recall, filters: Filters) -> Found:
    """An order of one word, as "fix it" is, would be answered by whatever has that word."""
    if "?" not in recall.query and len(terms_of(recall.query)) < 2:
        return Found([], "none")
    looks_back = default_view(recall.query) == "timeline"
    return recall.search(filters, MAX_ANSWERS, looks_back=looks_back, exchanges=not looks_back)


def _sure_enough(found: Found) -> list[Hit]:
    """`found` speaks for the best only. If a host leaves those out, others must not move up."""
    if found.evidence != "found":
        return []
    best = max((hit.relevance for hit in found.hits), default=0)
    return [hit for hit in found.hits if hit.relevance >= NEAR_THE_BEST * best]


def _items(hits: list[Hit], most: int) -> list[Item]:
    """Only an item in full lists every fact that its content holds."""
    return fit(hits, room=most * BYTES_PER_ITEM, compact=False)
