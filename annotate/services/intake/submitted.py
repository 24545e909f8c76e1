"""What students handed in: their files, and those that could not be read."""

from pathlib import Path, PurePosixPath

from annotate.errors import AnnotateError, option
from annotate.files.saving import replace_file
from annotate.files.table import Original
from annotate.files.writing import Sheet
from annotate.services.reads.roster import name_in
from annotate.store import essays, originals, rulings
from annotate.store.database import Database
from annotate.store.projects import Project

_NOT_IN_A_NAME = str.maketrans(dict.fromkeys([*map(chr, range(32)), *'<>:"/\\|?*'], "_"))


def unreadable(db: Database, project: Project) -> Sheet:
    """A row for each file. One that `waits` was all that its student handed in, and has no score yet."""
    files, scored = originals.with_faults(db, project.id), rulings.standing(db, project.id)
    owners = [file.essay_id for file in files]
    rows = []
    for file, entry, other in zip(files, essays.by_id(db, owners), essays.other_columns_of(db, owners), strict=True):
        waits = "yes" if entry.unreadable and entry.id not in scored else ""
        rows.append((entry.name, name_in(other), file.path, file.fault, waits))
    return Sheet(["essay_id", "name", "file", "cause", "waits"], rows)


def files_of(db: Database, project: Project, name: str) -> dict[str, bytes]:
    """By a name that is safe on any disk."""
    entry, found = essays.named(db, project.id, name), {}
    for place, file in enumerate(originals.of_essay(db, entry.id), 1):
        if file.content is not None:
            found[file_name(file) if file_name(file) not in found else f"{place} {file_name(file)}"] = file.content
    if not found:
        cause = "It was erased." if entry.erased else "Only documents are kept, and not plain text or a table's rows."
        raise AnnotateError(f"The essay {entry.name!r} has no original. {cause}")
    return found


def file_name(file: Original) -> str:
    name = PurePosixPath(file.path).name.translate(_NOT_IN_A_NAME)
    return name.encode()[-200:].decode(errors="ignore").strip(". ") or "original"


def save(files: dict[str, bytes], folder: Path) -> list[Path]:
    """Many students call their file essay.docx, so none is written over."""
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise AnnotateError(
                f"There is another file {folder / name}. Name another folder with {option('out')}.", "out"
            )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        if not (folder / name).exists():
            replace_file(folder / name, [content])
    return [folder / name for name in files]
