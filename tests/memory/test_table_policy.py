"""A new table fails here until erasure and export know what to do with it."""

from django.contrib.postgres.fields import ArrayField
from django.db import connection, models

from memory.erasure import table_policy as fates
from memory.models import Source
from memory.tables import ID_LISTS, links_of, tables


def labels(some):
    return {table._meta.label for table in some}


def rests_on_a_source(table):
    return table is Source or any(map(rests_on_a_source, links_of(table).values()))


def test_every_table_is_exported_or_left_out_on_purpose():
    left_out = fates.DERIVED | fates.TRANSIENT | fates.LOCAL | fates.PERMANENT
    assert labels(tables()) - labels(fates.exported()) == left_out & labels(tables())


def test_every_table_is_reached_by_erasing_a_source_or_left_alone_on_purpose():
    unreached = labels(table for table in tables() if not rests_on_a_source(table))
    # `unindex` corrects the first two by hand; the others hold no text of any episode.
    derived = {
        "retrieval.PostingBlock",
        "retrieval.IndexSize",
        "retrieval.Space",
        "memory.Clustering",
    }
    assert not unreached - fates.TRANSIENT - fates.UNSOURCED - fates.PERMANENT - derived


def test_an_exported_row_points_only_at_exported_rows_and_in_known_ways():
    for table in fates.exported():
        assert set(links_of(table).values()) <= set(fates.exported())
        relations = {field.attname for field in table._meta.fields if field.is_relation}
        assert relations == {"tenant_id", *links_of(table)}
        lists = {
            field.name
            for field in table._meta.fields
            if isinstance(field, ArrayField) and isinstance(field.base_field, models.IntegerField)
        }
        assert lists == set(ID_LISTS.get(table, ()))


def test_every_link_leads_an_index(database):
    """Otherwise each row that is deleted has PostgreSQL read the whole of the linking table."""
    with connection.cursor() as cursor:
        for table in tables():
            found = connection.introspection.get_constraints(cursor, table._meta.db_table).values()
            leading = {
                next((column for column in index["columns"] if column != "tenant_id"), None)
                for index in found
                if index["index"] or index["unique"]
            }
            assert set(links_of(table)) <= leading, table
