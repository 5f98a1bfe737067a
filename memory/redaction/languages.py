"""Each language's words about passwords, from `passwords.toml`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

NEVER = "(?!)"


@dataclass
class Language:
    names: list[str]
    nicknames: list[str] = field(default_factory=list)
    prepositions: str = NEVER
    links: str = NEVER
    descriptions: str = ""
    uses: str = NEVER
    compounds: str = NEVER
    function_words: str = NEVER

    @property
    def is_latin(self) -> bool:
        return (self.names or self.nicknames)[0][0] < "\u0250"

    def describes(self, word: str) -> bool:
        return bool(self._description.fullmatch(word))

    def is_compound(self, word: str) -> bool:
        return bool(re.fullmatch(self.compounds, word, re.VERBOSE | re.IGNORECASE))

    def is_function_word(self, word: str) -> bool:
        return bool(self._function_word.fullmatch(word))

    @cached_property
    def _description(self) -> re.Pattern[str]:
        return re.compile(self.descriptions or NEVER, re.VERBOSE | re.IGNORECASE)

    @cached_property
    def _function_word(self) -> re.Pattern[str]:
        return re.compile(self.function_words, re.VERBOSE | re.IGNORECASE)


_DATA = tomllib.loads(Path(__file__).with_name("passwords.toml").read_text(encoding="utf-8"))
LANGUAGES = {name: Language(**words) for name, words in _DATA.items()}
