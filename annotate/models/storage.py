"""A model as bytes: named arrays in an .npz file, with no pickle.

The names of the classes and of their fields are part of the workspace format.
"""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from annotate.errors import AnnotateError
from annotate.files.source import Source
from annotate.models import MODELS
from annotate.models.base import Model
from annotate.models.gp_detector import DetectorProcess
from annotate.neural.packed import Detector


def dump(model: Model | Detector) -> bytes:
    """A model's detector is left out: it is large, and many versions share it."""
    arrays = {path: value for path, value in _flatten(model, "") if not path.startswith(".detector.")}
    np.savez(buffer := io.BytesIO(), allow_pickle=False, kind=type(model).__name__, **arrays)
    return buffer.getvalue()


def load(content: bytes, detector: Detector | None = None) -> Model:
    kinds: list[type[Model]] = [DetectorProcess, *(each.model for each in MODELS.values())]
    classes = {kind.__name__: kind for kind in kinds}
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if (name := str(arrays["kind"])) not in classes:
            raise AnnotateError(f"This model ({name}) comes from a newer release. Upgrade Annotate to use it.")
        return _build(classes[name], arrays, "", detector)


def load_detector(content: bytes) -> Detector:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return _build(Detector, arrays, "", None)


def read_detector(source: Source) -> Detector:
    source.check_size()
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            source.check_unpacked_size(archive)
            file.seek(0)
            return load_detector(file.read())
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
        raise source.error("this is not a detector; make one with `annotate train-detector`") from None


def _flatten(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{path}.{field.name}")
    else:
        yield path, value


def _build(kind: Any, arrays: Any, path: str, detector: Detector | None) -> Any:
    if path == ".detector":
        return detector
    if isinstance(kind, type) and is_dataclass(kind):
        hints, names = get_type_hints(kind), [field.name for field in fields(kind)]
        return kind(**{name: _build(hints[name], arrays, f"{path}.{name}", detector) for name in names})
    array = arrays[path]
    return array.item() if array.ndim == 0 else array
