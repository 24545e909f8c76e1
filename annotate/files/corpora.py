"""Essays whose scores or errors are known: a user's own table, and the public corpora as published."""

import csv
import hashlib
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import Marked, Rubric, Scale, Span, Trait, meaning, spelled
from annotate.domain.rubric import MAX_POINTS
from annotate.errors import AnnotateError, option
from annotate.files.columns import Columns, find_columns
from annotate.files.essays import Essay, is_blank, stream_essays
from annotate.files.numbers import read_column
from annotate.files.reading import JSON, read_table
from annotate.files.scores import parse_point
from annotate.files.source import Source
from annotate.files.table import Table

SPLITS = ("train", "dev", "test")
TEST_EXAM = "*0100*2001*01"
DEV_SCRIPTS = 80

# Table 1 of Cummins & Rei: 1.1, 1.2 and 1.3 are 1, 4 and 8, and 2.1 to 5.3 are 9 to 20. A point is one less.
SCALE_SIZE = 20
POINTS = {"1.1": 0, "1.2": 3, "1.3": 7} | {
    f"{band}.{step}": 8 + 3 * (band - 2) + step - 1 for band in range(2, 6) for step in range(1, 4)
}
SCALES = {1: "2-12", 2: "1-6", 3: "0-3", 4: "0-3", 5: "0-4", 6: "0-4", 7: "0-30", 8: "0-60"}
_MARK = re.compile(r"\[\[((?:(?!\[\[).)*?)\]\]", re.DOTALL)


@dataclass(frozen=True)
class Dataset:
    """`dropped` counts rows that had no essay or no score. `digest` stands for all that a result rests on.

    `numbers` has any outside signals by their columns, and `students` any ids that tie the items of a test together.
    """

    name: str
    texts: Sequence[str]
    points: Sequence[int]
    scale: Scale
    dropped: int
    digest: str
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    students: Sequence[str] = ()

    @classmethod
    def of(cls, name: str, texts: Sequence[str], points: Sequence[int], scale: Scale, dropped: int = 0) -> "Dataset":
        content = repr((list(texts), list(map(int, points)), len(scale)))
        return cls(name, texts, points, scale, dropped, hashlib.sha256(content.encode()).hexdigest())

    def with_columns(self, numbers: Mapping[str, Sequence[float]], students: Sequence[str] = ()) -> "Dataset":
        if not (numbers or students):
            return self
        digest = hashlib.sha256(repr((self.digest, dict(numbers), list(students))).encode()).hexdigest()
        return replace(
            self,
            digest=digest,
            numbers={name: np.array(own, float) for name, own in numbers.items()},
            students=students,
        )

    def numbers_of(self, rows: Ints) -> dict[str, Floats]:
        return {name: own[rows] for name, own in self.numbers.items()}

    def __str__(self) -> str:
        seen, copies = sorted(set(self.points)), len(self.texts) - len(set(self.texts))
        notes = [f"{self.name}: {len(self.texts):,} essays on the scale {self.scale}."]
        if self.dropped:
            notes.append(f"Rows left out for lack of an essay or a score: {self.dropped:,}.")
        if copies:
            notes.append(f"Repeats of an earlier text, which count once: {copies:,}.")
        if len(self.scale) > 10 and len(seen) < len(self.scale) / 3:
            notes.append(f"Warning: only {len(seen)} of these scores occur. Is one a code for a missing score?")
        return " ".join(notes)


def read_datasets(
    table: Table,
    text: int,
    score: int,
    scale: Scale | None = None,
    split_by: int | None = None,
    signals: Sequence[int] = (),
    student: int | None = None,
) -> list[Dataset]:
    """One dataset, or one for each value of the column `split_by`."""
    if text == score or split_by in (text, score):
        raise table.source.error("the essay, the score and the dataset must be different columns")
    if {text, score} & {*signals, student}:
        raise table.source.error(
            "a signal, or the students' ids, cannot be the column of the essays or of their scores"
        )
    groups: dict[str, list[tuple[str, Essay]]] = defaultdict(list)

    def cell(essay: Essay, at: int) -> str:
        return essay.other.get(table.columns[at], "").strip()

    for number, essay in stream_essays(table, Columns(None, text)):
        name = Path(table.source.name).stem.strip() if split_by is None else cell(essay, split_by)
        groups[name].append((f"{table.source.name}, row {number}", essay))
    if not groups:
        raise table.source.error("there are no essays")
    datasets = []
    for name, rows in groups.items():
        scored = dataset(name, [(where, essay.text, cell(essay, score)) for where, essay in rows], scale)
        kept = [essay for _, essay in rows if cell(essay, score) and not is_blank(essay.text)]
        rubric = Rubric((Trait(scored.scale),))
        columns = [read_column(table.columns[at], [cell(essay, at) for essay in kept], rubric) for at in signals]
        students = [] if student is None else [cell(essay, student) for essay in kept]
        datasets.append(scored.with_columns({column.name: column.values.tolist() for column in columns}, students))
    return datasets


def dataset(name: str, rows: Sequence[tuple[str, str, str]], scale: Scale | None) -> Dataset:
    """Each row is its place in the file, the essay and the score."""
    kept = [(where, text, score) for where, text, score in rows if score.strip() and not is_blank(text)]
    scale = scale or _infer_scale(name, ((where, score) for where, _, score in kept))
    points = [parse_point(score, scale, where) or 0 for where, _, score in kept]
    return Dataset.of(name, [text for _, text, _ in kept], points, scale, len(rows) - len(kept))


def _infer_scale(name: str, scores: Iterable[tuple[str, str]]) -> Scale:
    """From the lowest score to the highest, in the largest even steps that reach them all, and at most 1."""
    seen = set()
    for where, score in scores:
        if not isinstance(value := meaning(score), Decimal):
            cause = f"the score {score[:40]!r} is not a number, so name the scale ({option('scale')})"
            raise AnnotateError(f"{where}: {cause}.", "scale")
        seen.add(value)
    if len(seen) < 2:
        raise AnnotateError(f"{name}: a simulation needs essays with at least two different scores.")
    low = min(seen)
    step = Decimal(math.gcd(10**6, *(int((value - low) * 10**6) for value in seen))) / 10**6
    steps = int((max(seen) - low) / step)
    if steps >= MAX_POINTS:
        raise AnnotateError(f"{name}: scores from {low} to {max(seen)} in steps of {step} are too fine for a scale.")
    return Scale.of(spelled(low + step * index) for index in range(steps + 1))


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


def read_asap(path: Path, prompts: Iterable[int]) -> list[Dataset]:
    files = {prompt: _file_for(path, prompt) for prompt in prompts}
    rows: dict[str, list[tuple[str, str, str]]] = {}
    for file in dict.fromkeys(files.values()):
        # The publisher's TSV is Windows-1252 with a few bytes that are in no encoding.
        table = read_table(Source(str(file), stray_bytes=True), ["essay_set"])
        prompt, essay, score = map(table.column, ("essay_set", "essay", "domain1_score"))
        for number, cells in table.rows():
            rows.setdefault(cells[prompt].strip(), []).append((f"{file}, row {number}", cells[essay], cells[score]))
    if missing := [prompt for prompt in files if str(prompt) not in rows]:
        raise AnnotateError(f"{path}: there are no essays with essay_set {missing[0]}.")
    return [dataset(str(prompt), rows[str(prompt)], Scale.parse(SCALES[prompt])) for prompt in files]


def _file_for(path: Path, prompt: int) -> Path:
    if not path.is_dir():
        return path
    names = (f"prompt{prompt}.tsv", "training_set_rel3.tsv", "training_set_rel3.xlsx")
    for name in names:
        if (path / name).is_file():
            return path / name
    raise AnnotateError(f"{path}: the folder has none of {', '.join(names)}.")


def read_marked(source: Source, text_column: str | None = None) -> tuple[list[Marked], str]:
    """From FCE's folder, BEA-2019's JSON, or a table with errors in [[double brackets]]. Also says what was found.

    An essay of a table that has no brackets was perhaps never marked up, so it is left out.
    """
    if source.data is None and Path(source.name).is_dir() and not text_column:
        essays = [Marked(each.text, each.errors) for each in read_fce(Path(source.name)).train]
    elif source.suffix in JSON and re.search(r'"edits"\s*:', source.text()):
        essays = [Marked(each.text, each.errors) for each in read_json(source)]
    else:
        table = read_table(source, [text_column])
        if table.named(["markedby"]):
            raise source.error(
                "this is a feedback export, which has the holdout and the detector's own guesses; "
                "export the scorers' marks instead"
            )
        rows = stream_essays(table, Columns(None, find_columns(table, None, text_column).text))
        essays = [_from_brackets(source, number, essay.text) for number, essay in rows]
    kept = [essay for essay in essays if essay.errors is not None and not is_blank(essay.text)]
    found = f"Marked essays: {len(kept):,}. Errors in them: {sum(len(essay.errors or ()) for essay in kept):,}."
    if len(kept) < len(essays):
        found += f" Left out, as blank or with no [[mark]]: {len(essays) - len(kept):,}."
    return kept, found


def _from_brackets(source: Source, row: int, marked: str) -> Marked:
    text = ""
    errors: list[Span] = []
    for place, piece in enumerate(_MARK.split(marked)):
        if place % 2:
            errors.append((len(text), len(text) + len(piece)))
        elif "[[" in piece:
            raise source.error("a mark must open with [[ and close with ]], with no other inside it", f"row {row}")
        text += piece
    return Marked(text, errors or None)
