"""Which turns of a session the person took back, by rewinding it and going on from earlier.

A session is a tree of exchanges, each a prompt with all that followed it. Parallel tool calls
branch too, but inside one exchange, so they take nothing back.
"""

from dataclasses import dataclass, field

# A prompt with no parent is either an edit of the first one or a link that the host has lost.
# After more prompts than this it is taken for the latter, since a mistake would cost so much.
LONGEST_FALSE_START = 5


@dataclass
class Branches:
    parents: list[int] = field(default_factory=lambda: [0])  # by exchange; 0 is the start
    current: int = 0
    lines: dict[str, int] = field(default_factory=dict)  # each line's exchange, by its id
    undone: set[int] = field(default_factory=set)
    has_links: bool = False
    has_jumped: bool = False  # Some line did not go on from the exchange before it.

    def follow(self, line: str, parent: str) -> None:
        """A line whose parent is unknown stays in the exchange of the line above it."""
        exchange = self.lines.get(line, self.lines.get(parent))
        self.has_links |= parent in self.lines
        self.has_jumped |= bool(parent) and exchange != self.current
        self.current = self.current if exchange is None else exchange

    def start_over(self) -> None:
        self.has_jumped = True
        if self.has_links and len(self.parents) <= LONGEST_FALSE_START + 1:
            self.current = 0

    def prompt(self) -> None:
        self.parents.append(self.current)
        self.current = len(self.parents) - 1

    def roll_back(self, prompts: int) -> None:
        self.has_jumped = True
        while self.current and prompts > 0:
            self.undone.add(self.current)
            self.current, prompts = self.parents[self.current], prompts - 1

    def abandoned(self) -> set[int]:
        """A branch that went on after its rival began is a second terminal's, and stands."""
        last = list(range(len(self.parents)))
        rivals: dict[int, int] = {}  # by parent, the earliest of its children seen so far
        abandoned = set(self.undone)
        for exchange in range(len(self.parents) - 1, 0, -1):
            parent = self.parents[exchange]
            if last[exchange] < rivals.get(parent, 0):
                abandoned.add(exchange)
            rivals[parent], last[parent] = exchange, max(last[parent], last[exchange])
        for exchange, parent in enumerate(self.parents):
            if parent in abandoned:
                abandoned.add(exchange)
        return abandoned
