"""Reading the times of answers, to find each annotator's latest answer on an item."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pll_core.readers.records.raw_answers import RawAnswers
from pll_core.readers.tables.categorical import Categorical
from pll_core.readers.tables.text_columns import as_text, cleaned
from pll_core.runtime.array_types import Indices, Mask, Matrix, Vector
from pll_core.runtime.errors import InputError

_DAY_OR_MONTH = r"^(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b"
_DAY_FIRST = r"^(1[3-9]|[2-9]\d)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b"
_MONTH_FIRST = r"^(\d\d?)[/.-](1[3-9]|[2-9]\d)[/.-](\d{4}|\d\d)\b"
_DOTTED = r"^\d\d?\.\d\d?\.\d\d"
_ZONES = {
    r"\bPST\b": "-0800",
    r"\bPDT\b": "-0700",
    r"\bEST\b": "-0500",
    r"\bEDT\b": "-0400",
    r"\bCET\b": "+0100",
    r"\bCEST\b": "+0200",
    r"\bUTC$": "+0000",
}


def latest(raw: RawAnswers, rows: Indices, times: Categorical[str], group: Indices) -> Mask:
    """Mark the rows that have the latest time in their group. A row without a time is the oldest.

    `times` and the ascending `group` have an entry per row. A time that is unreadable or
    ambiguous is refused only where the choice depends on it.
    """
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    times_differ = np.logical_or.reduceat(times.codes != times.codes[starts][group], starts)[group]
    newest = np.ones(len(rows), dtype=bool)
    if not times_differ.any():
        return newest
    rows, times, group = rows[times_differ], times.take(times_differ), group[times_differ]
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    seconds = _seconds_per_order(pa.array(times.values, pa.large_string()), raw.time)
    seconds = np.where(times.where(), seconds[:, times.codes], -np.inf)
    top = np.maximum.reduceat(seconds, starts, axis=1).repeat(np.diff(starts, append=len(rows)), 1)
    outcomes = seconds == top
    unread, unclear = np.isnan(seconds).any(axis=0), outcomes[0] != outcomes[-1]
    if (faulty := unread | unclear).any():
        in_group = group == group[faulty.argmax()]
        if (in_group & unread).any():
            at = np.nonzero(np.isnan(seconds) & in_group)[1][0]
            cause = (
                "is not a time. Write it like 2025-01-31 14:30, "
                "or ignore the column with --column time=."
            )
        else:
            at = (in_group & outcomes[0]).argmax()
            cause = (
                "could start with the day or the month, which decides which answer is the latest. "
                "Write dates as year-month-day."
            )
        place = f"{raw.origin[rows[at]]} {raw.place[rows[at]]}"
        raise InputError(f'{place}: "{times[at]}" {cause}')
    newest[times_differ] = outcomes[0]
    return newest


def unambiguous_seconds(text: Any) -> Vector:
    """Seconds since 1970 for each cell of an Arrow column of times. A plain number stays as it is.

    NaN where a cell is empty or unreadable, or depends on an order of day and month that the
    column does not show. A time without a zone is taken as UTC.
    """
    column = pa.chunked_array([text]) if isinstance(text, pa.Array) else text
    times = pc.dictionary_encode(cleaned(as_text(column))).combine_chunks()
    seconds = _seconds_per_order(times.dictionary, column)
    return np.where(seconds[0] == seconds[-1], seconds[0], np.nan)[times.indices.to_numpy()]


def _seconds_per_order(times: Any, column: Any) -> Matrix:
    """Orders x times: seconds under each order of day and month that the whole `column` allows."""
    if not _any_match(times, _DAY_OR_MONTH):
        return _seconds(times, day_first=False)[None]
    column = cleaned(as_text(column))
    day_first = _any_match(column, f"{_DAY_FIRST}|{_DOTTED}")
    month_first = _any_match(column, _MONTH_FIRST)
    orders = [True, False] if day_first == month_first else [day_first]
    return np.array([_seconds(times, day_first=order) for order in orders])


def _any_match(text: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _seconds(times: Any, *, day_first: bool) -> Vector:
    """Seconds since 1970 for each of these Arrow strings, or NaN."""
    is_number = pc.match_substring_regex(times, r"^\d+([.,]\d+)?$")
    numbers = pc.replace_substring(pc.if_else(is_number, times, None), ",", ".").cast(pa.float64())
    too_long = pc.greater(pc.binary_length(times), 100)  # parsing takes quadratic time
    dates = pc.if_else(pc.or_(is_number, too_long), None, times)
    # The year is moved to the front, since pandas' `dayfirst` would also swap 2025-01-02.
    rewrites = _ZONES | {
        r"^(\d\d?[/.-]\d\d?[/.-])(\d\d)\b": r"\120\2",  # the year 25 is 2025
        _DAY_FIRST: r"\3-\2-\1",
        _MONTH_FIRST: r"\3-\1-\2",
        _DAY_OR_MONTH: r"\3-\2-\1" if day_first else r"\3-\1-\2",
    }
    for pattern, replacement in rewrites.items() if _any_match(dates, "|".join(rewrites)) else ():
        dates = pc.replace_substring_regex(dates, pattern, replacement)
    with warnings.catch_warnings(action="ignore"):
        stamps = pd.to_datetime(
            dates.to_pandas(), format="mixed", utc=True, errors="coerce", cache=False
        )
    seconds = (stamps.dt.as_unit("us") - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
    return np.where(is_number, numbers.to_numpy(zero_copy_only=False), seconds)
