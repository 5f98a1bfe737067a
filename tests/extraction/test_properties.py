"""What each of our own parsers does for any input."""

import csv
import io
import json
import unicodedata
from datetime import UTC, date, datetime
from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.claims.reader import read_claims
from extraction.claims.utterance import Utterance
from extraction.files import date_cells, delimited, encodings
from extraction.segmentation import split
from extraction.transcripts import read_transcript
from memory.dates import find_periods
from memory.models import Form
from memory.redaction import storable
from tests.support import histories

EXAMPLES = 100
MOMENTS = st.datetimes(datetime(2, 1, 1), datetime(9998, 12, 31), timezones=st.just(UTC))  # noqa: DTZ001
LETTERS = st.characters(categories=["Lu", "Ll", "Lo"])
WORDS = st.text(LETTERS, min_size=1, max_size=8).map(partial(unicodedata.normalize, "NFKC"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)
TRANSCRIPTS = [
    histories.claude_code(),
    histories.codex(items=False),
    histories.codex(items=True),
    histories.cursor(),
    histories.graph(),
    json.dumps(json.loads(histories.chatgpt())),
    histories.claude_export(),
]


def phrases(vocabulary):
    words = st.sampled_from(vocabulary.split("|")) | st.text(max_size=3).map(storable)
    return st.lists(words, min_size=1, max_size=9).map(" ".join)


@settings(max_examples=EXAMPLES)
@given(
    phrases("in|since|last|next|ago|May|31|February|2024|999|years|week|Friday|Q3|2024-02-30"),
    MOMENTS,
)
def test_periods_run_forwards_and_do_not_overlap_in_the_text(text, anchor):
    end = 0
    for period in find_periods(text, anchor):
        assert period.start < period.end
        assert end <= period.at[0] < period.at[1] <= len(text)
        end = period.at[1]


@settings(max_examples=EXAMPLES)
@given(
    st.dates(date(1000, 1, 1), date(2999, 12, 31)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]),
)
def test_a_date_is_among_the_readings_of_its_spelling(day, spelling):
    assert day.isoformat() in date_cells.readings(day.strftime(spelling)).values()


@settings(max_examples=EXAMPLES)
@given(st.lists(WORDS, min_size=1).map(" ".join), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_unicode_is_decoded_as_it_was_written(text, encoding):
    assert encodings.decode(text.encode(encoding)) == text


@settings(max_examples=EXAMPLES)
@given(
    st.lists(st.lists(st.tuples(WORDS, st.sampled_from(' ,;"|\n'), WORDS), max_size=4), max_size=5),
    st.sampled_from(",;\t"),
)
def test_no_word_of_a_table_is_lost(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([map("".join, row) for row in rows])
    kept = " ".join(f"{p.heading} {p.text}" for p in split(delimited.read(file.getvalue()).text))
    assert [word for row in rows for cell in row for word in cell[::2] if word not in kept] == []


@settings(max_examples=EXAMPLES)
@given(st.sampled_from(TRANSCRIPTS), st.data())
def test_a_transcript_survives_any_value_in_any_place(transcript, data):
    records = [json.loads(line) for line in transcript.splitlines()]
    holder, key = data.draw(st.sampled_from(list(places(records))))
    holder[key] = data.draw(JSON)
    read = read_transcript(histories.jsonl(*records), "history.jsonl")
    assert read is None or all(draft.content.strip() for draft in read.drafts)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=EXAMPLES)
@given(
    phrases(
        "I|Alice|the timeout|is|was|not|now|no longer|works at|moved to|from|to|Acme|and|but|:|="
        "|30 s|$1,200|1e999|0/0|since 2020|until May|due|will|,|."
    ),
    st.sampled_from([Form.SENTENCE, Form.ROW]),
    MOMENTS,
)
def test_a_claim_has_its_parts_and_lies_inside_its_text(text, form, said_at):
    (claims,) = read_claims([Utterance(text, "", form, "Ada", "", said_at)])
    for claim in claims:
        assert all((claim.subject_key, claim.predicate, claim.value_key))
        assert 0 <= claim.span[0] < claim.span[1] <= len(text)
