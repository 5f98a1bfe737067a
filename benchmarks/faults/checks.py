"""Compares what the clients were told with what is there now. Each check lists its breaches."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from random import Random

from benchmarks.faults import run
from benchmarks.faults.clients import (
    MARKER,
    TIMEOUT_SECONDS,
    Beliefs,
    Record,
    Reply,
    Tenant,
    Unanswered,
)
from benchmarks.faults.deployment import Deployment

ASKED_ONE_IN = 10  # episodes is also looked for as a client would
ASKERS = 6
UNEXPECTED = re.compile("Unexpected failure|Internal Server Error|Exception in ASGI|Failed '")


def breaches(site: Deployment, tenants: list[Tenant], record: Record) -> dict[str, list[str]]:
    found = {
        "lost": _lost(site, record),
        "doubled": _doubled(site),
        "leaked": record.leaks + _leaked(tenants, record),
        "unerased": _unerased(site, record),
        "unfinished": _unfinished(site),
        "changed": _ask_each(_change, record.sights),
        "unjudged": _unjudged(site),
        "errors": record.errors + site.troubles + _unexpected(site),
    }
    return {name: cases for name, cases in found.items() if cases}


def _rows(site: Deployment, query: str) -> list[tuple]:
    with site.as_superuser() as connection:
        return connection.execute(query).fetchall()


def _ask_each(check: Callable[..., str | None], cases: Iterable[tuple]) -> list[str]:
    """A deployment that has stopped answering is a breach too, and ends the asking."""
    with ThreadPoolExecutor(ASKERS) as threads:
        try:
            return list(filter(None, threads.map(lambda case: check(*case), cases)))
        except Unanswered as error:
            return [str(error)]


def _sample(record: Record) -> list[tuple[Tenant, str, str]]:
    return Random(0).sample(record.episodes, len(record.episodes) // ASKED_ONE_IN)


def _lost(site: Deployment, record: Record) -> list[str]:
    whole = """
        SELECT coalesce(parent.slug || '/' || tenant.user_id, tenant.slug),
               episode.public_id, content
        FROM memory_episode episode
        JOIN accounts_tenant tenant ON tenant.id = episode.tenant_id
        LEFT JOIN accounts_tenant parent ON parent.id = tenant.parent_id
        JOIN memory_fact fact ON fact.episode_id = episode.id AND fact.text = episode.content
        JOIN memory_factversion version ON version.fact_id = fact.id AND known_to IS NULL
    """
    ended = """
        SELECT public_id FROM memory_fact fact JOIN memory_factversion ON fact_id = fact.id
        WHERE known_to IS NULL AND retracted_at IS NOT NULL
    """
    stored, invalidated = set(_rows(site, whole)), set(_rows(site, ended))
    lost = [id for tenant, id, text in record.episodes if (tenant.slug, id, text) not in stored]
    lost += [fact_id for _, fact_id in record.invalidations if (fact_id,) not in invalidated]
    return lost + _ask_each(_unrecalled, _sample(record))


def _unrecalled(tenant: Tenant, episode_id: str, content: str) -> str | None:
    if not content.startswith("The parcel"):  # The others may have been invalidated.
        return None
    reply = tenant.call("assemble_context", Random(), query=MARKER.search(content)[0])
    recalled = [item["source_episode"] for item in reply.get("result", [])]
    return None if episode_id in recalled else f"{episode_id} is not recalled"


def _doubled(site: Deployment) -> list[str]:
    every_row = """
        WITH episode AS (SELECT episode.id, name, content FROM memory_episode episode
                         JOIN memory_source source ON source.id = source_id)
        SELECT concat_ws(' ', 'episode:', name, content) FROM episode
        UNION ALL SELECT concat_ws(' ', 'fact:', name, text)
        FROM memory_fact JOIN episode ON episode.id = episode_id
        UNION ALL SELECT concat_ws(' ', 'claim:', fact_id, predicate, value) FROM memory_claim
        UNION ALL SELECT 'invalidation: ' || fact_id FROM memory_invalidation
        UNION ALL SELECT concat_ws(' ', 'judgement:', earlier_id, later_id, authority)
        FROM memory_judgement
    """
    return [row for (row,), times in Counter(_rows(site, every_row)).items() if times > 1]


def _leaked(tenants: list[Tenant], record: Record) -> list[str]:
    def shown(tenant: Tenant, episode_id: str, content: str) -> str | None:
        """To the next tenant or its end user, and between a tenant and its own end user."""
        half = len(tenants) // 2
        kind, place = divmod(tenant.number, half)
        for other in (tenants[kind * half + (place + 1) % half], tenants[tenant.number - half]):
            reply = other.call("explain", Random(), context_items=[episode_id])
            if other != tenant and reply.get("kind") != "NotFound":
                return f"{other.slug} was shown {episode_id}"
        return None

    return _ask_each(shown, _sample(record))


def _unerased(site: Deployment, record: Record) -> list[str]:
    """In any column of any table."""
    tables = _rows(site, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return [
        f"{marker} in {table}"
        for (table,) in tables
        for (text,) in _rows(site, f"SELECT lower(string_agg(each::text, ' ')) FROM {table} each")
        for marker in {found[0] for found in MARKER.finditer(text or "")} & {*record.erased}
    ]


def _unexpected(site: Deployment) -> list[str]:
    """A job that is tried again hides its error from clients, but not from the log."""
    logs = [path.read_text(errors="replace") for path in site.path.glob("w*.log")]
    return [line[-2000:] for log in logs for line in log.splitlines() if UNEXPECTED.search(line)]


def _unfinished(site: Deployment) -> list[str]:
    undone = """
        SELECT concat_ws(' ', state, kind, 'job', id, error) FROM memoryproject_job
        WHERE state <> 'done'
        UNION ALL SELECT 'no vector for passage ' || id FROM retrieval_passage
        WHERE NOT EXISTS (SELECT FROM retrieval_vector WHERE passage_id = id)
        UNION ALL SELECT 'no kind for ' || public_id FROM memory_fact fact
        WHERE NOT EXISTS (SELECT FROM memory_classification WHERE fact_id = fact.id)
        UNION ALL SELECT 'no claim for ' || episode.public_id FROM memory_episode episode
        JOIN memory_fact fact ON fact.episode_id = episode.id
        WHERE claims <> '[]' AND NOT EXISTS (SELECT FROM memory_claim WHERE fact_id = fact.id)
    """
    return [row for (row,) in _rows(site, undone)]


def _unjudged(site: Deployment) -> list[str]:
    """Has the cars judged again, in peace. A judgement that is made only now had been lost."""
    judgements = "SELECT earlier_id, later_id FROM memory_judgement"
    before = set(_rows(site, judgements))
    again = """
        INSERT INTO memoryproject_job (tenant_id, episode_id, kind, items, state, attempts, error)
        SELECT tenant_id, episode_id, 'judge', ARRAY[id], 'waiting', 0, '' FROM memory_fact
        WHERE id IN (SELECT fact_id FROM memory_classification WHERE project LIKE '%-car%')
        RETURNING id
    """
    _rows(site, again)
    if "waiting" in run.drain(site, TIMEOUT_SECONDS):
        return ["The cars could not be judged again."]
    if not (after := set(_rows(site, judgements))):
        return ["Nothing was judged, so no fault can have touched a judgement."]
    return [f"facts {earlier} and {later}" for earlier, later in after - before]


def _change(tenant: Tenant, project: str, snapshot: Reply, then: Beliefs) -> str | None:
    _, now = tenant.beliefs(project, Random(), **snapshot)
    difference = sorted(set(then.items()) ^ set(now.items()), key=str)
    return f"{tenant.slug} {project} at {snapshot}: {difference}" if difference else None
