"""The published spectra. Each takes frequencies f above 0 and a peak frequency fp [Hz], and gives m²/Hz."""

import math

import numpy as np

from seasmoke.numerics.constants import GRAVITY
from seasmoke.ocean.dispersion import shoaling, wave_number
from seasmoke.scene.values import Vector

ALPHA = 0.0081  # Phillips's constant
GAMMA = 3.3  # JONSWAP's mean sharpening of the peak
_KRUSEMAN_ONSET = 0.89  # of fp; it gives JONSWAP's variance


def _tail(f: Vector | float, alpha: float) -> Vector:
    """The equilibrium range: α g² (2π)⁻⁴ f⁻⁵."""
    return alpha * GRAVITY**2 / (2 * math.pi) ** 4 / np.asarray(f) ** 5


def phillips(f: Vector, fp: float, alpha: float = ALPHA) -> Vector:
    return np.where(f >= fp, _tail(f, alpha), 0)


def pierson_moskowitz(f: Vector, fp: float, alpha: float = ALPHA) -> Vector:
    return _tail(f, alpha) * np.exp(-1.25 * (fp / f) ** 4)


def _sharpening(f: Vector, fp: float, gamma: float, width: Vector | float) -> Vector:
    return gamma ** np.exp(-((f - fp) ** 2) / (2 * width**2 * fp**2))


def jonswap(f: Vector, fp: float, alpha: float = ALPHA, gamma: float = GAMMA) -> Vector:
    return pierson_moskowitz(f, fp, alpha) * _sharpening(f, fp, gamma, np.where(f <= fp, 0.07, 0.09))


def alpha_for(hs: float, fp: float, gamma: float) -> float:
    """The α that gives JONSWAP a significant height [m], by the customary fit: within 0.9% up to γ = 7."""
    return 5 / 16 * hs**2 * (2 * math.pi * fp) ** 4 / GRAVITY**2 * (1 - 0.287 * math.log(gamma))


def tma(f: Vector, fp: float, alpha: float, gamma: float, depth: float) -> Vector:
    """JONSWAP, less what shallow water [m] cannot hold."""
    kh = wave_number(2 * math.pi * f, depth, tension=0) * depth
    return jonswap(f, fp, alpha, gamma) * np.tanh(kh) ** 2 / (1 + shoaling(kh))


def kruseman(f: Vector, fp: float, alpha: float = ALPHA) -> Vector:
    """A straight rise to the equilibrium range."""
    rise = np.maximum(f / fp - _KRUSEMAN_ONSET, 0) / (1 - _KRUSEMAN_ONSET)
    return np.where(f < fp, rise * _tail(fp, alpha), _tail(f, alpha))


def donelan(f: Vector, fp: float, youth: float, gamma: float | None = None) -> Vector:
    """`youth` is the wind's speed over that of the peak's crests."""
    gamma = gamma or 1.7 + 6 * math.log10(max(youth, 1))
    shape = f / fp * np.exp(-((fp / f) ** 4)) * _sharpening(f, fp, gamma, 0.08 * (1 + 4 / youth**3))
    return _tail(f, 0.006 * youth**0.55) * shape


def ochi_hubble_term(f: Vector, fp: float, hs: float, q: float) -> Vector:
    """One peak of height `hs` [m], which is the narrower the larger q is."""
    x = (q + 0.25) * (fp / f) ** 4
    return hs**2 / (4 * f) * np.exp(q * np.log(x) - x - math.lgamma(q))


def ochi_hubble(f: Vector, hs: float, fp: float | None = None) -> Vector:
    """The most probable two peaks for a total height [m]. With `fp`, both are shifted to put the first there."""
    first, second = 0.70 * math.exp(-0.046 * hs) / (2 * math.pi), 1.15 * math.exp(-0.039 * hs) / (2 * math.pi)
    shift = 1.0 if fp is None else fp / first
    wind_sea = ochi_hubble_term(f, shift * second, 0.54 * hs, 1.54 * math.exp(-0.062 * hs))
    return ochi_hubble_term(f, shift * first, 0.84 * hs, 3) + wind_sea
