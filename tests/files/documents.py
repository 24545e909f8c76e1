"""Small documents, written byte by byte."""

import io
import zipfile
import zlib

ODT = (
    '<document-content xmlns="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
    'xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><body><text>{}</text></body></document-content>'
)
PICTURE = '<p><r><drawing><inline><extent cx="900000" cy="900000"/><blip embed="logo"/></inline></drawing></r></p>'
SCAN = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(*blocks):
    """Word's namespaces do not matter to the reader."""
    relation = '<Relationships><Relationship Id="{}" Type="/{}" Target="{}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": relation.format("main", "officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": relation.format("logo", "image", "logo.png"),
            "word/logo.png": b"picture",
            "word/document.xml": f"<document><body>{''.join(blocks)}</body></document>",
        }
    )


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


def table(rows):
    lines = ("".join(f"<tc>{paragraph(cell)}</tc>" for cell in row) for row in rows)
    return "<tbl>" + "".join(f"<tr>{cells}</tr>" for cells in lines) + "</tbl>"


def odt(body):
    return zipped({"content.xml": ODT.format(body)})


def line(words, top=720, left=72, paint="0 g", size=12):
    return f"BT {paint} /F {size} Tf {left} {top} Td ({words}) Tj ET "


def pdf(*pages, trailer=""):
    """Each page is given as its drawing commands."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>",
    ]
    for page in pages:
        packed, contents = zlib.compress(page.encode()), len(objects) + 2
        objects += [
            b"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents %d 0 R >>" % contents,
            b"<< /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (len(packed), packed),
        ]
    content, places = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(content)}\n%%EOF"
    return content + b"xref\n0 %d\n" % size + places + ending.encode()
