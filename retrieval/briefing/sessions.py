"""The files that a session edited and the commands that worked, from its turns' metadata."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from accounts import prepared
from retrieval.briefing.candidates import EDITED, RAN, Candidate
from retrieval.filters import Filters

MAX_TURNS, MAX_FILES, MAX_COMMANDS = 100, 12, 5


@dataclass(frozen=True)
class Session:
    thread: str
    ended_at: datetime
    # Both the latest first.
    edited: list[str]
    ran: list[str]


def session_of(filters: Filters, last: Candidate) -> Session:
    """`last` is the last thing of substance that was said in it."""
    rows = prepared.rows(
        f"""
        SELECT episode.metadata::text
        FROM (SELECT * FROM memory_episode
              WHERE tenant_id = %(tenant)s AND thread_key = %(thread_key)s
              ORDER BY position DESC LIMIT {MAX_TURNS}) episode,
             LATERAL (SELECT * FROM memory_source WHERE id = episode.source_id OFFSET 0) source
        WHERE episode.metadata ?| '{{{EDITED},{RAN}}}' AND episode.t_ref <= %(moment)s
          AND {filters.admits_origin("source")} AND EXISTS (
            SELECT FROM memory_fact fact,
                LATERAL (SELECT * FROM memory_factversion WHERE fact_id = fact.id OFFSET 0) version
            WHERE fact.episode_id = episode.id AND {filters.admits_version("version")} OFFSET 0
        )
        ORDER BY episode.position DESC
        """,
        filters.parameters | {"thread_key": last.thread_key, "moment": filters.moment},
    )
    turns = [json.loads(metadata) for (metadata,) in rows]
    edited, ran = _lines(turns, EDITED)[:MAX_FILES], _lines(turns, RAN)[:MAX_COMMANDS]
    return Session(last.thread, last.said_at, edited, ran)


def _lines(turns: Iterable[Mapping[str, Any]], key: str) -> list[str]:
    """A caller may use the same keys for something else, such as a flag."""
    texts = (turn[key] for turn in turns if isinstance(turn.get(key), str))
    return list(dict.fromkeys(line for text in texts for line in reversed(text.splitlines())))
