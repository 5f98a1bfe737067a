"""What one recall may see: the key's limits, the caller's filters and the two clocks, as SQL."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from accounts import prepared
from accounts.principal import EVERYWHERE, Principal


@dataclass(frozen=True)
class GlobalRules:
    """Where the rules for all projects stand that were given in other projects."""

    sources: tuple[int, ...] = ()
    passages: tuple[int, ...] = ()
    beside: tuple[int, ...] = ()  # The other facts of those sources, which stay in their projects.


@dataclass(frozen=True, kw_only=True)
class Filters:
    reader: Principal
    known_at: datetime
    asked_at: datetime
    answered_at: datetime | None = field(default=None, compare=False)  # if `asked_at` is later
    valid_at: datetime | None = None
    project: str = ""
    # With these, a project's view also has the facts that hold everywhere.
    everywhere: GlobalRules | None = None
    thread: str = ""
    thread_prefix: str = ""  # An agent's threads all begin with its id.
    metadata: tuple[tuple[str, Any], ...] = ()
    fact_types: tuple[str, ...] = ()
    window_start: datetime | None = None
    window_end: datetime | None = None
    # Ordinary recall does, unless the filters are set to a time. The graph's clusters do not.
    hides_archived: bool = field(default=False, compare=False)
    with_invalidated: bool = False
    # Every passage of the origins in view, once `narrowing` has found them to be few.
    few: tuple[int, ...] | None = field(default=None, compare=False)

    @property
    def moment(self) -> datetime:
        """The time at which a fact's status is judged."""
        return self.valid_at or self.asked_at

    @property
    def narrows_origin(self) -> bool:
        return bool(self.reader.is_limited or self.project or self.thread or self.thread_prefix)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        rules = self.everywhere or GlobalRules()
        return {
            "tenant": self.reader.tenant_id,
            "user_id": self.reader.user_id,
            "projects": sorted(self.reader.projects or ()),
            "tags": sorted(self.reader.tags or ()),
            "project": self.project,
            "thread": self.thread,
            "thread_prefix": self.thread_prefix,
            "few": prepared.array(self.few or ()),
            "rule_sources": prepared.array(rules.sources),
            "rule_passages": prepared.array(rules.passages),
            "beside_rules": prepared.array(rules.beside),
            "metadata": json.dumps(dict(self.metadata)),
            "fact_types": list(self.fact_types),
            "known_at": self.known_at,
            "valid_at": self.valid_at,
            # Made of the snapshot's own times, so that sending it again hides the same facts. An
            # end that is yet to come hides nothing, however late the question says that it is.
            "now": max(self.known_at, self.answered_at or self.asked_at),
            "window_start": self.window_start,
            "window_end": self.window_end,
        }

    def admits_origin(self, row: str) -> str:
        """A condition on a passage, or on a source, which must be called `source`."""
        return _all_of(
            (f"{row}.tenant_id = %(tenant)s", True),
            (f"{row}.project = ANY(%(projects)s::text[])", self.reader.projects is not None),
            (f"{row}.tags <@ %(tags)s::text[]", self.reader.tags is not None),
            (self._in_project(row), self.project),
            (f"{row}.thread = %(thread)s", self.thread),
            (f"starts_with({row}.thread, %(thread_prefix)s)", self.thread_prefix),
        )

    def _in_project(self, row: str) -> str:
        if not self.everywhere:
            return f"{row}.project = %(project)s"
        rules = "rule_sources" if row == "source" else "rule_passages"
        return f"({in_project_or_all(row)} OR {row}.id = ANY(%({rules})s::bigint[]))"

    def counts(self, passage_id: str) -> str:
        """A condition on the passages that say how rare a word, or how usual a cosine, is.

        For a limited key, hidden ones must not: the scores would show what they hold.
        """
        if self.few is not None:
            return f"{passage_id} = ANY(%(few)s::bigint[])"
        if not self.reader.is_limited:
            return "true"
        return f"""EXISTS (SELECT FROM retrieval_passage passage WHERE passage.id = {passage_id}
                           AND {self.admits_origin("passage")} OFFSET 0)"""

    def admits_version(self, row: str) -> str:
        """A condition on a fact's version."""
        hides_invalidated = not (self.valid_at or self.with_invalidated)
        is_timed = self.valid_at or self.window_start or self.window_end
        return _all_of(
            (_within(f"{row}.known", "%(known_at)s"), True),
            (_within(f"{row}.valid", "%(valid_at)s"), self.valid_at),
            (f"coalesce({row}.retracted_at > %(now)s, true)", hides_invalidated),
            (f"NOT {row}.archived", self.hides_archived and not is_timed),
            (f"{row}.fact_id <> ALL(%(beside_rules)s::bigint[])", self.everywhere),
            (f"{row}.type = ANY(%(fact_types)s)", self.fact_types),
            (f"{row}.valid_from >= %(window_start)s", self.window_start),
            (f"{row}.valid_from < %(window_end)s", self.window_end),
            (f"{metadata_of(f'{row}.fact_id')} @> %(metadata)s::jsonb", self.metadata),
        )

    def admits_passage(self, row: str) -> str:
        # OFFSET 0 keeps this a probe for each passage; as a join it may read every version.
        return f"""{self.admits_origin(row)} AND EXISTS (
            SELECT FROM memory_factversion version
            WHERE version.fact_id = ANY({row}.fact_ids) AND {self.admits_version("version")}
            OFFSET 0
        )"""


def in_project_or_all(row: str) -> str:
    """A condition on a passage or a source: it is the project's, or was stored for all."""
    return f"""({row}.project IN (%(project)s, '{EVERYWHERE}')
                OR {row}.project = '' AND 'persona' = ANY({row}.tags))"""


def metadata_of(fact_id: str) -> str:
    """That of the last revision that was known to say the fact."""
    return f"""(SELECT metadata FROM memory_episode WHERE id = (
        SELECT max(episode_id) FROM (
            SELECT episode_id FROM memory_occurrence
            WHERE fact_id = {fact_id} AND known_from <= %(known_at)s OFFSET 0
        ) AS revisions
    ))"""


def _all_of(*conditions: tuple[str, object]) -> str:
    return " AND ".join(condition for condition, applies in conditions if applies)


def _within(clock: str, moment: str) -> str:
    return f"{clock}_from <= {moment} AND coalesce({clock}_to > {moment}, true)"
