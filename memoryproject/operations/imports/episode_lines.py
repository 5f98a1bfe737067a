"""JSON Lines, where each line holds the arguments of `ingest`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from accounts.errors import Failure, Invalid
from accounts.principal import Principal
from extraction.files import date_cells
from memory.sources.drafts import Draft
from memoryproject.operations.framework.arguments import parse_json
from memoryproject.operations.imports.files import File, Tally
from memoryproject.operations.write.ingest import IngestArguments

SUFFIXES = {".jsonl", ".ndjson"}
_PADDING = " \t\r\n\ufeff\x00\x1a"
_ARRAY = re.compile(r"\s*\[\s*\{")
_FIRST_KEY = re.compile(r'\s*(?:\[\s*)?\{\s*"(\w+)"\s*:')


def recognises(opening: str) -> bool:
    """Whether a file that does not have the suffix begins with an episode all the same."""
    first = _FIRST_KEY.match(opening)
    is_argument = first is not None and first[1].lower() in IngestArguments.model_fields
    return is_argument and re.search(r'"content"\s*:\s*"', opening, re.IGNORECASE) is not None


def drafts(
    actor: Principal, file: File, opening: str, lines: Iterable[str], tally: Tally
) -> Iterator[Draft]:
    """`lines` are all of the file's, those of its `opening` too."""
    if _ARRAY.match(opening):
        entries = _items(parse_json("".join(lines), "The file"))
    else:
        entries = _lines(lines)
    for place, entry in entries:
        try:
            draft = _draft(actor, entry)
        except Failure as failure:
            tally.problem(file.name, f"{place}: {failure}")
        else:
            yield draft


def _items(array: list[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"Item {number}", item) for number, item in enumerate(array, 1))


def _lines(lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        line = line.strip(_PADDING).removesuffix(",")
        if line and not line.startswith(("//", "```")):
            yield f"Line {number}", line


def _draft(actor: Principal, entry: Any) -> Draft:
    if isinstance(entry, str):
        entry = parse_json(entry, "the line")
    if isinstance(entry, dict):
        entry = _respelled(entry)
    arguments = IngestArguments.read(entry, actor.zone)
    draft = arguments.draft(actor, arguments.content)
    # Checked here, so that the refusal names the line and spares the rest of its batch.
    actor.require_project(draft.project)
    actor.require_tags(draft.tags)
    return draft


def _respelled(entry: dict[str, Any]) -> dict[str, Any]:
    """Files come out of spreadsheets, with their capitals and their ways of writing dates."""
    arguments = {name.strip().lower(): value for name, value in entry.items()}
    if len(arguments) < len(entry):
        raise Invalid("names an argument twice, in different letter case.")
    if isinstance(written := arguments.get("t_ref"), str):
        meanings = sorted(set(date_cells.readings(written.strip()).values()))
        if len(meanings) > 1:
            raise Invalid(f"t_ref: {written} could be {' or '.join(meanings)}; write one of those.")
        arguments["t_ref"] = meanings[0] if meanings else written
    return arguments
