"""What an agent did between two of its turns: the files that it edited, and commands that worked.

They become the metadata of its next turn. No output is kept, and no file's content.
"""

import re
from pathlib import PurePath

from memory.redaction import redact, storable

Deed = list[str]  # its key in the metadata, and a path or a command

EDITED, RAN = "edited", "ran"  # `retrieval.briefing.sessions` reads them
MOST = {EDITED: 8, RAN: 3}  # for one turn
LONGEST = 120
# With a pipe or a semicolon, success is only the last part's. Quoted text, variables and addresses
# are where secrets stand.
_PLAIN = re.compile(r"(?!.*://)(?:[\w ./:+,*@-]|(?<=\w)=(?=[\w./-]{1,12}(?: |$))|&&)+")
_MAY_SIGN_IN = re.compile(
    r"pass|secret|token|key|auth|login|^(?:mysql|redis-cli|curl)", re.IGNORECASE
)
_LOOKS_AROUND = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|fd|sed|awk|wc|pwd|echo|which|tree|stat|file|diff|sleep|cd|nl"
    r"|mkdir|rm|mv|cp|touch|git (?:status|diff|log|show|branch|add|grep|blame|ls-files))(?: |$)"
)


def edit(path: str, folder: str) -> Deed:
    """Nothing for a file outside the session's folder."""
    file = PurePath(path.replace("\\", "/"))
    root = PurePath(folder.replace("\\", "/"))
    if folder and file.is_relative_to(root):
        file = file.relative_to(root)
    is_inside = bool(path) and not re.match(r"/|\w:/|\.\./", str(file))
    return _deed(EDITED, str(file)) if is_inside else []


def run(command: str, folder: str) -> Deed:
    """Nothing for one that only looks around, or that might hold a secret."""
    command = command.strip().removeprefix(f"cd {folder} && ").removesuffix(" 2>&1")
    is_plain = len(command) <= LONGEST and _PLAIN.fullmatch(command)
    if not is_plain or _MAY_SIGN_IN.search(command):
        return []
    does_something = not all(_LOOKS_AROUND.match(part.strip()) for part in command.split("&&"))
    return _deed(RAN, command) if does_something else []


def add(done: list[Deed], deed: Deed) -> None:
    """Keeps the latest few of each sort, each once."""
    if deed:
        done[:] = [*(each for each in done if each != deed), deed]
        if len(alike := [each for each in done if each[0] == deed[0]]) > MOST[deed[0]]:
            done.remove(alike[0])


def as_metadata(done: list[Deed]) -> dict[str, str]:
    lines = {key: "\n".join(what for sort, what in done if sort == key) for key in MOST}
    return {key: text for key, text in lines.items() if text}


def _deed(key: str, text: str) -> Deed:
    is_fit = len(text) <= LONGEST and text.isprintable() and redact(storable(text)) == text
    return [key, text] if is_fit else []
