"""One file of a student's, to its text. What cannot be read is noted, and holds up no one else."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from annotate.errors import AnnotateError, naming_fields_by, option, some
from annotate.files import documents
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES, Source
from annotate.files.submissions import versions
from annotate.files.submissions.limiting import LimitedReader
from annotate.files.submissions.members import Member, files_in
from annotate.files.submissions.versions import Handed
from annotate.files.table import MAX_ESSAY_CHARACTERS, Figure, Original
from annotate.files.times import Calendar
from annotate.lms import blackboard
from annotate.lms.names import LINK, RECEIPT, TYPED, Owner

TOO_LONG = f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters"


class _Opened(NamedTuple):
    """`name` and `id` are the student's, where the file says them."""

    reading: Reading
    name: str = ""
    id: str = ""
    fault: str = ""


def opened(reader: LimitedReader, member: Member, owner: Owner, encoding: str | None, is_alone: bool) -> Handed:
    """`is_alone` says that the student handed in no other file with it."""
    content = None
    try:
        if member.size > MAX_DOCUMENT_BYTES:
            raise Unreadable(f"it is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB")
        file = Source(member.path, content := member.read(), encoding)
        arguments = file, owner.kind, is_alone, option("encoding")
        is_parsed = file.format in (*documents.FORMATS, ".zip") or owner.kind == RECEIPT
        reading, name, student, fault = reader.call(len(content), _read, *arguments) if is_parsed else _read(*arguments)
        if len(reading.text) > MAX_ESSAY_CHARACTERS:
            raise Unreadable(TOO_LONG)
    except Unreadable as cause:
        return Handed(owner, Original(member.path, content, str(cause)))
    original = Original(member.path, content, fault, reading.figures, reading.left_out)
    return Handed(owner._replace(name=name or owner.name, id=student or owner.id), original, reading.text)


def _read(file: Source, kind: str, is_alone: bool, encoding_option: str) -> _Opened:
    """This may run in another process, which must be told how a message names the one field that it can mention."""
    if kind == LINK:
        raise Unreadable("it is a link")
    try:
        with naming_fields_by(lambda _: encoding_option):
            if kind == TYPED:
                return _typed_in_canvas(file)
            if kind == RECEIPT:
                return _receipt(file, is_alone)
            return _own_zip(file) if file.format == ".zip" else _Opened(documents.read_submitted(file))
    except AnnotateError as error:
        raise Unreadable(str(error).removeprefix(file.name).strip(":,. ")) from None


def _typed_in_canvas(file: Source) -> _Opened:
    from annotate.files.documents import html

    heading, reading = html.headed_text_of(file.text(MAX_TEXT_BYTES))
    return _Opened(documents.as_an_answer(reading), heading.rpartition(": ")[2] if ": " in heading else "")


def _receipt(file: Source, is_alone: bool) -> _Opened:
    from annotate.files.documents import html

    student, typed = blackboard.read_receipt(file.text(MAX_TEXT_BYTES))
    if re.search(r"</\w+>|<br|<img", typed):
        return _Opened(documents.as_an_answer(html.text_of(typed)), student.name, student.id)
    # Beside a file, plain words are Blackboard's own, which say that nothing was typed.
    is_typed = is_alone and not typed.startswith(blackboard.NOTHING_TYPED)
    return _Opened(Reading(typed.strip() if is_typed else ""), student.name, student.id)


def _own_zip(file: Source) -> _Opened:
    """A zip that the student handed in. One inside it is not opened."""
    files: list[Handed] = []
    with files_in(file, MAX_DOCUMENT_BYTES) as members:
        for member in (member for member in members if not member.is_folder):
            files.append(_inside(member, file.encoding))
            if sum(len(each.text) for each in files) > 5 * MAX_ESSAY_CHARACTERS:
                raise Unreadable(TOO_LONG)
    versions.set_aside_others([files])
    kept = versions.choose(files, Calendar([each.version.date for each in files]), cumulative=False, first=False)
    originals = [each.as_stored() for each in files]
    figures = [Figure(f"{each.path}: {figure.cause}", figure.key) for each in originals for figure in each.figures]
    left_out = {kind: words for each in originals for kind, words in each.left_out.items()}
    fault = some([f"{each.path}: {each.fault}" for each in originals if each.fault], 3)
    return _Opened(Reading(versions.joined(kept), figures, left_out), fault=fault)


def _inside(member: Member, encoding: str | None) -> Handed:
    owner = Owner("", title=PurePosixPath(member.path).stem)
    try:
        if member.suffix == ".zip":
            raise Unreadable("it is nested deeper than the limit of two zips")
        reading = documents.read_submitted(Source(member.path, member.read(), encoding))
    except Unreadable as cause:
        return Handed(owner, Original(member.path, None, str(cause)))
    return Handed(owner, Original(member.path, None, "", reading.figures, reading.left_out), reading.text)
