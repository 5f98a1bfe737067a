"""Mem0's side of the comparison. Mem0's own Python runs this file, so it imports nothing of ours.

Arguments: a JSON file of corpora, a folder to work in, and optionally `rerank`. It writes
result.json there.
"""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from mem0 import Memory
from mem0.utils.spacy_models import get_nlp_lemma

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RERANKED = 40  # Mem0 reranks only what it would return, so it is asked for more, and ten are kept.
USER = "benchmark"


def new_memory(folder: Path, rerank: bool) -> Memory:
    folder.mkdir()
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
    return memory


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


def answer(memory: Memory, query: str, *, rerank: bool) -> list:
    started = time.perf_counter()
    wanted = RERANKED if rerank else 10
    found = memory.search(query, filters={"user_id": USER}, top_k=wanted, rerank=rerank)["results"]
    seconds = time.perf_counter() - started
    if rerank and found and not any(item.get("rerank_score") for item in found):
        raise SystemExit("Mem0's reranker failed, and it fell back to its first order.")
    return [[item["metadata"]["turn"] for item in found[:10]], seconds]


def finds_by_keyword(memory: Memory, text: str) -> bool:
    return bool(memory.vector_store.keyword_search(text, top_k=1, filters={"user_id": USER}))


def main(corpora: list[dict], folder: Path, rerank: bool) -> dict:
    memory = new_memory(folder / "0", rerank)
    ready_at, storing, answers = time.time(), 0.0, []
    keywords, has_lemmas = turn_on_keywords(memory, folder), get_nlp_lemma() is not None
    encoder = memory.vector_store._bm25_encoder
    for number, corpus in enumerate(corpora):
        # A store for each conversation, so that no search pays for another's rows.
        memory = new_memory(folder / str(number), rerank) if number else memory
        memory.vector_store._bm25_encoder = encoder
        started = time.perf_counter()
        for turn in corpus["turns"]:
            text, metadata = f"{turn['speaker']}: {turn['content']}", {"turn": turn["source_id"]}
            memory.add(text, user_id=USER, metadata=metadata, infer=False)
        storing += time.perf_counter() - started
        if keywords and not finds_by_keyword(memory, text):
            raise SystemExit("Mem0's keyword search has loaded, but finds nothing.")
        answers += [answer(memory, query, rerank=rerank) for query in corpus["queries"]]
    return {
        "version": version("mem0ai"),
        "searches_by": ["meaning", *filter(None, [keywords, "lemmas" * has_lemmas])],
        "ready_at": ready_at,
        "storing_seconds": storing,
        "answers": answers,
    }


if __name__ == "__main__":
    given, place = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
    result = main(given, place, rerank="rerank" in sys.argv[3:])
    (place / "result.json").write_text(json.dumps(result))
