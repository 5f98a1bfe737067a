"""Which errors of the database are worth trying again."""

import psycopg
import pytest
from django.db import Error, connection

from memoryproject.operations.framework.errors import is_outage


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (psycopg.errors.AdminShutdown(), True),
        (psycopg.InternalError("got no result from the query"), True),
        (psycopg.errors.DataCorrupted(), False),
        (psycopg.errors.ProgramLimitExceeded(), False),
        (psycopg.errors.UniqueViolation(), False),
    ],
)
def test_an_outage_is_told_from_a_fault(error, expected):
    with pytest.raises(Error) as wrapped, connection.wrap_database_errors:
        raise error
    assert is_outage(error) == is_outage(wrapped.value) == expected
