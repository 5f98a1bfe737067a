"""Quality and speed on a conversation data set, beside Mem0 and the floor."""

import time
from pathlib import Path

from benchmarks import peer
from benchmarks.harness import stdio
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import judged, latency
from benchmarks.harness.server import Server, Tenant, running

OURS = "Memory MCP"
NOTE = "Maria Costa moved to Porto in March."
RATIOS = ("median_ms", "turns_per_second", "start_seconds", "largest_process_mb")


def compare(corpora: list[Corpus], *, rerank: bool, speed: bool, mem0: Path | None) -> Table:
    with running() as server:
        table = _answering(server, corpora, rerank=rerank, floor=speed)
        if speed:
            table[OURS] |= _storing_and_starting(server, corpora)
    if mem0:  # Only now that our server has stopped, so that it has the machine to itself.
        note("Running Mem0")
        name, theirs = peer.measure(mem0, corpora, rerank=False)
        table[name] = theirs
        if rerank:  # A run of its own, so that the reranker is not in the other's start-up or size.
            name, reranked = peer.measure(mem0, corpora, rerank=True)
            table[name] = reranked
        ours = table[OURS]
        table["Ours ÷ Mem0"] = {name: ours[name] / theirs[name] for name in RATIOS if name in ours}
    return table


def _answering(server: Server, corpora: list[Corpus], *, rerank: bool, floor: bool) -> Table:
    modes = {f"{OURS}, reranked": {"rerank": True}} if rerank else {}
    modes = {OURS: {}} | modes
    answers, floor_seconds = {name: [] for name in modes}, []
    for number, corpus in enumerate(corpora):
        note(f"Conversation {number + 1} of {len(corpora)}")
        tenant = Tenant(server, f"corpus-{number}")
        tenant.load(corpus.turns)
        for name, options in modes.items():
            while tenant.call("assemble_context", query=NOTE, **options)["status"] != "success":
                note("Waiting for a model")
                time.sleep(2)
            answers[name] += [tenant.ask(**q.arguments, **options) for q in corpus.questions]
        if floor:
            floor_seconds += tenant.floor([q.arguments["query"] for q in corpus.questions])
    questions = [question for corpus in corpora for question in corpus.questions]
    table = {name: judged(questions, answers[name]) for name in modes}
    return table | ({"Floor": latency(floor_seconds)} if floor else {})


def _storing_and_starting(server: Server, corpora: list[Corpus]) -> dict[str, float]:
    note("Importing every turn at once")
    tenant = Tenant(server, "bulk")
    turns = [
        turn | {"project": f"p{number}"}
        for number, corpus in enumerate(corpora)
        for turn in corpus.turns
    ]
    empty = tenant.load([{"content": NOTE}])
    whole = tenant.load(turns)
    note("Starting over stdio")
    figures = stdio.start_up(tenant, corpora[0].questions[0].arguments["query"], NOTE)
    tenant.call("ingest", content=f"Once more: {NOTE}")  # So that the worker loads its models.
    while tenant.call("assemble_context", query=NOTE)["pending"]:
        time.sleep(0.5)
    figures |= server.memory_mb() | {"import_mb": whole.peak_mb}
    return {
        "turns_per_second": len(turns) / whole.seconds,
        "import_start_seconds": empty.seconds,
        **figures,
        "largest_process_mb": max(mb for name, mb in figures.items() if name.endswith("_mb")),
    }
