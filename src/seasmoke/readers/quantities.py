"""The columns that a weather table can have: their names, their units, and the values that they can take."""

import re
from dataclasses import dataclass, field

Conversion = tuple[float, float]
"""A factor, and then an offset."""

_INCH, _MPH, _FAHRENHEIT = (25.4, 0.0), (0.44704, 0.0), (5 / 9, -160 / 9)
_SAME = (1.0, 0.0)


@dataclass(frozen=True)
class Kind:
    """Units are spelt as `plain` leaves them. A rate's is per second; an amount's is for the whole of its row."""

    units: dict[str, Conversion]
    limits: tuple[float, float]  # of a believable value; of an amount, for each second
    metric: str | None = None  # the unit that `units = "metric"` means, and "us"; None if there is only one
    us: str | None = None
    amounts: dict[str, Conversion] = field(default_factory=dict)


def _spelt(*groups: tuple[str, Conversion]) -> dict[str, Conversion]:
    return {name: conversion for names, conversion in groups for name in names.split()}


_WATER = Kind(
    _spelt(
        ("mmh mmhr mmhour mmperh mmperhour", (1 / 3600, 0)),
        ("mmd mmday", (1 / 86400, 0)),
        ("kgm2s mms", _SAME),
        ("inh inhr inchh", (25.4 / 3600, 0)),
    ),
    (0, 250 / 3600),
    "mm",
    "in",
    _spelt(("mm kgm2", _SAME), ("cm", (10, 0)), ("in inch inches", _INCH)),
)
_TEMPERATURE = Kind(
    _spelt(("c degc celsius", _SAME), ("f degf fahrenheit", _FAHRENHEIT), ("k kelvin", (1, -273.15))),
    (-90, 60),
    "c",
    "f",
)
_SPEED = Kind(
    _spelt(("ms ms1 mps", _SAME), ("kmh kph", (1 / 3.6, 0)), ("mph", _MPH), ("kn kt kts knots", (0.51444, 0))),
    (0, 90),
    "ms",
    "mph",
)
_RADIATION = Kind(
    _spelt(("wm2", _SAME)), (-50, 1500), amounts=_spelt(("mjm2", (1e6, 0)), ("whm2", (3600, 0)), ("jm2", _SAME))
)
_SHARE = Kind(_spelt(("percent pct", (0.01, 0)), ("fraction", _SAME), ("tenths", (0.1, 0))), (0, 1.1))
_ANGLE = Kind(_spelt(("deg degrees", _SAME)), (0, 360))
_PRESSURE = Kind(
    _spelt(("hpa mbar mb", (100, 0)), ("pa", _SAME), ("kpa", (1000, 0)), ("inhg", (3386.4, 0))), (3e4, 1.1e5)
)

QUANTITIES = {
    "precipitation": (_WATER, "precipitation precipitationsum precipitationrate precip prcp totalprecipitation"),
    "snowfall": (_WATER, "snowfall snowfallsum snow"),
    "rain": (_WATER, "rain rainfall rainsum"),
    "temperature": (
        _TEMPERATURE,
        "temperature airtemperature temp tempair tair temperature2m temperature2mmean tavg tmean",
    ),
    "highest": (_TEMPERATURE, "tmax temperature2mmax temperaturemax maxtemperature"),
    "lowest": (_TEMPERATURE, "tmin temperature2mmin temperaturemin mintemperature"),
    "dew_point": (_TEMPERATURE, "dewpoint dewpoint2m dewpoint2mmean tempdew"),
    "wind": (_SPEED, "wind windspeed windspeed10m windspeed10mmean awnd"),
    "top_wind": (_SPEED, "windspeed10mmax"),
    "direction": (_ANGLE, "winddirection direction winddir winddirection10m winddirection10mdominant wdf2"),
    "humidity": (_SHARE, "humidity relativehumidity rh relativehumidity2m relativehumidity2mmean"),
    "cloud": (_SHARE, "cloudcover cloud cloudcovermean"),
    "pressure": (_PRESSURE, "pressure surfacepressure airpressure surfacepressuremean"),
    "shortwave": (_RADIATION, "shortwave shortwaveradiation shortwaveradiationsum ghi sw swdown solarradiation"),
    "beam": (_RADIATION, "dni directnormalirradiance"),
    "diffuse": (_RADIATION, "dhi diffuseradiation"),
    "longwave": (_RADIATION, "longwave longwaveradiation lw lwdown"),
}
_BY_NAME = {name: quantity for quantity, (_, names) in QUANTITIES.items() for name in names.split()}


def plain(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub("[^a-z0-9]", "", text.lower().replace("²", "2").replace("%", "percent"))


def quantity_of(heading: str) -> tuple[str, str] | None:
    """What a column holds, and the unit that it states: in brackets, as in "wind (m/s)", or as in "wind_m_s"."""
    name, unit = re.fullmatch(r"([^(\[]*)(.*)", heading, re.DOTALL).groups()  # type: ignore[union-attr]
    if plain(name) in _BY_NAME:
        return _BY_NAME[plain(name)], plain(unit)
    for known, quantity in _BY_NAME.items():
        kind, rest = QUANTITIES[quantity][0], plain(name).removeprefix(known)
        if plain(name).startswith(known) and not unit and (rest in kind.units or rest in kind.amounts):
            return quantity, rest
    return None
