"""One student's file can only make itself unreadable."""

import base64
import os
import zlib
from contextlib import closing

import psutil
import pytest

from annotate.errors import naming_fields_by
from annotate.files import Source
from annotate.files.documents.base import Unreadable
from annotate.files.essay_file import read_essays
from annotate.files.submissions import limiting
from annotate.files.submissions.limiting import LimitedReader
from tests.files.documents import line, pdf, zipped


def packed_twice(megabytes):
    """Two filters hide from a look at the file how much it unpacks to."""
    packer = zlib.compressobj(1)
    stream = b"".join([*(packer.compress(b" " * 10**6) for _ in range(megabytes)), packer.flush()])
    stream = base64.a85encode(stream) + b"~>"
    empty = zlib.compress(b"")
    old = b"/FlateDecode /Length %d >>\nstream\n%b" % (len(empty), empty)
    return pdf("").replace(old, b"[/ASCII85Decode /FlateDecode] /Length %d >>\nstream\n%b" % (len(stream), stream))


def empty_paragraphs(count):
    body = f'<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>{"<p/>" * count}'
    relation = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'
    return zipped({"_rels/.rels": relation, "word/document.xml": f"{body}</body></document>"})


@pytest.mark.parametrize(
    ("name", "make", "limits", "cause"),
    [
        ("bob.pdf", lambda: packed_twice(300), {"MAX_MEMORY_BYTES": 50_000_000}, "more memory"),
        ("bob.docx", lambda: empty_paragraphs(1_000_000), {"MAX_SECONDS": 0.5}, "longer to read"),
        ("bob.zip", lambda: zipped({"a.docx": empty_paragraphs(1_000_000)}), {"MAX_SECONDS": 0.5}, "longer to read"),
    ],
)
def test_a_file_past_a_limit_is_unreadable_and_the_next_is_read(monkeypatch, name, make, limits, cause):
    for limit, value in limits.items():
        monkeypatch.setattr(limiting, limit, value)
    children, content = psutil.Process().children(), make()
    files = {"ann.pdf": pdf(line("Ice melts.")), name: content, "cy.pdf": pdf(line("It floats."))}
    ann, bob, cy = read_essays(Source("class.zip", zipped(files)))
    assert (ann.text, bob.text, cy.text) == ("Ice melts.", "", "It floats.")
    assert cause in bob.originals[0].fault and bob.originals[0].content == content
    assert set(psutil.Process().children()) <= set(children)


def test_a_fault_from_the_other_process_names_a_field_as_the_asker_does():
    files = {"ann.txt": "Ice melts.", "bob.html": b"<p>It fl\xf6ats.</p>"}
    with naming_fields_by(lambda field: f"{field}="):
        _, bob = read_essays(Source("class.zip", zipped(files), encoding="utf-8"))
    assert bob.originals[0].fault.endswith("name its encoding (encoding=)")


@pytest.mark.parametrize("call", [(os._exit, 1), (int, "no number")], ids=["crash", "error"])
def test_a_reader_that_fails_takes_only_its_own_file(call):
    with closing(LimitedReader()) as reader:
        with pytest.raises(Unreadable, match="damaged"):
            reader.call(0, *call)
        assert reader.call(0, len, "four") == 4


def test_a_file_in_the_current_folder_is_not_taken_for_a_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    assert read_essays(Source("ann.pdf", pdf(line("Ice melts."))))[0].text == "Ice melts."
