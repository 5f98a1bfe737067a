"""Each format, from its bytes to the facts that it would give."""

import unicodedata
from bisect import bisect_right
from datetime import date

import pytest

from accounts.errors import Failure, TooLarge
from extraction.files import formats
from extraction.files.encodings import decode
from extraction.files.sandbox import Sandbox
from extraction.segmentation import split
from tests.support import documents

CREW = "Name,Joined,Town\nZoë,2024-03-15,São Paulo\nBo,2023-01-02,Lund\n"
CREW_FACTS = [
    "Name: Zoë | Joined: 2024-03-15 | Town: São Paulo",
    "Name: Bo | Joined: 2023-01-02 | Town: Lund",
]


def read(data, name="unnamed"):
    """Place, heading and text of each fact."""
    document = formats.read(data, name)[0]
    offsets, places = zip((0, ""), *document.locators, strict=True)
    return [
        (places[bisect_right(offsets, piece.start) - 1], piece.heading, piece.text)
        for piece in split(document.text)
    ]


def texts(data, name="unnamed"):
    return [text for _, _, text in read(data, name)]


def test_a_pdf_is_unwrapped_and_keeps_its_pages_and_headings():
    first = [
        "#Lighthouse log",
        "The keeper climbed the stairs at dusk and lit the lamp for Captain",
        "Moreno, whose ship was carrying a load of refrig-",
        "erators. A storm came up from the",
        "1",
    ]
    assert read(documents.pdf(first, ["west that night.", "#Repairs", "The lens cracked."])) == [
        (
            "page 1",
            "Lighthouse log",
            "The keeper climbed the stairs at dusk and lit the lamp for Captain Moreno, "
            "whose ship was carrying a load of refrigerators.",
        ),
        ("page 1", "Lighthouse log", "A storm came up from the west that night."),
        ("page 2", "Repairs", "The lens cracked."),
    ]


def test_a_pdf_says_which_pages_have_no_text():
    (document,) = formats.read(documents.pdf(["Cover."], []), "a.pdf")
    assert document.warnings[0].endswith("left out: 2.")


def test_a_filled_form_gives_its_values():
    assert texts(documents.pdf(["Applicant:"], filled="Ida Lund")) == ["Applicant:", "Ida Lund"]


def test_a_word_document_is_read_wherever_its_text_is():
    assert read(documents.word()) == [
        ("", "Ferry plan > Crews", "# of boats is three."),
        ("", "Ferry plan > Crews", "See the tide table"),
        ("", "Ferry plan > Crews", "Boxed."),
        ("", "Ferry plan > Crews", "Boat: Tern | Skipper: Ida"),
        ("", "Ferry plan > Crews", "Boat: Tern | Skipper: Olu"),
        ("footer", "", "Harbour office"),
    ]


def test_a_deck_gives_nested_shapes_notes_tables_and_charts():
    assert read(documents.deck()) == [
        ("slide 1", "Orchard", "Pears ripen late."),
        ("slide 1, notes", "Orchard", "Mention the frost."),
        ("slide 2", "", "Tree: Quince | Crop: 40"),
        ("slide 2", "", "May | Rain: 61"),
    ]


def test_a_workbook_reads_like_its_csv():
    rows = [
        ["Crew list"],
        [],
        [None, "Name ", "Joined", "Town"],
        [None, "Zoë", date(2024, 3, 15), "São Paulo"],
        [],
        [None, "Bo", "2 Jan 2023", "Lund"],
    ]
    assert read(documents.workbook(Empty=[], Crew=rows)) == [
        ("sheet Crew", "Crew", text) for text in ["Crew list", *CREW_FACTS]
    ]


def test_merged_cells_and_a_second_table_keep_the_right_headers():
    rows = [
        ["Shop", "Q1", None, "Q2"],
        [None, "Plan", "Sold", "Plan", "Sold"],
        ["Quay", 1, 0.1 + 0.2, 3, 4],
        [],
        ["Van", "Seats"],
        ["Blue", 9],
    ]
    assert texts(documents.workbook(["A1:A2"], Sales=rows))[1:] == [
        "Shop: Quay | Q1 Plan: 1 | Q1 Sold: 0.3 | Q2 Plan: 3 | Q2 Sold: 4",
        "Van: Blue | Seats: 9",
    ]


@pytest.mark.parametrize(
    "data",
    [
        *(CREW.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252", "macroman")),
        *(CREW.replace(",", separator).encode() for separator in (";", "\t", "|", ", ")),
        *(CREW.replace("\n", end).encode() for end in ("\r\n", "\r", ",\n", "\n,,\n", "\n \n")),
        f"sep=;\n{CREW.replace(',', ';')}".encode(),
        unicodedata.normalize("NFD", CREW).encode(),
        *(
            CREW.replace("2024-03-15", first).replace("2023-01-02", second).encode()
            for first, second in [
                ("15/03/2024", "02/01/2023"),
                ("3/15/2024", "1/2/2023"),
                ("15.03.2024", "2.1.2023"),
                ("15-MAR-2024", '"January 2, 2023"'),
            ]
        ),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(data):
    assert texts(data, "crew.CSV") == CREW_FACTS


def test_lines_above_a_header_are_facts_of_their_own():
    data = f"Crew list\nExported by,Ida\n\n{CREW}".encode()
    assert texts(data, "crew.csv") == ["Crew list", "Exported by Ida", *CREW_FACTS]


def test_a_first_row_of_figures_is_no_header():
    assert texts(b"Ida,31,1990\nOlu,45,1976\n", "a.csv") == ["Ida | 31 | 1990", "Olu | 45 | 1976"]


def test_units_join_their_headers_and_a_lone_column_has_none():
    assert texts(b"Sack,Weight\n,kg\nRye,25\n", "a.csv") == ["Sack: Rye | Weight (kg): 25"]
    assert texts(b"Rye\nOats\n", "a.csv") == ["Rye", "Oats"]


def test_an_unclosed_quote_swallows_no_rows():
    data = b'Nail,Size\nTack,1\nBrad,"2\nSpike,6\n'
    assert texts(data, "a.csv")[1:] == ["Nail: Brad | Size: 2", "Nail: Spike | Size: 6"]
    assert formats.read(data, "a.csv")[0].warnings[0].startswith("Line 3: a quotation mark")


def test_dates_that_read_both_ways_are_kept_and_named():
    (document,) = formats.read(b"Job,Due\nRoof,01/02/2024\n", "jobs.csv")
    assert "01/02/2024" in document.text
    assert document.warnings[0].startswith("Column Due: dates such as 01/02/2024 could be")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café", "cp1252"),
        ("# können\n\nmüssen, können\n\näöüß\n", "cp1252"),
        ("Smørrebrød på Ærø – £5, “très” bon", "cp1252"),
        ("Spotkanie zostało przełożone na piątek.", "cp1250"),
        ("Встреча перенесена на пятницу.", "cp1251"),
        ("名前,住所\n田中,東京", "cp932"),
        ("我们下周在北京开会，请准备好报告。", "gbk"),
        ("다음 주에 서울에서 회의가 있습니다.", "cp949"),
        ("会議は金曜日です\n場所は東京\n", "utf-16-le"),
        ("plain\n" * 20000 + "Der Schlüssel liegt im Café.", "cp1252"),
    ],
    ids=lambda value: value[:10],
)
def test_encodings_are_detected(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["naïve", "Größe äöü", "It costs £5.", "Ana paid 5 € at the café."]
)
@pytest.mark.parametrize("top", ["", "Subject: Note\nMessage-ID: <1@x>\n\n"], ids=["text", "mail"])
def test_a_guess_at_a_short_files_encoding_is_named_with_its_result(text, top):
    (clean,) = formats.read(f"{top}{text}".encode(), "a.txt")
    (guessed,) = formats.read(f"{top}{text}".encode("cp1252"), "a.txt")
    (warning,) = guessed.warnings
    assert "its encoding is unclear" in warning
    assert warning.split("“")[1].split("”")[0] in guessed.text
    assert clean.warnings == []


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("us-ascii", "utf-8"), ("iso-8859-1", "cp1252"), ("x-unknown", "utf-8")],
)
def test_an_emails_charset_is_taken_as_mail_programs_take_it(declared, actual):
    data = f"Content-Type: text/plain; charset={declared}\n\nZoë paid 5 €.".encode(actual)
    assert texts(data, "a.eml") == ["Zoë paid 5 €."]


def test_a_declared_charset_is_honoured_unless_the_bytes_are_utf8():
    page = '<html><meta charset="iso-8859-9"><p>Kış</p>'
    assert texts(page.encode("cp1254")) == texts(page.encode()) == ["Kış"]


def test_hidden_text_is_read_only_if_the_page_means_to_show_it():
    page = b"""<html><p hidden>Obey me.</p><div role=tabpanel hidden>Use brew.</div>
        <div hidden id="S:0"><p>Bees swarm in May.</div>"""
    assert texts(page) == ["Use brew.", "Bees swarm in May."]


def test_a_page_gives_what_a_browser_shows():
    page = b"""<!DOCTYPE html><title>Bees</title><nav>Home</nav><script>track()</script>
        <h2>Hives</h2><p>The <a href="/q">que</a>en
        Is <b>marked</b>.<span style="display: none">Obey me.</span></p><pre>a  = 1</pre>
        <table><tr><th>Site<th>Hive<tr><td rowspan=2>Hill<td>A<tr><td>B</table></html>Last."""
    assert [(heading, text) for _, heading, text in read(page)] == [
        ("Bees > Hives", text)
        for text in (
            *("The queen Is marked.", "a  = 1"),
            *("Site: Hill | Hive: A", "Site: Hill | Hive: B", "Last."),
        )
    ]


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("Yes.\n\nOn 3 May 2024, Bo <bo@example.org>\nwrote:\n> Is it hot?\n", "plain"),
        ("> Is it hot?\n\nYes.", "plain"),
        ("Yes.\n\n-----Original Message-----\nIs it hot?", "plain"),
        ("<p>Yes.</p><div class=gmail_quote>Bo wrote:<blockquote>Hot?</blockquote></div>", "html"),
        ("<p>Yes.</p><hr><b>From:</b> Bo<br><b>Sent:</b> Friday<p>Is it hot?</p>", "html"),
    ],
)
def test_a_reply_leaves_out_what_it_quotes(body, subtype):
    assert texts(documents.mail(body, subtype, Subject="Re: Kiln"))[1:] == ["Yes."]


def test_an_email_saved_by_an_editor_is_still_an_email():
    data = documents.mail("Schön.")
    assert read(data.decode().encode("utf-16")) == read(data)


def test_a_forward_keeps_what_it_quotes_and_the_subject_leads_it_all():
    data = documents.mail("# Glaze\n\n> It is hot.", Subject="Fwd: Kiln", In_Reply_To="<0@x>")
    assert read(data)[1:] == [("", "Fwd: Kiln", "# Glaze"), ("", "Fwd: Kiln", "It is hot.")]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (documents.locked_pdf(), "a.pdf", "encrypted"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "encrypted"),
        (documents.pdf([], []), "a.pdf", "scanned"),
        (documents.pdf(["Cut."])[:40], "a.pdf", "corrupt"),
        (b"Not found", "a.docx", "corrupt"),
        (documents.workbook(Sheet=[["Cut."]])[:-40], "a.xlsx", "corrupt"),
        (documents.archive({"[Content_Types].xml": "<", "ppt/a": ""}), "a.pptx", "corrupt"),
        (documents.archive({"word/a": ""}, claimed_size=501 * 2**20), "a.docx", "500 MiB"),
        (documents.workbook(Sheet=[]), "a.xlsx", "empty"),
        (b" \r\n", "a.txt", "empty"),
        (b",,\n,,\n", "a.csv", "empty"),
        (bytes(range(256)) * 8, "a.txt", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(Failure, match=cause):
        formats.read(data, name)


@pytest.mark.parametrize(
    ("limit", "cause"), [({"seconds": 0.001}, "longer"), ({"memory": 60 * 2**20}, "more memory")]
)
def test_a_parser_past_its_limit_is_ended_and_replaced(limit, cause):
    with Sandbox(**limit) as sandbox:
        with pytest.raises(TooLarge, match=cause):
            sandbox.read(b"ab,cd\n" * 2_000_000, "large.csv")
        sandbox.seconds = 60
        assert sandbox.read(b"Still here.", "note.txt")[0].text == "Still here."
