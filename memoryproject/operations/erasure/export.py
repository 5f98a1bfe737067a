"""The whole history of a tenant and its end users, or of one end user, as a stream of bytes.

History is only added to, so the memory as it was known at one stamp can be read a page at a time,
with no transaction held open between pages.
"""

from collections.abc import Callable, Generator, Iterator
from datetime import datetime
from itertools import chain

from django.db import connection

from accounts import audit, concurrency_limits, end_users
from accounts.errors import Conflict
from accounts.models import Tenant
from accounts.plans import Limit, plan_of
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import slug_of
from memory.erasure.table_policy import exported
from memory.export import file_format
from memory.export.file_format import Header
from memory.models import Episode, Ledger
from memory.models.base import Record, Version
from memory.tables import Table, binary_columns, links_of
from memoryproject.operations.framework.permissions import require_owner

ROWS_PER_PAGE = 2000
BYTES_PER_PAGE = 4 * 2**20  # of episodes, unless one alone is larger


def export(reader: Principal) -> Iterator[bytes]:
    """Checks the caller at once. The rest is read as it is asked for, on any thread."""
    require_owner(reader, "An export")
    reader.require_memory()
    header = _header(reader)
    audit.record("export", actor=reader.member, tenant_id=reader.root_id)
    return file_format.sealed(
        header, chain(_pages(reader.tenant_id, header.known_at), _of_users(reader))
    )


def export_to_client(
    reader: Principal, authenticate: Callable[[], object]
) -> Generator[bytes, None, None]:
    """Counts as a request until it ends or is closed, and ends if the caller loses their access."""

    def chunks() -> Generator[bytes, None, None]:
        with concurrency_limits.held(
            reader.root_id, Limit.CONCURRENT_REQUESTS, plan_of(reader.root_id)
        ):
            pages = export(reader)
            yield b""
            for page in pages:
                authenticate()
                require_owner(reader, "An export")
                yield page

    started = chunks()
    next(started)  # A refusal has to come before the response begins.
    return started


def _header(reader: Principal) -> Header:
    tenant = Tenant.objects.get(pk=reader.tenant_id)
    with tenant_scope(tenant.pk), connection.cursor() as cursor:
        # One statement, so that each fact is either read by this stamp or listed as unread.
        cursor.execute(
            """
            SELECT (SELECT stamp FROM memory_clock WHERE tenant_id = %(tenant)s),
                   ARRAY(SELECT unnest(items) FROM memoryproject_job
                         WHERE tenant_id = %(tenant)s AND kind <> 'embed' AND state <> 'done')
            """,
            {"tenant": tenant.pk},
        )
        stamp, unread = cursor.fetchone()
    return Header(
        tenant=slug_of(reader),
        user_id=tenant.user_id,
        time_zone=reader.zone.key,
        id_key=bytes(tenant.id_key).hex(),
        author=reader.author,
        known_at=stamp or tenant.created_at,
        unread=sorted(unread),
    )


def _of_users(reader: Principal) -> Iterator[str]:
    for user in end_users.each_memory(reader)[1:]:
        if (header := _header(user)).user_id:  # Or else they have just been erased.
            yield file_format.row_line(file_format.END_USER, header.model_dump_json())
            yield from _pages(user.tenant_id, header.known_at)


def _pages(tenant_id: int, known_at: datetime) -> Iterator[str]:
    for table in exported():
        last = 0
        while page := _page(table, tenant_id, known_at, after=last):
            yield "".join(file_format.row_line(table._meta.label_lower, row) for _, row in page)
            last = page[-1][0]
    with tenant_scope(tenant_id):
        if Ledger.objects.filter(tenant_id=tenant_id, known_from__gt=known_at).exists():
            raise Conflict(
                "Something was erased or restored while the export was being made.",
                guidance="Export again.",
            )


def _page(table: Table, tenant_id: int, known_at: datetime, after: int) -> list[tuple[int, str]]:
    value = "to_jsonb(own) - 'tenant_id' - 'reached'"
    if issubclass(table, Version):
        closed = "CASE WHEN known_to <= %(known_at)s THEN known_to END"
        value = f"({value}) || jsonb_build_object('known_to', {closed})"
    for column in binary_columns(table):
        encoded = f"replace(encode({column}, 'base64'), chr(10), '')"
        value = f"({value}) || jsonb_build_object('{column}', {encoded})"
    size = "octet_length(content)" if table is Episode else "0"
    with tenant_scope(tenant_id), connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT id, ({value})::text FROM (
                SELECT *, sum({size}) OVER (ORDER BY id) - {size} AS reached
                FROM {table._meta.db_table} own
                WHERE tenant_id = %(tenant)s AND id > %(after)s AND {_was_known(table)}
                ORDER BY id LIMIT {ROWS_PER_PAGE}
            ) own WHERE reached < {BYTES_PER_PAGE} ORDER BY id
            """,
            {"tenant": tenant_id, "after": after, "known_at": known_at},
        )
        return list(cursor.fetchall())


def _was_known(table: Table) -> str:
    """A row that has no stamp is taken if the rows that it links to are."""
    if issubclass(table, Record | Version):
        return "known_from <= %(known_at)s"
    later = [
        f"NOT EXISTS (SELECT FROM {target._meta.db_table}"
        f" WHERE id = own.{column} AND known_from > %(known_at)s OFFSET 0)"
        for column, target in links_of(table).items()
    ]
    return " AND ".join(later) or "true"
