"""The graph app: a path or a neighbourhood, and whatever has been unfolded from it."""

from typing import Annotated

from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memoryproject.models import AppSession
from memoryproject.operations.apps import sessions
from memoryproject.operations.apps.app import Action, App, Outcome, State, View
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.browse.graph import (
    Graph,
    Path,
    Times,
    edge_details,
    neighbours,
    path_between,
)
from memoryproject.operations.browse.names import family_by_id
from memoryproject.operations.framework.arguments import Arguments, id_of
from memoryproject.operations.framework.replies import reply

DEEPEST_NEIGHBOURS = 6
MAX_EXPANSIONS = 8


class _Edge(Arguments):
    target_id: Annotated[str, id_of("triple")]


def _start(reader: Principal, arguments: OpenArguments) -> State:
    names = {"from_entity_id", "to_entity_id", "max_depth", "as_of"}
    state = arguments.model_dump(mode="json", include=names, exclude_none=True)
    _require_entity(reader, state, state["from_entity_id"], "from_entity_id")
    return state | {"expansions": []}


def _view(reader: Principal, state: State) -> View:
    view = {name: value for name, value in state.items() if name != "expansions"}
    first: Graph
    if goal := state.get("to_entity_id"):
        first = path = _path(reader, state, goal)
        view["path"] = {"found": path["found"], "edges": [e["triple_id"] for e in path["edges"]]}
    else:
        depth = min(state["max_depth"], DEEPEST_NEIGHBOURS)
        first = _around(reader, state, {"entity_id": state["from_entity_id"], "depth": depth})
    parts = [first, *(_around(reader, state, expansion) for expansion in state["expansions"])]
    return view | {
        "nodes": [*{node["entity_id"]: node for part in parts for node in part["nodes"]}.values()],
        "edges": [*{edge["triple_id"]: edge for part in parts for edge in part["edges"]}.values()],
        "truncated": any(part["truncated"] for part in parts),
    }


def _expand(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    entity_id = arguments.target_id or session.state["from_entity_id"]
    _require_entity(reader, session.state, entity_id, "target_id")
    expansion = {"entity_id": entity_id, "direction": arguments.direction, "depth": arguments.depth}
    found = _around(reader, session.state, expansion)
    with sessions.changing(reader, session) as state:
        others = [earlier for earlier in state["expansions"] if earlier != expansion]
        state["expansions"] = [*others, expansion][-MAX_EXPANSIONS:]
    return reply(found)


def _open_edge(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    edge = _Edge.read({"target_id": arguments.target_id or arguments.item_id}, reader.zone)
    return edge_details(reader, {"triple_id": edge.target_id, "as_of": session.state.get("as_of")})


def _use_path(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    if not (goal := arguments.target_id or session.state.get("to_entity_id")):
        raise Invalid("target_id: must be given, since the app was opened without to_entity_id.")
    _require_entity(reader, session.state, goal, "target_id")
    path = _path(reader, session.state, goal)
    guidance = "Answer from these facts; explain gives their sources."
    if not path["found"]:
        guidance = f"No path of up to {session.state['max_depth']} edges joins them."
    cited = [fact["fact_id"] for fact in path["facts"]]
    return reply({**path, "context_items": cited}, guidance=guidance)


def _path(reader: Principal, state: State, goal: str) -> Path:
    bounds = {name: state.get(name) for name in ("from_entity_id", "max_depth", "as_of")}
    return path_between(reader, bounds | {"to_entity_id": goal})["result"]


def _around(reader: Principal, state: State, reach: State) -> Graph:
    return neighbours(reader, reach | {"as_of": state.get("as_of")})["result"]


def _require_entity(reader: Principal, state: State, entity_id: str, argument: str) -> None:
    """So that a refusal names the argument as the caller knows it."""
    with tenant_scope(reader.tenant_id):
        filters = Times.read({"as_of": state.get("as_of")}, reader.zone).filters(reader)
        family_by_id(filters, entity_id, argument)


APP = App(
    about="What an entity is connected with, or the path between two.",
    needs=["from_entity_id"],
    takes=["to_entity_id", "max_depth", "as_of"],
    start=_start,
    view=_view,
    actions={
        "expand_neighbors": Action(_expand, takes=["target_id", "direction", "depth"]),
        "open_edge_details": Action(_open_edge, takes=["target_id", "item_id"]),
        "use_path_as_context": Action(_use_path, takes=["target_id"]),
    },
)
