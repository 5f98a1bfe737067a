from datetime import UTC, datetime

import pytest

from memory.plans import dates_of, next_anniversary

MONDAY = datetime(2026, 2, 2, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "first", "over"),
    [
        ("dentist tomorrow at 3", "02-03", "02-04"),
        ("dentist next Tuesday", "02-03", "02-11"),
        ("The audit is on Friday next week.", "02-09", "02-16"),
        ("The plant sale is on Saturday 9 May.", "05-09", "05-10"),
        ("she lands on the twenty-first of march", "03-21", "03-22"),
        ("We drive up on the 23rd.", "02-23", "02-24"),
        ("Taipei is nov 12 to 16", "11-12", "11-17"),
        ("Mum comes on may 6 for three weeks", "05-06", "05-28"),
        ("The demo moved from June 1 to May 3.", "05-03", "05-04"),
        ("The demo is on June 1 instead of May 3.", "06-01", "06-02"),
        ("Handover is 20.11.2026.", "11-20", "11-21"),
        ("The report is due on Friday.", "02-06", None),
        ("I have to renew the lease by 30 April.", "04-30", None),
        ("I start at Halden on March 2.", "03-02", None),
    ],
)
def test_a_plan_has_a_first_day_and_mostly_a_day_when_it_is_over(text, first, over):
    dates = dates_of(text, MONDAY)
    assert (f"{dates.start:%m-%d}", dates.end and f"{dates.end:%m-%d}") == (first, over)


@pytest.mark.parametrize(
    "text",
    [
        *("Mum's birthday is on 5 December.", "Choir is every Tuesday.", "Swimming is on Fridays."),
        *("The wedding is on the 19th instead.", "The sale is a week later."),
        "Following up on the 28 January review.",
    ],
)
def test_what_recurs_or_is_unclear_has_no_dates(text):
    assert dates_of(text, MONDAY) is None


def test_a_birthday_comes_round_every_year():
    assert next_anniversary("Her birthday is 2 February 1960.", MONDAY).date() == MONDAY.date()
    assert f"{next_anniversary('Our anniversary is Jan 9.', MONDAY):%F}" == "2027-01-09"
    assert next_anniversary("The birthday party is on 7 February.", MONDAY) is None
