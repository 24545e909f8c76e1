"""The files of a zip or a folder become one essay for each student. What cannot be read is noted."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from annotate.errors import AnnotateError, naming_fields_by, option, some
from annotate.files import documents
from annotate.files.documents.base import Reading, Unreadable
from annotate.files.source import MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, ZIP_DAMAGE, Source
from annotate.files.submissions.limiting import LimitedReader
from annotate.files.table import FILES, MAX_ESSAY_CHARACTERS, MAX_ROWS, NAME, Known, Original, Row, Table
from annotate.lms import blackboard, brightspace, canvas, moodle
from annotate.lms.names import LINK, RECEIPT, TYPED, Owner, composed

FILE, FOLDER = "file", "folder"

_SYSTEMS = {
    "This is a download from Moodle. The ids are its participant numbers.": moodle.owners,
    "This is a download from Blackboard. The ids are its user names.": blackboard.owners,
    "This is a download from Brightspace. The ids are its user numbers.": brightspace.owners,
    "This is a download from Canvas. The ids are those of its gradebook.": canvas.owners,
}
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^/.]|~\$|thumbs\.db$|desktop\.ini$)|/$", re.IGNORECASE)


class Layout(NamedTuple):
    """`owners` are by path. A file of the system's own has none. Without `has_names`, each file's name is its id."""

    about: str
    owners: dict[str, Owner]
    has_names: bool = True
    one_per: str | None = None


def of_a_system(paths: Sequence[str]) -> Layout | None:
    """A file that someone has put beside the system's is a student's too, under its own name."""
    for about, recognise in _SYSTEMS.items():
        owners = recognise(paths)
        others = [path for path in paths if path not in owners and PurePosixPath(path).name != "index.html"]
        if owners and len(owners) >= len(others):
            return Layout(about, owners | _by_file(others).owners)
    return None


def of_no_system(paths: Sequence[str], one_per: str | None) -> Layout:
    owners = _folders(paths)
    if one_per == FOLDER or (one_per is None and _are_students(owners)):
        about = (
            f"Each folder is taken as one student's, with its name as the id; {option('one_per')} file changes that."
        )
        return Layout(about, owners, one_per=FOLDER)
    layout = _by_file(paths)
    if one_per is None and len({PurePosixPath(path).parent for path in paths}) > 1:
        return layout._replace(about=f"{layout.about[:-1]}; {option('one_per')} folder changes that.")
    return layout


def _by_file(paths: Sequence[str]) -> Layout:
    """File names without their endings, or whole paths where two files share a name."""
    stems = [composed(PurePosixPath(path).stem) for path in paths]
    ids = stems if len(set(stems)) == len(stems) else paths
    owners = {path: Owner(essay_id) for path, essay_id in zip(paths, ids, strict=True)}
    return Layout("Each file is taken as one student's, with its name as the id.", owners, False, FILE)


def _folders(paths: Sequence[str]) -> dict[str, Owner]:
    """By the first folder in which the paths differ. A file that lies beside those folders is a student's by itself."""
    parts = [PurePosixPath(path).parts for path in paths]
    depth = 0
    while all(len(steps) > depth + 1 for steps in parts) and len({steps[depth] for steps in parts}) == 1:
        depth += 1
    if depth and all(len(steps) == depth + 1 for steps in parts):
        depth -= 1
    names = [steps[depth] if len(steps) > depth + 1 else PurePosixPath(steps[depth]).stem for steps in parts]
    return {path: Owner(composed(name), composed(name)) for path, name in zip(paths, names, strict=True)}


def _are_students(owners: dict[str, Owner]) -> bool:
    """Students' folders are many and hold a file or two, often of one name. Classes' are few and hold many."""
    sizes = Counter(owner.id for owner in owners.values())
    folders_by_stem = defaultdict(set)
    for path, owner in owners.items():
        folders_by_stem[composed(PurePosixPath(path).stem)].add(owner.id)
    if len(sizes) < 2 or sum(stem in folders for stem, folders in folders_by_stem.items()) > len(sizes) / 2:
        return False
    names_recur = any(len(folders) > 1 and not stem.isdecimal() for stem, folders in folders_by_stem.items())
    mostly_single = list(sizes.values()).count(1) > len(sizes) / 2
    return (names_recur and len(owners) <= 2.5 * len(sizes)) or (mostly_single and len(sizes) > 2)


class Member(NamedTuple):
    """`path` is as the download has it. `read` raises Unreadable."""

    path: str
    size: int
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()


@contextmanager
def files_in(source: Source, limit: int = MAX_UNPACKED_BYTES) -> Iterator[list[Member]]:
    """In the order of their names, where 9 comes before 10. Any other file than a zip is its own only member."""
    if source.is_folder:
        yield _in_order(source, _of_folder(source), limit)
        return
    with source.open() as file:
        if source.suffix != ".zip":
            yield [Member(Path(source.name).name, source.size, file.read)]
            return
        with _archive(source, file) as archive:
            listed = (
                Member(entry.filename.replace("\\", "/"), entry.file_size, partial(_unpacked, archive, entry))
                for entry in archive.infolist()
            )
            yield _in_order(source, listed, limit)


def _archive(source: Source, file: BinaryIO) -> zipfile.ZipFile:
    """A Mac writes names in UTF-8 without saying so. Windows writes them in its country's code page."""
    for encoding in ("utf-8", source.encoding or "cp437"):
        try:
            return zipfile.ZipFile(file, metadata_encoding=encoding)
        except UnicodeError:
            continue
        except LookupError:
            raise source.error(f"{encoding!r} is not the name of an encoding", field="encoding") from None
        except ZIP_DAMAGE:
            raise source.error("this is not a zip file, or it is damaged") from None
    cause = f"the names of its files are not in {encoding}; name another encoding ({option('encoding')})"
    raise source.error(cause, field="encoding")


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # With no size, all is unpacked before the declared size is applied.
    except ZIP_DAMAGE:
        raise Unreadable("it is damaged or has a password") from None


def _of_folder(source: Source) -> Iterator[Member]:
    folder = Path(source.name)
    for path in folder.rglob("*"):
        if path.is_file():
            name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
            yield Member(name, path.stat().st_size, partial(_from_disk, path))


def _from_disk(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def _in_order(source: Source, listed: Iterator[Member], limit: int) -> list[Member]:
    found, size = [], 0
    for member in islice((each for each in listed if not _CLUTTER.search(each.path)), MAX_ROWS + 1):
        found.append(member)
        size += member.size
        if size > limit:
            holds = "holds" if source.is_folder else "unpacks to"
            raise source.error(f"it {holds} more than the limit of {limit // 10**6:,} MB")
    if len(found) > MAX_ROWS:
        raise source.error(f"it has more files than the limit of {MAX_ROWS:,}")
    if not found:
        raise source.error("there are no files in it")
    return sorted(found, key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.path.casefold()))


class _Part(NamedTuple):
    """What one file gave. `name` and `id` are the student's, where the file says them."""

    text: str = ""
    fault: str = ""
    name: str = ""
    id: str = ""


def read_submissions(source: Source, members: Sequence[Member], layout: Layout, warnings: Sequence[str] = ()) -> Table:
    students: dict[str, list[tuple[Member, Owner]]] = defaultdict(list)
    for member in members:
        if member.path in layout.owners:
            students[layout.owners[member.path].id].append((member, layout.owners[member.path]))
    rows, originals, repeaters = [], {}, []
    with closing(LimitedReader()) as reader:
        for number, (student, handed_in) in enumerate(students.items(), 1):
            attempts = sorted({owner.attempt for _, owner in handed_in})
            kept = attempts[0] if source.attempts == "first" else attempts[-1]
            files = [(member, owner) for member, owner in handed_in if owner.attempt == kept]
            parts, originals[number] = _read_all(reader, source, files)
            essay_id = next((part.id for part in parts if part.id), student)
            name = next((part.name for part in parts if part.name), files[0][1].name)
            about = [name, "\n".join(member.path for member, _ in files)] if layout.has_names else []
            rows.append(Row(number, [essay_id, _joined(parts), *about]))
            if len(attempts) > 1:
                repeaters.append(essay_id)
    if repeaters:
        which = f"The {source.attempts or 'latest'} of each is kept; {option('attempts')} chooses."
        warnings = [*warnings, f"Students with several attempts: {len(repeaters):,} ({some(repeaters)}). {which}"]
    columns = ["essay_id", "essay", *([NAME, FILES] if layout.has_names else [])]
    known = Known(0, 1, about=layout.about, one_per=layout.one_per)
    return Table(source, columns, lambda: iter(rows), known, originals, warnings)


def _read_all(
    reader: LimitedReader, source: Source, files: Sequence[tuple[Member, Owner]]
) -> tuple[list[_Part], list[Original]]:
    parts, originals, room = [], [], MAX_ESSAY_CHARACTERS
    for member, owner in files:
        content = None
        try:
            content = _content(member)
            arguments = Source(member.path, content, source.encoding), owner.kind, len(files) == 1, option("encoding")
            is_parsed = member.suffix in (*documents.FORMATS, ".zip") or owner.kind == RECEIPT
            part = reader.call(len(content), _read, *arguments) if is_parsed else _read(*arguments)
        except Unreadable as fault:
            part = _Part(fault=str(fault))
        if len(part.text) > room:
            part = part._replace(text="", fault=f"the essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters")
        room -= len(part.text) + 2
        parts.append(part)
        is_just_its_text = member.suffix in documents.PLAIN and not part.fault
        if not is_just_its_text:
            originals.append(Original(member.path, content, part.fault))
    return parts, originals


def _content(member: Member) -> bytes:
    if member.size > MAX_DOCUMENT_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB")
    return member.read()


def _read(file: Source, kind: str, is_alone: bool, encoding_option: str) -> _Part:
    """This may run in another process, which must be told how a message names the one field that it can mention."""
    if kind == LINK:
        raise Unreadable("it is a link")
    try:
        with naming_fields_by(lambda _: encoding_option):
            if kind == TYPED:
                return _typed_in_canvas(file)
            if kind == RECEIPT:
                return _receipt(file, is_alone)
            reading = _own_zip(file) if file.suffix == ".zip" else documents.read_submitted(file)
    except AnnotateError as error:
        raise Unreadable(str(error).removeprefix(file.name).strip(":,. ")) from None
    return _Part(reading.text, reading.missed)


def _typed_in_canvas(file: Source) -> _Part:
    from annotate.files.documents import html

    heading, reading = html.headed_text_of(file.text(MAX_TEXT_BYTES))
    reading = documents.as_an_answer(reading)
    return _Part(reading.text, reading.missed, heading.rpartition(": ")[2] if ": " in heading else "")


def _receipt(file: Source, is_alone: bool) -> _Part:
    from annotate.files.documents import html

    student, typed = blackboard.read_receipt(file.text(MAX_TEXT_BYTES))
    who = _Part(name=student.name, id=student.id)
    if re.search(r"</\w+>|<br|<img", typed):
        reading = documents.as_an_answer(html.text_of(typed))
        return who._replace(text=reading.text, fault=reading.missed)
    # Beside a file, plain words are Blackboard's own, which say that nothing was typed.
    return who._replace(text=typed.strip()) if is_alone and not typed.startswith(blackboard.NOTHING_TYPED) else who


def _own_zip(file: Source) -> Reading:
    """A zip that the student handed in. One inside it is not opened."""
    parts = []
    with files_in(file, MAX_DOCUMENT_BYTES) as members:
        for member in members:
            try:
                if member.suffix == ".zip":
                    raise Unreadable("it is nested deeper than the limit of two zips")
                reading = documents.read_submitted(Source(member.path, member.read(), file.encoding))
                parts.append(_Part(reading.text, reading.missed and f"{member.path}: {reading.missed}"))
            except Unreadable as fault:
                parts.append(_Part(fault=f"{member.path}: {fault}"))
            if sum(len(part.text) for part in parts) > MAX_ESSAY_CHARACTERS:
                break
    return Reading(_joined(parts), missed=some([part.fault for part in parts if part.fault], 3))


def _joined(parts: Sequence[_Part]) -> str:
    """An essay that was handed in twice, say as .docx and as PDF, counts once."""
    if len(parts) == 1:
        return parts[0].text
    by_letters: dict[str, str] = {}
    for part in parts:
        if part.text.strip():
            by_letters.setdefault(re.sub(r"\W+", "", part.text), part.text.strip("\n"))
    return "\n\n".join(by_letters.values())
