"""Checks of the local store and the models. Django has to be set up before this is imported."""

import re
from functools import partial

from django.conf import settings
from django.db import connection

from accounts.errors import Unavailable
from accounts.scope import refuse_unconfined_role
from memory.redaction import redact
from memoryproject.client.doctor import languages
from memoryproject.client.doctor.findings import FIX, Finding, examine
from memoryproject.operations.framework.errors import DATABASE_TROUBLE, translate_errors
from memoryproject.operations.jobs import backlog
from memoryproject.operations.jobs.runner import MODELS
from memoryproject.server import store
from memoryproject.server.provisioning import OLDEST_PGVECTOR
from retrieval import downloads
from retrieval.lazy_model import ModelUnavailable


def check(*, fix: bool) -> dict[str, Finding]:
    """Each check of the store needs the one before it."""
    findings = {}
    for name, step in (("database", database), ("migrations", migrations), ("worker", worker)):
        findings[name] = examine(translate_errors()(partial(step, fix=fix)))
        if findings[name].state != "ok":
            break
    else:
        findings |= languages.check()
    return findings | {"models": models(fix=fix)}


def database(*, fix: bool) -> Finding:
    store.start()
    try:
        refuse_unconfined_role()
    except DATABASE_TROUBLE as error:
        cause = redact(str(error)).partition("\n")[0]
        raise Unavailable(
            f"It does not answer: {cause}.",
            guidance="Check DATABASE_URL, and that PostgreSQL is running.",
        ) from error
    place = settings.DATA_DIR if settings.EMBEDDED else "DATABASE_URL"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_version'),"
            " (SELECT extversion FROM pg_extension WHERE extname = 'vector')"
        )
        postgresql, pgvector = cursor.fetchone()
    return versions(f"PostgreSQL {postgresql} answers at {place}", pgvector)


def versions(answers: str, pgvector: str | None) -> Finding:
    if pgvector is None:
        return Finding("failed", f"{answers}, without pgvector.", "Run `memory_mcp provision`.")
    detail = f"{answers}, with pgvector {pgvector}."
    release = tuple(map(int, re.findall(r"\d+", pgvector)))
    upgrade = "Install a newer pgvector, then run ALTER EXTENSION vector UPDATE."
    if release < OLDEST_PGVECTOR:
        return Finding("failed", f"{detail} That is too old.", upgrade)
    return Finding("ok", detail)


def migrations(*, fix: bool) -> Finding:
    from django.db.migrations.executor import MigrationExecutor

    if fix and settings.EMBEDDED:
        for model in MODELS:  # They are downloaded and loaded while a new store is being made.
            model.start()
        store.open_store()
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if not (plan := executor.migration_plan(loader.graph.leaf_nodes())):
        return Finding("ok", f"All {len(loader.graph.nodes)} are applied.")
    detail = f"Not applied: {len(plan)}, beginning with {plan[0][0]}."
    if settings.EMBEDDED:
        return Finding("warning", detail, f"The next use applies them, and {FIX} does so now.")
    mend = "Run `memory_mcp migrate`, or `memory_mcp provision` the first time."
    return Finding("failed", detail, mend)


def worker(*, fix: bool) -> Finding:
    if fix:
        backlog.retry_failed()
        backlog.work_through()
    jobs = backlog.survey()
    cause = f" The latest error: {jobs.error}" if jobs.error else ""
    if jobs.failed:
        mend = f"Mend the cause, then retry them with {FIX}."
        return Finding("failed", f"Jobs that failed for good: {jobs.failed}.{cause}", mend)
    if jobs.stalled:
        mend = f"Start `memory_mcp worker` or `memory_mcp up`, or do them now with {FIX}."
        # Without a server nobody expects a worker, and the next command takes the jobs up.
        detail = f"Jobs that no worker is taking: {jobs.stalled}.{cause}"
        return Finding("warning" if settings.EMBEDDED else "failed", detail, mend)
    return Finding("ok", f"No job has stalled or failed. Waiting: {jobs.waiting}.{cause}")


def models(*, fix: bool) -> Finding:
    if not fix:
        downloads.forbid()
    causes = []
    wanted = [model for model in MODELS if model.state != "disabled"]
    for model in wanted:
        try:
            model.get()
        except ModelUnavailable as failure:
            causes.append(str(failure))
    if not causes:
        return Finding(
            "ok", f"Loaded: {', '.join(model.name for model in wanted) or 'none wanted'}."
        )
    if all(downloads.NOT_DOWNLOADED in cause for cause in causes):
        mend = f"The first use downloads them, and {FIX} does so now."
        return Finding("warning", " ".join(causes), mend)
    mend = f"Check the model's settings, the network and {settings.CACHE_DIR}; then run {FIX}."
    return Finding("failed", " ".join(causes), mend)
