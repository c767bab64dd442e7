"""Weather files: EPW and TMY3 through pvlib, and Open-Meteo's, NOAA's and plain tables through pandas."""

import io
import re
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from seasmoke.errors import SceneError
from seasmoke.readers.quantities import QUANTITIES, plain, quantity_of
from seasmoke.readers.tables import Row, Sheet, read_sheet
from seasmoke.scene.values import Vector

_TIMES = ("time", "date", "datetime", "timestamp", "datetimeutc", "timeutc")
_HEADER_ROWS = 60
_HOUR = pd.Timedelta(hours=1)
# For each quantity: pvlib's name in an EPW file, that in a TMY3 file, and the factors to our units.
_TYPICAL = {
    "precipitation": ("liquid_precipitation_depth", "lprecip depth (mm)", 1 / 3600, 1 / 3600),
    "temperature": ("temp_air", "dry-bulb (c)", 1, 1),
    "humidity": ("relative_humidity", "rhum (%)", 0.01, 0.01),
    "pressure": ("atmospheric_pressure", "pressure (mbar)", 1, 100),
    "wind": ("wind_speed", "wspd (m/s)", 1, 1),
    "direction": ("wind_direction", "wdir (degrees)", 1, 1),
    "cloud": ("total_sky_cover", "totcld (tenths)", 0.1, 0.1),
    "shortwave": ("ghi", "ghi (w/m^2)", 1, 1),
    "beam": ("dni", "dni (w/m^2)", 1, 1),
    "diffuse": ("dhi", "dhi (w/m^2)", 1, 1),
    "longwave": ("ghi_infrared", "", 1, 1),
    "hours": ("liquid_precipitation_quantity", "lprecip quantity (hr)", 1, 1),
}


@dataclass(frozen=True)
class Observations:
    """Columns are named as in `QUANTITIES`, in SI units and °C, with rates for each second. NaN is missing."""

    name: str
    table: pd.DataFrame  # indexed by the start of each row's span
    step: pd.Timedelta
    site: dict[str, Any]  # as much as the file says of latitude, longitude, elevation and timezone
    typical: bool = False  # whether its months are from different years


def read_weather(file: str, units: str | None) -> Observations:
    sheet = read_sheet(file)
    for n, row in enumerate(sheet.rows[:_HEADER_ROWS]):
        names = _names(row)
        if (
            names[0] == "location"
            and len(row) >= 10
            and any(plain(r[0]) == "dataperiods" for r in sheet.rows[n : n + 9])
        ):
            return _typical_year(sheet, n, epw=True)
        if n and {"date", "time", "etr"} <= set(names):
            return _typical_year(sheet, n, epw=False)
        if (set(names) & set(_TIMES) or {"year", "month", "day"} <= set(names)) and any(map(quantity_of, row)):
            return _table(sheet, n, names, units)
    raise sheet.refuse(
        "has no header that names a time, and precipitation or temperature. It is not EPW or TMY3 either."
    )


def _names(row: Row) -> list[str]:
    return [plain(cell.partition("(")[0]) for cell in row]


def _is_unit(cell: str) -> bool:
    return any(plain(cell) in kind.units | kind.amounts for kind, _ in QUANTITIES.values())


def _holds_weather(row: Row) -> bool:
    """Not a comment, a total, a rule or a row of units. A row that is lost in this way shows as a gap."""
    first = row[0] or row[min(1, len(row) - 1)]
    return not first.startswith("#") and plain(first) not in ("total", "totals", "sum") and any(map(_number_like, row))


def _number_like(cell: str) -> bool:
    return cell.lstrip("-−+.,")[:1].isdigit()


def _believable(values: Vector, quantity: str) -> Vector:
    """Files mark what is missing with numbers such as 999 and −9900."""
    low, high = QUANTITIES[quantity][0].limits
    return np.where((values >= low) & (values <= high), values, np.nan)


def _typical_year(sheet: Sheet, first: int, epw: bool) -> Observations:
    from pvlib import iotools

    if epw:
        start = 1 + next(n for n in range(first, first + 9) if plain(sheet.rows[n][0]) == "dataperiods")
        head, columns = [sheet.rows[first][:10], *[["-"]] * 7], list(range(35))
    else:
        headings, plains = sheet.rows[first], _names(sheet.rows[first])
        clock = [plains.index("date"), plains.index("time")]
        columns = clock + [n for n, name in enumerate(headings) if name and n not in clock]
        names = ["Date (MM/DD/YYYY)", "Time (HH:MM)", *(headings[n].lower() for n in columns[2:])]
        station = next((row for row in sheet.rows[:first] if len(row) >= 7 and row[0].isdigit() and row[6]), [""] * 7)
        head, start = [station[:7], names], first + 1
    body = sheet.cells([n for n in range(start, len(sheet.rows)) if _holds_weather(sheet.rows[n])], max(columns) + 1)
    body = body[columns].set_axis(range(len(columns)), axis=1)
    if len(body) < 2:
        raise sheet.refuse("has fewer than two rows of weather.")
    if not epw:
        times = sheet.times(body[0] + " " + body[1].str.replace(r"^(\d+:\d\d):00$", r"\1", regex=True))
        body[0], body[1] = times.strftime("%m/%d/%Y"), times.strftime("%H:%M")
    head[0], body = [cell.replace(",", ".") for cell in head[0]], body.apply(sheet.dotted)
    text = "".join(",".join(cell.replace(",", " ") for cell in row) + "\n" for row in head)
    stream = io.StringIO(text + body.to_csv(header=False, index=False))
    try:
        data, about = iotools.read_epw(stream) if epw else iotools.read_tmy3(stream, map_variables=False)
    except (ValueError, KeyError, TypeError, IndexError, OverflowError) as error:
        raise sheet.refuse(f"is not a whole {'EPW' if epw else 'TMY3'} file ({error!s:.80}).") from None
    starts = data.index.tz_localize(None) if epw else times - _HOUR
    table = pd.DataFrame(index=starts)
    for quantity, (*names, epw_factor, factor) in _TYPICAL.items():
        if names[not epw] in data:
            values = pd.to_numeric(data[names[not epw]], errors="coerce").to_numpy(float) * (
                epw_factor if epw else factor
            )
            table[quantity] = values if quantity == "hours" else _believable(values, quantity)
    if "precipitation" in table and "hours" in table:
        table["precipitation"] = _spread_back(table.precipitation.to_numpy(), table.pop("hours").to_numpy())
    site = {"latitude": about["latitude"], "longitude": about["longitude"], "elevation": about["altitude"]}
    typical = bool((np.abs((starts[1:] - starts[:-1]).days) > 300).any())
    return Observations(sheet.name, table, _HOUR, site | {"timezone": _zone(sheet, 3600 * about["TZ"])}, typical)


def _spread_back(rates: Vector, hours: Vector) -> Vector:
    """A total for several hours is spread over them, less what they report themselves."""
    rates = rates.copy()
    for n in np.flatnonzero((hours > 1) & (hours <= 24) & ~np.isnan(rates)):
        span = rates[max(n + 1 - int(hours[n]), 0) : n + 1]
        total, span[-1] = span[-1], np.nan
        span[np.isnan(span)] = max(total - np.nansum(span), 0) / np.isnan(span).sum()
    return rates


def _zone(sheet: Sheet, seconds: float) -> tzinfo:
    if not abs(seconds) <= 15 * 3600:
        raise sheet.refuse(f"has a time zone that is {seconds / 3600:g} hours from UTC. Correct it.")
    return timezone(timedelta(seconds=seconds))


def _table(sheet: Sheet, header: int, names: list[str], units: str | None) -> Observations:
    headings, end = sheet.rows[header], len(sheet.rows)
    site = _stated_site(sheet, header)
    meteo = "timezone" in site or any(name.endswith("2m") or "2mm" in name for name in names)
    for n in range(header + 1, end):  # Open-Meteo puts its tables one below another
        if meteo and sheet.rows[n][0] == headings[0] and sheet.rows[n] != headings:
            if n - header <= 2:
                return _table(sheet, n, _names(sheet.rows[n]), units)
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
    kept = [n for n in range(header + 1, end) if _holds_weather(sheet.rows[n]) and sheet.rows[n] != sheet.rows[header]]
    if len(kept) < 2:
        raise sheet.refuse("has fewer than two rows of weather.")
    cells = sheet.under_header(kept, len(names))
    times = _times(sheet, cells, names)
    steps = pd.Series(times.sort_values()).diff()
    step = steps[steps > pd.Timedelta(0)].mode().min()
    if not pd.Timedelta(minutes=1) <= step <= 24 * _HOUR:
        raise sheet.refuse("must have rows from a minute to a day apart, each with its own time.")
    table = pd.DataFrame(index=times - step * int(meteo and step < 24 * _HOUR))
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
        site["timezone"] = _zone(sheet, site.pop("utcoffsetseconds"))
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
        if water and not noaa and step != _HOUR:
            remedy = f'Head it "{heading} (mm)" or "{heading} (mm/h)", or the same in inches.'
            raise sheet.refuse(f"does not say whether {heading} is for each row or for each hour. {remedy}")
        unit = str(getattr(kind, units))
    if not unit:  # its size tells
        tried = [_believable(values * factor, quantity) for factor, _ in kind.units.values()]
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
    return _believable((values * factor + offset) / (step.total_seconds() if unit in kind.amounts else 1), quantity)
