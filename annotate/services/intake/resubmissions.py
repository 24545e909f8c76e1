"""What students handed in: their files, their versions, and the lead's choice of which one counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from annotate.domain import MACHINE, Entry, Project
from annotate.engine.sampling import identity
from annotate.errors import AnnotateError, option, some, start_of
from annotate.files import Sheet
from annotate.files.essays import Essay
from annotate.files.saving import replace_file
from annotate.files.submissions import titles
from annotate.files.table import FILES, Original
from annotate.lms.moodle import participant_number
from annotate.lms.names import bare_id
from annotate.services import rounds
from annotate.services.reads import PENDING, Ledger, Scorebook
from annotate.services.reads.roster import name_in
from annotate.store import Database, essays, originals, resubmissions, rulings

REPLACE, KEEP = "replace", "keep"
# What the lead said: one of those two for everybody, the ids of the students whose new work counts, or nothing yet.
Choice = str | list[str] | None
WORDS_BEFORE_A_CHANGE = 3
_NOT_IN_A_NAME = str.maketrans(dict.fromkeys([*map(chr, range(32)), *'<>:"/\\|?*'], "_"))


class Version(NamedTuple):
    """`score` is spelled out, or empty. `source` is as in the export."""

    entry: Entry
    text: str
    score: str
    source: str

    @property
    def score_in_words(self) -> str:
        if not self.score:
            return "no score"
        return f"the score {self.score}, from {'the machine' if self.source == MACHINE else 'a person'}"


def with_earlier_rulings(db: Database, ledger: Ledger) -> Ledger:
    """For the scores of earlier versions. It must not be used to count students."""
    return replace(ledger, rulings=rulings.standing(db, ledger.project.id, with_earlier=True))


def scored_versions(db: Database, ledger: Ledger, entries: Sequence[Entry]) -> list[Version]:
    """A machine's score is held back while someone is due to read the essay, since that may be the lead."""
    if not entries:
        return []
    book, awaited = Scorebook.of_scores(db, with_earlier_rulings(db, ledger), entries), rounds.awaited(db, ledger)
    versions = []
    for entry, text in zip(entries, essays.own_texts(db, entries), strict=True):
        score = book.score(entry)
        if score.source == MACHINE and entry.rank in awaited:
            score = PENDING
        spelled = ledger.project.reported.describe(score.points) if score.points else score.code
        versions.append(Version(entry, text, spelled or "", score.source))
    return versions


def versions_of(db: Database, essay_id: int) -> list[Entry]:
    """Oldest first. Of earlier versions that were erased, nothing is left to show."""
    *earlier, current = resubmissions.versions(db, essay_id)
    return [*(entry for entry in earlier if not entry.erased), current]


def versions_sheet(db: Database, ledger: Ledger, name: str | None = None) -> Sheet:
    """Of one student, or of all who have several."""
    if name is None:
        students = sorted(set(resubmissions.current_ids(db, ledger.project.id).values()))
    else:
        students = [essays.named(db, ledger.project.id, name).id]
    entries, student_ids = [], []
    for essay_id in students:
        own = versions_of(db, essay_id)
        entries += own
        student_ids += [own[-1].name] * len(own)
    rows = []
    for student_id, version in zip(student_ids, scored_versions(db, ledger, entries), strict=True):
        status = "current" if version.entry.name == student_id else "superseded"
        rows.append([version.entry.name, student_id, status, version.score or None, version.source, version.text])
    return Sheet(["essay_id", "student_id", "status", "score", "source", "essay"], rows, ["score"])


@dataclass(frozen=True)
class Resubmission:
    """`name` is the student's, if the files have one. In a test, there is one of these for each `item` that changed."""

    id: str
    name: str
    earlier: Version
    new: Essay
    item: str = ""

    @property
    def student(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    def __str__(self) -> str:
        """Two versions often begin alike, so each is quoted from just before they part."""
        old, new = self.earlier.text.split(), self.new.text.split()
        alike = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
        start = max(alike - WORDS_BEFORE_A_CHANGE, 0)

        def quoted(words: list[str], is_unreadable: bool) -> str:
            if not words:
                return "a file that cannot be read" if is_unreadable else "blank"
            return f"{'…' if start else ''}{start_of(' '.join(words[start:]))} (words: {len(words):,})"

        about = ", ".join(start_of(part) for part in (self.student, self.item) if part)
        return (
            f"{about} handed in new work. The earlier has {self.earlier.score_in_words}.\n"
            f"  Earlier: {quoted(old, self.earlier.entry.unreadable)}\n"
            f"  New:     {quoted(new, self.new.is_unreadable)}"
        )


def choice_of(resubmitted: str | None, take: Sequence[str]) -> Choice:
    if resubmitted not in (None, REPLACE, KEEP):
        raise AnnotateError(f"{option('resubmitted')} is {REPLACE} or {KEEP}, and not {resubmitted!r}.", "resubmitted")
    if take and resubmitted == REPLACE:
        raise AnnotateError(
            f"Give either {option('take')} for some students, or {option('resubmitted')} {REPLACE} for all.", "take"
        )
    return [name.strip() for name in take] or resubmitted


def taken(choice: Choice, ids: Sequence[str]) -> set[str]:
    if isinstance(choice, list):
        return set(choice).intersection(ids)
    return set(ids) if choice == REPLACE else set()


def check(choice: Choice, changed: Sequence[Resubmission], preview: bool) -> None:
    """A mistyped id would silently leave that student's new work out."""
    ids = list(dict.fromkeys(each.id for each in changed))
    if isinstance(choice, list) and (unknown := sorted(set(choice).difference(ids))):
        raise AnnotateError(
            f"This file has no resubmission from {some(list(map(repr, unknown)))}. Nothing was added.", "take"
        )
    if ids and choice is None and not preview:
        raise AnnotateError(
            f"{question(ids)} See both versions with {option('preview')}. Nothing was added.", "resubmitted"
        )


def described(db: Database, project: Project, pairs: Sequence[tuple[Entry, Essay]]) -> list[Resubmission]:
    """Each pair is the essay that the project has, and the new one."""
    if not pairs:
        return []
    versions = scored_versions(db, Ledger.load(db, project), [old for old, _ in pairs])
    columns = essays.other_columns_of(db, [old.id for old, _ in pairs])
    item = project.item.name if project.item else ""
    return [
        Resubmission(new.id, name_in(new.other) or name_in(other), version, new, item)
        for (_, new), version, other in zip(pairs, versions, columns, strict=True)
    ]


def earlier(entries: Sequence[Entry], new: Sequence[Essay], are_files: bool = False) -> dict[str, Entry]:
    """By the new essays' ids. A project may know a student as `Participant 7300`, or by the whole name of a file.

    Where the ids are the names of files, `Ann v2` is the student of `Ann v1`.
    """
    known = {participant_number(bare_id(entry.name)): entry for entry in entries} | {
        entry.name: entry for entry in entries
    }
    known = {titles.student_in(entry.name): entry for entry in entries if are_files} | known
    own_ids = {essay.id for essay in new}
    found: dict[str, Entry] = {}
    for essay in new:
        paths = essay.other.get(FILES, "").splitlines()
        stems = [step for path in paths for step in (PurePosixPath(path).stem, *PurePosixPath(path).parent.parts)]
        aliases = [participant_number(essay.id), *(name for name in (*paths, *stems) if essay.id in name)]
        aliases += [titles.student_in(essay.id)] if are_files else []
        for name in (essay.id, *(alias for alias in aliases if alias not in own_ids)):
            if name in known:
                found.setdefault(essay.id, known[name])
    return found


def differs(db: Database, essay: Essay, old: Entry, old_identity: bytes) -> bool:
    """What was erased never comes back. Where the text cannot stand for the work, the files are compared."""
    if old.erased:
        return False
    if essay.is_unreadable != old.unreadable:
        return True
    if essay.is_unreadable:
        return [file.content for file in essay.originals] != [file.content for file in originals.of_essay(db, old.id)]
    return identity(essay.text) != old_identity


def is_empty_place(db: Database, old: Entry) -> bool:
    """A worksheet lists the students who have yet to hand in. Their first work is no resubmission."""
    return old.is_blank and rulings.latest(db, old.id) is None


def question(ids: Sequence[str]) -> str:
    return (
        f"The project has another essay with the id {some(list(map(repr, ids)), 10)}. If that is a resubmission, say "
        f"with {option('resubmitted')} whether to {REPLACE} the earlier essay or to {KEEP} it, or name some students "
        f"with {option('take')}."
    )


def of_erased(ids: Sequence[str]) -> list[str]:
    if not ids:
        return []
    return [
        f"The essay of {some(list(map(repr, ids)), 10)} was erased, so what this file has under that id is left out, "
        "and any earlier score stands. If it is new work, read it yourself and regrade the student."
    ]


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
