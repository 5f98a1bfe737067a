"""The manual's pages, and what they hold: blocks, commands, links and anchors."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[3]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = re.compile(r"<!-- not run: \S.* -->")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    is_run: bool

    def commands(self):
        """Each command, with the output that is shown for it."""
        text = self.text.replace("\\\n", "")
        if self.language == "sh":
            return [(line, "") for line in text.splitlines() if line.strip()]
        if self.language == "console":
            steps = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]
            return [step.partition("\n")[::2] for step in steps]
        return []


def blocks(page):
    return [
        Block(token.info, token.content, is_run=not NOT_RUN.match(before.content.strip()))
        for before, token in pairwise(_tokens(page))
        if token.type == "fence"
    ]


def code_spans(page):
    return [span.content for span in _spans(page) if span.type == "code_inline"]


def links(page):
    """Those within the project, images included."""
    targets = [span.attrs.get("href") or span.attrs.get("src") for span in _spans(page)]
    targets += re.findall(r'<img src="([^"]+)"', page.read_text())
    return [target for target in targets if target and not target.startswith("http")]


def anchors(page):
    """As GitHub makes them."""
    titles = [title for before, title in pairwise(_tokens(page)) if before.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in titles}


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def _spans(page):
    return [span for token in _tokens(page) for span in token.children or ()]
