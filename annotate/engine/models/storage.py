"""A model as bytes: named arrays in an .npz file, with no pickle.

The names of the classes and of their fields are part of the workspace format.
"""

import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib import format as npy

from annotate.engine.models import MODELS
from annotate.engine.models.base import Model
from annotate.engine.models.kernel import Bumps, Slope
from annotate.engine.models.signals import SIGNALS
from annotate.engine.models.signals.base import Signal
from annotate.engine.neural.packed import Detector
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.source import ZIP_DAMAGE

Arrays = dict[str, Any]
Stored = TypeVar("Stored")


def upgraded(arrays: Arrays) -> Arrays:
    """The arrays of any other class are returned as they are."""
    terms: Arrays
    match arrays["kind"]:
        case "GaussianProcess":
            terms = {".terms": 0}
        case "EncoderProcess":
            terms = _one_term(arrays, "Bumps") | {
                ".terms.0.signal:kind": "Encoding",
                ".terms.0.signal.encoder": arrays[".encoder"],
                ".terms.0.signal.probe": arrays[".probe"],
                ".terms.0.effect.centres": arrays[".encoded.centres"],
                ".terms.0.effect.heights": arrays[".encoded.heights"],
                ".terms.0.effect.width": arrays[".encoded.width"],
            }
        case "DetectorProcess":
            terms = _one_term(arrays, "Slope") | {
                ".terms.0.signal:apart": 0,
                ".terms.0.effect.weights": arrays[".slope"],
            }
        case "Screens":
            return _whole_tallies(arrays) | arrays | _without_padding(arrays)
        case _:
            return _never_sure(arrays) | arrays
    return arrays | terms | {"kind": "SignalProcess", ".second_opinions": 0}


def _never_sure(arrays: Arrays) -> Arrays:
    """In workspace format 10, a finder of key points has not learned when it may tell a student."""
    finders = (
        path.removesuffix(":kind") for path, kind in arrays.items() if path.endswith(":kind") and kind == "Finder"
    )
    return {f"{finder}.sure_from": np.zeros((2, 0)) for finder in finders}


def _whole_tallies(arrays: Arrays) -> Arrays:
    """Those of a saved model of format 1 or 2 have what only one essay used, too."""
    return {f"{path.removesuffix('.times')}.fewest": 1 for path in arrays if path.endswith(".times")}


def _without_padding(arrays: Arrays) -> Arrays:
    """The screens of a saved model of format 1 do not look for it."""
    screens = [path.removesuffix(".short_below") for path in arrays if path.endswith(".short_below")]
    return {f"{screen}.padding:none": True for screen in screens if f"{screen}.padding.limits" not in arrays}


def _one_term(arrays: Arrays, effect: str) -> Arrays:
    return {
        ".terms": 1,
        ".terms.0.effect:kind": effect,
        ".terms.0.scaler.mean": arrays[".scaler.mean"],
        ".terms.0.scaler.spread": arrays[".scaler.spread"],
    }


def dump(model: object, apart: Sequence[Signal] = ()) -> bytes:
    """Signals that are kept `apart`, being large and shared by many versions, are left out. `load` needs them back."""
    arrays = dict(_flatten(model, type(model), "", apart))
    np.savez(buffer := io.BytesIO(), allow_pickle=False, kind=type(model).__name__, **arrays)
    return buffer.getvalue()


def load(content: bytes, apart: Sequence[Signal] = ()) -> Model:
    arrays = upgraded(_arrays(content))
    return _build(_class_named(arrays["kind"]), arrays, "", apart)


def load_as(kind: type[Stored], content: bytes) -> Stored:
    """For any other dataclass of arrays that `dump` wrote."""
    return _build(kind, upgraded(_arrays(content)), "", ())


def load_detector(content: bytes) -> Detector:
    return load_as(Detector, content)


def read_detector(source: Source) -> Detector:
    source.check_size()
    try:
        with source.open() as file:
            return load_detector(file.read())
    except (*ZIP_DAMAGE, KeyError, TypeError):
        raise source.error("this is not a detector; make one with `annotate train-detector`") from None


def _arrays(content: bytes) -> Arrays:
    _check_sizes(content)
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return {path: array.item() if array.ndim == 0 else array for path, array in arrays.items()}


def _check_sizes(content: bytes) -> None:
    """Numpy sets aside as much memory as an array's header claims. We never compress, so ours fit in their file."""
    claimed = 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            if entry.compress_type != zipfile.ZIP_STORED:
                raise ValueError("An array is compressed.")
            with archive.open(entry) as member:
                is_first_version = npy.read_magic(member) == (1, 0)
                shape, _, kind = (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(member)
            claimed += abs(math.prod(shape)) * max(kind.itemsize, 1)
    if claimed > len(content):
        raise ValueError("The arrays are larger than their file.")


def _class_named(name: str) -> type:
    classes: list[type] = [*(cast(type, kind.model) for kind in MODELS.values()), *SIGNALS.values(), Slope, Bumps]
    for each in classes:
        if each.__name__ == name:
            return each
    raise AnnotateError(f"This model ({name}) comes from a newer release. Upgrade Annotate to use it.")


def _flatten(value: Any, declared: Any, path: str, apart: Sequence[Signal]) -> Iterator[tuple[str, Any]]:
    """A tuple is stored as its length and its items. A class is named only where its field could hold another."""
    if isinstance(value, tuple):
        yield path, len(value)
        for number, item in enumerate(value):
            yield from _flatten(item, get_args(declared)[0], f"{path}.{number}", apart)
    elif value is None:
        yield f"{path}:none", True
    elif isinstance(value, frozenset):
        yield path, np.array(sorted(value), str)
    elif not is_dataclass(value):
        yield path, value
    elif isinstance(value, Signal) and value in apart:
        yield f"{path}:apart", apart.index(value)
    else:
        if type(value) is not declared:
            yield f"{path}:kind", type(value).__name__
        for name, kind in _fields(type(value)).items():
            yield from _flatten(getattr(value, name), kind, f"{path}.{name}", apart)


def _build(kind: Any, arrays: Arrays, path: str, apart: Sequence[Signal]) -> Any:
    if f"{path}:apart" in arrays:
        return apart[arrays[f"{path}:apart"]]
    if f"{path}:none" in arrays:
        return None
    if get_origin(kind) is frozenset:
        return frozenset(arrays[path].tolist())
    if f"{path}:kind" in arrays:
        kind = _class_named(arrays[f"{path}:kind"])
    if get_origin(kind) is tuple:
        return tuple(_build(get_args(kind)[0], arrays, f"{path}.{number}", apart) for number in range(arrays[path]))
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _build(each, arrays, f"{path}.{name}", apart) for name, each in _fields(kind).items()})
    return arrays[path]


def _fields(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: _unless_none(hints[field.name]) for field in fields(kind)}


def _unless_none(hint: Any) -> Any:
    return get_args(hint)[0] if get_args(hint)[1:] == (NoneType,) else hint
