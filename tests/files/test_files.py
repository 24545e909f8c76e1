import csv
import io
import json
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from annotate.domain import Rubric
from annotate.errors import AnnotateError
from annotate.files import Sheet, Source, reading
from annotate.files.columns import Columns
from annotate.files.essay_file import read_essays
from annotate.files.essays import checked_stream
from annotate.files.reading import read_table
from annotate.files.scores import read_scores
from annotate.files.writing import csv_bytes, xlsx_bytes
from benchmarks import limits

ESSAYS = [
    ("007", "The café was “closed”; sadly, we left.\n\n    It rained, and $5 and $10 got wet."),
    ("1e5", "None"),
    ("NA", 'She said "no", twice.'),
]
HEADER = ("essay_id", "essay")


def delimited(rows, delimiter=",", ending="\r\n"):
    csv.writer(buffer := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def archive(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


def word(text, extra=None):
    document = docx.Document()
    for line in text.split("\n"):
        paragraph = document.add_paragraph(line)
    if extra:
        paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{extra}</w:p>"))
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def read(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return [(essay.id, essay.text) for essay in read_essays(Source(name, data), **options)]


TABLE = [HEADER, *ESSAYS]
SAME_ESSAYS = {
    "utf-8.csv": delimited(TABLE),
    "bom.csv": delimited(TABLE).encode("utf-8-sig"),
    "windows.csv": delimited(TABLE).encode("cp1252"),
    "unicode-text.txt": delimited(TABLE, "\t").encode("utf-16"),
    "all-crlf.csv": delimited(TABLE, ending="\n").replace("\n", "\r\n"),
    "semicolons.csv": delimited(TABLE, ";"),
    "excel-hint.csv": "sep=;\n" + delimited(TABLE, ";"),
    "titled.csv": delimited([["Spring essays", ""], ["Exported Monday, 9:00"], [], *TABLE, ["", ""]], ";"),
    "comma-in-title.csv": "Essays, spring\n" + delimited(TABLE),
    "spaced-header.CSV": delimited([(" Essay ID ", "ESSAY "), ESSAYS[0], (), *ESSAYS[1:]]),
    "unusual-names.csv": delimited([("Nummer", "Aufsatz"), *ESSAYS]),
    "swapped.tsv": delimited([row[::-1] for row in TABLE], "\t"),
    "with-total.csv": delimited([*TABLE, ("Total", "")]),
    "typed.csv": "essay_id, essay\n" + "".join(f"{name}, {delimited([[text]])}" for name, text in ESSAYS),
    "trailing-separators.csv": delimited([(*row, "", "") for row in TABLE]),
    "book.xlsx": workbook(Notes=[["Read me first"]], Essays=[["Spring essays"], [], *TABLE]),
    "book.csv": workbook(Essays=TABLE),
    "text.xls": delimited(TABLE, "\t").encode("utf-16"),
    "json.csv": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ESSAYS]),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ESSAYS),
    "texts.zip": archive({f"class/{name}.txt": text.encode("cp1252") for name, text in ESSAYS} | {"__MACOSX/._x": ""}),
    "documents.zip": archive({f"{name}.docx": word(text) for name, text in ESSAYS} | {"~$007.docx": "lock"}),
}


@pytest.mark.parametrize("name", SAME_ESSAYS)
def test_the_same_essays_however_they_were_saved(name):
    assert sorted(read(name, SAME_ESSAYS[name])) == ESSAYS


@pytest.mark.parametrize("text", ["Größe", "это эссе", "作文です", "§§¶¶ÿþ¤¤ ¬¬ éééé ©®", "👍"])
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert read("a.csv", f"id,essay\n1,{text}\n") == [("1", text)]


def test_another_encoding_can_be_named():
    source = Source("a.csv", "id,essay\n1,żółć\n".encode("cp1250"), encoding="cp1250")
    assert read_essays(source)[0].text == "żółć"


def test_a_tsv_that_was_written_with_no_quoting():
    assert read("a.tsv", 'id\tessay\n1\t"Stop," he said\n2\t"Open\n3\tend\n') == [
        ("1", '"Stop," he said'),
        ("2", '"Open'),
        ("3", "end"),
    ]


def test_one_column_of_essays_is_numbered():
    assert read("a.csv", "essay\nOne, two.\nThree; four, five.\n") == [("1", "One, two."), ("2", "Three; four, five.")]


def test_no_row_of_one_column_is_dropped_so_numbers_stay_in_step():
    assert read("a.csv", 'essay\nOne\n""\nTotal\n') == [("1", "One"), ("2", ""), ("3", "Total")]


def test_essays_can_be_numbered_on_request():
    assert read("a.csv", "id,essay\nAl,a\nAl,b\n", id_column="none") == [("1", "a"), ("2", "b")]


def test_a_web_page_that_is_named_as_a_workbook_is_its_table():
    assert read("a.xls", "<html><table><tr><th>id<th>essay<tr><td>007<td>One<br>two</table>") == [("007", "One\ntwo")]


def test_numbers_are_kept_as_typed():
    assert read("a.xlsx", workbook(S=[HEADER, (12, 3.5)])) == [("12", "3.5")]
    assert read("a.jsonl", '{"id": 1e5, "text": null}\n{"id": 1.50, "text": "x"}') == [("1e5", ""), ("1.50", "x")]


def test_tracked_changes_count_as_accepted():
    changes = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins>"
    assert read("a.zip", archive({"a.docx": word("brand-", changes)})) == [("a", "brand-new")]


TWO_TEXTS = delimited([("id", "draft", "final"), (1, "word " * 20, "term " * 20), (2, "more " * 20, "less " * 20)])
REFUSED = {
    "two-texts.csv": (TWO_TEXTS, "'draft', 'final' could each be the essay; choose one with --text-column"),
    "same-name.csv": ("id,essay,essay\n1,a,b\n", "could each be the essay"),
    "twice.csv": ("Title\nid,essay\n7,a\n\n8,b\n7,c\n", "rows 3 and 6: the id '7' is used twice"),
    "no-id.csv": ("id,essay\n1,a\n,b\n", "row 3: the id in 'id' is empty"),
    "unquoted.csv": ("id,essay\n1,a\n2,b\n3,c\n4,one, two\n", "row 5: it has 3 cells"),
    "open-quote.csv": ('id,essay\n1,a\n2,"b\n3,c\n', "row 3: a double quote"),
    "headless.csv": ("1," + "word " * 20 + "\n2," + "more " * 20, "row 1: this looks like an essay"),
    "short-headless.csv": ("1,I dont know\n2,Me neither\n", "row 1: this looks like an essay"),
    "empty.csv": ("\n\n", "empty"),
    "header-only.csv": ("id,essay\n", "no essay"),
    "binary.csv": (b"\x81\x00\x8d\x90\x00", "not text"),
    "broken.jsonl": ('{"id": 1, "text": "a"}\n{"id": 2', "row 2"),
    "fake.xlsx": (b"PK\x03\x04id,essay", "not a workbook"),
    "markup.txt": ("<answers>\n<answer>One</answer>\n</answers>", "this is no table"),
    "sign-in.csv": ("<!doctype html><p>Please sign in", "a web page with no table"),
    "typed-headless.csv": ("4100,essay,One\n4101,essay,Two\n", "row 1: this looks like an essay"),
    "two-sheets.xlsx": (workbook(A=TABLE, B=TABLE), "'A', 'B' could each be"),
    "fake.zip": ("id,essay", "not a zip"),
    "bad-docx.zip": (archive({"a.docx": "x"}), "a.docx: this is not a Word document"),
    "long.csv": ("id,essay\n1," + "x" * 200_001, "row 2: the essay is over the limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(AnnotateError, match=f"^{name}.*{cause}"):
        read(name, content)


def test_a_choice_settles_two_text_columns_and_the_other_is_kept():
    first = read_essays(Source("a.csv", TWO_TEXTS.encode()), text_column="Final")[0]
    assert (first.text, first.other) == ("term " * 20, {"draft": "word " * 20})


def test_a_stream_refuses_a_repeated_id_before_it_starts():
    with pytest.raises(AnnotateError, match="rows 3 and 6"):
        checked_stream(read_table(Source("a.csv", REFUSED["twice.csv"][0].encode())), Columns(0, 1))


@pytest.mark.parametrize(
    "name", ["large.csv", "one-line.csv", "one-line.jsonl", "keys.jsonl", "stray.xlsx", "bomb.zip", "wordy.zip"]
)
def test_a_file_past_a_limit_is_refused(tmp_path, name):
    with pytest.raises(AnnotateError, match="limit of"):
        read_essays(Source(str(limits.write(tmp_path / name))))


def test_rows_up_to_the_limit_are_read(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", len(ESSAYS))
    monkeypatch.setattr("annotate.files.table.MAX_ROWS", len(ESSAYS))
    assert len(read("a.csv", delimited(TABLE))) == len(ESSAYS)
    with pytest.raises(AnnotateError, match="more rows than the limit"):
        read("a.csv", delimited([*TABLE, ("last", "One too many.")]))


def test_scores_with_decimal_commas_and_a_row_left_empty():
    source = Source("s.csv", b"Scores\n Essay ID ;Score;Comment\na;1,5;ok\nb;;\n")
    marks = read_scores(source, Rubric.holistic("1,1.5,2")).marks
    assert [(mark.essay_id, mark.points, mark.comment) for mark in marks] == [("a", (1,), "ok"), ("b", (), "")]


FORMULAS = ["=1+1", "+49 30", "-x", "@SUM(A1)", " =1", "'=1", "-007", "{=1}", "http://example.org"]


def test_formulas_stay_text_in_a_spreadsheet():
    sheet = Sheet(["=id", "score"], [(cell, "-1") for cell in FORMULAS], ["score"])
    cells = list(openpyxl.load_workbook(io.BytesIO(xlsx_bytes(sheet))).active.iter_rows())
    assert [(row[0].value, row[0].data_type) for row in cells] == [(cell, "s") for cell in ["=id", *FORMULAS]]
    assert cells[1][1].value == -1
    rows = list(csv.reader(io.StringIO(csv_bytes(sheet).decode())))
    assert not any(row[0].lstrip()[0] in "=+-@" for row in rows)
    assert rows[1][1] == "-1"


@pytest.mark.parametrize(("name", "encode"), [("a.csv", csv_bytes), ("a.xlsx", xlsx_bytes)])
@given(cells=st.lists(st.sampled_from(FORMULAS) | st.text("=+-@'\",;\t\n é1a_x"), min_size=1, max_size=8))
def test_what_we_write_reads_back_unchanged(name, encode, cells):
    rows = [[f"e{number}", cell] for number, cell in enumerate(cells)]
    assert [row.cells for row in read_table(Source(name, encode(Sheet(HEADER, rows)))).rows()] == rows


def test_an_essay_too_long_for_a_workbook_is_not_cut_short():
    with pytest.raises(AnnotateError, match="Use CSV"):
        xlsx_bytes(Sheet(["essay"], [["x" * 40_000]]))


def test_a_short_file_of_mixed_scripts_is_utf_8():
    text = "hurt myself\nje veux mourir 侗概柑肤\nschäd*\n"
    assert Source("list.txt", text.encode()).text() == text
