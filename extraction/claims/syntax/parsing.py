"""spaCy's small English model, which gives each sentence its dependency parse."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from retrieval.downloads import conda_prefix
from retrieval.lazy_model import LazyModel

if TYPE_CHECKING:
    from spacy.language import Language


class _NoTorch:
    """An import hook for which torch is missing, but only in the thread that made it."""

    def __init__(self) -> None:
        self.thread = threading.get_ident()

    def find_spec(self, name: str, *where: object) -> None:
        if name == "torch" and threading.get_ident() == self.thread:
            raise ModuleNotFoundError("The parser has no use for torch.", name=name)


@contextmanager
def _without_torch() -> Iterator[None]:
    """spaCy imports torch if it can, which takes many seconds and hundreds of megabytes."""
    hook = _NoTorch()
    # New lists, because another thread may be in the middle of the old one.
    sys.meta_path = [hook, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hook]


def _download() -> Path:
    return conda_prefix("parser-3.8", ["spacy-model-en_core_web_sm ==3.8.0"], data_only=True)


def _load() -> "Language":
    (config,) = _download().glob("site-packages/en_core_web_sm/*/config.cfg")
    with _without_torch():
        import spacy

        return spacy.load(config.parent, exclude=["ner", "senter"])


parser = LazyModel("sentence parser", _load)
# For a process that seldom parses: spaCy itself would double its size.
parser_files = LazyModel(parser.name, _download)
