"""Which of some dates is the later, in any language."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property

_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d")
LONGEST = 100


class Calendar:
    """`sample` has dates from one place. One such as 13/2 among them shows that the day comes first."""

    def __init__(self, sample: Iterable[str]) -> None:
        self._sample = sample

    def in_order(self, dates: Collection[str]) -> list[str] | None:
        """None if one cannot be read, or if 2/3 as March or as February would change the order."""
        orders = []
        for convention in self._conventions:
            moments = {date: moment for date in dates if (moment := _moment(date, convention))}
            if len(moments) < len(set(dates)):
                return None
            orders.append(sorted(moments, key=moments.__getitem__))
        return orders[0] if orders[0] == orders[-1] else None

    @cached_property
    def _conventions(self) -> list[str]:
        starts = [start for date in self._sample if (start := _DAY_AND_MONTH.match(date))]
        if any(int(start[1]) > 12 for start in starts):
            return ["DMY"]
        return ["MDY"] if not starts or any(int(start[2]) > 12 for start in starts) else ["MDY", "DMY"]


def _moment(date: str, convention: str) -> datetime | None:
    import dateparser

    settings = {"TIMEZONE": "UTC", "RETURN_AS_TIMEZONE_AWARE": False, "REQUIRE_PARTS": ["day", "month"]}
    if _DAY_AND_MONTH.match(date):
        settings["DATE_ORDER"] = convention
    return dateparser.parse(date[:LONGEST], settings=settings)
