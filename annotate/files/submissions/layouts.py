"""Whose each file is, by the way that each system names them. No rule relies on a word that a system translates."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from annotate.errors import option

FILE, FOLDER = "file", "folder"
# What a file is: the student's own, a page that the system made of what they typed, their link, or its receipt.
OWN, TYPED, LINK, RECEIPT = "own", "typed", "link", "receipt"

# A name may end in a digit, and a quiz's download has nothing between name and id. So a download is read one way.
_CANVAS = [
    re.compile(
        r"(?:(?:LATE_)?anon_(?P<anonymous>[a-zA-Z0-9]{5})|(?P<name>[^\sA-Z]*?)(?:_LATE|_late)?"
        + before_id
        + r"(?P<id>\d+))_(?:(?P<kind>text|link)\.html|(?:question_\d+_)?(?P<attachment>\d{3,})_.+)"
    )
    for before_id in ("(?<!_question)(?:^|_)", r"_?(?<!\d)")
]
_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_")
_BLACKBOARD = re.compile(r".+_(?P<id>[^_]+)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>\.txt|_.+)")
_BRIGHTSPACE = re.compile(r"(?:^|/)(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<time>[^/]*?\d{4}[^/]*?)(?:/| - )")
_PARTICIPANT = r"(?:particip|teilnehm|deelnem|partecip|uczestni|deltag|deltak|osallistu|участни|参加者|参与者)\D*"


class Owner(NamedTuple):
    """Of one student's attempts, the later has the greater `attempt`."""

    id: str
    name: str = ""
    kind: str = OWN
    attempt: str = ""


class Layout(NamedTuple):
    """`owners` are by path. A file of the system's own has none. Without `has_names`, each file's name is its id."""

    about: str
    owners: dict[str, Owner]
    has_names: bool = True
    one_per: str | None = None


def participant_number(essay_id: str) -> str:
    """Moodle's worksheet has `Participant 7300` where its download has `7300`. Any other id stays as it is."""
    match = re.fullmatch(_PARTICIPANT + r"(\d+)", essay_id, re.IGNORECASE)
    return match[1] if match else essay_id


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


def _canvas(paths: Sequence[str]) -> dict[str, Owner]:
    """Other names look like its, such as essay_2026_0302_ann.txt. In its own, ids go with names, and uploads differ."""
    readings = (
        {path: match for path in paths if (match := form.fullmatch(PurePosixPath(path).name))} for form in _CANVAS
    )
    found = max(readings, key=len)
    owners = {
        path: Owner(match["anonymous"] or match["id"], match["name"] or "", _CANVAS_KINDS[match["kind"]])
        for path, match in found.items()
    }
    uploads = [match["attachment"] for match in found.values() if match["attachment"]]
    students = {(owner.id, owner.name) for owner in owners.values()}
    ids, names = {each for each, _ in students}, {name for _, name in students}
    has_one_name_for_all = len(names) == 1 and names != {""} and (len(ids) > 2 or len(owners) > 5)
    if len(ids) < len(students) or has_one_name_for_all or len(set(uploads)) < 0.8 * len(uploads):
        return {}
    return owners


def _moodle(paths: Sequence[str]) -> dict[str, Owner]:
    matches = {path: _MOODLE.search(path) for path in paths}
    owners = {path: Owner(match["id"], _typed(match["name"])) for path, match in matches.items() if match}
    names = {owner.name for owner in owners.values()}
    is_blind = len(names) == 1 and (len(set(owners.values())) > 2 or participant_number(f"{min(names)}1") == "1")
    return {path: owner._replace(name="") for path, owner in owners.items()} if is_blind else owners


def _blackboard(paths: Sequence[str]) -> dict[str, Owner]:
    matches = {path: _BLACKBOARD.fullmatch(PurePosixPath(path).name) for path in paths}
    found = {path: match for path, match in matches.items() if match}
    # A user's name may have underscores, as the assignment's title may. The title is what all names begin with.
    heads = {path: match.string[: match.end("id")].split("_") for path, match in found.items()}
    title = 0
    while (
        heads and all(len(head) > title + 1 for head in heads.values()) and len({h[title] for h in heads.values()}) == 1
    ):
        title += 1
    return {
        path: Owner("_".join(heads[path][title:]), "", RECEIPT if match["rest"] == ".txt" else OWN, match["time"])
        for path, match in found.items()
    }


def _brightspace(paths: Sequence[str]) -> dict[str, Owner]:
    matches = {path: _BRIGHTSPACE.search(path) for path in paths}
    return {
        path: Owner(match["id"], _typed(match["name"]), OWN, _brightspace_day(match["time"]))
        for path, match in matches.items()
        if match
    }


def _brightspace_day(time: str) -> str:
    """Each upload has its own time, so those of one day count as one attempt. In another language, all do."""
    with suppress(ValueError):
        return datetime.strptime(" ".join(time.split()[:3]), "%b %d, %Y").date().isoformat()
    return ""


_CANVAS_KINDS = {None: OWN, "text": TYPED, "link": LINK}
_SYSTEMS: dict[str, Callable[[Sequence[str]], dict[str, Owner]]] = {
    "This is a download from Moodle. The ids are its participant numbers.": _moodle,
    "This is a download from Blackboard. The ids are its user names.": _blackboard,
    "This is a download from Brightspace. The ids are its user numbers.": _brightspace,
    "This is a download from Canvas. The ids are those of its gradebook.": _canvas,
}


def _by_file(paths: Sequence[str]) -> Layout:
    """File names without their endings, or whole paths where two files share a name."""
    stems = [_typed(PurePosixPath(path).stem) for path in paths]
    ids = stems if len(set(stems)) == len(stems) else paths
    owners = {path: Owner(essay_id) for path, essay_id in zip(paths, ids, strict=True)}
    return Layout("Each file is taken as one student's, with its name as the id.", owners, False, FILE)


def _folders(paths: Sequence[str]) -> dict[str, Owner]:
    """By the first folder in which the paths differ. A file that lies beside those folders is a student's by itself."""
    parts = [PurePosixPath(path).parts for path in paths]
    depth = 0
    while all(len(each) > depth + 1 for each in parts) and len({each[depth] for each in parts}) == 1:
        depth += 1
    if depth and all(len(each) == depth + 1 for each in parts):
        depth -= 1
    names = [each[depth] if len(each) > depth + 1 else PurePosixPath(each[depth]).stem for each in parts]
    return {path: Owner(_typed(name), _typed(name)) for path, name in zip(paths, names, strict=True)}


def _are_students(owners: dict[str, Owner]) -> bool:
    """Students' folders are many and hold a file or two, often of one name. Classes' are few and hold many."""
    sizes = Counter(owner.id for owner in owners.values())
    folders_by_stem = defaultdict(set)
    for path, owner in owners.items():
        folders_by_stem[_typed(PurePosixPath(path).stem)].add(owner.id)
    if len(sizes) < 2 or sum(stem in folders for stem, folders in folders_by_stem.items()) > len(sizes) / 2:
        return False
    names_recur = any(len(folders) > 1 and not stem.isdecimal() for stem, folders in folders_by_stem.items())
    mostly_single = list(sizes.values()).count(1) > len(sizes) / 2
    return (names_recur and len(owners) <= 2.5 * len(sizes)) or (mostly_single and len(sizes) > 2)


def _typed(name: str) -> str:
    """A Mac stores é as two characters."""
    return unicodedata.normalize("NFC", name).strip() or name
