"""Small documents in every format, made by the libraries that people's programs use."""

import io
import zipfile
from email.message import EmailMessage

import docx
import pptx
import xlsxwriter
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

BOX = (0, 0, 10**6, 10**6)
TRACKED = """
<w:p xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
     xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
  <w:r><w:t xml:space="preserve">See </w:t></w:r>
  <w:del><w:r><w:delText>nothing</w:delText></w:r></w:del>
  <w:ins><w:hyperlink><w:r><w:t>the tide table</w:t></w:r></w:hyperlink></w:ins>
  <w:r><mc:AlternateContent>
    <mc:Choice><w:txbxContent><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></w:txbxContent></mc:Choice>
    <mc:Fallback><w:txbxContent><w:p><w:r><w:t>Boxed.</w:t></w:r></w:p></w:txbxContent></mc:Fallback>
  </mc:AlternateContent></w:r>
</w:p>
""".replace("  ", "")


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def pdf(*pages, trailer=b"", filled="", drawn="", note=""):
    """Each page is a list of lines, and a line that starts with `#` is set in large type."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        shown = (f"/F {20 if line[0] == '#' else 10} Tf ({line.lstrip('#')}) '" for line in lines)
        text = f"BT 40 760 Td 24 TL {' '.join(shown)} ET {drawn}"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    if note:
        objects[3] = objects[3].replace("/Contents", f"/Annots[<<{note}>>]/Contents")
    if filled:
        field, shown = f"{len(objects) + 1} 0 R", f"BT /F 10 Tf 0 5 Td ({filled}) Tj ET"
        objects[0] = f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{field}]>>>>"
        objects[3] = objects[3].replace("/Contents", f"/Annots[{field}]/Contents")
        objects += [
            f"<</Subtype/Widget/FT/Tx/F 4/Rect[40 600 240 620]/AP<</N {len(objects) + 2} 0 R>>>>",
            "<</Subtype/Form/BBox[0 0 200 20]/Resources<</Font<</F 3 0 R>>>>"
            f"/Length {len(shown)}>>\nstream\n{shown}\nendstream",
        ]
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += f"{number} 0 obj\n{body}\nendobj\n".encode()
    size = len(objects) + 1
    end = b"trailer\n<</Size %d/Root 1 0 R%b>>\nstartxref\n%d\n%%%%EOF" % (size, trailer, len(data))
    return data + b"xref\n0 %d\n" % size + table + end


def locked_pdf():
    key = b"<" + b"ab" * 32 + b">"
    lock = b"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O %b/U %b>>" % (key, key)
    return pdf(["Secret."], trailer=lock)


def word():
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Harbour office"
    document.add_heading("Ferry plan", 0)
    document.add_heading("Crews", 1)
    document.add_paragraph("# of boats is three.")
    document.element.body.insert(-1, parse_xml(TRACKED))
    table = document.add_table(3, 2)
    for at, text in enumerate(["Boat", "Skipper", "Tern", "Ida", "", "Olu"]):
        table.cell(*divmod(at, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    return saved(document)


def workbook(merges=(), **sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, "default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merges:
                sheet.merge_range(cells, "")
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return stream.getvalue()


def deck():
    slides = pptx.Presentation()
    first = slides.slides.add_slide(slides.slide_layouts[5])
    first.shapes.title.text = "Orchard"
    group = first.shapes.add_group_shape().shapes.add_group_shape()
    group.shapes.add_textbox(*BOX).text = "Pears ripen late."
    first.notes_slide.notes_text_frame.text = "Mention the frost."
    second = slides.slides.add_slide(slides.slide_layouts[6])
    table = second.shapes.add_table(2, 2, *BOX).table
    for at, text in enumerate(["Tree", "Crop", "Quince", "40"]):
        table.cell(*divmod(at, 2)).text = text
    chart = CategoryChartData()
    chart.categories = ["May"]
    chart.add_series("Rain", [61])
    second.shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, chart)
    return saved(slides)


def mail(body, subtype="plain", attachments=(), **headers):
    message = EmailMessage()
    usual = {"From": "Zoë Lind <zoe@example.org>", "Subject": "Kiln", "Message_ID": "<1@example>"}
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body, subtype=subtype)
    for name, data in attachments:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return bytes(message)


def archive(members, claimed_size=None):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
            if claimed_size:
                packed.getinfo(name).file_size = claimed_size
    return stream.getvalue()
