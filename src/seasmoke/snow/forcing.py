"""The weather of one step of the cover."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.numerics.constants import GAS_CONSTANT, ZERO_CELSIUS
from seasmoke.numerics.rotations import compass
from seasmoke.scene.values import Vector, mean
from seasmoke.world.world import World

_USUAL_WIND = 2.0  # m/s, for the heat that the air brings where nothing says (FAO 56)


@dataclass(frozen=True)
class Forcing:
    """Without a weather file there is no `longwave`, and snow melts by degree-days."""

    seconds: float
    snowfall: float  # kg/m² in the step
    temperature: float  # °C
    wind: float  # m/s at 10 m
    low_wind: float  # at 2 m
    direction: float  # degrees
    sun: Vector
    beam: float  # W/m², square to the sun
    diffuse: float
    rain: float = 0.0  # kg/m² in the step
    longwave: float = 0.0  # W/m²
    vapour: float = 0.0  # Pa
    pressure: float = 101_325.0
    stirring: float = _USUAL_WIND  # the wind that brings heat [m/s]
    density: float = 0.0  # of the snow that falls, where it was measured [kg/m³]

    @property
    def air_density(self) -> float:
        return self.pressure / (GAS_CONSTANT * (self.temperature + ZERO_CELSIUS))


def forcing(world: World, start: float, end: float) -> Forcing:
    """Between two times of the scene [s], which lie within one row of any weather file."""
    elements, middle = world.elements, (start + end) / 2
    seconds, climate = elements.clock(end) - elements.clock(start), elements.climate
    (wind, direction), low_wind = world.wind.mean(10, middle), world.wind.mean(2, middle)[0]
    snowfall = mean(elements.stated, start, end) * seconds / 3600
    if climate is None:
        sun = elements.sun(middle)
        light = _sunshine(sun, elements.cloud_cover(middle))
        return Forcing(seconds, snowfall, elements.temperature(middle), wind, low_wind, direction, sun, *light)
    row = climate.row(elements.clock(middle) - 1e-3)
    return Forcing(
        *(seconds, snowfall + row["snowfall"] * seconds, row["temperature"], wind, low_wind, direction),
        *(compass(row["azimuth"], row["elevation"]), row["beam"], row["diffuse"], row["rain"] * seconds),
        *(row["longwave"], row["vapour"], row["pressure"]),
        wind if "wind" in row or "speed" in world.scene.wind.model_fields_set else _USUAL_WIND,
        row.get("density", 0.0),
    )


def _sunshine(sun: Vector, cloud: float) -> tuple[float, float]:
    """Beam and diffuse [W/m²]: Haurwitz's clear sky, dimmed and scattered by cloud as Kasten and Czeplak found."""
    if (rise := float(sun[2])) <= 0:
        return 0.0, 0.0
    total = 1098 * rise * math.exp(-0.059 / rise) * (1 - 0.75 * cloud**3.4)
    scattered = float(np.clip(0.3 + 0.7 * cloud**2, 0, 1))
    return total * (1 - scattered) / rise, total * scattered
