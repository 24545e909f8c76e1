"""Rubrics as TOML."""

import tomllib
from collections.abc import Collection
from typing import Any

from annotate.errors import AnnotateError
from annotate.files.source import Source
from annotate.rubric import Rubric, Scale, Trait


def read_rubric(source: Source) -> Rubric:
    text = source.text()
    try:
        return _rubric(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise source.error(f"this is not TOML: {error}") from None
    except AnnotateError as error:
        raise source.error(str(error).rstrip(".")) from None


def _rubric(document: dict[str, Any]) -> Rubric:
    fields = _fields(document, ("task", "source", "traits"))
    traits = fields.get("traits")
    if not isinstance(traits, list) or len(traits) != 1 or not isinstance(traits[0], dict):
        raise AnnotateError("a rubric needs exactly one [[traits]] table")
    return Rubric(_trait(traits[0]), _text(fields, "task"), _text(fields, "source"))


def _trait(table: dict[str, Any]) -> Trait:
    fields = _fields(table, ("name", "scale", "descriptors"))
    given = fields.get("scale", "")
    scale = Scale.of(map(str, given)) if isinstance(given, list) else Scale.parse(str(given))
    descriptors = fields.get("descriptors", {})
    if not isinstance(descriptors, dict):
        raise AnnotateError("descriptors must be a table, with a line for each score")
    described = {scale.labels[scale.point(label)]: _text(descriptors, label) for label in descriptors}
    return Trait(scale, _text(fields, "name") or "Overall", described)


def _fields(table: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in table.items()}
    if unknown := [key for key in fields if key not in known]:
        raise AnnotateError(f"{unknown[0]!r} is not a key of a rubric here; the keys are {', '.join(known)}")
    return fields


def _text(table: dict[str, Any], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise AnnotateError(f'{key!r} must be text in quotes; a score with a point needs them too, as in "1.5"')
    return value.strip()
