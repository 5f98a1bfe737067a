"""The tools that say where a project stands."""

from typing import NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from accounts.principal import Principal
from memoryproject.operations.framework.arguments import Label
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import iso
from memoryproject.operations.write.repositories import chosen_project
from memoryproject.toolsets.projects.events import Event, event
from memoryproject.toolsets.projects.listings import Counts, counts
from memoryproject.toolsets.projects.services.briefings import Briefing, Step, briefing, cited
from memoryproject.toolsets.projects.shapes import Listed, ProjectArguments, Response, listed


class BriefingArguments(ProjectArguments):
    include_llm_summary: bool = Field(False, description="Accepted; there is no LLM to ask.")
    limit: int = Field(20, ge=1, le=100, description="The most entries in each list.")


class ResumeArguments(BriefingArguments):
    repo_root: Label | None = Field(
        None, description="Over stdio, a repository to name the project after."
    )
    limit: int = Field(12, ge=1, le=100, description="The most entries in each list.")


class NextStep(TypedDict):
    title: str
    rationale: str
    command_hint: NotRequired[str]


class Briefed(TypedDict):
    project: str
    generated_at: str
    briefing: str
    warnings: list[str]


class Leads(TypedDict):
    current_thread: NotRequired[str]
    primary_next_step: NotRequired[NextStep]


class Resumed(Briefed, Leads):
    change_summary: list[str]
    attention_items: list[str]
    secondary_next_steps: list[NextStep]
    context_items: list[Listed]
    timeline: list[Event]
    changed_memories: list[Listed]
    durable_context: list[Listed]
    actions: list[NextStep]
    overview: Counts


class UpToSpeed(Briefed):
    current_focus: list[str]
    recent_work: list[str]
    blockers: list[str]
    next_actions: list[NextStep]
    useful_memories: list[Listed]
    recent_activities: list[Event]


@operation(writes=False)
def memory_resume(reader: Principal, arguments: ResumeArguments) -> Response[Resumed]:
    """Pick up work on a project: its latest decisions, changes, open promises and conflicts."""
    project = chosen_project(reader, arguments.project, arguments.repo_root)
    state = briefing(reader, project, arguments.limit)
    steps = [*map(_step, state.steps)]
    leads: Leads = {"current_thread": state.thread} if state.thread else {}
    if steps:
        leads["primary_next_step"] = steps[0]
    resumed: Resumed = {
        **_briefed(state, arguments),
        **leads,
        "change_summary": state.change_lines,
        "attention_items": [*map(cited, state.conflicts)],
        "secondary_next_steps": steps[1:],
        "context_items": [*map(listed, state.latest)],
        "timeline": [*map(event, state.activities)],
        "changed_memories": [listed(new) for _, new in state.changes],
        "durable_context": [*map(listed, state.decisions + state.lessons)],
        "actions": steps,
        "overview": counts(state.overview),
    }
    return {"response": resumed}


@operation(writes=False)
def memory_up_to_speed(reader: Principal, arguments: BriefingArguments) -> Response[UpToSpeed]:
    """Brief an agent that is new to a project. Each line is a stored fact, with its id."""
    state = briefing(reader, chosen_project(reader, arguments.project), arguments.limit)
    up_to_speed: UpToSpeed = {
        **_briefed(state, arguments),
        "current_focus": [*map(cited, state.promises)],
        "recent_work": [*state.change_lines, *map(cited, state.latest)],
        "blockers": [*map(cited, state.conflicts)],
        "next_actions": [*map(_step, state.steps)],
        "useful_memories": [*map(listed, state.decisions + state.lessons)],
        "recent_activities": [*map(event, state.activities)],
    }
    return {"response": up_to_speed}


def _briefed(state: Briefing, arguments: BriefingArguments) -> Briefed:
    unheeded = ["include_llm_summary: briefings are made without an LLM."]
    return {
        "project": state.overview.project,
        "generated_at": iso(state.made_at),
        "briefing": state.text,
        "warnings": state.warnings + unheeded * arguments.include_llm_summary,
    }


def _step(step: Step) -> NextStep:
    shown = NextStep(title=step.title, rationale=step.rationale)
    if step.command:
        shown["command_hint"] = step.command
    return shown
