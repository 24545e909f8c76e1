"""Rubrics as TOML."""

import tomllib
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from os import PathLike, fspath
from typing import Any

import tomli_w

from annotate.domain import KeyPoint, Rubric, Scale, Trait, meaning
from annotate.domain.rubric import USUAL_CODES, usual_total
from annotate.errors import AnnotateError, option
from annotate.files import key_points
from annotate.files.documents import read_document
from annotate.files.source import MAX_TEXT_BYTES, Source

File = str | PathLike[str]


def read_rubric(source: Source) -> Rubric:
    text = source.text(MAX_TEXT_BYTES)
    try:
        return rubric_from(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise source.error(f"this is not TOML: {error}") from None
    except AnnotateError as error:
        raise source.error(str(error).rstrip(".")) from None


def new_rubric(
    scale: str | None, rubric: File | None, task: File | None, source: File | None, earlier: Rubric | None = None
) -> Rubric:
    """An `earlier` model's rubric serves where none is given, or only its own scale."""
    if earlier and rubric is None and (scale is None or [Scale.parse(scale)] == [t.scale for t in earlier.traits]):
        return worded(earlier, None, task, source)
    if (scale is None) == (rubric is None):
        raise AnnotateError(f"Give either {option('scale')} or {option('rubric')}.", "scale")
    return worded(None if scale is None else Rubric.holistic(scale), rubric, task, source)


def worded(base: Rubric | None, rubric: File | None, task: File | None, source: File | None) -> Rubric:
    """`base`, with whatever these files give in its place."""
    result = read_rubric(Source(fspath(rubric or ""))) if rubric or base is None else base

    def text(file: File | None, name: str) -> str:
        return read_document(Source(fspath(file))).strip() if file else getattr(result, name) or getattr(base, name, "")

    return replace(result, task=text(task, "task"), source=text(source, "source"))


def rubric_toml(rubric: Rubric) -> str:
    document: dict[str, Any] = {"task": rubric.task, "source": rubric.source, "codes": rubric.codes}
    traits: list[dict[str, Any]] = [{"name": trait.name, "scale": trait.scale.labels} for trait in rubric.traits]
    for table, trait in zip(traits, rubric.traits, strict=True):
        if len(traits) > 1:
            document["total"], table["weight"] = rubric.total, trait.weight
        if trait.by_total:
            table["by_total"] = [trait.scale.labels[point] for point in trait.by_total]
        table["descriptors"] = dict(trait.descriptors)
        if trait.key_points:
            table["points"] = [{"text": p.text, "worth": p.worth, "feedback": p.feedback} for p in trait.key_points]
    if rubric.answer_key:
        document["answer_key"] = rubric.answer_key
    return tomli_w.dumps(document | {"traits": traits}, multiline_strings=True)


def rubric_from(document: dict[str, Any]) -> Rubric:
    fields = _fields(document, ("task", "source", "total", "codes", "answer_key", "traits"))
    tables, codes = fields.get("traits"), fields.get("codes", list(USUAL_CODES))
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise AnnotateError("a rubric needs at least one [[traits]] table")
    if not isinstance(codes, list) or not all(isinstance(code, str) for code in codes):
        raise AnnotateError('codes must be a list, such as ["blank", "off topic"]')
    if len(tables) > 1 and not all("name" in map(str.lower, table) for table in tables):
        raise AnnotateError("each of several traits needs a name")
    traits = tuple(map(_trait, tables))
    total = _text(fields, "total").lower() or usual_total(traits)
    key = fields.get("answer_key", [])
    answers = (" ".join(str(answer).split()) for answer in (key if isinstance(key, list) else str(key).splitlines()))
    task, source = _text(fields, "task"), _text(fields, "source")
    return Rubric(traits, task, source, total, tuple(map(str.strip, codes)), tuple(filter(None, answers)))


def _trait(table: dict[str, Any]) -> Trait:
    fields = _fields(table, ("name", "scale", "weight", "descriptors", "points", "by_total"))
    if not isinstance(weight := meaning(str(fields.get("weight", 1))), Decimal):
        raise AnnotateError("a weight must be a number")
    given = fields.get("scale", "")
    scale = Scale.of(map(str, given)) if isinstance(given, list) else Scale.parse(str(given))
    descriptors = fields.get("descriptors", {})
    if not isinstance(descriptors, dict):
        raise AnnotateError("descriptors must be a table, with a line for each score")
    described = {scale.labels[scale.point(label)]: _text(descriptors, label) for label in descriptors}
    points, by_total = fields.get("points", []), fields.get("by_total", [])
    if not (isinstance(points, list) and isinstance(by_total, list)):
        raise AnnotateError("each key point needs a [[traits.points]] table, and by_total must be a list of scores")
    rule = key_points.parse_by_total(list(map(str, by_total)), scale)
    return Trait(scale, _text(fields, "name") or "Overall", described, weight, tuple(map(_key_point, points)), rule)


def _key_point(given: object) -> KeyPoint:
    fields = _fields(given if isinstance(given, dict) else {"text": given}, ("text", "worth", "feedback"))
    worth = key_points.parse_worth(str(fields.get("worth", 1)))
    return KeyPoint(" ".join(_text(fields, "text").split()), worth, _text(fields, "feedback"))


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
