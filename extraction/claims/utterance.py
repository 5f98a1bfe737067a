"""What the readers are given: a fact's text, with who said it, when, and after what."""

from dataclasses import dataclass
from datetime import datetime

from memory.models import Form
from memory.speakers import is_assistant, is_named


@dataclass(frozen=True)
class Utterance:
    text: str
    heading: str
    form: Form
    speaker: str
    author: str
    said_at: datetime  # `t_ref`, in the tenant's zone
    before: tuple[str, ...] = ()  # up to three earlier facts of the episode, oldest first
    hedged: bool = False  # Words outside the clause may limit it: "At worst, …", "… when idle".
    is_listed: bool = False  # a row that adds to the others of its table

    @property
    def by_assistant(self) -> bool:
        return is_assistant(self.speaker)

    @property
    def by_name(self) -> bool:
        return is_named(self.speaker)
