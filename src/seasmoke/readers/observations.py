"""What any weather file is read into, and what their readers share."""

from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any

import numpy as np
import pandas as pd

from seasmoke.readers.quantities import QUANTITIES, plain
from seasmoke.readers.tables import Row, Sheet, is_comment
from seasmoke.scene.values import Vector

HOUR = pd.Timedelta(hours=1)


@dataclass(frozen=True)
class Observations:
    """Columns are named as in `QUANTITIES`, in SI units and °C, with rates for each second. NaN is missing."""

    name: str
    table: pd.DataFrame  # indexed by the start of each row's span
    step: pd.Timedelta
    site: dict[str, Any]  # as much as the file says of latitude, longitude, elevation and timezone
    typical: bool = False  # whether its months are from different years


def names_in(row: Row) -> list[str]:
    return [plain(cell.partition("(")[0]) for cell in row]


def holds_weather(row: Row) -> bool:
    """Not a comment, a total, a rule or a row of units. A row that is lost in this way shows as a gap."""
    first = row[0] or row[min(1, len(row) - 1)]
    return not is_comment(first) and plain(first) not in ("total", "totals", "sum") and any(map(_number_like, row))


def _number_like(cell: str) -> bool:
    return cell.lstrip("-−+.,")[:1].isdigit()


def believable(values: Vector, quantity: str) -> Vector:
    """Files mark what is missing with numbers such as 999 and −9900."""
    low, high = QUANTITIES[quantity][0].limits
    return np.where((values >= low) & (values <= high), values, np.nan)


def zone_of(sheet: Sheet, seconds: float) -> tzinfo:
    if not abs(seconds) <= 15 * 3600:
        raise sheet.refuse(f"has a time zone that is {seconds / 3600:g} hours from UTC. Correct it.")
    return timezone(timedelta(seconds=seconds))
