"""Published relations for lying snow. Temperatures are in °C."""

import math

import numpy as np

from seasmoke.numerics.constants import GRAVITY
from seasmoke.scene.values import Vector

BANDS = ("par", "solar")
_DENSITIES, _SURFACES = np.log([100, 250, 400]), [60, 20, 5]  # kg/m³, and the specific surface there [m²/kg]


def fresh_density(temperature: float) -> float:
    """[kg/m³] (Hedstrom and Pomeroy)."""
    return 67.92 + 51.25 * math.exp(min(temperature, 0) / 2.59)


def drift_threshold(temperature: float) -> tuple[float, float]:
    """The wind at 10 m that lifts dry snow (Li and Pomeroy), and the friction velocity then [m/s]."""
    cold = min(max(temperature, -40), 0)
    return 9.43 + 0.18 * cold + 0.0033 * cold**2, 0.35 + cold / 150 + cold**2 / 8200


def saltation(air_density: float, threshold: float) -> float:
    """The A of the flux A (x − 1/x) [kg/m/s], for a wind x times the threshold's (Pomeroy and Gray)."""
    return 0.68 * air_density * threshold**2 / GRAVITY


def transmittance(water: Vector, density: Vector, band: str) -> Vector:
    """The share of diffuse light that passes clean snow of this many kg/m². Thin snow mostly reflects."""
    surface = np.interp(np.log(density), _DENSITIES, _SURFACES)
    visible: Vector = 1 / (1 + 0.135 * surface * water / 2)
    if band == "par":
        return visible
    infrared = 0.13 * -np.expm1(-water / 0.05)  # what the first dusting absorbs of it
    return (1 - infrared) * visible * np.exp(-water / 55)
