"""A model as a file of its own: a zip of JSON and arrays, with no pickle.

Since format 3, what goes into one has been through `engine/sharing.py`, and holds nothing that only one student wrote.
Since format 4, a model can find key points.
This is a stored format. It takes in the fields of `About`, and those of the classes in `screening/`.
"""

import hashlib
import io
import json
import tomllib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from annotate import __version__
from annotate.arrays import Ints
from annotate.domain import Rubric, plain, resolution
from annotate.engine.models import storage
from annotate.engine.models.base import Model
from annotate.engine.sampling import identity
from annotate.engine.screening.screen import Screens
from annotate.errors import AnnotateError, option
from annotate.files import Source
from annotate.files.reading import FrameSource
from annotate.files.rubrics import rubric_from
from annotate.files.source import MAX_UNPACKED_BYTES, ZIP_DAMAGE
from annotate.services.training import predictions
from annotate.services.training.predictions import Stored
from annotate.services.training.shifts import Profile

FORMAT, SUFFIX, MANIFEST = 4, ".model", "annotate-model.json"
# Ours unpack to about five times their size. A small file that unpacks to far more would only use up the memory.
SMALL_BYTES, MOST_PACKING = 50_000_000, 50
_NOT_A_MODEL = "this is not a saved model, or it is damaged. Make one with `annotate save-model`, or copy it again"


@dataclass(frozen=True)
class About:
    """`rubric` is TOML. `qwk` is the machine's in its own project, on the weakest trait, and `signals` are columns."""

    name: str
    rubric: str
    resolution: str
    recipe: str
    training_size: int
    qwk: float | None
    profile: Profile
    id_column: str | None = None
    text_column: str | None = None
    task_column: str | None = None
    signals: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    key_point_ids: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Fingerprints:
    """Only in formats 1 and 2: the sketches of the project's essays end to end, so that copies of them are found.

    `owners` has the `owner_key` of each essay that has a sketch, and `owned` the sketch's place.
    """

    hashes: Ints
    sizes: Ints
    owners: Ints
    owned: Ints

    @classmethod
    def none(cls) -> "Fingerprints":
        return cls(np.zeros(0, np.uint32), np.zeros(0, int), np.zeros(0, int), np.zeros(0, int))

    @property
    def sketches(self) -> list[Ints]:
        return np.split(self.hashes, self.sizes.cumsum())[:-1]


def owner_key(essay_id: str, text: str) -> int:
    """Only someone who has both the id and the whole essay can work this out."""
    return int.from_bytes(hashlib.blake2b(identity(text) + essay_id.encode(), digest_size=8).digest(), signed=True)


@dataclass(frozen=True)
class Saved:
    about: About
    arrays: Stored
    screens: Screens
    fingerprints: Fingerprints = field(default_factory=Fingerprints.none)

    @cached_property
    def rubric(self) -> Rubric:
        ids = iter(self.about.key_point_ids)
        rubric = rubric_from(tomllib.loads(self.about.rubric))
        return rubric.with_key_points(lambda trait: (replace(point, ids=next(ids, ())) for point in trait.key_points))

    @property
    def reported(self) -> Rubric:
        return resolution.reported(self.rubric, self.about.resolution)

    @property
    def models(self) -> list[Model]:
        return predictions.load(self.arrays)

    def __str__(self) -> str:
        about = self.about
        agreed = "" if about.qwk is None else f", and agreed with its own scorers at QWK {about.qwk:.2f}"
        return f"The model of {about.name!r} learned from {about.training_size:,} scores{agreed}."


_ABOUT = TypeAdapter(About)


def dump(several: Sequence[Saved]) -> bytes:
    """One for a project, or one for each item of a test. The same models always give the same bytes."""
    abouts = [_ABOUT.dump_python(each.about, mode="json") for each in several]
    members = {MANIFEST: json.dumps({"format": FORMAT, "release": __version__, "models": abouts}, indent=2).encode()}
    for place, each in enumerate(several):
        traits, detector = each.arrays
        members |= {f"{place}/trait-{trait}.npz": arrays for trait, arrays in enumerate(traits)}
        members |= {f"{place}/detector.npz": detector} if detector else {}
        members[f"{place}/screens.npz"] = storage.dump(each.screens)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def looks_like_one(source: Source) -> bool:
    """By its name, or by its first member, which a file that was cut short still shows."""
    if isinstance(source, FrameSource) or source.is_folder:
        return False
    with source.open() as file:
        return source.suffix == SUFFIX or MANIFEST.encode() in file.read(100)


def check_destination(path: Path) -> None:
    """A slip in the order of arguments must not put a model in place of the essays."""
    if path.is_file() and path.stat().st_size and not looks_like_one(Source(str(path))):
        raise AnnotateError(f"{path} is there already, and is no saved model. Give another name, such as essays.model.")


def read(source: Source) -> list[Saved]:
    source.check_size()
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            packed = sum(entry.compress_size for entry in archive.infolist())
            source.check_unpacked_size(archive, min(MAX_UNPACKED_BYTES, SMALL_BYTES + MOST_PACKING * packed))
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise source.error(
                    f"it was saved by a newer release of Annotate (format {manifest['format']}; this release reads up "
                    f"to {FORMAT}). Upgrade Annotate to use it"
                )
            found = [_one(archive, place, about) for place, about in enumerate(manifest["models"])]
    except (*ZIP_DAMAGE, KeyError, TypeError):
        raise source.error(_NOT_A_MODEL) from None
    if not found:
        raise source.error(_NOT_A_MODEL)
    return found


def choose(several: Sequence[Saved], name: str | None, file: str, field: str = "project") -> Saved:
    """A test's file has a model for each item. `field` is the one that gave the `name`."""
    found = [each for each in several if name is None or plain(each.about.name) == plain(name)]
    if len(found) != 1:
        names = ", ".join(repr(each.about.name) for each in several)
        cause = "has several models" if name is None else f"has no model for {name!r}"
        raise AnnotateError(f"{file} {cause}; choose with {option(field)} from {names}.", field)
    return found[0]


def _one(archive: zipfile.ZipFile, place: int, fields: object) -> Saved:
    about = _ABOUT.validate_python(fields)
    count, detector = len(rubric_from(tomllib.loads(about.rubric)).traits), f"{place}/detector.npz"
    traits = tuple(archive.read(f"{place}/trait-{trait}.npz") for trait in range(count))
    arrays = traits, archive.read(detector) if detector in archive.namelist() else None
    predictions.load(arrays)  # So that a fault shows now, and not halfway through an output.
    screens = storage.load_as(Screens, archive.read(f"{place}/screens.npz"))
    if f"{place}/fingerprints.npz" not in archive.namelist():
        return Saved(about, arrays, screens)
    return Saved(about, arrays, screens, storage.load_as(Fingerprints, archive.read(f"{place}/fingerprints.npz")))
