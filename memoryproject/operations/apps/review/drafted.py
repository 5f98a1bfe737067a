"""A review of text that is not stored yet. Only what is approved ever will be."""

from dataclasses import replace
from datetime import datetime

from accounts.errors import Conflict
from accounts.principal import Principal
from extraction.segmentation import split
from memory import ids
from memory.models import Form
from memory.sources.drafts import Draft
from memoryproject.operations.apps.app import Outcome, State
from memoryproject.operations.apps.arguments import OpenArguments
from memoryproject.operations.apps.review.items import Item, pending, require_few
from memoryproject.operations.framework.replies import iso, reply
from memoryproject.operations.write.storing import store_drafts


def start(actor: Principal, arguments: OpenArguments) -> State:
    """Refuses now what the commit would, and redacts before the session keeps anything."""
    draft = Draft(
        content=arguments.source_text or "",
        project=actor.project_for(arguments.project, arguments.policy_tags),
        speaker=arguments.speaker or "",
        tags=arguments.policy_tags,
    )
    actor.require_project(draft.project)
    actor.require_tags(draft.tags)
    require_few(len(split(draft.content)), "source_text")
    kept = {name: getattr(draft, name) for name in ("content", "project", "speaker", "tags")}
    return {"draft": kept, "t_ref": arguments.t_ref and iso(arguments.t_ref)}


def items(reader: Principal, state: State) -> list[Item]:
    return [
        pending(
            ids.public_id(reader.id_key, "item", place, piece.text),
            piece.text,
            piece.heading,
            piece.form,
        )
        for place, piece in enumerate(split(state["draft"]["content"]))
    ]


def commit(actor: Principal, state: State, reviewed: list[Item]) -> Outcome:
    approved = [item for item in reviewed if item["decision"] == "approved"]
    undecided = sum(item["decision"] == "pending" for item in reviewed)
    if undecided and not approved:
        raise Conflict(
            "action: nothing has been approved, so there is nothing to commit.",
            guidance="Call approve_items first, or cancel_review.",
        )
    outcome: State = {"stored": len(approved), "left_out": len(reviewed) - len(approved)}
    if approved:
        t_ref = datetime.fromisoformat(state["t_ref"]) if state["t_ref"] else None
        draft = Draft(**state["draft"], t_ref=t_ref)
        if outcome["left_out"] or any("original" in item for item in approved):
            draft = replace(draft, content=_as_text(approved))
        outcome["episode_id"] = store_drafts(actor, [draft])[0].episode.public_id
    warnings = [f"Not stored, since nobody decided on them: {undecided}."] if undecided else []
    return reply(outcome, warnings=warnings)


def _as_text(approved: list[Item]) -> str:
    """Markdown in which each item is a paragraph under its own heading."""
    blocks, heading = [], ""
    for item in approved:
        if item["heading"] != heading:
            heading = item["heading"]
            blocks.append(f"# {heading}".strip())
        fence = "~~~" if "```" in item["content"] else "```"
        is_code = item["form"] == Form.CODE
        blocks.append(f"{fence}\n{item['content']}\n{fence}" if is_code else item["content"])
    return "\n\n".join(blocks)
