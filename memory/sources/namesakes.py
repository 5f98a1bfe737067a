"""Whether a file that has only its name in common with an earlier one is a revision of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz, process

from accounts.principal import Principal
from memory import ids
from memory.models import Episode, Fact, Form, Source
from memory.sources.drafts import Piece

CONTINUES = 0.4  # the share of the shorter file's words, in sentences that the other has too
ALIKE = 70  # out of 100, word by word: a sentence this much like another is an edit of it
MAX_NAMESAKES = 20
MAX_COMPARED = 500  # changed sentences on each side

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_CELL = re.compile(r"(?:^| \| )([^|]+?): ")

Words = tuple[str, ...]


def is_personal(reader: Principal, file: Source) -> bool:
    """Whether it was uploaded without a `source_id`, and so is known only by its file's name."""
    return file.key != ids.digest(reader.id_key, file.identity, "")


def continued(namesakes: Sequence[Episode], digest: str, pieces: Sequence[Piece]) -> Episode | None:
    """Of the latest revisions of other files, the one that these pieces go on from."""
    if same := [episode for episode in namesakes if episode.digest == digest]:
        return same[0]
    arriving = _statements(pieces)
    overlaps = {
        episode: _overlap(_statements(Fact.objects.filter(occurrences__episode=episode)), arriving)
        for episode in namesakes[-MAX_NAMESAKES:]
    }
    best = max(reversed(overlaps), key=overlaps.__getitem__)
    return best if overlaps[best] >= CONTINUES else None


def _overlap(one: Counter[Words], other: Counter[Words]) -> float:
    """From 0 to 1. A file that has only grown, or only shrunk, has 1."""
    shorter, longer = sorted((one, other), key=Counter.total)
    kept = sum(weight for words, weight in shorter.items() if words in longer)
    changed = [words for words in shorter if words not in longer]
    rivals = [words for words in longer if words not in shorter][:MAX_COMPARED]
    for words in changed[:MAX_COMPARED]:
        if process.extractOne(words, rivals, scorer=fuzz.ratio, score_cutoff=ALIKE):
            kept += shorter[words]
    return kept / (shorter.total() or 1)


def _statements(parts: Iterable[Fact | Piece]) -> Counter[Words]:
    """With their weights. Rows share their headers, so each counts as one long word."""
    statements: Counter[Words] = Counter()
    for part in parts:
        words = tuple(_WORD.findall(part.text.casefold()))
        if part.form != Form.ROW:
            statements[words] = len(words)
        elif part.is_listed:
            statements[(part.text,)] = len(words)
        else:  # It is about what its first cell names, whatever the others now say.
            statements[(f"{part.text.partition(' | ')[0]}{_CELL.findall(part.text)}",)] = len(words)
    return statements
