"""Each way in which two claims of a slot can meet."""

from datetime import UTC, datetime, timedelta

from memory.claims.timeline import Entry, Outcome, lay_out


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def claim(id, value, start, **details):
    usual = {"fact": id, "exclusive": True, "stance": "holds", "trust": 2, "thread": id, "turn": 1}
    usual |= {"slot": 1, "source": id, "said_at": day(start)}
    return Entry(id=id, name=str(id), value=ord(value), start=day(start), **usual | details)


def outcomes(*entries):
    return [outcome for _, outcome in sorted(lay_out(entries).outcomes.items())]


def doubts(*entries):
    return [(doubt.target.id, doubt.candidate.id) for doubt in lay_out(entries).doubts]


OPEN = Outcome(None)


def test_a_later_value_supersedes():
    assert outcomes(claim(1, "a", 1), claim(2, "b", 5)) == [Outcome(day(5), 2), OPEN]


def test_a_duplicate_holds_beside_the_original_and_ends_with_it():
    ended = Outcome(day(9), 3)
    assert outcomes(claim(1, "a", 1), claim(2, "a", 5), claim(3, "b", 9)) == [ended, ended, OPEN]


def test_accumulating_values_leave_each_other_alone():
    both = claim(1, "a", 1, exclusive=False), claim(2, "b", 5, exclusive=False)
    assert outcomes(*both) == [OPEN, OPEN]


def test_a_stated_end_leaves_a_gap():
    first = claim(1, "a", 1, stated_end=day(3))
    assert outcomes(first, claim(2, "b", 5)) == [Outcome(day(3)), OPEN]


def test_a_negation_ends_only_the_value_that_it_names():
    assert outcomes(claim(1, "a", 1), claim(2, "b", 5, stance="ends")) == [OPEN, OPEN]
    assert outcomes(claim(1, "a", 1), claim(2, "a", 5, stance="ends"))[0] == Outcome(day(5), 2)


def test_saying_it_again_ends_the_negation():
    assert outcomes(claim(1, "a", 1, stance="ends"), claim(2, "a", 5))[0] == Outcome(day(5), 2)


def test_a_later_turn_corrects_and_what_it_corrects_replaces_nothing():
    slip, correction = claim(2, "b", 5, thread=7), claim(3, "a", 5, thread=7, turn=2)
    assert outcomes(claim(1, "a", 1), slip, correction) == [OPEN, Outcome(day(5), 3), OPEN]


def test_values_from_one_moment_conflict():
    rivals = claim(1, "a", 1), claim(2, "b", 1)
    assert outcomes(*rivals) == [Outcome(None, None, (2,)), Outcome(None, None, (1,))]
    assert doubts(*rivals) == [(1, 2)]


def test_later_news_settles_a_conflict():
    found = outcomes(claim(1, "a", 1), claim(2, "b", 1), claim(3, "a", 5))
    assert found == [OPEN, Outcome(day(5), 3), OPEN]


def test_one_sentence_may_give_two_values():
    assert outcomes(claim(1, "a", 1), claim(2, "b", 1, fact=1)) == [OPEN, OPEN]


def test_what_was_never_true_replaces_nothing():
    mistake = claim(2, "b", 5, withdrawn_at=day(0))
    assert outcomes(claim(1, "a", 1), mistake) == [OPEN, Outcome(day(5))]


def test_lower_trust_and_unsure_wording_only_propose():
    for doubtful in (claim(2, "b", 5, trust=1), claim(2, "b", 5, stance="unsure")):
        assert outcomes(claim(1, "a", 1), doubtful) == [OPEN, OPEN]
        assert doubts(claim(1, "a", 1), doubtful) == [(1, 2)]


def test_a_verdict_decides():
    accepted = claim(2, "b", 5, trust=1, overrules={ord("a"): 3})
    assert outcomes(claim(1, "a", 1), accepted) == [Outcome(day(5), 2), OPEN]
    rejected = claim(2, "b", 1, spares=frozenset({ord("a")}))
    assert outcomes(claim(1, "a", 1), rejected) == [OPEN, OPEN]
    assert doubts(claim(1, "a", 1), rejected) == []
