"""The reader is most of a recall's time, so it stops once it has a good answer."""

from unittest import mock

import pytest

from extraction.learned.reader import Reader

ROOMS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch"]


@pytest.fixture
def reads(owner):
    for number, room in enumerate(ROOMS):
        owner.ingest(f"The {room} meeting room has {number + 4} chairs.")
    owner.catch_up()
    with mock.patch.object(Reader, "read", autospec=True, side_effect=Reader.read) as watched:
        yield watched


def test_a_good_answer_spares_the_rest(owner, reads):
    assert "Elm" in owner.contents("How many chairs does the Elm meeting room have?")[0]
    assert reads.call_count == 2


def test_with_no_good_answer_all_that_are_close_are_read(owner, reads):
    owner.recall("Who repairs broken chairs?")
    assert reads.call_count == len(ROOMS)
