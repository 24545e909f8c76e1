"""Keep CSV cells from running as spreadsheet formulas, reversibly."""

import re

_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|\t)")
_NEGATIVE_NUMBER = re.compile(r"-[1-9]\d{0,5}(\.\d*[1-9])?|-0\.\d*[1-9]")


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
