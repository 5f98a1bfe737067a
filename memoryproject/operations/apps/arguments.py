"""What `open_app` and `app_command` take. Each app and action reads its own share."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from memoryproject.operations.browse.diff import Axis
from memoryproject.operations.framework.arguments import Arguments, Label, Many, Moment, Text, id_of
from memoryproject.operations.write.entities import EntityId
from retrieval.graph.edges import Direction

LONGEST_DRAFT = 64_000
MAX_ITEMS = 500

AppName = Literal["inspector", "diff", "ingestion_review", "lifecycle", "graph"]
ActionName = Literal[
    "open_target",
    "show_page",
    "export_diff",
    "approve_items",
    "reject_items",
    "edit_item",
    "commit_review",
    "cancel_review",
    "archive_candidates",
    "restore_archived",
    "recompute_decay",
    "rebuild_communities",
    "expand_neighbors",
    "open_edge_details",
    "use_path_as_context",
    "close_session",
]
SessionId = Annotated[str, id_of("session")]
Ids = Annotated[Many[Label], Field(max_length=MAX_ITEMS)]


def _as_json_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, dict) else value


class OpenArguments(Arguments):
    app: AppName
    target_type: Literal["fact", "episode", "entity"] | None = Field(
        None, description="inspector: the kind of thing to show."
    )
    target_id: Label | None = Field(None, description="inspector: its id.")
    as_of_left: Moment | None = Field(None, description="diff: the moment to compare from.")
    as_of_right: Moment | None = Field(None, description="diff: the moment to compare with.")
    time_axis: Axis = Field(
        "valid", description="diff: what was true at each moment, or what had been ingested."
    )
    source_text: Annotated[Text, Field(max_length=LONGEST_DRAFT)] | None = Field(
        None, description="ingestion_review: text of which only what is approved will be stored."
    )
    draft_episode_id: Annotated[str, id_of("episode")] | None = Field(
        None, description="ingestion_review: a stored episode, whose facts are to be checked."
    )
    project: Label | None = Field(None, description="With source_text, as for ingest.")
    speaker: Label | None = Field(None, description="With source_text, as for ingest.")
    t_ref: Moment | None = Field(None, description="With source_text, as for ingest.")
    policy_tags: Annotated[Many[Label], Field(max_length=32)] = Field(
        [], description="With source_text, as for ingest."
    )
    from_entity_id: EntityId | None = Field(None, description="graph: where to start.")
    to_entity_id: EntityId | None = Field(None, description="graph: show the path to this.")
    max_depth: int = Field(4, ge=1, le=8, description="graph: the most edges from the start.")
    as_of: Moment | None = Field(None, description="graph: only what was true and known then.")
    ttl_seconds: int = Field(3600, ge=1, le=86_400, description="How long the session lasts.")


class CommandArguments(Arguments):
    session_id: SessionId = Field(description="From open_app.")
    action: ActionName = Field(description="One of the `actions` that open_app gave.")
    item_id: Label | None = Field(None, description="An item of a review.")
    item_ids: Ids = Field([], description="Several items of a review.")
    target_id: Label | None = Field(None, description="The entity, edge, episode or fact meant.")
    target_ids: Ids = Field([], description="Episodes or facts to archive or restore.")
    patch_json: Annotated[Text, BeforeValidator(_as_json_text)] | None = Field(
        None, description='edit_item: {"content": "the new wording"}.'
    )
    reason: Annotated[Text, Field(max_length=2000)] | None = Field(
        None, description="reject_items: why."
    )
    format: Literal["json", "csv"] = Field("json", description="export_diff: the form.")
    offset: int = Field(0, ge=0, le=10**9, description="show_page, export_diff: entries to skip.")
    direction: Direction = Field("both", description="expand_neighbors: which edges to follow.")
    depth: int = Field(1, ge=1, le=6, description="expand_neighbors: how many edges away to go.")
    dry_run: bool = Field(False, description="lifecycle: only say what would change.")
    confirmed: bool = Field(False, description="lifecycle: make the change.")
