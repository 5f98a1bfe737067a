"""The diff app."""

from accounts.principal import Principal
from memoryproject.models import AppSession
from memoryproject.operations.apps.app import Action, App, Outcome, State, View
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.apps.paging import SHOW_PAGE
from memoryproject.operations.browse.diff import as_csv, diff
from memoryproject.operations.framework.replies import compact_json, reply

# The reply may go into a model's context, so these are fewer than on a page.
SHOWN, EXPORTED = 25, 1000
MEDIA_TYPES = {"json": "application/json", "csv": "text/csv"}


def _start(reader: Principal, arguments: OpenArguments) -> State:
    return arguments.model_dump(mode="json", include={"as_of_left", "as_of_right", "time_axis"})


def _view(reader: Principal, state: State) -> View:
    return diff(reader, state | {"limit": SHOWN})["result"]


def _export(reader: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    found = diff(reader, session.state | {"offset": arguments.offset, "limit": EXPORTED})["result"]
    entries = found["changes"]["entries"]
    export = {
        "format": arguments.format,
        "media_type": MEDIA_TYPES[arguments.format],
        "changes": len(entries),
        "content": as_csv(entries) if arguments.format == "csv" else compact_json(found),
    }
    if rest := found["changes"].get("next_offset"):
        guidance = f"There is more: export again with offset={rest}."
        return reply(export | {"next_offset": rest}, guidance=guidance)
    return reply(export)


APP = App(
    about="The facts that were added, removed or changed between two moments.",
    needs=["as_of_left", "as_of_right"],
    takes=["time_axis"],
    start=_start,
    view=_view,
    actions={"export_diff": Action(_export, takes=["format", "offset"]), "show_page": SHOW_PAGE},
)
