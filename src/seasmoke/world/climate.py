"""A weather file made whole: checked for gaps, in steps of at most an hour, and with what it lacks estimated."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from seasmoke.errors import SceneError
from seasmoke.readers.observations import HOUR, Observations
from seasmoke.readers.weather import read_weather
from seasmoke.scene import Site, Weather
from seasmoke.scene.values import Vector
from seasmoke.world.estimates import complete

_BRIDGED = 0.2  # the most of a column that may be missing
_REPORTED = ["snowfall", "new_depth"]  # where these are missing, the temperature decides
_SNOWLESS = 12  # °C, even as the mean of a day
_TYPICAL_YEAR = 2001


@dataclass(frozen=True)
class Climate:
    """Columns hold for a step each: `snowfall` and `rain` [kg/m²/s], `temperature` [°C], `vapour` and `pressure` [Pa],
    `shortwave`, `beam`, `diffuse` and `longwave` [W/m²], `cloud`, the sun's `azimuth` and `elevation`, and if the file
    has them the `wind` [m/s], its `direction`, and the `density` of new snow [kg/m³]."""

    start: pd.Timestamp  # in the site's standard time
    step: float  # s
    columns: dict[str, Vector]

    def __deepcopy__(self, memo: object) -> "Climate":
        return self

    @property
    def duration(self) -> float:
        return self.step * len(self.columns["temperature"])

    def summary(self) -> dict[str, Any]:
        """What shows whether the file was read as it was meant."""
        air, end = self.columns["temperature"], self.start + timedelta(seconds=self.duration)
        span = {"start": f"{self.start:%F %R}", "end": f"{end:%F %R}"}
        fallen = {f"{name}_mm": float(self.columns[name].sum() * self.step) for name in ("snowfall", "rain")}
        return span | {"coldest_c": float(air.min()), "warmest_c": float(air.max())} | fallen

    def row(self, clock: float) -> dict[str, float]:
        """The step that holds a time [s from the start]; beyond the ends, the first or last."""
        n = min(max(int(clock // self.step), 0), len(self.columns["temperature"]) - 1)
        return {name: float(values[n]) for name, values in self.columns.items()}

    def smooth(self, name: str, clock: float) -> float:
        """A column between the middles of its steps."""
        values = self.columns[name]
        place = min(max(clock / self.step - 0.5, 0), len(values) - 1)
        before, after = values[int(place)], values[math.ceil(place)]
        change = math.remainder(after - before, 360) if name in ("direction", "azimuth") else after - before
        return float(before + place % 1 * change)


def read_climate(weather: Weather, site: Site, precipitates: bool) -> Climate:
    """The file's precipitation is needed only if it `precipitates`."""
    try:
        found = read_weather(str(weather.file), weather.units)
    except SceneError as error:
        raise error.under("weather") from None
    place = {name: value for name, value in found.site.items() if not pd.isna(value)} | site.given()
    for name, limit in (("latitude", 90), ("longitude", 180)):
        if not abs(place.get(name, math.inf)) <= limit:
            problem = f'"{found.name}" does not say where it is from, which the sun\'s height needs.'
            raise SceneError(f"missing, and {problem} Give it a value.", f"site.{name}")
    if not -500 <= place.get("elevation", 0) <= 9000:
        raise SceneError(f'"{found.name}" has an elevation of {place["elevation"]:g} m. Correct it.', "weather.file")
    zone = found.site.get("timezone") or _zone(site, place["longitude"], found.table.index[0])
    start, end = (None if time is None else _local(pd.Timestamp(time), zone) for time in (weather.start, weather.end))
    table = _dated(found, start, end) if found.typical else found.table.set_axis(_local(found.table.index, zone))
    table, start, end = _window(table.sort_index(kind="stable"), found, start, end)
    parts = math.ceil(found.step / HOUR)
    step = found.step / parts
    times = pd.date_range(table.index[0], periods=parts * len(table), freq=step)
    columns = complete(_checked(table, found, precipitates), parts, (times + step / 2).tz_localize(zone), place)
    kept = np.asarray((times + step > start) & (times < end))
    return Climate(times[kept][0], step.total_seconds(), {name: values[kept] for name, values in columns.items()})


def _zone(site: Site, longitude: float, first: pd.Timestamp) -> tzinfo:
    """The site's standard time; or without one that of the file's own times, or else of its longitude."""
    if site.timezone:
        moment = datetime(first.year, first.month, first.day, tzinfo=ZoneInfo(site.timezone))
        return timezone((moment.utcoffset() or timedelta()) - (moment.dst() or timedelta()))
    return first.tzinfo or timezone(timedelta(hours=round(longitude / 15)))


def _local(times: Any, zone: tzinfo) -> Any:
    return times if times.tz is None else times.tz_convert(zone).tz_localize(None)


def _dated(found: Observations, start: pd.Timestamp | None, end: pd.Timestamp | None) -> pd.DataFrame:
    """A typical year serves any year, and runs on into the next. A leap day is the day before it again."""
    first = (start or pd.Timestamp(end.year if end else _TYPICAL_YEAR, 1, 1)).floor("h")
    hours = pd.date_range(first, end or first + pd.DateOffset(years=1) - HOUR, freq="h")
    held, wanted = (
        times.strftime("%m%d%H").str.replace("^0229", "0228", regex=True) for times in (found.table.index, hours)
    )
    rows = pd.Series(np.arange(len(held)), held)[lambda rows: ~rows.index.duplicated()].reindex(wanted).to_numpy()
    if np.isnan(rows).all():
        raise SceneError(f'"{found.name}" holds nothing of those months.', "weather.start")
    return found.table.iloc[rows[~np.isnan(rows)].astype(int)].set_axis(hours[~np.isnan(rows)])


def _window(
    table: pd.DataFrame, found: Observations, start: pd.Timestamp | None, end: pd.Timestamp | None
) -> tuple[pd.DataFrame, pd.Timestamp, pd.Timestamp]:
    """The rows from the start to the end, which must follow each other; and those two."""
    step, first, last = found.step, table.index[0], table.index[-1] + found.step
    start, end = start or first, end or last
    span = f'"{found.name}" runs from {first:%F %R} to {last:%F %R}'
    if not first <= start < last:
        raise SceneError(f"is outside the file: {span}.", "weather.start")
    if not start < end <= last + step:
        raise SceneError(f"must be after the start and within the file: {span}.", "weather.end")
    times = table.index[table.index.searchsorted(start, "right") - 1 : table.index.searchsorted(end) + 1]
    next_, due = times[1:], times[:-1] + step
    for n in np.flatnonzero((next_ != due) & ((due < end) | (next_ < end)))[:1]:
        gap = f"has a gap from {times[n] + step:%F %R} to {times[n + 1]:%F %R}"
        problem = gap if times[n + 1] > times[n] + step else f"has two rows for {times[n + 1]:%F %R}"
        raise SceneError(f'"{found.name}" {problem}. Mend it, or set start and end to one side of it.', "weather.file")
    return table[(table.index + step > start) & (table.index < end)], start, end


def _checked(table: pd.DataFrame, found: Observations, precipitates: bool) -> pd.DataFrame:
    """Temperature and precipitation must be whole. Another column is bridged if it is nearly so, and else dropped."""
    table = table.copy()
    if {"highest", "lowest"} <= set(table):
        middle = (table.highest + table.lowest) / 2
        table["temperature"] = table.temperature.fillna(middle) if "temperature" in table else middle
    if "precipitation" not in table and {"snowfall", "rain"} & set(table):
        table["precipitation"] = table.get("snowfall", 0) + table.get("rain", 0)
    for name in ["temperature", "precipitation"][: 1 + precipitates]:
        remedy = (
            "Use another file, or give the snow a precipitation." if name == "precipitation" else "Check its units."
        )
        if name not in table:
            raise SceneError(f'"{found.name}" has no column of {name}. {remedy}', "weather.file")
        if (missing := table[name].isna()).any():
            problem = (
                f"is missing or not believable in {missing.sum()} of {len(table)} rows, from {missing.idxmax():%F %R}"
            )
            raise SceneError(f'{name} in "{found.name}" {problem}. {remedy}', "weather.file")
    if "snowfall" in table and table.snowfall[table.temperature > _SNOWLESS].sum() > table.snowfall.sum() / 2:
        problem = f'most of the snow in "{found.name}" falls at over {_SNOWLESS} °C.'
        raise SceneError(f'{problem} Check its units: for °F and inches they are "us".', "weather.units")
    if not precipitates:
        table = table.drop(columns=_REPORTED, errors="ignore").assign(precipitation=0.0)
    table = table.loc[:, (table.isna().mean() <= _BRIDGED) | table.columns.isin(_REPORTED)]
    whole = table.drop(columns=["direction", *_REPORTED], errors="ignore").interpolate(limit_direction="both")
    return whole.join(table.filter(["direction"]).ffill().bfill()).join(table.filter(_REPORTED))
