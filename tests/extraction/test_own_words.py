"""What a file itself asserts: not what it quotes or strikes out, and all the rest."""

import io

import docx
import pptx
import pytest
import xlsxwriter
from docx.enum.style import WD_STYLE_TYPE

from extraction.files import formats
from extraction.segmentation import split
from tests.support import documents

WROTE = "On Mon, 4 May 2026 at 08:10, Bo <bo@example.org> wrote:"
OUTLOOK = (
    "From: Bo <bo@example.org>\nSent: Monday, 4 May 2026 08:10\nTo: Zoë\nSubject: {}\n\nIs it hot?"
)
TRIP = "From: Oslo\nDate: 12 May 2026\nTo: Bergen\nBring boots."


def texts(data, name="unnamed"):
    return [piece.text for piece in split(formats.read(data, name)[0].text)]


def body(text, subject="Re: Kiln", subtype="plain"):
    return " ".join(texts(documents.mail(text, subtype, Subject=subject, In_Reply_To="<0@x>"))[1:])


@pytest.mark.parametrize(
    "own",
    [
        "On 12 May we fire the kiln.",
        "On 12 May 2026 at 10:00 we fire the kiln",
        "Am 12. Mai 2026 brennen wir",
        "On Friday 3 May the landlord wrote:\nNo kilns indoors.",
        TRIP,
        "On 12 May 2026 at 10:00 I sign",
        "A draft:\n\nFrom: Facilities\nDate: 12 May\nSubject: Kiln\n\nIt must be off.",
        "The parcel\nFrom: the depot\nSent: Tuesday\nIt comes on Friday.",
    ],
)
@pytest.mark.parametrize(
    "quote",
    [
        f"\n{WROTE}\n> Is it hot?",
        f"\n\n{WROTE.replace(' wrote', chr(10) + 'wrote')}\n\n> Is it hot?",
        "\nBo wrote:\n> Is it hot?",
        "\nBo Lind <bo@example.org> wrote:\n> Is it hot?",
        "\n\n2026年5月4日(月) 8:10 Bo <bo@example.org>:\n> Is it hot?",
        "\n\nОт: Bo\nОтправлено: 4 мая 2026 г.\nТема: Kiln\n\nIs it hot?",
        "\n\nAm 04.05.2026 um 08:10 schrieb Bo Lind\n<bo@example.org>:\n> Is it hot?",
        "\n\n" + OUTLOOK.format("RE: Kiln"),
    ],
    ids=["one line", "wrapped", "undated", "addressed", "japanese", "russian", "german", "outlook"],
)
def test_a_reply_keeps_all_of_its_own_words(own, quote):
    assert body(own + quote) == " ".join(own.split())


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("I disagree with what you wrote:\n> Is it hot?", "I disagree with what you wrote:"),
        ("The limit:\n> 5 kg is refused.", "5 kg is refused."),
        ("Try\n>>> fire(kiln)", "fire(kiln)"),
        (f"My answers are below.\n\n{OUTLOOK.format('Kiln')} Very hot.", "Very hot."),
        (f"{OUTLOOK.format('Kiln')}\n\nVery hot.", "Very hot."),
    ],
)
def test_own_words_that_look_quoted_are_kept(text, own):
    assert body(text).endswith(own)


@pytest.mark.parametrize("subject", ["", "Kiln, for the insurer"])
def test_a_forward_whose_subject_holds_the_old_one_is_no_reply(subject):
    assert body(f"See this.\n\n{OUTLOOK.format('Kiln')}", subject).endswith("Is it hot?")


@pytest.mark.parametrize(
    ("option", "answer"),
    [("", "We want the \nteal ones."), ("; delsp=yes", "We want the te \nal ones.")],
)
def test_a_flowed_line_runs_on_only_at_its_own_depth(option, answer):
    headers = f"Subject: Re: Tiles\nContent-Type: text/plain; format=flowed{option}"
    data = f"{headers}\n\n{WROTE}\n> Which \n> tiles? \n{answer}\n>> And \n> when? \n From May.\n"
    assert texts(data.encode(), "a.eml") == ["We want the teal ones.", "From May."]


@pytest.mark.parametrize(
    "passed_on",
    [
        OUTLOOK.format("Kiln"),
        "-----Original Message-----\n" + OUTLOOK.format("Kiln"),
        "---------- Forwarded message ---------\n" + OUTLOOK.format("For the insurer"),
        "Begin forwarded message:\n\n> From: Bo\n>\n> Is it hot?",
        f"> Begin forwarded message:\n>\n> {WROTE}\n>> Is it hot?",
        "> Is it hot?",
    ],
)
def test_a_forward_under_a_new_subject_keeps_what_it_passes_on(passed_on):
    found = body(f"See below.\n\n{passed_on}", "For the insurer")
    assert found.startswith("See below.")
    assert found.endswith("Is it hot?")


def test_a_reply_under_a_new_subject_still_leaves_out_what_it_quotes():
    assert body(f"Yes.\n\n{WROTE}\n> Is it hot?", "Glazes") == "Yes."


def test_answers_between_quotes_and_a_senders_own_indent_are_kept_in_html():
    page = (
        "<p>The lease says:</p><blockquote>No kilns.</blockquote>"
        f"<div class=gmail_quote><div class=gmail_attr>{WROTE}<br></div>"
        "<blockquote class=gmail_quote>Is it hot?</blockquote><div>Very hot.</div>"
        "<blockquote type=cite><table><tr><td>a<td>b<tr><td>c<td>d</table></blockquote></div>"
    )
    assert body(page, subtype="html") == "The lease says: No kilns. Very hot."


@pytest.mark.parametrize(
    "struck",
    [
        *(f"<{tag}>900</{tag}>" for tag in ("del", "s", "strike")),
        '<span style="color: red; TEXT-DECORATION: underline line-through"><b>900</b></span>',
        '<span class="c1 c3">900</span>',
        '<b class="was"><i id="old">900</i></b>',
    ],
)
def test_struck_text_in_a_page_is_left_out(struck):
    style = "<style>.c1{color:red}/* a */li.c1,.c3,.was #old{text-decoration:line-through}</style>"
    table = f"<table><tr><th>Room<th>Rent<tr><td>A<td>{struck}4"
    page = f"<html>{style}<p class=c1>It is {struck} 400.{table}"
    assert texts(page.encode()) == ["It is 400.", "Room: A | Rent: 4"]


@pytest.mark.parametrize(
    ("mark", "left"),
    [
        ({"drawn": "0.5 w 58 739 m 75 739 l S"}, "It is 400."),
        ({"drawn": "58 738.7 17 0.6 re f"}, "It is 400."),
        (
            {"note": "/Subtype/StrikeOut/QuadPoints[58 745 75 745 58 734 75 734]"},
            "It is 400.",
        ),
        ({"drawn": "58 734.5 17 0.6 re f"}, "It is 900 400."),
        ({"drawn": "10 738.7 500 0.6 re f"}, "It is 900 400."),
    ],
    ids=["line", "bar", "annotation", "underline", "rule"],
)
def test_struck_text_in_a_pdf_is_left_out(mark, left):
    assert texts(documents.pdf(["It is 900 400."], **mark)) == [left]


def test_struck_text_in_word_is_left_out_however_it_was_struck():
    document = docx.Document()
    document.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Done", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    paragraph = document.add_paragraph("It is ")
    paragraph.add_run("900 ").font.strike = True
    paragraph.add_run("800 ").font.double_strike = True
    paragraph.add_run("700 ", "Gone")
    paragraph.add_run("400.").font.strike = False
    document.add_paragraph("Dogs are welcome. ", "Done").add_run("Cats are.").font.strike = False
    assert texts(documents.saved(document)) == ["It is 400.", "Cats are."]


def test_struck_text_on_a_slide_is_left_out():
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(*documents.BOX)
    for words, strike in (("It is ", "noStrike"), ("900 ", "sngStrike"), ("400.", "noStrike")):
        run = box.text_frame.paragraphs[0].add_run()
        run.text = words
        run.font._element.set("strike", strike)
    assert texts(documents.saved(deck)) == ["It is 400."]


def test_struck_text_in_a_workbook_is_left_out():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        sheet.write_row("B2", ["Room", "Rent"])
        sheet.write_row("B3", ["Attic", 300], struck)
        sheet.write("B4", "Cellar")
        sheet.write_rich_string("C4", struck, "900 ", "400")
    assert texts(stream.getvalue()) == ["Room: Cellar | Rent: 400"]


def test_struck_text_in_markdown_is_left_out_but_not_in_code():
    note = "It is ~~900~~ <DEL id=a><b>800</b></DEL> 400.\n\n- [x] ~~Buy\n  clay.~~\n"
    note += "- Run `a ~~b~~` in ~5 min.\n\n~~~\n~~c~~\n~~~"
    assert texts(note.encode(), "a.md") == ["It is 400.", "Run `a ~~b~~` in ~5 min.", "~~c~~"]


@pytest.mark.parametrize(
    ("top", "date"),
    [
        ("---\ndate: 2023-06-14\n---", "2023-06-14"),
        ('\ufeff---\r\nDate: "14 June 2023"\r\n---\r', "2023-06-14"),
        ("---\ncreated: 2023-06-14T09:30:00+02:00\n...", "2023-06-14 09:30:00+02:00"),
        ("---\ndate: 2023-06-14 09:30:00 +0200 # local\n---", "2023-06-14 09:30:00+0200"),
        ('---\n\ncreated_at: "[[2023-06-14]]"\n---', "2023-06-14"),
        ("+++\ndate = 2023-06-14\n+++", "2023-06-14"),
    ],
)
def test_front_matter_dates_a_note(top, date):
    (document,) = formats.read(f"{top}\nWe dredge.\n".encode(), "a.md")
    assert (document.date, document.text) == (date, "We dredge.")


@pytest.mark.parametrize(
    "top", ["date: 01/02/2024", "date: {{date}}", "date: 2023-13-45", "A rule: or two: here"]
)
def test_front_matter_with_no_clear_date_stays_as_text(top):
    (document,) = formats.read(f"---\n{top}\n---\nWe dredge.\n".encode(), "a.md")
    assert (document.date, top in document.text) == ("", True)
    assert bool(document.warnings) == ("/" in top)


def test_front_matter_that_is_not_quite_yaml_still_dates_its_note():
    (document,) = formats.read(
        b"---\ntitle: Berths: a plan\ndate: 2023-06-14\n---\nDredge.", "a.md"
    )
    assert (document.date, document.text.split("\n")[0]) == ("2023-06-14", "# Berths: a plan")


def test_the_rest_of_front_matter_is_kept_under_its_title():
    note = b"---\ntitle: Roses\ntags:\n  - red\n  - old\nbed:\n  row: 2\n---\nWater them."
    assert (
        formats.read(note, "a.md")[0].text
        == "# Roses\n\ntags: red, old\nbed: row: 2\n\nWater them."
    )
