"""The light of glowing soot."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, qd
from seasmoke.numerics.constants import STEFAN_BOLTZMANN
from seasmoke.rendering.daylight import LUMINANCE

COLDEST, HOTTEST, ENTRIES = 900.0, 2400.0, 128  # K
FLAME, BLACK = 0, 1
"""The rows of `glow_table`."""
# A flame's sheet is thinner than a cell, and hotter. By eye: its temperature [K] at no vigour and at the most, the
# vigour at which it begins to shine, and how much brighter the fold there is.
_SHEET, _EDGE, _FOLD = (1380.0, 2450.0), (0.1, 0.2), 0.12
UNLIT = _EDGE[0] - 0.01
"""The vigour below which a flame gives no light."""
_SOOT_RISE = 1450.0  # K in gas that is all burnt. Soot cools by its own glow, and a cell's lies in its hotter part.
_MIREDS = 1 / 5000 - 1 / 6500  # 1/K; an eye by a fire takes light of 5,000 K for white, and not that of sRGB
_SECOND_CONSTANT = 1.438777e7  # h c / k [nm K]
_XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
# The CIE 1931 observer as lobes of (height, centre, inverse width below, inverse width above); Wyman et al. 2013.
_LOBES = (
    ((0.362, 442.0, 0.0624, 0.0374), (1.056, 599.8, 0.0264, 0.0323), (-0.065, 501.1, 0.0490, 0.0382)),
    ((0.821, 568.8, 0.0213, 0.0247), (0.286, 530.9, 0.0613, 0.0322)),
    ((1.217, 437.0, 0.0845, 0.0278), (0.681, 459.0, 0.0385, 0.0725)),
)


def soot_light(kelvin: NDArray[np.float64]) -> NDArray[np.float64]:
    """Linear sRGB: thin soot's lumens for each watt radiated, and a black body's cd/m².

    Soot's grains are far smaller than a wavelength, so thin soot radiates as a black body times 1 / λ.
    """
    nm, kelvin = np.geomspace(360, 60_000, 600), kelvin[:, None]
    black = nm**-4 / np.expm1(_SECOND_CONSTANT / (nm * kelvin))  # for each equal step of ln λ
    observer = _XYZ_TO_RGB @ [sum(_lobe(nm, *lobe) for lobe in lobes) for lobes in _LOBES]
    thin, thick = (683 * spectra @ observer.T / spectra.sum(axis=1, keepdims=True) for spectra in (black / nm, black))
    return np.maximum([thin, thick * STEFAN_BOLTZMANN * kelvin**4 / np.pi], 0)


@cache
def glow_table() -> NDArray[np.float32]:
    """The integral over `media.vigour` of a flame's light, which is about 1 at ½; and a black body's light."""
    vigours = np.linspace(0, 1, ENTRIES)
    kelvin = 1 / (1 / np.array([np.interp(vigours, [0, 1], _SHEET), np.linspace(COLDEST, HOTTEST, ENTRIES)]) - _MIREDS)
    thin, black = soot_light(kelvin[0])[0], soot_light(np.linspace(COLDEST, HOTTEST, ENTRIES))[1]
    black = _chroma(soot_light(kelvin[1])[1]) * (black @ LUMINANCE)[:, None]
    lit = np.interp(vigours, _EDGE, [0, 1])
    strength = lit * (np.exp(7 * (vigours - 0.5)) + _FOLD * np.exp(-(((vigours - _EDGE[1]) / 0.07) ** 2)))
    flame = _chroma(thin) * strength[:, None]
    return np.array([(flame.cumsum(axis=0) - flame / 2) / (ENTRIES - 1), black], np.float32)


def _chroma(colors: NDArray[np.float64]) -> NDArray[np.float64]:
    return colors / (colors @ LUMINANCE)[:, None]


def _lobe(nm: NDArray[np.float64], height: float, centre: float, below: float, above: float) -> NDArray[np.float64]:
    return height * np.exp(-((np.where(nm < centre, below, above) * (nm - centre)) ** 2) / 2)


@qd.func
def _look_up(table: Static, kind: int, share: float) -> Vec3:
    place = qd.math.clamp(share, 0, 0.9999) * (ENTRIES - 1)
    return qd.math.mix(table[kind, int(place)], table[kind, int(place) + 1], qd.math.fract(place))


@qd.func
def flame_light(table: Static, one: float, other: float) -> Vec3:
    """The mean along a line on which the vigour runs from one value to another. So a thin sheet is never missed."""
    low, high = qd.min(one, other) - 0.01, qd.max(one, other) + 0.01
    return (_look_up(table, FLAME, high) - _look_up(table, FLAME, low)) / (high - low)


@qd.func
def soot_glow(table: Static, heat: float, air_kelvin: float) -> Vec3:
    """Of thick smoke [cd/m²]. See `Volume` for `heat`."""
    warmth = (air_kelvin + _SOOT_RISE * qd.min(heat, 1.0) - COLDEST) / (HOTTEST - COLDEST)
    return qd.select(warmth > 0, 1.0, 0.0) * _look_up(table, BLACK, warmth)
