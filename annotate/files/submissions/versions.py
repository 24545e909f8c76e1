"""Which of one student's files make their essay. Two versions of one piece of work are never joined."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from pathlib import PurePosixPath

from annotate.domain import plain
from annotate.files.submissions import titles
from annotate.files.submissions.titles import Version
from annotate.files.table import Original
from annotate.files.times import Calendar
from annotate.lms.names import Owner

OTHER_VERSION, OTHER_FORMAT = "another version", "the same work in another file"
NOT_SURE = "there are several versions or pieces of work, and nothing says which counts"
# Shares of a text's runs of letters that another has too.
A_VERSION, THE_SAME = 0.5, 0.92
RUN = 12
# A later attempt with less of the text than this may be an addition.
FAR_SHORTER = 1 / 3
# More files than the first that are not named as parts, or than the second in all, are hardly one essay.
MOST_JOINED, MOST_FILES = 3, 60

_WORD_PROCESSORS = ("doc", "pages", "wps", "wpd", "tex", "gdoc")  # They cannot be read, so students add a PDF.


@dataclass(eq=False)
class Handed:
    """A file that has been read. It is `left_out` as one of these kinds, or else it is in the essay."""

    owner: Owner
    original: Original
    text: str = ""
    left_out: str = ""
    is_in_doubt: bool = field(default=False, init=False)

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.original.fault)

    def as_stored(self) -> Original:
        if self.left_out:
            name = PurePosixPath(self.original.path).name
            return Original(
                self.original.path, self.original.content, left_out={} if self.is_empty else {self.left_out: name}
            )
        return self.original._replace(fault=self.original.fault or NOT_SURE) if self.is_in_doubt else self.original

    @cached_property
    def title(self) -> str:
        return titles.without_names(self.owner.title, self.owner.name, self.owner.id)

    @cached_property
    def version(self) -> Version:
        return titles.version_in(self.title)

    @cached_property
    def is_supplement(self) -> bool:
        heading = self.text.strip().partition("\n")[0]
        return titles.is_supplement(self.version.work) or (len(heading) < 40 and titles.is_supplement(heading))

    @property
    def is_addition(self) -> bool:
        return self.is_supplement or titles.is_part(self.title)

    @cached_property
    def runs(self) -> set[str]:
        letters = re.sub(r"\W+", "", self.text).casefold()
        return {letters[at : at + RUN] for at in range(max(len(letters) - RUN + 1, 1))} - {""}

    def shares(self, other: "Handed") -> tuple[float, float]:
        """What the two texts have in common, as a share of the longer and of the shorter."""
        common, sizes = len(self.runs & other.runs), sorted([len(self.runs), len(other.runs)])
        return (common / sizes[1], common / sizes[0]) if common else (0, 0)

    def is_version_of(self, other: "Handed") -> bool:
        if self.is_supplement != other.is_supplement:
            return False
        own, theirs = (plain(titles.without_counter(file.version.work)[0]) for file in (self, other))
        is_nameless = any(file.version.is_marked and titles.is_generic(file.version.work) for file in (self, other))
        if titles.is_part(self.title) or titles.is_part(other.title):
            return own == theirs
        return own == theirs or is_nameless or self.shares(other)[1] >= A_VERSION

    def may_replace(self, other: "Handed") -> bool:
        """Whether its name hints that it is no further part of the other, as `essay OLD` does beside `essay`."""
        words, theirs = (set(re.findall(r"[^\W_]+", file.version.work.casefold())) for file in (self, other))
        is_hinted = self.version.is_marked or titles.hinted_role(self.title) or (theirs and theirs < words)
        return bool(is_hinted) and not (self.is_addition or other.is_addition)


def set_aside_others(students: Sequence[Sequence[Handed]]) -> None:
    """Comments, receipts and cover sheets, among each one's files. A student who has only such may have misnamed it."""
    for files in students:
        for file in files:
            file.left_out = titles.role_of(file.title, [other.title for other in files if other is not file])
    only_such = [files for files in students if all(file.left_out for file in files)]
    usual = {file.title for files in students if not all(file.left_out for file in files) for file in files}
    for file in (file for files in only_such for file in files if not (file.is_empty or file.title in usual)):
        file.left_out = ""
        if 2 * len(only_such) <= len(students):  # Or else a commentary is what was set.
            file.original = file.original._replace(fault="its name says that it is not the essay")


def joined(files: Sequence[Handed]) -> str:
    return files[0].text if len(files) == 1 else "\n\n".join(file.text.strip("\n") for file in files if file.text)


def choose(files: Sequence[Handed], calendar: Calendar, *, cumulative: bool, first: bool) -> list[Handed]:
    """Those of the essay, in order. The others are marked as left out, and any that is in doubt as that."""
    work = [file for file in files if not (file.left_out or file.is_empty)]
    if len(work) < 2:
        return work
    labels = _in_order({file.owner.attempt for file in work}, calendar) if len(work) <= MOST_FILES else None
    if labels is None:
        work[-1].is_in_doubt = True
        return work[-1:]
    kept: list[Handed] = []
    for label in labels if first else reversed(labels):
        attempt = _one_of_each([file for file in work if file.owner.attempt == label], calendar, first)
        kept += [file for file in attempt if _adds_to(kept, file, cumulative)]
    main = [file for file in kept if not file.is_addition]
    if len(main) > MOST_JOINED or any(file.may_replace(other) for file, other in permutations(main, 2)):
        kept = [max(main, key=lambda file: (not titles.hinted_role(file.title), len(file.text)))]
        kept[0].is_in_doubt = True
    for file in work:
        file.left_out = file.left_out or ("" if file in kept else OTHER_VERSION)
    return sorted(kept, key=lambda file: (file.is_supplement, work.index(file)))


def _in_order(labels: set[str], calendar: Calendar) -> list[str] | None:
    """What has no number is the first version."""
    marked = labels - {""}
    if all(re.fullmatch(r"\d{1,3}(\.\d+)?", label) for label in marked):
        return None if labels >= {"", "1"} else sorted(labels, key=lambda label: float(label or 1))
    ordered = list(marked) if len(labels) == 1 else calendar.in_order(marked)
    return None if ordered is None or "" in labels else ordered


def _adds_to(kept: Sequence[Handed], file: Handed, cumulative: bool) -> bool:
    """Whether a file of another attempt belongs beside those of the one that counts."""
    if any(file.is_version_of(other) for other in kept):
        return False
    main = [other for other in kept if not other.is_supplement]
    if not main or (cumulative and (file.is_addition or all(other.is_addition for other in main))):
        return True
    is_far_shorter = sum(len(other.text) for other in main) < FAR_SHORTER * len(file.text)
    if not file.is_addition and (cumulative or is_far_shorter) and not main[0].original.fault:
        main[0].is_in_doubt = True
    return False


def _one_of_each(files: Sequence[Handed], calendar: Calendar, first: bool) -> list[Handed]:
    works: list[list[Handed]] = []
    for file in files:
        same = next((work for work in works if any(map(file.is_version_of, work))), None)
        if same is None:
            works.append([file])
        else:
            same.append(file)
    return [_the_one(_without_twins(work), calendar, first) for work in works]


def _without_twins(files: Sequence[Handed]) -> list[Handed]:
    """Such as an essay and its PDF. A PDF's paragraphs have to be guessed, so the other is kept."""
    kept: list[Handed] = []
    for file in sorted(files, key=lambda file: (not file.text, file.original.path.lower().endswith(".pdf"))):
        if any(_is_twin(file, other) for other in kept):
            file.left_out = OTHER_FORMAT
        else:
            kept.append(file)
    return kept


def _is_twin(file: Handed, other: Handed) -> bool:
    if not file.text:
        return file.title == other.title and bool(other.text) and _suffix(file) in _WORD_PROCESSORS
    is_converted = _suffix(file) != _suffix(other) and file.version[1:] == other.version[1:]
    return file.shares(other)[0] >= (THE_SAME if is_converted else 1)


def _the_one(versions: Sequence[Handed], calendar: Calendar, first: bool) -> Handed:
    if len(versions) == 1:
        return versions[0]
    dates = calendar.in_order({file.version.date for file in versions} - {""})

    def place(file: Handed) -> tuple[float, ...]:
        _, counter, _ = titles.without_counter(file.version.work)
        # `Essay 1` and `Essay 2` may be two pieces of work.
        is_a_copy = all(file.shares(other)[1] >= A_VERSION for other in versions)
        date = dates.index(file.version.date) if dates and all(each.version.date for each in versions) else 0
        return date, file.version.stage, max(file.version.number, 1), counter if is_a_copy else 0

    ordered = sorted(versions, key=lambda file: (*place(file), file.owner.serial), reverse=not first)
    is_uploaded_again = ordered[0].title == ordered[1].title and ordered[0].owner.serial != ordered[1].owner.serial
    ordered[0].is_in_doubt = place(ordered[0]) == place(ordered[1]) and not is_uploaded_again
    return ordered[0]


def _suffix(file: Handed) -> str:
    return file.original.path.rpartition(".")[2].lower()
