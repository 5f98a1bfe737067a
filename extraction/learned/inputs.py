"""What the models are shown, as token ids. Training uses this too, so the two cannot drift."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer

# In tokens.
MAX_CONTEXT, MAX_SENTENCE, MAX_WINDOW = 20, 60, 200
MAX_QUESTION, MAX_SPEAKER, MAX_SHORT = 48, 8, 10
_POINTS = re.compile(
    r"\b(?:its?|th(?:at|is|[eo]se|ey|em|eir|ere)|s?he|him|his|her|ones?|instead|now)\b", re.I
)

Spoken = tuple[str, Sequence[str]]  # a speaker, if any, and their sentences


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    before: str = ""  # the sentence that led up to it, which an "it" may point to


@dataclass(frozen=True, slots=True)
class Turn:
    sentences: Sequence[str]
    is_assistant: bool = False
    before: str = ""  # the end of the turn before


@dataclass(frozen=True, slots=True)
class Window:
    ids: list[int]
    spans: list[tuple[int, int]]  # each sentence's tokens


class Inputs:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self.ids = lru_cache(4096)(self._ids)
        self._start, self._end, self._mark = self.ids("[CLS][SEP][MASK]")
        tokenizer.encode_special_tokens = True  # From here on, a typed "[SEP]" is only text.

    def alone(self, text: str) -> list[int]:
        return [self._start, *self._in_context(Sentence(text))]

    def pair(self, earlier: Sentence, later: Sentence) -> list[int]:
        return [self._start, *self._in_context(earlier), *self._in_context(later)]

    def asked(self, question: str, turns: Sequence[Spoken]) -> tuple[Window, int]:
        """The question and then the turns, and where those begin."""
        window = Window([self._start, *self.ids(question)[:MAX_QUESTION], self._end], [])
        begins = len(window.ids)
        for speaker, sentences in turns:
            window.ids.extend(self.ids(f"{speaker}:")[-MAX_SPEAKER:] if speaker else ())
            for sentence in sentences:
                ids = self.ids(sentence)[:MAX_SENTENCE] or [self._mark]
                window.spans.append((len(window.ids), len(window.ids) + len(ids)))
                window.ids.extend(ids)
        window.ids.append(self._end)
        return window, begins

    def windows(self, turn: Turn) -> Iterator[Window]:
        """A turn, in as many runs of whole sentences as it takes."""
        window, before = None, turn.before
        for sentence in turn.sentences:
            ids = [*self.ids(sentence)[:MAX_SENTENCE], self._end]
            if window and len(window.ids) + len(ids) > MAX_WINDOW:
                yield window
                window = None
            if window is None:
                role = self.ids("assistant" if turn.is_assistant else "user")
                lead = [self._start, *self.ids(before)[-MAX_CONTEXT:], self._mark, *role]
                window = Window(lead, [])
            window.spans.append((len(window.ids), len(window.ids) + len(ids)))
            window.ids.extend(ids)
            before = sentence
        if window:
            yield window

    def needs_context(self, sentence: Sentence) -> bool:
        """Only a sentence that is short, or that points to something, needs what came before."""
        is_short = len(self.ids(sentence.text)) <= MAX_SHORT
        return bool(sentence.before and (is_short or _POINTS.search(sentence.text)))

    def _in_context(self, sentence: Sentence) -> list[int]:
        own = self.ids(sentence.text)[:MAX_SENTENCE]
        if not self.needs_context(sentence):
            return [*own, self._end]
        return [*self.ids(sentence.before)[-MAX_CONTEXT:], self._mark, *own, self._end]

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids
