"""The exported models' figures on the batches that were held out. It needs no torch."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

import numpy as np

from benchmarks.training.examples import KEEPS, PART, REPLACES, SAME, Examples
from extraction.learned.judge import Judge
from extraction.learned.tagger import Tagger
from memory.kinds import LASTING


def of_tagger(folder: Path, held_out: Examples) -> dict[str, object]:
    tagger, seen = Tagger(folder), Counter()
    for history in held_out.histories:
        for message in history.messages:
            tags = tagger.tag(message.turn)
            seen.update((said.kind, tag.kind) for said, tag in zip(message.said, tags, strict=True))
    right = sum(count for (kind, told), count in seen.items() if kind == told)
    lasts = sum(n for (kind, told), n in seen.items() if (kind in LASTING) == (told in LASTING))
    f1 = {
        kind.value: round(200 * n / sum(m * pair.count(kind) for pair, m in seen.items()))
        for (kind, told), n in seen.most_common()
        if kind == told
    }
    total = seen.total()
    return {
        "sentences": total,
        "kind": _percent(right / total),
        "lasting": _percent(lasts / total),
        "f1": f1,
    }


def of_judge(folder: Path, held_out: Examples) -> dict[str, object]:
    judge = Judge(folder)
    pairs = [(group.earlier, later) for group in held_out.groups for later in group.later]
    with ThreadPoolExecutor(cpu_count()) as threads:
        told = threads.map(lambda pair: judge.compare(pair[0].sentence, pair[1].sentence), pairs)
        scores = [relation.replaces for relation in told]
    return of_scores(scores, [later.relations[earlier] for earlier, later in pairs])


def of_scores(scores: Sequence[float], labels: Sequence[int]) -> dict[str, object]:
    """At each threshold, the share that would end: of changes, non-changes and partial changes."""
    told, truth = np.array(scores), np.array(labels)
    sides = [told[np.isin(truth, side)] for side in ([REPLACES], [KEEPS, SAME], [PART])]
    figures: dict[str, object] = {"pairs": len(told)}
    for wrong in (1, 2, 5):
        threshold = np.percentile(sides[1], 100 - wrong)
        figures[f"followed at {wrong}% wrong"] = _percent((sides[0] > threshold).mean())
    for threshold in (0.3, 0.5, 0.7, 0.8, 0.9, 0.95):
        figures[f"from {threshold}"] = [_percent((side >= threshold).mean()) for side in sides]
    return figures


def _percent(share: float) -> float:
    return round(100 * float(share), 1)
