"""The triggers that make history unalterable, whatever the application does."""

import pgtrigger

THIS_TRANSACTION = "pg_current_xact_id()::text::bigint"


def _refuse(reason: str) -> str:
    return f"RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': {reason}';"


def _ledger_allows(kind: str, row: str) -> str:
    return f"""EXISTS (
        SELECT FROM memory_ledger entry JOIN memory_clock clock USING (tenant_id)
        WHERE entry.tenant_id = {row}.tenant_id AND entry.kind = '{kind}'
          AND entry.known_from = clock.stamp AND clock.writer = {THIS_TRANSACTION}
    )"""


_READ_STAMP = f"""
    SELECT clock.stamp INTO stamp FROM memory_clock clock
    WHERE clock.tenant_id = NEW.tenant_id AND clock.writer = {THIS_TRANSACTION};
    IF stamp IS NULL THEN {_refuse("a write must take the clock of its tenant first")} END IF;
"""


def _before(
    name: str, operation: pgtrigger.Operation | pgtrigger.Operations, body: str
) -> pgtrigger.Trigger:
    return pgtrigger.Trigger(
        name=name,
        when=pgtrigger.Before,
        operation=operation,
        level=pgtrigger.Statement if operation is pgtrigger.Truncate else pgtrigger.Row,
        declare=[("stamp", "timestamptz")],
        func=" ".join(body.split()),
    )


def _stamp(forged: str) -> pgtrigger.Trigger:
    return _before(
        "stamp",
        pgtrigger.Insert,
        f"""
        {_READ_STAMP}
        NEW.known_from := coalesce(NEW.known_from, stamp);
        IF {forged} THEN
            IF NOT {_ledger_allows("restore", "NEW")} THEN
                {_refuse("only the database says when a row is known")}
            END IF;
        END IF;
        RETURN NEW;
        """,
    )


NO_EDIT = _before("no_edit", pgtrigger.Update, _refuse("rows are never edited"))
NO_DELETE = _before("no_delete", pgtrigger.Delete, _refuse("rows are never deleted"))
NO_TRUNCATE = _before("no_truncate", pgtrigger.Truncate, _refuse("the table is never emptied"))
STAMP_RECORD = _stamp("NEW.known_from <> stamp")
STAMP_VERSION = _stamp("NEW.known_from <> stamp OR NEW.known_to IS NOT NULL")

# An erasure also takes text out of the rows that stay, and mends their links to those that go.
_UNLESS_ERASING = f"IF {_ledger_allows('erasure', 'OLD')} THEN RETURN NEW; END IF;"

EDIT_TO_ERASE = _before(
    "no_edit",
    pgtrigger.Update,
    f"""
    IF NEW.known_from = OLD.known_from THEN {_UNLESS_ERASING} END IF;
    {_refuse("rows are never edited")}
    """,
)

ERASE_ONLY = _before(
    "erase_only",
    pgtrigger.Delete,
    f"""
    IF NOT {_ledger_allows("erasure", "OLD")} THEN
        {_refuse("rows are deleted only by an erasure in the ledger")}
    END IF;
    RETURN OLD;
    """,
)

CLOSE_ONCE = _before(
    "close_once",
    pgtrigger.Update,
    f"""
    {_READ_STAMP}
    IF (NEW.known_from, NEW.known_to) IS NOT DISTINCT FROM (OLD.known_from, OLD.known_to) THEN
        {_UNLESS_ERASING}
    END IF;
    IF OLD.known_to IS NOT NULL THEN {_refuse("a version is closed only once")} END IF;
    IF to_jsonb(NEW) - 'known_to' <> to_jsonb(OLD) - 'known_to' THEN
        {_refuse("rows are never edited")}
    END IF;
    IF NEW.known_to IS DISTINCT FROM stamp THEN
        {_refuse("only the database says when a row is known")}
    END IF;
    RETURN NEW;
    """,
)

# An exclusion constraint would need an index as large as the table. A look is enough, since the
# clock lets in one writer at a time.
ONE_VERSION_OF_A_FACT = pgtrigger.Trigger(
    name="one_version",
    when=pgtrigger.After,
    operation=pgtrigger.Insert | pgtrigger.UpdateOf("fact_id"),  # type: ignore[no-untyped-call]
    func=" ".join(
        f"""
        IF EXISTS (
            SELECT FROM memory_factversion other
            WHERE other.fact_id = NEW.fact_id AND other.id <> NEW.id
              AND tstzrange(NEW.known_from, NEW.known_to) && tstzrange(known_from, known_to)
        ) THEN {_refuse("a fact has one version at a time")} END IF;
        RETURN NULL;
        """.split()
    ),
)

RESTORE_INTO_EMPTY = _before(
    "restore_into_empty",
    pgtrigger.Insert,
    f"""
    IF NEW.kind = 'restore' AND (
        EXISTS (SELECT FROM memory_source WHERE tenant_id = NEW.tenant_id)
        OR EXISTS (SELECT FROM memory_entity WHERE tenant_id = NEW.tenant_id)
    ) THEN {_refuse("only an empty tenant can be restored into")} END IF;
    RETURN NEW;
    """,
)

# Whatever a statement asks for, the clock moves forward, even if the machine's goes back.
TICK = _before(
    "tick",
    pgtrigger.Insert | pgtrigger.Update,
    f"""
    IF TG_OP = 'INSERT' THEN
        SELECT created_at INTO STRICT stamp FROM accounts_tenant WHERE id = NEW.tenant_id;
    ELSIF NEW.stamp > OLD.stamp AND {_ledger_allows("restore", "OLD")} THEN
        stamp := NEW.stamp;
    ELSE
        stamp := OLD.stamp;
    END IF;
    NEW.stamp := greatest(clock_timestamp(), stamp + interval '1 microsecond');
    NEW.writer := {THIS_TRANSACTION};
    RETURN NEW;
    """,
)
