"""Finds the names that were given through `resolve`, however a text capitalises them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import regex

from extraction.names import words
from memory.entities.names import name_key
from memory.entities.registry import Name

_WORD = regex.compile(r"\w+(?:[-.]\w+)*")
_GOES_ON = regex.compile(r"[-.]?\w")
_EVERYDAY = words.FUNCTION_WORDS | words.INTERJECTIONS | words.VERBS | words.ORDINARY


class StatedNames:
    def __init__(self, names: Iterable[Name]) -> None:
        self._by_first_word: dict[str, list[tuple[str, Name]]] = defaultdict(list)
        for name in sorted(names, key=lambda name: -len(name.text)):
            # Only its capital tells "Go" from "go", so that is left to the extractor.
            if (first := _WORD.match(name.key)) and len(name.key) > 2 and name.key not in _EVERYDAY:
                self._by_first_word[first[0]].append((name.key, name))

    def within(self, text: str) -> Iterator[Name]:
        """Of names that overlap, the first and longest."""
        if not self._by_first_word:
            return
        folded, end = name_key(text), 0
        for word in _WORD.finditer(folded):
            at = word.start()
            for key, name in self._by_first_word.get(word[0], ()):
                if (
                    at >= end
                    and folded.startswith(key, at)
                    and not _GOES_ON.match(folded, at + len(key))
                ):
                    end = at + len(key)
                    yield name
