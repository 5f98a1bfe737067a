"""Notes in Markdown or plain text, with what their front matter says."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field

from extraction.files.date_cells import readings
from extraction.files.outline import Document, one_line, tidy

DATE_KEYS = (
    *("date", "created", "created_at", "date created", "date_created", "creation date"),
    *("pubdate", "publishdate", "published"),
)
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n+(?=\S)(.{0,8000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S
)
_FIELD = re.compile(r"(\w[\w -]*): (.+)")
_CODE = r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`"
_STRUCK_OR_CODE = re.compile(
    rf"(?P<code>{_CODE})|(?<![~\\])~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?!\n))++(?<=\S)~~ ?"
    r"|(?i:<(?P<tag>del|s|strike|span(?=[^<>]*line-through))(?: [^<>]*)?>"
    r"(?:[^<]|<(?!/?(?P=tag)\b))*+</(?P=tag)>) ?",
    re.MULTILINE,
)
_EMPTY_ITEM = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])(?: \[[ xX]\])?[ \t]*$", re.MULTILINE)


@dataclass
class FrontMatter:
    body: str
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def date_key(self) -> str:
        return next((key for key in DATE_KEYS if self._readings(key)), "")

    @property
    def dates(self) -> list[str]:
        """In ISO 8601. There are two if it could be day first or month first."""
        return sorted(set(self._readings(self.date_key).values()))

    def _readings(self, key: str) -> dict[str, str]:
        return readings(self.fields.get(key, "").strip("[]"))  # It may be a link to its day.


def read(text: str, suffix: str) -> Document:
    matter = front_matter(tidy(text))
    body = matter.body if suffix in (".txt", ".text") else unstruck(matter.body)
    document = Document("")
    if len(dates := matter.dates) == 1:
        document.date = dates[0]
        del matter.fields[matter.date_key]
    elif dates:
        document.warnings.append(
            f"Its date could be {' or '.join(dates)}, so it is not used. Write one of those."
        )
    lines = [f"{key}: {value}" for key, value in matter.fields.items()] + ["", *body.split("\n")]
    if (title := matter.fields.get("title")) and not body.lstrip().startswith("# "):
        lines = [f"# {title}", "", *(line for line in lines if line != f"title: {title}")]
    document.text = "\n".join(map(str.rstrip, lines)).strip("\n")
    return document


def front_matter(text: str) -> FrontMatter:
    """YAML or TOML. Anything else between two rules is part of the body."""
    if found := _FRONT_MATTER.match(text):
        import yaml

        with suppress(yaml.YAMLError, ValueError, RecursionError):
            is_toml = found[1] == "+++"
            given = tomllib.loads(found[2]) if is_toml else yaml.load(found[2], yaml.BaseLoader)
            # An alias repeats what it stands for, so a few lines of them can stand for gigabytes.
            if isinstance(given, dict) and not re.search(r"\B&\w.*\*\w", found[2], re.DOTALL):
                fields = {key.lower(): _flat(value) for key, value in given.items()}
                return FrontMatter(text[found.end() :], {k: v for k, v in fields.items() if v})
        # People type what no parser takes, such as a second colon in a title.
        pairs = [_FIELD.fullmatch(line) for line in found[2].split("\n")]
        typed = {pair[1].lower(): pair[2].strip("\"' ") for pair in pairs if pair}
        matter = FrontMatter(text[found.end() :], typed)
        if len(typed) == len(pairs) and matter.dates:
            return matter
    return FrontMatter(text)


def unstruck(text: str) -> str:
    left = _STRUCK_OR_CODE.sub(lambda found: found["code"] or "", text)
    return text if left == text else _EMPTY_ITEM.sub("", left)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_flat(inner)}" for key, inner in value.items())
    return ", ".join(map(_flat, value)) if isinstance(value, list) else one_line(str(value))
