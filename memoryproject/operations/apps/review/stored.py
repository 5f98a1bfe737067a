"""A review of a stored episode's facts. What is not rejected or edited stays as it is."""

from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.facts import find_fact
from memory.models import Fact
from memory.sources.episodes import find_episode
from memoryproject.operations.apps.app import Outcome, State
from memoryproject.operations.apps.arguments import MAX_ITEMS, OpenArguments
from memoryproject.operations.apps.review.items import Item, pending, require_few
from memoryproject.operations.framework.replies import reply
from memoryproject.operations.write.correct import correct
from memoryproject.operations.write.invalidate import invalidate

PROPOSED = "Some facts are more trusted than this caller, so they stand until a person agrees."


def start(actor: Principal, arguments: OpenArguments) -> State:
    return {"episode_id": arguments.draft_episode_id}


def items(reader: Principal, state: State) -> list[Item]:
    """An item's id is its fact's. Facts that have been invalidated are past reviewing."""
    with tenant_scope(reader.tenant_id):
        standing = Fact.objects.filter(
            occurrences__episode=find_episode(reader, state["episode_id"], "draft_episode_id"),
            versions__known_to=None,
            versions__retracted_at=None,
        )
        in_order = standing.order_by("occurrences__start")
        rows = list(in_order.values_list("public_id", "text", "heading", "form")[: MAX_ITEMS + 1])
    require_few(len(rows), "draft_episode_id")
    return [pending(*row) for row in dict.fromkeys(rows)]


def commit(actor: Principal, state: State, reviewed: list[Item]) -> Outcome:
    """A rejected fact was never true. Nor was an edited one, whose new wording takes its place."""
    outcome: dict[str, list[str]] = {"invalidated": [], "proposed": [], "corrections": []}
    for item in reviewed:
        fact = {"fact_id": item["item_id"]}
        if item["decision"] == "rejected":
            versions = find_fact(actor, item["item_id"], "item_id").versions
            start = versions.get(known_to=None).valid_from
            ending = {"reason": item.get("reason", "Rejected in a review."), "t_invalid": start}
            outcome[invalidate(actor, fact | ending)["result"]].append(item["item_id"])
        elif "original" in item:
            episode_id = correct(actor, fact | {"content": item["content"]})["result"]
            outcome["corrections"].append(episode_id)
    waits = bool(outcome["proposed"])
    return reply(outcome, partial=waits, guidance=PROPOSED if waits else "")
