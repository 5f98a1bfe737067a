"""Quality and speed on a conversation data set, beside Mem0 and the floor."""

import time
from dataclasses import replace
from pathlib import Path

from benchmarks import peer
from benchmarks.harness import stdio
from benchmarks.harness.corpora import Corpus
from benchmarks.harness.processes import Finished
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import judged, latency
from benchmarks.harness.server import Server, Tenant, running

OURS = "Memory MCP"
NOTE = "Maria Costa moved to Porto in March."
RATIOS = ("median_ms", "turns_per_second", "start_seconds", "largest_process_mb")


def compare(corpora: list[Corpus], *, rerank_every: int, speed: bool, mem0: Path | None) -> Table:
    """Every `rerank_every`th question is asked again with a reranker; none if that is 0."""
    sampled = [
        replace(corpus, questions=corpus.questions[::rerank_every] if rerank_every else [])
        for corpus in corpora
    ]
    with running() as server:
        tenants, imports = [], []
        for number, corpus in enumerate(corpora):
            note(f"Importing conversation {number + 1} of {len(corpora)}")
            tenants.append(Tenant(server, f"corpus-{number}"))
            imports.append(tenants[-1].load(corpus.turns))
        table = {OURS: _answering(tenants, corpora)}
        if speed:
            table["Floor"] = _floor(tenants, corpora)
            table[OURS] |= _storing_and_starting(server, corpora, imports)
        if rerank_every:  # Last, so that the reranker is not in the web process's size.
            table[f"{OURS}, reranked"] = _answering(tenants, sampled, rerank=True)
    if mem0:  # Only now that our server has stopped, so that it has the machine to itself.
        note("Running Mem0")
        columns = peer.measure(mem0, corpora, sampled)
        ours, theirs = table[OURS], next(iter(columns.values()))
        ratios = {name: ours[name] / theirs[name] for name in RATIOS if name in ours}
        table |= columns | {"Ours ÷ Mem0": ratios}
    return table


def _answering(tenants: list[Tenant], corpora: list[Corpus], **options: bool) -> dict[str, float]:
    note("Asking")
    questions, answers = [], []
    for tenant, corpus in zip(tenants, corpora, strict=True):
        while tenant.call("assemble_context", query=NOTE, **options)["status"] != "success":
            note("Waiting for a model")
            time.sleep(2)
        questions += corpus.questions
        answers += [tenant.ask(**question.arguments, **options) for question in corpus.questions]
    return judged(questions, answers)


def _floor(tenants: list[Tenant], corpora: list[Corpus]) -> dict[str, float]:
    seconds = []
    for tenant, corpus in zip(tenants, corpora, strict=True):
        seconds += tenant.floor(corpus.queries)
    return latency(seconds)


def _storing_and_starting(
    server: Server, corpora: list[Corpus], imports: list[Finished]
) -> dict[str, float]:
    note("Starting over stdio")
    tenant = Tenant(server, "starting")
    single = tenant.load([{"content": NOTE}])
    figures = stdio.start_up(tenant, corpora[0].queries[0], NOTE)
    tenant.call("ingest", content=f"Once more: {NOTE}")  # So that the worker loads its models.
    while tenant.call("assemble_context", query=NOTE)["pending"]:
        time.sleep(0.5)
    figures |= server.memory_mb() | {"import_mb": max(one.peak_mb for one in imports)}
    turns = sum(len(corpus.turns) for corpus in corpora)
    return {
        "turns_per_second": turns / sum(one.seconds for one in imports),
        "import_start_seconds": single.seconds,
        **figures,
        "largest_process_mb": max(mb for name, mb in figures.items() if name.endswith("_mb")),
    }
