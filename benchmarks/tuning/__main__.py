"""python -m benchmarks.tuning {ranking,order,evidence,rerank} --cache FILE [PUBLIC...]

Fits on the held-out histories, the manual, and any of LoCoMo's and LongMemEval's files. It prints
weights, to be copied into retrieval/ranking/. Each step rests on those before it.
"""

import argparse
from pathlib import Path

from benchmarks.training import examples
from benchmarks.tuning import data_sets, order, rerank, verdicts, weights
from benchmarks.tuning.cases import cases_of, summary
from benchmarks.tuning.models import Models
from retrieval.ranking import reading, recency, reranking


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["ranking", "order", "evidence", "rerank"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="a file for the models' outputs")
    parser.add_argument("--ablate", action="store_true", help="show what each signal is worth")
    options = parser.parse_intermixed_args()
    # The tagger and the reader were trained on the other histories, and are too good on those.
    corpora = [*data_sets.histories(examples.read(held_out=True).histories), data_sets.manual()]
    for path in options.files:
        corpora += verdicts.with_borrowed_questions(list(data_sets.public(path)))
    models = Models(options.cache)
    cases = list(cases_of(corpora, models))
    if options.what == "ranking":
        return weights.tune(cases, ablate=options.ablate)
    if options.what == "order":
        return order.tune([case for case in cases if case.labels.answers], models)
    replies, depth = [], reranking.DEPTH if options.what == "rerank" else 10
    for case in cases:
        question = case.asked.question
        hits = reading.reread(question, case.asked.hits(depth), models, data_sets.LATER)
        replies.append((case, recency.latest_first(question, hits)))
    if options.what == "rerank":
        return rerank.tune(replies, models)
    scored = ((c.data_set, c.figures(hits)) for c, hits in replies if c.labels.answers)
    print("as shipped:", summary(scored))
    return verdicts.tune(replies)


if __name__ == "__main__":
    main()
