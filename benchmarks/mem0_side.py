"""Mem0's side of the comparison. Mem0's own Python runs this file, so it imports nothing of ours.

Arguments: a JSON file of corpora, and a folder to work in. It writes result.json there.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import psutil
from mem0 import Memory
from mem0.utils.lemmatization import lemmatize_for_bm25

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Mem0 is asked for more items than the ten that are kept. Its keywords only reorder the nearest
# four for each item asked for, and it reranks just what it would return.
ASKED_FOR, RERANKED = 100, 40
USER = "benchmark"


@contextmanager
def opened(folder: Path, *, rerank: bool) -> Iterator[Memory]:
    folder.mkdir(exist_ok=True)
    store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    reranker = {"provider": "sentence_transformer", "config": {"model": RERANKER}}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": MODEL}},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(folder / "history.db"),
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "reranker": reranker if rerank else None,
        }
    )
    memory.llm = None  # Mem0 insists on making a client. This way any use of it fails.
    yield memory
    memory.vector_store.client.close()


def turn_on_keywords(memory: Memory, folder: Path) -> str:
    """Mem0 goes on without keyword search if its model does not load. Says what it has now."""
    if memory.vector_store._get_bm25_encoder():
        return "keywords"
    try:
        from fastembed.sparse.bm25 import Bm25
        from spacy.lang.en.stop_words import STOP_WORDS
    except ImportError:
        return ""
    # The model has no weights, only lists of stop words, so another list can stand in.
    memory.vector_store._bm25_encoder = Bm25(
        "Qdrant/bm25", specific_model_path=str(folder), stopwords=STOP_WORDS
    )
    return "keywords (spaCy's stop words)"


def store(memory: Memory, turns: list[dict]) -> float:
    started = time.perf_counter()
    for turn in turns:
        text, metadata = f"{turn['speaker']}: {turn['content']}", {"turn": turn["source_id"]}
        memory.add(text, user_id=USER, metadata=metadata, infer=False)
    return time.perf_counter() - started


def search(memory: Memory, query: str, wanted: int, **options: bool) -> list[dict]:
    return memory.search(query, filters={"user_id": USER}, top_k=wanted, **options)["results"]


def answer(memory: Memory, query: str, *, rerank: bool) -> list:
    started = time.perf_counter()
    found = search(memory, query, RERANKED if rerank else ASKED_FOR, rerank=rerank)
    seconds = time.perf_counter() - started
    if rerank and found and not any(item.get("rerank_score") for item in found):
        raise SystemExit("Mem0's reranker failed, and it fell back to its first order.")
    return [[item["metadata"]["turn"] for item in found[:10]], seconds]


def warm_up(memory: Memory, corpus: dict, keywords: str) -> None:
    """Loads what a first search loads, and sees that keywords have a part in its scores."""
    turn = max(corpus["turns"], key=lambda turn: len(turn["content"]))
    found = search(memory, turn["content"], ASKED_FOR, explain=True)
    if keywords and not any(item["score_details"]["bm25_score"] for item in found):
        raise SystemExit("Mem0's keyword search has loaded, but finds nothing.")


def main(corpora: list[dict], folder: Path) -> dict:
    result = {"version": version("mem0ai"), "storing_seconds": 0.0, "answers": [], "reranked": []}
    # A store for each conversation, so that no search pays for another's rows.
    for number, corpus in enumerate(corpora):
        with opened(folder / str(number), rerank=False) as memory:
            result.setdefault("ready_at", time.time())
            keywords = turn_on_keywords(memory, folder)
            lemmas = "lemmas" if lemmatize_for_bm25("children") == "child" else ""
            result["storing_seconds"] += store(memory, corpus["turns"])
            warm_up(memory, corpus, keywords)
            result["answers"] += [answer(memory, one, rerank=False) for one in corpus["queries"]]
            # After the first, since each store loads the model again.
            result.setdefault("resident_mb", psutil.Process().memory_info().rss / 2**20)
    for number, corpus in enumerate(corpora):
        if corpus["reranked"]:
            with opened(folder / str(number), rerank=True) as memory:
                warm_up(memory, corpus, turn_on_keywords(memory, folder))
                result["reranked"] += [answer(memory, q, rerank=True) for q in corpus["reranked"]]
    return result | {"searches_by": ["meaning", *filter(None, [keywords, lemmas])]}


if __name__ == "__main__":
    given, place = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
    (place / "result.json").write_text(json.dumps(main(given, place)))
