"""The wind: a surface-layer profile, and gusts that are a function of time alone."""

import math
from typing import Any

import numpy as np

from seasmoke.numerics.rotations import compass
from seasmoke.scene import Wind
from seasmoke.scene.values import Vector, at

KARMAN = 0.4
_GUST_PERIODS = np.geomspace(0.7, 90, 24)  # s
_GUST_TIME = 4.0  # s, the integral time scale
_GUST_SIZES = np.array([2.5, 2.0])  # standard deviations along and across the wind, in friction velocities


def _log_law(wind: Wind, heights: Vector) -> Vector:
    """κ U / u* = ln(z / z₀) + P(z / L) − P(z₀ / L), after Flesch et al. 2004, with z counted from −z₀."""

    def stability(z: Vector | float) -> Vector | float:
        if wind.inverse_obukhov >= 0:
            return 4.8 * z * wind.inverse_obukhov
        x = (1 - 16 * z * wind.inverse_obukhov) ** 0.25
        return -2 * np.log((1 + x) / 2) - np.log((1 + x * x) / 2) + 2 * np.arctan(x) - math.pi / 2

    z = np.clip(heights, 0, wind.mixing_height) + wind.roughness
    return np.log(z / wind.roughness) + stability(z) - stability(wind.roughness)


class WindField:
    def __init__(self, wind: Wind, seed: int, speed: Any = None, direction: Any = None) -> None:
        """`speed` and `direction` are functions of time that take the place of the wind's own."""
        self._wind, self._speed, self._direction = wind, speed or wind.speed, direction or wind.direction
        self._reference = float(_log_law(wind, np.array(wind.reference_height)))
        self._phases = np.random.default_rng([seed, 1]).uniform(0, 2 * math.pi, (2, len(_GUST_PERIODS)))
        frequency = _GUST_TIME / _GUST_PERIODS
        variance = frequency / (1 + 70.8 * frequency**2) ** (5 / 6)  # von Kármán's spectrum, for each octave
        self._amplitudes = np.sqrt(2 * variance / variance.sum())

    def friction(self, time: float) -> float:
        """The friction velocity [m/s]."""
        return float(KARMAN * at(self._speed, time) / self._reference)

    def turbulence(self, time: float) -> float:
        """The scale of the gusts [m/s]: the friction velocity times the gustiness."""
        return float(self.friction(time) * at(self._wind.gustiness, time))

    def mean(self, height: float, time: float) -> tuple[float, float]:
        """The mean speed [m/s] at a height [m], and the compass direction that it comes from."""
        wind = self._wind
        profile = 1.0 if wind.profile == "uniform" else float(_log_law(wind, np.array(height))) / self._reference
        return float(at(self._speed, time) * profile), float(at(self._direction, time, compass=True))

    def gust(self, time: float, lag: float) -> float:
        """The speed over its mean, as something feels it that follows it with a `lag` [s]."""
        delay = np.arctan(2 * math.pi * lag / _GUST_PERIODS)
        waves = np.sin(2 * math.pi * time / _GUST_PERIODS + self._phases - delay) @ (self._amplitudes * np.cos(delay))
        forward, sideways = KARMAN / self._reference * at(self._wind.gustiness, time) * _GUST_SIZES * waves
        return math.hypot(1 + forward, sideways)

    def velocity(self, heights: Vector, time: float, gusts: bool = True) -> Vector:
        """The wind [m/s], shaped (height, axis), at heights above the ground [m]."""
        along = -compass(at(self._direction, time, compass=True))
        velocity = at(self._speed, time) * along
        if gusts:
            waves = np.sin(2 * math.pi * time / _GUST_PERIODS + self._phases) @ self._amplitudes
            forward, sideways = self.turbulence(time) * _GUST_SIZES * waves
            velocity += forward * along + sideways * np.array([-along[1], along[0], 0])
        uniform = self._wind.profile == "uniform"
        return np.outer(np.ones_like(heights) if uniform else _log_law(self._wind, heights) / self._reference, velocity)
