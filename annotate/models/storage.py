"""A model as bytes: named arrays in an .npz file, with no pickle.

The names of the classes and of their fields are part of the workspace format.
"""

import io
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from annotate.errors import AnnotateError
from annotate.models import MODELS
from annotate.models.base import Model


def dump(model: Model) -> bytes:
    np.savez(buffer := io.BytesIO(), allow_pickle=False, kind=type(model).__name__, **dict(_flatten(model, "")))
    return buffer.getvalue()


def load(content: bytes) -> Model:
    classes = {kind.model.__name__: kind.model for kind in MODELS.values()}
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if (name := str(arrays["kind"])) not in classes:
            raise AnnotateError(f"This model ({name}) comes from a newer release. Upgrade Annotate to use it.")
        return _build(classes[name], arrays, "")


def _flatten(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), f"{path}.{field.name}")
    else:
        yield path, value


def _build(kind: Any, arrays: Any, path: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{field.name: _build(hints[field.name], arrays, f"{path}.{field.name}") for field in fields(kind)})
    array = arrays[path]
    return array.item() if array.ndim == 0 else array
