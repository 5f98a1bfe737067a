"""What erasure and export do with each of a tenant's tables.

History, which is every `Record` and `Version`, is exported. A row of any table is erased with the
row that it links to. A table that these two rules do not settle has to be named here.
"""

from memory import tables
from memory.models.base import Record, Version
from memory.tables import Table

# Not history, but worth taking along.
ALSO_EXPORTED = {"memory.Classification", "memory.Decay", "memory.Receipt", "retrieval.Heat"}
# Worked out again after a restore. A space names a model or a URL, so it must never be restored.
DERIVED = {
    "memory.Clustering",
    "retrieval.IndexSize",
    "retrieval.Passage",
    "retrieval.PostingBlock",
    "retrieval.Space",
    "retrieval.Vector",
}
# These may quote any text, so every erasure empties them. They are not exported.
TRANSIENT = {"memoryproject.AppSession", "retrieval.LoggedQuery"}
# These mean nothing in another store: work in hand, and paths on this machine.
LOCAL = {"memory.KnownCheckout", "memory.Repository", "memoryproject.ExtractionTask"}
# They hold no text, belong to this store, and outlive even the erasure of their tenant.
PERMANENT = {"memory.Clock", "memory.Ledger"}
# These link to no source. Entities go with their last fact, the rest with the tenant.
UNSOURCED = {
    "memory.Alias",
    "memory.Entity",
    "memory.Merge",
    "memory.Agent",
    "memory.Thread",
    "memory.Repository",
    "memory.KnownCheckout",
    "memory.Tombstone",
}


def exported() -> list[Table]:
    return [
        table
        for table in tables.tables()
        if issubclass(table, Record | Version) or table._meta.label in ALSO_EXPORTED
    ]


def transient() -> list[Table]:
    return [table for table in tables.tables() if table._meta.label in TRANSIENT]


def erasable() -> list[Table]:
    return [table for table in tables.tables() if table._meta.label not in PERMANENT]
