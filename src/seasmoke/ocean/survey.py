"""Measuring the sea as an oceanographer would: with many buoys, and with two photographs taken a moment apart."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from seasmoke.ocean.dispersion import angular_frequency, wave_number
from seasmoke.ocean.solver import OceanSolver
from seasmoke.ocean.systems import HERTZ
from seasmoke.scene.values import Vector

_BUOYS, _SAMPLES = 1024, 512
_PIXELS = 768
_BEARINGS = np.arange(0.0, 360, 10)


@dataclass(frozen=True)
class Survey:
    hertz: Vector
    target: Vector  # m²/Hz
    realised: Vector
    bands: Vector  # the edges of the bands of frequency of the directional spectra [Hz]
    bearings: Vector  # the compass directions that waves come from [degrees]
    target_directions: Vector  # m²/Hz/degree, by band and bearing
    realised_directions: Vector


def survey(solver: OceanSolver, spectrum: Callable[[Vector], Vector]) -> Survey:
    """The waves run on, in a copy, with the variances that they have now."""
    from scipy.signal import periodogram

    probe, growth = copy.deepcopy(solver), solver.state.growth
    below = np.cumsum(growth.spectrum.value[0] * HERTZ)
    main, high = np.interp([0.8 * below[-1], 0.995 * below[-1]], below, HERTZ) if below[-1] else (0.5, 1.0)
    rate = 3 * float(high)

    def heights(delay: float, points: Vector) -> Vector:
        probe.show(solver.state.time + delay)
        return probe.heights(points)

    buoys = np.random.default_rng(0).uniform(-50, 50, (_BUOYS, 2)) * growth.ladder.cascades[0].size
    records = np.array([heights(n / rate, buoys) for n in range(_SAMPLES)])
    hertz, densities = periodogram(records, rate, "hann", axis=0)
    shown = (hertz > 0) & (hertz <= high)

    bands = np.linspace(0, 1.5 * main, 31)
    middles = (bands[1:] + bands[:-1]) / 2
    target = np.zeros((len(middles), len(_BEARINGS)))
    for system in growth.systems:
        mean = np.diff(np.interp(bands, HERTZ, system.below)) / np.diff(bands)
        target += mean[:, None] * system.spread(middles[:, None], np.radians(_BEARINGS)) * math.pi / 180
    realised = _directions(heights, bands, growth.sea.depth)
    return Survey(
        hertz[shown], spectrum(hertz[shown]), densities[shown].mean(axis=1), bands, _BEARINGS, target, realised
    )


def _directions(heights: Callable[[float, Vector], Vector], bands: Vector, depth: float) -> Vector:
    """One picture cannot tell a wave from its opposite. Two can, given how fast each length travels."""
    pixel = 2 * math.pi / float(wave_number(2 * math.pi * bands[-1:], depth)[0]) / 3
    delay, window = 0.25 / bands[-1], np.outer(np.hanning(_PIXELS), np.hanning(_PIXELS))
    points: Any = pixel * np.indices((_PIXELS, _PIXELS)).reshape(2, -1).T
    first, second = (np.fft.fft2(window * heights(time, points).reshape(window.shape)) for time in (0, delay))
    east, north = np.meshgrid(*[2 * math.pi * np.fft.fftfreq(_PIXELS, pixel)] * 2, indexing="ij")
    omega = angular_frequency(np.hypot(east, north), depth)
    held = (omega > 0) & (omega < 2 * math.pi * bands[-1])
    turn = omega[held] * delay
    variance = np.abs(first[held] * np.exp(1j * turn) - second[held]) ** 2 / (2 * np.sin(turn) ** 2)
    step = 360 / len(_BEARINGS)
    bearing = (np.degrees(np.arctan2(-east[held], -north[held])) + step / 2) % 360
    sums = np.histogram2d(omega[held] / (2 * math.pi), bearing, [bands, np.r_[_BEARINGS, 360]], weights=variance)[0]
    densities: Vector = sums / (_PIXELS**2 * (window**2).sum() * np.diff(bands)[:, None] * step)
    return densities
