"""The light of glowing soot."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, qd
from seasmoke.numerics.constants import RADIATED, STEFAN_BOLTZMANN

COLDEST, HOTTEST, ENTRIES = 900.0, 2400.0, 128  # K
# A flame sheet is thinner than a cell, and so hotter than its mean: a base [K], a share of the cell's rise, and up to
# this much more [K] where it burns harder than is usual for the fire. The three are chosen by eye.
_SHEET_BASE, _SHEET_GAIN, _SHEET_VIGOUR = 1210.0, 0.55, 750.0
_SOOT_RISE = 1350.0  # K in gas that is all burnt. Soot cools by its own glow, and a cell's lies in its hotter part.
_SECOND_CONSTANT = 1.438777e7  # h c / k [nm K]
_XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
# The CIE 1931 observer as lobes of (height, centre, inverse width below, inverse width above); Wyman et al. 2013.
_LOBES = (
    ((0.362, 442.0, 0.0624, 0.0374), (1.056, 599.8, 0.0264, 0.0323), (-0.065, 501.1, 0.0490, 0.0382)),
    ((0.821, 568.8, 0.0213, 0.0247), (0.286, 530.9, 0.0613, 0.0322)),
    ((1.217, 437.0, 0.0845, 0.0278), (0.681, 459.0, 0.0385, 0.0725)),
)


@cache
def glow_table() -> NDArray[np.float32]:
    """Linear sRGB from `COLDEST` to `HOTTEST`: thin soot's lumens for each watt radiated, and a black body's cd/m².

    Soot's grains are far smaller than a wavelength, so thin soot radiates as a black body times 1 / λ.
    """
    nm, kelvin = np.geomspace(360, 60_000, 600), np.linspace(COLDEST, HOTTEST, ENTRIES)[:, None]
    black = nm**-4 / np.expm1(_SECOND_CONSTANT / (nm * kelvin))  # for each equal step of ln λ
    observer = _XYZ_TO_RGB @ [sum(_lobe(nm, *lobe) for lobe in lobes) for lobes in _LOBES]
    thin, thick = (683 * spectra @ observer.T / spectra.sum(axis=1, keepdims=True) for spectra in (black / nm, black))
    return np.asarray(np.maximum([thin, thick * STEFAN_BOLTZMANN * kelvin**4 / np.pi], 0), np.float32)


def _lobe(nm: NDArray[np.float64], height: float, centre: float, below: float, above: float) -> NDArray[np.float64]:
    return height * np.exp(-((np.where(nm < centre, below, above) * (nm - centre)) ** 2) / 2)


@qd.func
def _look_up(table: Static, kind: int, kelvin: float) -> Vec3:
    place = qd.math.clamp((kelvin - COLDEST) / (HOTTEST - COLDEST), 0, 0.9999) * (ENTRIES - 1)
    return qd.math.mix(table[kind, int(place)], table[kind, int(place) + 1], qd.math.fract(place))


@qd.func
def emission(table: Static, flame: float, extinction: float, heat: float, scales: Vec3, air_kelvin: float) -> Vec3:
    """The light of a heat release [W/m³] and of hot smoke [1/m], in cd/m² for each metre.

    `scales` are the fire's usual heat release and its `dilution`. See `Volume` for `heat`.
    """
    usual, dilution = scales.x, scales.y
    rise = air_kelvin * dilution * heat / qd.max(1 - heat, 0.22)
    sheet = _SHEET_BASE + _SHEET_GAIN * qd.min(rise, 1000.0) + _SHEET_VIGOUR * flame / (flame + usual / dilution)
    burning = RADIATED * flame / (4 * math.pi) * _look_up(table, 0, sheet)
    soot = air_kelvin + _SOOT_RISE * qd.min(heat, 1.0)
    return burning + qd.select(soot > COLDEST, extinction, 0.0) * _look_up(table, 1, soot)
