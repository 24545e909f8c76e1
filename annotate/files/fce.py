"""The CLC FCE corpus (Yannakoudakis, Briscoe & Medlock 2011), as XML or in the JSON of the BEA-2019 shared task."""

import csv
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from annotate.errors import AnnotateError
from annotate.files.source import Source
from annotate.marks import Marked, Span

SPLITS = ("train", "dev", "test")
TEST_EXAM = "*0100*2001*01"
DEV_SCRIPTS = 80

# Table 1 of Cummins & Rei: 1.1, 1.2 and 1.3 are 1, 4 and 8, and 2.1 to 5.3 are 9 to 20. A point is one less.
SCALE_SIZE = 20
POINTS = {"1.1": 0, "1.2": 3, "1.3": 7} | {
    f"{band}.{step}": 8 + 3 * (band - 2) + step - 1 for band in range(2, 6) for step in range(1, 4)
}


@dataclass(frozen=True)
class Answer:
    """A script is one candidate's two answers."""

    script: str
    split: str
    exam_score: str
    text: str
    errors: list[Span]


@dataclass(frozen=True)
class Corpus:
    """`scripts` names the script of each test essay. `notes` say what was dropped or interpreted."""

    train: list[Marked]
    dev: list[Marked]
    test: list[Marked]
    scripts: list[str]
    notes: list[str]


def read_fce(folder: Path) -> Corpus:
    """Takes the folder of either edition, or one above it. Where both are there, the XML is read."""
    notes: list[str] = []
    if files := sorted(folder.rglob("doc*.xml")):
        answers = _from_xml(folder, files, notes)
    elif files := sorted(file for file in folder.rglob("fce[.-]*.json") if file.stem[4:] in SPLITS):
        answers = [answer for file in files for answer in read_json(Source(str(file)), file.stem[4:])]
    else:
        raise AnnotateError(f"{folder}: there is no FCE here, neither doc*.xml files nor fce.train.json.")
    kept: dict[str, list[Answer]] = {split: [] for split in SPLITS}
    dropped: Counter[str] = Counter()
    for answer in sorted(answers, key=lambda answer: answer.script):
        if answer.split not in kept:
            dropped["in no split"] += 1
        elif answer.exam_score.removesuffix("T") not in POINTS:
            dropped[f"with the score {answer.exam_score!r}" if answer.exam_score else "with no score"] += 1
        elif not answer.text.strip():
            dropped["with no text"] += 1
        else:
            kept[answer.split].append(answer)
    if empty := [split for split in SPLITS if not kept[split]]:
        raise AnnotateError(f"{folder}: there are no scored {empty[0]} essays.")
    with_t = sum(answer.exam_score.endswith("T") for some in kept.values() for answer in some)
    notes += [
        "Essays: " + ", ".join(f"{len(kept[split]):,} {split}" for split in SPLITS) + ".",
        "Dropped: " + (", ".join(f"{count} {cause}" for cause, count in dropped.most_common()) or "none") + ".",
        f"Scores that end in T, read without it: {with_t}.",
    ]
    train, dev, test = (
        [Marked(each.text, each.errors, POINTS[each.exam_score.removesuffix("T")]) for each in kept[split]]
        for split in SPLITS
    )
    return Corpus(train, dev, test, [answer.script for answer in kept["test"]], notes)


def read_json(source: Source, split: str = "train") -> Iterator[Answer]:
    """One object a line, with `text`, and `edits` that give each annotator's character offsets. The first counts."""
    for number, line in enumerate(source.text().split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            text, edits = "" + record["text"], record["edits"][0][1] if record["edits"] else []
            errors = [(int(edit[0]), int(edit[1])) for edit in edits]
            within = all(0 <= start <= end <= len(text) for start, end in errors)
        except (ValueError, LookupError, TypeError):
            raise source.error("each line must be a JSON object with text and edits", f"row {number}") from None
        if not within:
            raise source.error("an edit lies outside the text", f"row {number}")
        yield Answer(str(record.get("id", number)), split, str(record.get("answer-s") or "").strip(), text, errors)


def _from_xml(folder: Path, files: list[Path], notes: list[str]) -> list[Answer]:
    heads = {}
    for file in files:
        try:
            heads[file] = ElementTree.parse(file).find("head")
        except ElementTree.ParseError as error:
            raise AnnotateError(f"{file}: this is not XML ({error}).") from None
    scripts = {head.get("sortkey", file.stem): head for file, head in heads.items() if head is not None}
    splits = _splits(folder, list(scripts), notes)
    return [
        Answer(script, splits.get(script, ""), (answer.findtext("exam_score") or "").strip(), *original_text(coded))
        for script, head in scripts.items()
        for answer in head.iterfind("text/*")
        if (coded := answer.find("coded_answer")) is not None
    ]


def _splits(folder: Path, scripts: list[str], notes: list[str]) -> dict[str, str]:
    """The XML names no dev set. A split.tsv of `sortkey` and `split` gives one, and otherwise we draw our own."""
    for table in (folder / "split.tsv", folder.resolve().parent / "split.tsv"):
        if table.is_file():
            rows = csv.DictReader(Source(str(table)).text().splitlines(), delimiter="\t")
            return {row.get("sortkey", ""): row.get("split", "") for row in rows}
    notes.append(f"There is no split.tsv, so the dev set is {DEV_SCRIPTS} scripts drawn from the exams of 2000.")
    earlier = sorted(
        (each for each in scripts if "*2000*" in each), key=lambda each: hashlib.sha256(each.encode()).digest()
    )
    dev = min(DEV_SCRIPTS, max(len(earlier) // 10, 1))
    test = {script: "test" for script in scripts if script.endswith(TEST_EXAM)}
    return dict.fromkeys(earlier[:dev], "dev") | dict.fromkeys(earlier[dev:], "train") | test


def original_text(coded: ElementTree.Element) -> tuple[str, list[Span]]:
    """What the candidate wrote. <NS> is an error, <i> in it the original, and <c> the correction; they nest."""
    text = ""
    errors: list[Span] = []

    def walk(element: ElementTree.Element) -> None:
        nonlocal text
        start = len(text)
        if element.tag != "c":
            text += element.text or ""
            for child in element:
                walk(child)
                text += child.tail or ""
        if element.tag == "NS":
            errors.append((start, len(text)))

    for paragraph in coded:
        text += "\n\n" if text else ""
        walk(paragraph)
    return text, sorted(errors)
