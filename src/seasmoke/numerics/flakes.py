"""A snowflake's size, speed and flutter. `rate` is the snowfall in mm/h of water."""

import math

from seasmoke.device import Vec2, Vec4, qd
from seasmoke.numerics.constants import ZERO_CELSIUS

FLUTTER_PERIOD = 64.0  # s after which every flake's flutter repeats
_FLAKE_DENSITY = 0.17  # a flake of D mm melts to a drop whose diameter cubed is this times D² (Holroyd)
_SMALLEST, _LARGEST = 1.5, 10.0  # mm
_SWAY = 0.3  # m/s
_LASTS = 8.0  # K s above freezing before a flake has shrunk from sight; chosen


def snowfall_extinction(rate: float) -> float:
    """The flakes' cross-section in a cubic metre [1/m], for Gunn and Marshall's sizes."""
    count, slope = (3800 * rate**-0.87, 2.55 * rate**-0.48) if rate > 0 else (0, 1)
    return 1e-6 * math.pi / 4 / _FLAKE_DENSITY * count * 6 / slope**4


def typical_area(rate: float) -> float:
    """What one of the flakes of `fall_speed` hides [m²]."""
    return (
        1e-6 * math.pi / 4 * min(max((4.6 * rate**0.48 / 2.55) ** 3 / _FLAKE_DENSITY, _SMALLEST**2), 0.8 * _LARGEST**2)
    )


@qd.func
def fall_speed(rate: float, chance: float) -> float:
    """Of a flake drawn from Gunn and Marshall's sizes by how much it hides: 0.8 D^0.16 m/s (Locatelli and Hobbs)."""
    normal = qd.log(chance / (1 - chance)) / 1.702
    melted = 4 * qd.max(35 / 36 + normal / 6, 0.1) ** 3 * qd.max(rate, 0.01) ** 0.48 / 2.55
    return 0.8 * qd.math.clamp(qd.sqrt(melted**3 / _FLAKE_DENSITY), _SMALLEST, _LARGEST) ** 0.16


@qd.func
def diameter(speed: float) -> float:
    """Of a flake that falls at this speed [m]."""
    return 1e-3 * (speed / 0.8) ** 6.25


@qd.func
def melting(air_kelvin: float, lightness: float) -> float:
    """The share of the flakes that hot gas melts in a second. See `Draught` for its `lightness`."""
    return qd.max(air_kelvin / (1 - lightness) - qd.max(air_kelvin, ZERO_CELSIUS), 0.0) / _LASTS


@qd.func
def _wave(turns: Vec2) -> Vec2:
    """Two parabolas that pass for a sine."""
    x = 2 * (turns - qd.floor(turns)) - 1
    return 4 * x * (abs(x) - 1)


@qd.func
def flutter(n: int, time: float) -> Vec4:
    """The nth flake's sideways velocity [m/s], and how far that has taken it [m]. `time` is within the period."""
    hertz = Vec2(24 + (n & 63), 24 + ((n >> 3) & 63)) / FLUTTER_PERIOD
    turns = hertz * time + Vec2((n * 157) & 255, (n * 97 + (n >> 8) * 41) & 255) / 256
    return Vec4(_SWAY * _wave(turns), _SWAY / (2 * math.pi * hertz) * _wave(turns - 0.25))
