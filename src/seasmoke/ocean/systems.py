"""From an ocean's keys to the systems of waves that they ask for: a wind sea or a buoy's record, and swells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.numerics.constants import GRAVITY
from seasmoke.ocean import spectra, spreading
from seasmoke.ocean.dispersion import DEEP
from seasmoke.readers.buoy import Record, read_buoy
from seasmoke.scene import Ocean
from seasmoke.scene.ocean import beaufort_speed
from seasmoke.scene.values import Vector, at
from seasmoke.world.world import World

HERTZ = np.geomspace(0.004, 100, 4096)
"""The frequencies at which spectra are integrated."""

_OPEN_SEA = 300e3  # m, the fetch at which winds raise about the heights of the Beaufort scale
_STILL = 0.3  # m/s; a lighter wind raises no waves
_DEVELOPED_PEAK = 0.13  # fp U / g
_DEVELOPED_HEIGHT = 0.2413  # Hs g / U²
_DEVELOPED_PERIOD = 1 / (_DEVELOPED_PEAK * math.sqrt(_DEVELOPED_HEIGHT * GRAVITY))  # Tp / √Hs
_MATURE, _DEVELOPED = 14_000, 21_600  # g F / U² at which the fetch laws reach the developed height, and peak
_SWELL_NARROWNESS = 6.0  # Ochi and Hubble's q

Spectrum = Callable[[Vector], Vector]


@dataclass(frozen=True)
class System:
    spectrum: Spectrum  # Hz to m²/Hz
    spreading: Callable[[Vector, Vector], Vector]  # Hz, and the angle from the mean direction [rad], to 1/rad
    direction: Spectrum  # Hz to the compass direction that the waves come from [rad]

    @cached_property
    def densities(self) -> Vector:
        return self.spectrum(HERTZ)

    @property
    def headed(self) -> Vector:
        """At each of `HERTZ`: the density, and its parts along the east and north of where the waves come from."""
        bearing = self.direction(HERTZ) + 0 * HERTZ
        return self.densities * np.stack([np.ones_like(HERTZ), np.sin(bearing), np.cos(bearing)])

    @cached_property
    def below(self) -> Vector:
        """The variance [m²] below each of `HERTZ`."""
        return np.cumsum(np.r_[0, np.diff(HERTZ) * (self.densities[1:] + self.densities[:-1]) / 2])

    @property
    def variance(self) -> float:
        return float(self.below[-1])

    def quantile(self, share: float) -> float:
        """The frequency [Hz] below which this share of the variance lies."""
        return float(np.interp(share * self.variance, self.below, HERTZ))

    def spread(self, hertz: Vector, bearing: Vector) -> Vector:
        """The share of each frequency's variance, for each radian, that comes from a compass direction [rad]."""
        return self.spreading(hertz, (bearing - self.direction(hertz) + math.pi) % (2 * math.pi) - math.pi)


@dataclass(frozen=True)
class Conditions:
    """Everything that can change and that the waves follow from, at one time."""

    wind: float  # m/s at 10 m
    direction: float  # degrees
    fetch: float | None
    hs: float | None
    tp: float | None
    gamma: float | None
    swells: tuple[tuple[float, float, float, float], ...]  # hs, tp, direction and spread


class SeaState:
    """What an ocean's keys and the wind ask for."""

    def __init__(self, world: World, name: str, before: "SeaState | None" = None) -> None:
        """A buoy's file is not read again if the sea `before` has the same record."""
        ocean = world.scene.effects[name]
        assert isinstance(ocean, Ocean)
        self.ocean, self.depth, self._wind = ocean, ocean.depth or DEEP, world.wind
        self._asked = (ocean.buoy, ocean.direction is None)
        self._record: Record | None = before._record if before and before._asked == self._asked else None
        if ocean.buoy is not None and self._record is None:
            try:
                self._record = read_buoy(ocean.buoy.file, ocean.buoy.time, directional=ocean.direction is None)
            except SceneError as error:
                raise error.under(f"effects.{name}.buoy") from None

    def __deepcopy__(self, memo: object) -> "SeaState":
        return self

    def conditions(self, time: float) -> Conditions:
        def now(value: Any, compass: bool = False) -> Any:
            return None if value is None else float(at(value, time, compass))

        ocean = self.ocean
        wind, direction = self._wind.mean(10.0, time)
        wind = wind if ocean.beaufort is None else beaufort_speed(now(ocean.beaufort))
        direction = direction if ocean.direction is None else now(ocean.direction, True)
        swells = tuple(
            (now(one.hs), now(one.tp), direction if one.direction is None else now(one.direction, True), one.spread)
            for one in ocean.swell
        )
        return Conditions(wind, direction, now(ocean.fetch), now(ocean.hs), now(ocean.tp), now(ocean.gamma), swells)

    def systems(self, now: Conditions) -> list[System]:
        """Those that hold any energy."""
        systems = [_swell(*swell) for swell in now.swells]
        if self._record is not None:
            systems.append(self._measured(self._record, now))
        elif now.hs or (now.hs is None and now.tp):
            systems.append(self._stated(now))
        elif now.hs is None and now.wind > _STILL:
            systems.append(self._raised(now))
        return [system for system in systems if system.variance > 1e-14]

    def _raised(self, now: Conditions) -> System:
        """By JONSWAP's fetch laws. Once they reach a developed sea's height, the peak flattens to Pierson's."""
        name, wind = self.ocean.spectrum or ("tma" if self.ocean.depth else "jonswap"), now.wind
        fetch = GRAVITY * (now.fetch or (math.inf if name == "pierson_moskowitz" else _OPEN_SEA)) / wind**2
        fp, alpha = max(3.5 * fetch**-0.33, _DEVELOPED_PEAK) * GRAVITY / wind, max(0.076 * fetch**-0.22, spectra.ALPHA)
        gamma = now.gamma or float(np.interp(fetch, [_MATURE, _DEVELOPED], [spectra.GAMMA, 1]))
        hs = _height(partial(spectra.jonswap, fp=fp, alpha=alpha, gamma=gamma))
        if fetch > _MATURE:
            full = _height(partial(spectra.pierson_moskowitz, fp=_DEVELOPED_PEAK * GRAVITY / wind))
            hs, alpha = full, alpha * (full / hs) ** 2 if name in ("jonswap", "tma") else alpha
        youth = min(2 * math.pi * fp * wind / GRAVITY, 5)
        spectrum = self._shape(name, fp, alpha, gamma, youth, now.gamma, min(hs, 50))
        return self._spread(spectrum, youth, now.direction, None if name == "ochi_hubble" else fp)

    def _stated(self, now: Conditions) -> System:
        name = self.ocean.spectrum or "jonswap"
        hs = now.hs or min(((now.tp or 0) / _DEVELOPED_PERIOD) ** 2, 50)
        fp = 1 / (now.tp or max(_DEVELOPED_PERIOD * math.sqrt(hs), 0.2))
        gamma = 1 if name == "pierson_moskowitz" else now.gamma or spectra.GAMMA
        shape = self._shape(name, fp, spectra.alpha_for(hs, fp, gamma), gamma, 1.0, now.gamma, hs)
        if name == "ochi_hubble" and now.tp:
            shape = partial(spectra.ochi_hubble, hs=hs, fp=fp)
        customary = name in ("jonswap", "pierson_moskowitz") and gamma <= 7
        scale = 1.0 if customary else (hs / _height(shape)) ** 2
        return self._spread(lambda f: scale * shape(f), 1.0, now.direction, None if name == "ochi_hubble" else fp)

    def _shape(
        self, name: str, fp: float, alpha: float, gamma: float, youth: float, stated_gamma: float | None, hs: float
    ) -> Spectrum:
        match name:
            case "jonswap":
                return partial(spectra.jonswap, fp=fp, alpha=alpha, gamma=gamma)
            case "tma":
                return partial(spectra.tma, fp=fp, alpha=alpha, gamma=gamma, depth=self.depth)
            case "donelan":
                return partial(spectra.donelan, fp=fp, youth=youth, gamma=stated_gamma)
            case "ochi_hubble":
                return partial(spectra.ochi_hubble, hs=hs)
        return partial(getattr(spectra, name), fp=fp, alpha=alpha)

    def _spread(self, spectrum: Spectrum, youth: float, direction: float, fp: float | None) -> System:
        peak, ocean = fp or float(HERTZ[spectrum(HERTZ).argmax()]), self.ocean

        def law(hertz: Vector, angle: Vector) -> Vector:
            if ocean.spreading == "cos2s":
                return spreading.cos2s(angle, 10.0 if ocean.spread is None else ocean.spread)
            return spreading.BY_NAME[ocean.spreading](angle, hertz / peak, youth)

        return System(spectrum, law, lambda _: np.radians(direction))

    def _measured(self, record: Record, now: Conditions) -> System:
        """Straight between the bands. Above the last lies the f⁻⁵ tail of the top fifth, which holds the ripples."""
        bands, top = record.hertz, slice(-max(len(record.hertz) // 5, 1), None)
        level = min(
            np.mean(record.density[top] * bands[top] ** 5), 0.1 * np.trapezoid(record.density, bands) * bands[-1] ** 4
        )

        def spectrum(f: Vector) -> Vector:
            return np.where(f > bands[-1] * (1 + 1e-9), level / f**5, np.interp(f, bands, record.density, left=0))

        system, band = self._spread(spectrum, 1.0, now.direction, None), ((bands[1:] + bands[:-1]) / 2).searchsorted
        if record.direction is not None:
            bearings = np.radians(record.direction)
            system = replace(system, direction=lambda f: bearings[band(f)])
        if record.concentration is not None:
            spreads = 1 / (1 - np.minimum(record.concentration, 0.99)) - 1
            system = replace(system, spreading=lambda f, angle: spreading.cos2s(angle, spreads[band(f)]))
        return system


def _swell(hs: float, tp: float, direction: float, spread: float) -> System:
    spectrum = partial(spectra.ochi_hubble_term, fp=1 / tp, hs=hs, q=_SWELL_NARROWNESS)
    return System(spectrum, lambda _, angle: spreading.cos2s(angle, spread), lambda _: np.radians(direction))


def _height(spectrum: Spectrum) -> float:
    """Hs = 4 √m₀ [m]."""
    return 4 * math.sqrt(np.trapezoid(spectrum(HERTZ), HERTZ))
