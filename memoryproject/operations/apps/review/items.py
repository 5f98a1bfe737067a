"""The sentences under review."""

from typing import Literal, NotRequired, get_args

from typing_extensions import TypedDict

from accounts.errors import TooLarge
from memoryproject.operations.apps.arguments import MAX_ITEMS

Decision = Literal["pending", "approved", "rejected"]
DECISIONS = get_args(Decision)


class Item(TypedDict):
    item_id: str
    content: str
    heading: str
    form: str
    decision: Decision
    original: NotRequired[str]  # the wording before an edit
    reason: NotRequired[str]


def pending(item_id: str, content: str, heading: str, form: str) -> Item:
    return {
        "item_id": item_id,
        "content": content,
        "heading": heading,
        "form": str(form),
        "decision": "pending",
    }


def require_few(count: int, argument: str) -> None:
    if count > MAX_ITEMS:
        raise TooLarge(f"{argument}: has more than the {MAX_ITEMS} facts that a review can hold.")
