"""What is written stays whole and stays text, and a batch is fit to be filled in."""

import csv
import io
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest

from annotate.errors import AnnotateError
from annotate.files import Sheet, Source
from annotate.files.essay_file import read_essays
from annotate.files.reading import read_table
from annotate.files.writing import WIDEST, XLSX_COLUMNS, csv_bytes, xlsx_bytes
from tests.helpers import DEMO, write_csv


def read_back(name, content):
    return [row.cells for row in read_table(Source(name, content)).rows()]


def opened(sheet):
    return openpyxl.load_workbook(io.BytesIO(xlsx_bytes(sheet))).active


def test_a_workbook_takes_as_many_columns_as_fit_and_refuses_more():
    names = [f"c{number}" for number in range(XLSX_COLUMNS)]
    assert opened(Sheet(names, [names]))["XFD2"].value == names[-1]
    for too_wide in (Sheet([*names, "last"], []), Sheet(names, [], to_fill=["score"])):
        with pytest.raises(AnnotateError, match=r"16,385 columns.*Use CSV"):
            xlsx_bytes(too_wide)


@pytest.mark.parametrize(("name", "encode"), [("a.csv", csv_bytes), ("a.xlsx", xlsx_bytes)])
@pytest.mark.parametrize("text", ["one\rtwo", "\rone", "one\r", "'\rone", "\r=1+1", "one\r\ntwo"])
def test_a_carriage_return_reads_back_as_a_line_break_in_one_row(name, encode, text):
    content = encode(Sheet(["essay_id", "essay"], [["a", text], ["b", "Next."]]))
    assert read_back(name, content) == [["a", text.replace("\r\n", "\n").replace("\r", "\n")], ["b", "Next."]]


def test_csv_rows_end_in_a_line_feed_and_a_carriage_return_is_quoted():
    assert csv_bytes(Sheet(["id", "essay"], [["a", "x\ry"], ["b", "z"]])) == b'id,essay\na,"x\ry"\nb,z\n'


@pytest.mark.parametrize("text", ["<r>Salt & pepper</r>", "<r><t>Hidden tags</t></r>", "a_x000D_b", "a\x0bb"])
def test_text_that_looks_like_a_workbooks_own_markup_stays_text(text):
    """XlsxWriter before 3.3.5 and python-calamine before 0.5.4 each fail some of these."""
    assert read_back("a.xlsx", xlsx_bytes(Sheet(["essay_id", "essay"], [["a", text]]))) == [["a", text]]


def test_a_stray_nul_in_an_essay_is_kept():
    essays = read_essays(Source("a.csv", b"id,essay\n1,One\0 two.\n2,Three.\n"))
    assert [essay.text for essay in essays] == ["One\0 two.", "Three."]


@pytest.mark.parametrize("content", [b"\0" * 300, b"id,es\0say\n1,One.\n", b"id,essay\n" + b"\0" * 300])
def test_a_file_of_nuls_is_not_blamed_on_its_encoding(content):
    with pytest.raises(AnnotateError, match="NUL characters") as refusal:
        read_essays(Source("a.csv", content))
    assert "encoding" not in str(refusal.value)


def test_only_a_workbook_gains_the_columns_to_fill_and_it_wraps_long_text():
    sheet = Sheet(["essay_id", "essay", "Ideas"], [["a", "word " * 99, None]], to_fill=["Ideas", "score"])
    assert csv_bytes(sheet).startswith(b"essay_id,essay,Ideas\n")
    page = opened(sheet)
    assert [cell.value for cell in page[1]] == ["essay_id", "essay", "Ideas", "score"]
    assert [cell.fill.fill_type for cell in page[2]] == [None, None, "solid", "solid"]
    assert all(cell.alignment.wrap_text and cell.alignment.vertical == "top" for cell in page[2])
    assert page.column_dimensions["A"].width < 20 < WIDEST <= page.column_dimensions["B"].width


MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub FillIn
    Dim hidden(0) As New com.sun.star.beans.PropertyValue
    hidden(0).Name = "Hidden"
    hidden(0).Value = True
    book = StarDesktop.loadComponentFromURL(Environ("BATCH"), "_blank", 0, hidden())
    scores = Split(Environ("SCORES"), ";")
    For row = 0 To UBound(scores)
        book.Sheets(0).getCellByPosition(2, row + 1).FormulaLocal = scores(row)
    Next
    book.store()
    book.close(True)
End Sub
</script:module>"""


def type_in_libreoffice(workbook, scores):
    """Type down the third column, and save. A new profile has an empty module, which the macro replaces."""
    profile = Path("libreoffice").resolve()
    office = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    subprocess.run([*office, "--terminate_after_init"], check=True, timeout=300)
    (profile / "user/basic/Standard/Module1.xba").write_text(MACRO)
    typed = os.environ | {"BATCH": workbook.resolve().as_uri(), "SCORES": ";".join(scores)}
    subprocess.run([*office, "macro:///Standard.Module1.FillIn"], check=True, timeout=300, env=typed)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice's soffice is not on the PATH")
def test_a_batch_is_filled_in_and_saved_by_libreoffice_and_recorded(cli):
    starts = ["=1+1 ", "<r>Salt & pepper</r> ", "“Café” 作文\n\n  ", ""]
    essays = {f"{place:03}": starts[place % 4] + essay.text for place, essay in enumerate(DEMO[:60])}
    write_csv("essays.csv", ["essay_id", "essay"], essays.items())
    cli.init()
    header, *rows = csv.reader(io.StringIO(cli("batch", "ws").out))
    assert header == ["essay_id", "essay"]
    cli("batch", "ws", "--out", batch := Path("batch.xlsx"))
    scores = {name: str(place % 5) for place, (name, _) in enumerate(rows[:-2])}

    type_in_libreoffice(batch, [*scores.values(), "off topic"])

    with zipfile.ZipFile(batch) as saved:
        assert b"LibreOffice" in saved.read("docProps/app.xml")
    assert [cells[:2] for cells in read_back(batch.name, batch.read_bytes())] == [[n, essays[n]] for n, _ in rows]
    cli("record", "ws", batch, "--scorer", "Ann")
    exported = {row["essay_id"]: row for row in cli("export", "ws").rows}
    assert {name: exported[name]["score"] for name in scores} == scores
    assert exported[rows[-2][0]]["condition_code"] == "off topic"
    assert [row["essay_id"] for row in cli("batch", "ws").rows] == [rows[-1][0]]
