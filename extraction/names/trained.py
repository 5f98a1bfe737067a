"""Extractors that are models: GLiNER, and any that classifies tokens. Both need torch."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from extraction.names.spans import Span
from memory.entities.names import type_key
from memory.redaction import MARK
from retrieval.downloads import hub_cache

BATCH = 16
_WORD = re.compile(r"\w+(?:[-_]\w+)*|\S")  # as GLiNER counts them
_Scored = tuple[float, Span]


class Extractor(ABC):
    """Reads a long text in windows that overlap, so that every name is whole in one of them."""

    window = 200  # in words

    def __init__(self) -> None:
        self._turn = threading.Lock()  # A tokenizer cannot be shared between threads.

    def find(
        self, texts: Sequence[str], labels: Sequence[str], threshold: float
    ) -> list[list[Span]]:
        windows = [
            (number, start, text[start:end], owned)
            for number, text in enumerate(texts)
            for start, end, owned in _windows(text, self.window)
        ]
        windows.sort(key=lambda window: len(window[2]))  # Like lengths need less padding.
        with self._turn:
            read = (
                self.read([text for _, _, text, _ in windows], labels, threshold) if windows else []
            )
        found: list[list[_Scored]] = [[] for _ in texts]
        for (number, offset, _, owned), scored in zip(windows, read, strict=True):
            for score, (start, end, type) in scored:
                if offset + start in owned:
                    found[number].append(
                        (score, Span(offset + start, offset + end, type_key(type)))
                    )
        return [_best_apart(text, scored) for text, scored in zip(texts, found, strict=True)]

    @abstractmethod
    def read(
        self, texts: list[str], labels: Sequence[str], threshold: float
    ) -> list[list[_Scored]]: ...


class ZeroShot(Extractor):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model.eval()
        self.window = min(self.window, model.config.max_len)

    def read(
        self, texts: list[str], labels: Sequence[str], threshold: float
    ) -> list[list[_Scored]]:
        found = self.model.inference(texts, list(labels), threshold=threshold, batch_size=BATCH)
        return [
            [(name["score"], Span(name["start"], name["end"], name["label"])) for name in own]
            for own in found
        ]


class TokenClassifier(Extractor):
    def __init__(self, pipeline: Any) -> None:
        super().__init__()
        self.pipeline = pipeline

    def read(
        self, texts: list[str], labels: Sequence[str], threshold: float
    ) -> list[list[_Scored]]:
        return [
            [
                (
                    name["score"],
                    Span(name["start"], name["end"], _unless_misc(name["entity_group"])),
                )
                for name in own
                if name["score"] >= threshold
            ]
            for own in self.pipeline(texts, batch_size=BATCH)
        ]


def load(name: str) -> Extractor:
    """`name` is a Hugging Face model or a folder. Once it is cached, no network is needed."""
    if not all(map(find_spec, ("gliner", "transformers"))):
        raise ImportError("it needs the `models` extra; see docs/start.md")
    if name.startswith("/") and not Path(name).is_dir():
        raise FileNotFoundError("there is no such folder")
    loader = _zero_shot if _is_gliner(name) else _token_classifier
    options = {"cache_dir": hub_cache(name)}
    try:
        return loader(name, **options, local_files_only=True)
    except (OSError, ValueError):
        return loader(name, **options)


def _is_gliner(name: str) -> bool:
    folder = Path(name)
    return (folder / "gliner_config.json").exists() if folder.is_dir() else "gliner" in name.lower()


def _zero_shot(name: str, **options: Any) -> Extractor:
    from gliner import GLiNER

    return ZeroShot(GLiNER.from_pretrained(name, **options))


def _token_classifier(name: str, **options: Any) -> Extractor:
    from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

    model, report = AutoModelForTokenClassification.from_pretrained(
        name, output_loading_info=True, **options
    )
    if report["missing_keys"]:  # The library would make them up at random.
        raise TypeError("it was not trained to classify tokens")
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    positions = getattr(model.config, "max_position_embeddings", tokenizer.model_max_length)
    tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
    return TokenClassifier(
        pipeline(
            "token-classification",
            model=model,
            tokenizer=tokenizer,
            aggregation_strategy="first",
            # A window of few words may still be too many tokens, and is then read in strides.
            stride=min(64, tokenizer.model_max_length // 4),
        )
    )


def _unless_misc(type: str) -> str:
    return "" if type == "MISC" else type


def _windows(text: str, size: int) -> Iterator[tuple[int, int, range]]:
    """Each window's start and end, and where a name must begin for this window to report it."""
    words = [word.span() for word in _WORD.finditer(text)]
    margin, owned_from = size // 4, 0
    for first in range(0, len(words), size - 2 * margin):
        last = min(first + size, len(words))
        owned_to = len(text) if last == len(words) else words[last - margin][0]
        yield words[first][0], words[last - 1][1], range(owned_from, owned_to)
        if last == len(words):
            return
        owned_from = owned_to


def _best_apart(text: str, scored: list[_Scored]) -> list[Span]:
    kept: list[Span] = []
    for _, (start, end, type) in sorted(scored, reverse=True):
        name = text[start:end]
        start += len(name) - len(name.lstrip())  # Some tokenizers count the space before a word.
        is_free = all(end <= other.start or other.end <= start for other in kept)
        if is_free and any(map(str.isalpha, name)) and MARK.strip("[]") not in name:
            kept.append(Span(start, end, type))
    return sorted(kept)
