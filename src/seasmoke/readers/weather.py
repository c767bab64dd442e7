"""Weather files: which kind one is, and Open-Meteo's, NOAA's and plain tables."""

import re
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from seasmoke.errors import SceneError
from seasmoke.readers.observations import HOUR, Observations, believable, holds_weather, names_in, zone_of
from seasmoke.readers.quantities import QUANTITIES, plain, quantity_of
from seasmoke.readers.tables import Sheet, read_sheet
from seasmoke.readers.typical_years import read_typical_year
from seasmoke.scene.values import Vector

_TIMES = ("time", "date", "datetime", "timestamp", "datetimeutc", "timeutc")
_HEADER_ROWS = 60


def read_weather(file: str, units: str | None) -> Observations:
    sheet = read_sheet(file)
    for n, row in enumerate(sheet.rows[:_HEADER_ROWS]):
        names = names_in(row)
        if (
            names[0] == "location"
            and len(row) >= 10
            and any(plain(r[0]) == "dataperiods" for r in sheet.rows[n : n + 9])
        ):
            return read_typical_year(sheet, n, epw=True)
        if n and {"date", "time", "etr"} <= set(names):
            return read_typical_year(sheet, n, epw=False)
        if (set(names) & set(_TIMES) or {"year", "month", "day"} <= set(names)) and any(map(quantity_of, row)):
            return _table(sheet, n, names, units)
    raise sheet.refuse(
        "has no header that names a time, and precipitation or temperature. It is not EPW or TMY3 either."
    )


def _is_unit(cell: str) -> bool:
    return any(plain(cell) in kind.units | kind.amounts for kind, _ in QUANTITIES.values())


def _table(sheet: Sheet, header: int, names: list[str], units: str | None) -> Observations:
    headings, end = sheet.rows[header], len(sheet.rows)
    site = _stated_site(sheet, header)
    meteo = "timezone" in site or any(name.endswith("2m") or "2mm" in name for name in names)
    for n in range(header + 1, end):  # Open-Meteo puts its tables one below another
        if meteo and sheet.rows[n][0] == headings[0] and sheet.rows[n] != headings:
            if n - header <= 2:
                return _table(sheet, n, names_in(sheet.rows[n]), units)
            end = n
            break
    if (
        end > header + 1
        and not re.search(r"\d\d", sheet.rows[header + 1][0])
        and any(map(_is_unit, sheet.rows[header + 1]))
    ):
        headings = tuple(
            f"{name} ({unit})" if _is_unit(unit) and "(" not in name else name
            for name, unit in zip_longest(headings, sheet.rows[header + 1], fillvalue="")
        )
    kept = [n for n in range(header + 1, end) if holds_weather(sheet.rows[n]) and sheet.rows[n] != sheet.rows[header]]
    if len(kept) < 2:
        raise sheet.refuse("has fewer than two rows of weather.")
    cells = sheet.under_header(kept, len(names))
    times = _times(sheet, cells, names)
    steps = pd.Series(times.sort_values()).diff()
    step = steps[steps > pd.Timedelta(0)].mode().min()
    if not pd.Timedelta(minutes=1) <= step <= 24 * HOUR:
        raise sheet.refuse("must have rows from a minute to a day apart, each with its own time.")
    table = pd.DataFrame(index=times - step * int(meteo and step < 24 * HOUR))
    for column, heading in enumerate(headings):
        if (found := quantity_of(heading)) and found[0] not in table and (cells[column] != "").any():
            values = sheet.numbers(cells[column], heading)
            table[found[0]] = _converted(sheet, values, heading, *found, units, step, meteo, "prcp" in names)
            if found[0] == "snowfall" and "prcp" in names:  # NOAA's is the depth that an observer measured
                table["new_depth"] = table.snowfall / 100
        if names[column] in ("latitude", "longitude", "elevation"):
            site[names[column]] = sheet.numbers(cells[column][:1], heading)[0]
    return Observations(sheet.name, table, step, site)


def _stated_site(sheet: Sheet, header: int) -> dict[str, Any]:
    """Open-Meteo's first two rows."""
    site: dict[str, Any] = {}
    for n in range(header - 1):
        for name, cell in zip(map(plain, sheet.rows[n]), sheet.rows[n + 1]):
            if name in ("latitude", "longitude", "elevation", "utcoffsetseconds") and len(sheet.rows[n]) > 2:
                site[name] = sheet.numbers(pd.Series([cell], [n + 1]), name)[0]
    if "utcoffsetseconds" in site:
        site["timezone"] = zone_of(sheet, site.pop("utcoffsetseconds"))
    return site


def _times(sheet: Sheet, cells: pd.DataFrame, names: list[str]) -> pd.DatetimeIndex:
    named = {name: cells[column] for column, name in reversed(list(enumerate(names)))}
    if not named.keys() & set(_TIMES):
        hours, minutes = (named.get(name, "0") for name in ("hour", "minute"))
        text = named["year"] + "-" + named["month"] + "-" + named["day"] + " " + hours + ":0" + minutes
        return sheet.times(text.str.replace(r":0(\d\d)$", r":\1", regex=True))
    if "date" in named and ("time" in named or "hour" in named):
        return sheet.times(named["date"] + " " + (named["time"] if "time" in named else named["hour"] + ":00"))
    name = next(name for name in _TIMES if name in named)
    times = sheet.times(named[name])
    return times.tz_localize("UTC") if name.endswith("utc") and times.tz is None else times


def _converted(
    sheet: Sheet,
    values: Vector,
    heading: str,
    quantity: str,
    unit: str,
    units: str | None,
    step: pd.Timedelta,
    meteo: bool,
    noaa: bool,
) -> Vector:
    kind, water = QUANTITIES[quantity][0], quantity in ("precipitation", "snowfall", "rain")
    if not unit and kind.metric:
        if units is None:
            problem = f'"{sheet.name}" states no unit for {heading}.'
            raise SceneError(f'missing, and {problem} Give "metric" (mm, °C, m/s) or "us" (inches, °F, mph).', "units")
        if water and not noaa and step != HOUR:
            remedy = f'Head it "{heading} (mm)" or "{heading} (mm/h)", or the same in inches.'
            raise sheet.refuse(f"does not say whether {heading} is for each row or for each hour. {remedy}")
        unit = str(getattr(kind, units))
    if not unit:  # its size tells
        tried = [believable(values * factor, quantity) for factor, _ in kind.units.values()]
        if quantity in ("humidity", "cloud") and np.nanmax(values, initial=0) <= 1.1:
            return tried[2]
        return min(tried, key=lambda found: np.isnan(found).sum())
    if unit not in kind.units | kind.amounts:
        known = ", ".join(kind.amounts | kind.units)
        raise sheet.refuse(f'has a unit that is not known in "{heading}". These are, with any punctuation: {known}.')
    factor, offset = (kind.units | kind.amounts)[unit]
    if quantity == "snowfall" and (noaa or unit in ("cm", "in", "inch", "inches")):  # a depth, and not water
        factor /= 7 if meteo else 10
    values = np.where(np.isin(values, (999, 9999)) & water, np.nan, values)
    return believable((values * factor + offset) / (step.total_seconds() if unit in kind.amounts else 1), quantity)
