"""python -m benchmarks.tuning {ranking,evidence,rerank} --vectors CACHE FILE...

The files are LoCoMo's and LongMemEval's. It prints weights, to be copied into retrieval/.
"""

import argparse
from pathlib import Path

from benchmarks.corpora import read_corpora
from benchmarks.tuning import verdicts, weights
from benchmarks.tuning.embeddings import Embeddings
from benchmarks.tuning.memory import Memory, passages_of
from benchmarks.tuning.weights import LONE_QUESTION, Case
from retrieval.ranking import evidence, reranking
from retrieval.ranking.scoring import WEIGHTS


def load(paths: list[Path]) -> dict[str, list]:
    return {
        path.name.split(".")[0]: [(c, list(passages_of(c.turns))) for c in read_corpora(path)]
        for path in paths
    }


def cases_of(data: dict[str, list], embeddings: Embeddings | None) -> list[Case]:
    cases = []
    for name, loaded in data.items():
        for number, (corpus, passages) in enumerate(loaded):
            memory = Memory(passages, embeddings)
            weight = LONE_QUESTION if len(corpus.questions) == 1 else 1
            cases += [
                Case(name, number, memory.ask(question.arguments), question, weight)
                for question in corpus.questions
            ]
    return cases


def tune_ranking(data: dict[str, list], embeddings: Embeddings) -> None:
    cases = cases_of(data, embeddings)
    print("fitted", weights.fit(cases, list(WEIGHTS)))
    print("all signals", weights.cross_validate(cases, list(WEIGHTS)))
    for left_out in WEIGHTS:
        print("without", left_out, weights.cross_validate(cases, [*WEIGHTS.keys() - {left_out}]))
    for label, own in (("as shipped", cases), ("as shipped, no vectors", cases_of(data, None))):
        print(label, weights.summary(own, [case.recall(case.asked.hits(10)) for case in own]))
    weights.try_recency(cases)


def tune_evidence(data: dict[str, list], embeddings: Embeddings) -> None:
    for model, vectors in ((evidence.WITH_MEANING, embeddings), (evidence.BY_WORDS, None)):
        cases = [case for name in data for case in verdicts.examples(name, data[name], vectors)]
        print("fitted", verdicts.fit(cases, list(model)))
        print("all clues", verdicts.cross_validate(cases, list(model)))
        for left_out in list(model)[1:]:
            names = [name for name in model if name != left_out]
            print("without", left_out, verdicts.cross_validate(cases, names))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["ranking", "evidence", "rerank"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--vectors", type=Path, required=True, help="a file to keep vectors in")
    parser.add_argument("--every", type=int, default=1, help="rerank only every nth question")
    options = parser.parse_args()
    data, embeddings = load(options.files), Embeddings(options.vectors)
    if options.what == "rerank":
        cases = cases_of(data, embeddings)[:: options.every]
        weights.try_reranking(
            cases, blends=[(0, 0), (0.3, 0), (0.45, 0), reranking.WEIGHTS, (0, 0.45)]
        )
    else:
        {"ranking": tune_ranking, "evidence": tune_evidence}[options.what](data, embeddings)


if __name__ == "__main__":
    main()
