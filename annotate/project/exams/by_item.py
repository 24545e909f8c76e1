"""A setting that a user gives once for all of a test's items, or for each."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from annotate.errors import AnnotateError
from annotate.files.answers import find_item, listing
from annotate.rubric import MAX_WEIGHT, meaning, plain
from annotate.store.projects import Project

Given = Sequence[str] | Mapping[str, str]
# By name, what each item was called in its own file. A long question is cut short in its name.
Headings = Mapping[str, Sequence[str | None]]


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


def named(wanted: str, items: Sequence[str] | Headings) -> str:
    if (found := by_heading(wanted.strip(), items if isinstance(items, Mapping) else dict.fromkeys(items, ()))) is None:
        raise AnnotateError(f"There is no item {wanted.strip()!r}; the items are {listing(list(items))}.")
    return found


def by_heading(heading: str, items: Headings) -> str | None:
    whole = [name for name, own in items.items() if plain(heading) in map(plain, filter(None, own))]
    return whole[0] if len(whole) == 1 else find_item(list(items), heading)


def in_full(items: Mapping[str, Project]) -> Headings:
    return {name: (item.headings.text if item.headings else None, item.rubric.task) for name, item in items.items()}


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
