"""Ordering one person's replies on one item in time."""

import re
import warnings
from collections.abc import Iterable
from functools import cache

import pandas as pd

from pll_core.errors import InputError
from pll_core.readers.reading import Reply

_DAY_OR_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_ZONES = {
    "PST": "-0800",
    "PDT": "-0700",
    "EST": "-0500",
    "EDT": "-0400",
    "CET": "+0100",
    "CEST": "+0200",
}


class Clock:
    """Reads times in the way that the files' unambiguous dates show."""

    def __init__(self, times: Iterable[str]) -> None:
        dates = [found for time in set(times) if (found := _DAY_OR_MONTH.match(time))]
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
        month_first = any(int(date[3]) > 12 for date in dates)
        self._readings = [True, False] if dates and day_first == month_first else [day_first]
        self._seconds = cache(_seconds)

    def latest(self, replies: list[Reply]) -> list[Reply]:
        """The replies that share the latest time. One without a time is older than any with."""
        if len({reply.time for reply in replies}) == 1:
            return replies
        outcomes = []
        for day_first in self._readings:
            seconds = [self._read(reply, day_first) for reply in replies]
            outcomes.append([r for r, s in zip(replies, seconds, strict=True) if s == max(seconds)])
        if outcomes[0] != outcomes[-1]:
            reply = outcomes[0][0]
            raise InputError(
                f'{reply.place}: "{reply.time}" could start with the day or the month, which '
                "decides which answer is the latest. Write dates as year-month-day."
            )
        return outcomes[0]

    def _read(self, reply: Reply, day_first: bool) -> float:
        try:
            return self._seconds(reply.time, day_first)
        except (ValueError, OverflowError):
            raise InputError(
                f'{reply.place}: "{reply.time}" is not a time. Write it like 2025-01-31 14:30, '
                "or ignore the column with --column time=."
            ) from None


def _seconds(time: str, day_first: bool) -> float:
    if not time:
        return float("-inf")
    if re.fullmatch(r"\d+([.,]\d+)?", time):
        return float(time.replace(",", "."))
    text = re.sub(r"\b[A-Z]{3,4}\b", lambda zone: _ZONES.get(zone[0], zone[0]), time)
    with warnings.catch_warnings(action="ignore"):
        dayfirst = day_first and _DAY_OR_MONTH.match(time) is not None
        return pd.to_datetime(text, utc=True, dayfirst=dayfirst).timestamp()
