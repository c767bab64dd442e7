"""EPW and TMY3 files, through pvlib."""

import io

import numpy as np
import pandas as pd

from seasmoke.readers.observations import HOUR, Observations, believable, holds_weather, names_in, zone_of
from seasmoke.readers.quantities import plain
from seasmoke.readers.tables import Sheet
from seasmoke.scene.values import Vector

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


def read_typical_year(sheet: Sheet, first: int, epw: bool) -> Observations:
    from pvlib import iotools

    if epw:
        start = 1 + next(n for n in range(first, first + 9) if plain(sheet.rows[n][0]) == "dataperiods")
        head, columns = [sheet.rows[first][:10], *[["-"]] * 7], list(range(35))
    else:
        headings, plains = sheet.rows[first], names_in(sheet.rows[first])
        clock = [plains.index("date"), plains.index("time")]
        columns = clock + [n for n, name in enumerate(headings) if name and n not in clock]
        names = ["Date (MM/DD/YYYY)", "Time (HH:MM)", *(headings[n].lower() for n in columns[2:])]
        station = next((row for row in sheet.rows[:first] if len(row) >= 7 and row[0].isdigit() and row[6]), [""] * 7)
        head, start = [station[:7], names], first + 1
    body = sheet.cells([n for n in range(start, len(sheet.rows)) if holds_weather(sheet.rows[n])], max(columns) + 1)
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
    starts = data.index.tz_localize(None) if epw else times - HOUR
    table = pd.DataFrame(index=starts)
    for quantity, (*names, epw_factor, factor) in _TYPICAL.items():
        if names[not epw] in data:
            values = pd.to_numeric(data[names[not epw]], errors="coerce").to_numpy(float) * (
                epw_factor if epw else factor
            )
            table[quantity] = values if quantity == "hours" else believable(values, quantity)
    if "precipitation" in table and "hours" in table:
        table["precipitation"] = _spread_back(table.precipitation.to_numpy(), table.pop("hours").to_numpy())
    site = {"latitude": about["latitude"], "longitude": about["longitude"], "elevation": about["altitude"]}
    typical = bool((np.abs((starts[1:] - starts[:-1]).days) > 300).any())
    return Observations(sheet.name, table, HOUR, site | {"timezone": zone_of(sheet, 3600 * about["TZ"])}, typical)


def _spread_back(rates: Vector, hours: Vector) -> Vector:
    """A total for several hours is spread over them, less what they report themselves."""
    rates = rates.copy()
    for n in np.flatnonzero((hours > 1) & (hours <= 24) & ~np.isnan(rates)):
        span = rates[max(n + 1 - int(hours[n]), 0) : n + 1]
        total, span[-1] = span[-1], np.nan
        span[np.isnan(span)] = max(total - np.nansum(span), 0) / np.isnan(span).sum()
    return rates
