"""`python -m benchmarks.training` rebuilds the models, and prints their held-out figures."""

import argparse
import gzip
import json
import random
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.training import examples, judge, pairs, reader, scoring, tagger
from benchmarks.training.examples import REPLACES, Examples
from benchmarks.training.exporting import export
from benchmarks.training.networks import DEVICE, Base, Bert, ReaderNetwork
from benchmarks.training.pairs import Pair
from extraction.learned.network import WEIGHTS
from extraction.learned.tagger import Tagger

MODELS = ["tagger", "judge", "reader"]
HAS_GPU = DEVICE == "cuda"
TEMPERATURE = 1.5  # A teacher is too sure of itself.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help=", ".join(MODELS))
    parser.add_argument("--tagger", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--judge", default="cross-encoder/nli-deberta-v3-xsmall")
    parser.add_argument("--reader", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument("--teacher", default="cross-encoder/nli-deberta-v3-large", help="or none")
    parser.add_argument("--unlabelled", type=Path, help="sentences, one to a line, in gzip")
    parser.add_argument("--checkpoint", type=Path, default=Path("dist/teacher.pt"))
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=3, help="of the judge")
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    training, held_out = examples.read(held_out=False), examples.read(held_out=True)
    if "tagger" in options.models:
        base = Base(options.tagger)
        export(
            base,
            tagger.train(base, training, *((8, 0) if HAS_GPU else (3, 1))),
            "tagger",
            options.out,
        )
        print("tagger", json.dumps(scoring.of_tagger(options.out, held_out)), flush=True)
    if "judge" in options.models:
        base, (shown, wanted) = Base(options.judge), _lessons(options, training, held_out)
        size, rate = (32, 1e-4) if options.teacher == "none" else (512, 2e-4)
        network = judge.train(
            base,
            shown,
            wanted,
            epochs=options.epochs,
            size=size,
            rate=rate,
            frozen=0 if HAS_GPU else 4,
        )
        _report("judge before int8", base, network, held_out)
        export(base, network, "judge", options.out)
        print("judge", json.dumps(scoring.of_judge(options.out, held_out)), flush=True)
    if "reader" in options.models:
        base, embed = Base(options.reader), _embedder(options)
        tests = list(reader.lessons(held_out, embed))
        print("as published", reader.figures(base, ReaderNetwork(base).to(DEVICE).eval(), tests))
        trained = reader.train(base, list(reader.lessons(training, embed)), epochs=1)
        print("reader", reader.figures(base, trained, tests), flush=True)
        export(base, trained, "reader", options.out)


def _embedder(options: argparse.Namespace) -> pairs.Embed:
    base = Base(options.tagger)
    return partial(tagger.embed, base, Bert(base).to(DEVICE).eval())


def _lessons(
    options: argparse.Namespace, training: Examples, held_out: Examples
) -> tuple[list[Pair], Tensor]:
    """Pairs, and the probabilities that the judge should give them."""
    if options.checkpoint.exists():
        return torch.load(options.checkpoint, weights_only=False)
    embed = _embedder(options)
    contexts = [said.sentence.before for said in training.said if said.sentence.before]
    vary = partial(pairs.varied, contexts=contexts)
    known, labels = zip(*pairs.labelled(training, Tagger(options.out)), strict=True)
    truth = functional.one_hot(torch.tensor(labels), 4).float()
    if options.teacher == "none":
        return [*map(vary, known)], truth
    base = Base(options.teacher)
    teacher = judge.train(
        base, [*map(vary, known)], truth, epochs=2, size=96, rate=2e-5, for_int8=False
    )
    _report("teacher", base, teacher, held_out)
    text = gzip.decompress(options.unlabelled.read_bytes()).decode() if options.unlabelled else ""
    shown = [
        *known,
        *map(vary, known),
        *map(vary, pairs.look_alikes(training, embed, text.splitlines())),
    ]
    wanted = (judge.opinions(base, teacher, shown) / TEMPERATURE).softmax(1)
    wanted[: 2 * len(known)] = (wanted[: 2 * len(known)] + truth.repeat(2, 1)) / 2
    print(f"{len(known)} labelled pairs, {len(shown)} in all; shares {wanted.mean(0).tolist()}")
    options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.save((shown, wanted), options.checkpoint)
    return shown, wanted


def _report(name: str, base: Base, network: judge.JudgeNetwork, held_out: Examples) -> None:
    shown, labels = zip(*pairs.grouped(held_out), strict=True)
    scores = judge.opinions(base, network, shown).softmax(1)[:, REPLACES].tolist()
    print(name, json.dumps(scoring.of_scores(scores, labels)), flush=True)


if __name__ == "__main__":
    main()
