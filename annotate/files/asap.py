"""The ASAP-AES corpus: the publisher's one file for all prompts, or a folder with promptN.tsv for each."""

from collections.abc import Iterable
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.reading import read_table
from annotate.files.scored import Dataset, dataset
from annotate.files.source import Source
from annotate.rubric import Scale

SCALES = {1: "2-12", 2: "1-6", 3: "0-3", 4: "0-3", 5: "0-4", 6: "0-4", 7: "0-30", 8: "0-60"}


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
