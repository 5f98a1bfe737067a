"""The operations that are offered as MCP tools, REST routes and commands."""

from typing import Any

from memoryproject.operations.apps.commands import app_command, open_app
from memoryproject.operations.erasure.erase import erase
from memoryproject.operations.erasure.redact import redact
from memoryproject.operations.erasure.tombstones import lift_tombstones
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.imports.capture import capture
from memoryproject.operations.recall.context import assemble_context
from memoryproject.operations.recall.explain import explain
from memoryproject.operations.recall.listings import list_facts, list_sources
from memoryproject.operations.recall.prompts import recall_for_prompt
from memoryproject.operations.write.checkouts import find_project
from memoryproject.operations.write.correct import change_end, correct, mark_replaced, reinstate
from memoryproject.operations.write.extract import extract
from memoryproject.operations.write.ingest import ingest
from memoryproject.operations.write.invalidate import invalidate
from memoryproject.operations.write.marks import dismiss_fact, pin_fact
from memoryproject.operations.write.maybes import list_maybes
from memoryproject.operations.write.proposals import decide_proposal, list_proposals
from memoryproject.operations.write.repositories import locate_project
from memoryproject.operations.write.resolve import resolve

_ALL: list[Operation[Any, Any]] = [
    *(ingest, extract, resolve, assemble_context, explain, invalidate),
    *(open_app, app_command),
]
TOOLS = {tool.name: tool for tool in _ALL}
# These are not for an agent to decide, so they have routes and commands, and are not tools.
_FOR_PEOPLE: list[Operation[Any, Any]] = [
    *(list_proposals, decide_proposal, erase, lift_tombstones, redact),
    *(correct, reinstate, mark_replaced, change_end, list_maybes),
    *(find_project, locate_project, capture, recall_for_prompt, list_facts, list_sources),
    *(pin_fact, dismiss_fact),
]
OPERATIONS = TOOLS | {operation.name: operation for operation in _FOR_PEOPLE}
