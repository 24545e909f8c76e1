"""A setting that a user gives once for all of a test's items, or for each."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from annotate.errors import AnnotateError
from annotate.files.answers import find_item, listing
from annotate.rubric import MAX_WEIGHT, meaning

Given = Sequence[str] | Mapping[str, str]


def by_item(what: str, given: Given, items: Sequence[str]) -> dict[str, str]:
    """`ITEM=VALUE` is for that item. One bare value is for all the others, and several are for each item in turn."""
    pairs = list(given.items()) if isinstance(given, Mapping) else [each.rpartition("=")[::2] for each in given]
    bare = [value for name, value in pairs if not name]
    if len(bare) not in (0, 1, len(items)):
        raise AnnotateError(
            f"There are {len(bare)} {what}s for {len(items)} items. Give one for all, or name the item of each, as in "
            f"{items[0]}={bare[0]}."
        )
    found = dict(zip(items, bare * len(items) if len(bare) == 1 else bare, strict=False))
    return found | {named(name, items): value.strip() for name, value in pairs if name}


def named(wanted: str, items: Sequence[str]) -> str:
    if (found := find_item(items, wanted.strip())) is None:
        raise AnnotateError(f"There is no item {wanted.strip()!r}; the items are {listing(items)}.")
    return found


def weights(given: Given, items: Sequence[str]) -> dict[str, Decimal]:
    found = {}
    for item, text in by_item("weight", given, items).items():
        weight = meaning(text)
        if not isinstance(weight, Decimal) or not 0 <= weight <= MAX_WEIGHT:
            raise AnnotateError(f"The weight of {item!r} must be a number from 0 to {MAX_WEIGHT:,}, and not {text!r}.")
        found[item] = weight
    return found


def check_any_counts(every: Mapping[str, Decimal]) -> None:
    if not any(every.values()):
        raise AnnotateError("A test needs an item with a weight above 0.")
