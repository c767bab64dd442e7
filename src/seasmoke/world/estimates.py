"""What a weather file lacks, estimated from what it has."""

from typing import Any

import numpy as np
import pandas as pd

from seasmoke.numerics.constants import STEFAN_BOLTZMANN, ZERO_CELSIUS
from seasmoke.scene.values import Vector

_RAIN_ABOVE = 0.5  # °C
_CLEAR = 0.75  # the share of the sunlight above the air that reaches the ground on a clear day (FAO 56)
_NEW_SNOW = (50, 250)  # kg/m³
_MEAN_OVER_TOP = 0.65  # a day's mean wind over that of its windiest hour; an assumption


def saturation(celsius: Vector) -> Vector:
    """The pressure of vapour over water [Pa]."""
    return 611.2 * np.exp(17.62 * celsius / (243.12 + celsius))


def complete(table: pd.DataFrame, parts: int, middles: pd.DatetimeIndex, site: dict[str, Any]) -> dict[str, Vector]:
    """The columns of a `Climate`, with each row cut into `parts`. `middles` are the parts' times."""
    from pvlib import atmosphere, irradiance, solarposition

    given = {name: np.repeat(table[name].to_numpy(float), parts) for name in table}
    sun = solarposition.get_solarposition(middles, site["latitude"], site["longitude"], method="ephemeris")
    elevation = sun.elevation.to_numpy()
    above = irradiance.get_extra_radiation(middles).to_numpy() * np.maximum(np.sin(np.radians(elevation)), 0)
    days = pd.factorize(middles.normalize())[0]

    def daily(values: Vector, how: str = "mean") -> Vector:
        return np.array(pd.Series(values).groupby(days).transform(how), float)

    temperature, precipitation = given["temperature"], given["precipitation"]
    snowfall = _snowfall(given, whole_days=parts == 24)
    lowest, highest = given.get("lowest", daily(temperature, "min")), given.get("highest", daily(temperature, "max"))
    if parts == 24:  # the warmest hour is three after noon
        swing = (highest - lowest) / 2 * np.cos(2 * np.pi * (sun.solar_time.to_numpy() - 15) / 24)
        temperature = temperature + np.where(precipitation > 0, 0, swing)

    if "shortwave" in given:
        clearness = daily(given["shortwave"]) / np.maximum(daily(above), 1)
    elif "cloud" in given:  # Kasten and Czeplak
        clearness = _CLEAR * (1 - 0.75 * np.minimum(given["cloud"], 1) ** 3.4)
    else:  # Hargreaves, from the day's range; his usual range stands in where the file has none
        ranged = parts < 24 or "highest" in given
        clearness = np.minimum(0.16 * np.sqrt(np.maximum(highest - lowest, 0) if ranged else 8), _CLEAR) + 0 * above
    shortwave = np.maximum(given["shortwave"] if "shortwave" in given and parts == 1 else clearness * above, 0)
    if {"beam", "diffuse"} <= given.keys() and parts == 1:
        beam, diffuse = np.maximum(given["beam"], 0), np.maximum(given["diffuse"], 0)
        shortwave = shortwave if "shortwave" in given else diffuse + beam * np.maximum(np.sin(np.radians(elevation)), 0)
    else:
        split = irradiance.erbs(shortwave, 90 - elevation, middles.day_of_year.to_numpy())
        beam, diffuse = np.asarray(split["dni"]), np.asarray(split["dhi"])
    cloud = np.clip(given.get("cloud", np.where(precipitation > 0, 1, 1 - clearness / _CLEAR)), 0, 1)

    # Without a measure of it, the dew point is the day's lowest temperature (FAO 56).
    vapour = saturation(given.get("dew_point", np.where(precipitation > 0, temperature, lowest)))
    vapour = np.minimum(
        given["humidity"] * saturation(temperature) if "humidity" in given else vapour, saturation(temperature)
    )
    kelvin = temperature + ZERO_CELSIUS
    emissivity = cloud + (1 - cloud) * 1.24 * (vapour / 100 / kelvin) ** (1 / 7)  # Brutsaert; Crawford and Duchon

    columns = {"snowfall": snowfall, "rain": precipitation - snowfall, "temperature": temperature, "vapour": vapour}
    columns |= {"shortwave": shortwave, "beam": beam, "diffuse": diffuse, "cloud": cloud}
    columns["longwave"] = given.get("longwave", emissivity * STEFAN_BOLTZMANN * kelvin**4)
    columns["pressure"] = given.get("pressure", atmosphere.alt2pres(site.get("elevation", 0)) + 0 * kelvin)
    columns |= {"azimuth": sun.azimuth.to_numpy(), "elevation": elevation}
    if "new_depth" in given:
        measured = np.clip(snowfall / np.maximum(given["new_depth"], 1e-12), *_NEW_SNOW)
        columns["density"] = np.where(given["new_depth"] > 0, measured, 0)
    if "top_wind" in given:
        columns["wind"] = _MEAN_OVER_TOP * given["top_wind"]
    return columns | {name: given[name] for name in ("wind", "direction") if name in given}


def _snowfall(given: dict[str, Vector], whole_days: bool) -> Vector:
    """As reported, or else by the temperature. On a freezing day with snow, a reported depth does not limit it."""
    precipitation, cold = given["precipitation"], given["temperature"] <= _RAIN_ABOVE
    reported = given.get("snowfall", np.nan * precipitation)
    by_temperature = np.isnan(reported) | (whole_days & cold & (reported > 0) & ("rain" not in given))
    return np.where(by_temperature, precipitation * cold, np.minimum(reported, precipitation))
