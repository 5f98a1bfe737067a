"""What an episode's `speaker` says about who spoke."""


def speaks_as_author(speaker: str) -> bool:
    """Whether "I" in this speaker's words is the person behind the key."""
    return speaker.casefold() in ("", "user")


def is_assistant(speaker: str) -> bool:
    return speaker.casefold() == "assistant"


def is_named(speaker: str) -> bool:
    """Neither the person behind the key nor their assistant."""
    return not (speaks_as_author(speaker) or is_assistant(speaker))


def is_reply(speaker: str, thread: str) -> bool:
    """What an assistant stores outside any conversation is a note, not a reply."""
    return is_assistant(speaker) and bool(thread)
