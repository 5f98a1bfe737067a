"""The ingestion review: sentences are approved, edited or rejected, and then committed at once.

The sentences are a draft's, which is not stored yet, or those of an episode that is.
"""

from collections import Counter
from typing import Annotated

from pydantic import Field

from accounts.errors import Invalid, NotFound
from accounts.principal import Principal
from memory.clock import writing
from memory.redaction import redact
from memoryproject.models import AppSession
from memoryproject.operations.apps import sessions
from memoryproject.operations.apps.app import CLOSE, Action, App, Outcome, State, View
from memoryproject.operations.apps.arguments import CommandArguments, OpenArguments
from memoryproject.operations.apps.review import drafted, stored
from memoryproject.operations.apps.review.items import DECISIONS, Item
from memoryproject.operations.framework.arguments import Arguments, Text, parse_json
from memoryproject.operations.framework.concurrency import admitted
from memoryproject.operations.framework.replies import reply

LONGEST_EDIT = 2000


class _Patch(Arguments):
    content: Annotated[Text, Field(max_length=LONGEST_EDIT)]


def _start(actor: Principal, arguments: OpenArguments) -> State:
    actor.require_write()
    if bool(arguments.source_text) == bool(arguments.draft_episode_id):
        raise Invalid("source_text, draft_episode_id: give exactly one of them.")
    start = drafted.start if arguments.source_text else stored.start
    return start(actor, arguments) | {"marks": {}}


def _items(reader: Principal, state: State) -> list[Item]:
    """As they stand after the decisions so far."""
    items = (drafted.items if "draft" in state else stored.items)(reader, state)
    for item in items:
        mark = state["marks"].get(item["item_id"], {})
        if mark.get("content", item["content"]).split() != item["content"].split():
            item["original"] = item["content"]
        item.update(mark)
    return items


def _view(reader: Principal, state: State) -> View:
    items = _items(reader, state)
    count = Counter(item["decision"] for item in items)
    view = {"counts": {decision: count[decision] for decision in DECISIONS}, "items": items}
    return view if "draft" in state else {"draft_episode_id": state["episode_id"]} | view


def _mark(actor: Principal, session: AppSession, given: CommandArguments, mark: State) -> Outcome:
    actor.require_write()
    chosen = list(dict.fromkeys(filter(None, [given.item_id, *given.item_ids])))
    if not chosen:
        raise Invalid(f"item_id, item_ids: one must be given for {given.action}.")
    if given.reason:
        mark = mark | {"reason": redact(given.reason)}
    with sessions.changing(actor, session) as state:
        known = {item["item_id"] for item in _items(actor, state)}
        for item_id in chosen:
            if item_id not in known:
                raise NotFound(f"item_id: {item_id[:40]} is not an item of this review.")
            earlier = state["marks"].get(item_id, {})
            wording = {"content": earlier["content"]} if "content" in earlier else {}
            state["marks"][item_id] = wording | mark
    return reply({"item_ids": chosen})


def _approve(actor: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    return _mark(actor, session, arguments, {"decision": "approved"})


def _reject(actor: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    return _mark(actor, session, arguments, {"decision": "rejected"})


def _edit(actor: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    """Whoever words an item approves of it."""
    if arguments.item_ids:
        raise Invalid("item_ids: edit_item takes one item, as item_id.")
    patch = parse_json(arguments.patch_json or "", "patch_json")
    if not isinstance(patch, dict):
        raise Invalid('patch_json: must be an object, such as {"content": "The new wording."}.')
    content = redact(_Patch.read(patch, actor.zone).content.strip())
    return _mark(actor, session, arguments, {"decision": "approved", "content": content})


def _commit(actor: Principal, session: AppSession, arguments: CommandArguments) -> Outcome:
    """Closed in the same transaction, so that two commits cannot both store."""
    # The clock before the session, which is the order in which an erasure locks them.
    with admitted(actor, writes=True), writing(actor):
        state = sessions.find(actor, session.public_id, lock=True).state
        commit = drafted.commit if "draft" in state else stored.commit
        outcome = commit(actor, state, _items(actor, state))
        sessions.close(actor, session)
    return outcome


APP = App(
    about="Approve, edit or reject sentences: a draft's before it is stored, an episode's after.",
    takes=["source_text", "draft_episode_id", "project", "speaker", "t_ref", "policy_tags"],
    start=_start,
    view=_view,
    actions={
        "approve_items": Action(_approve, takes=["item_id", "item_ids"]),
        "reject_items": Action(_reject, takes=["item_id", "item_ids", "reason"]),
        "edit_item": Action(_edit, needs=["item_id", "patch_json"]),
        "commit_review": Action(_commit, takes=["confirmed"], closes=True),
        "cancel_review": CLOSE,
    },
)
