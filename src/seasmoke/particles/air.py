"""The air that particles move in: the wind and its turbulence at each height, and how a warm plume rises through it.

The surface layer follows Flesch et al. (2004), and sideways eddies AERMOD's variance. Its convective part, or
what a calm needs to reach its floor, is slow, with Hanna's time scale.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.numerics.constants import GRAVITY, ZERO_CELSIUS
from seasmoke.numerics.rotations import compass
from seasmoke.scene.values import Vector, at
from seasmoke.world.wind import KARMAN
from seasmoke.world.world import World

LOWEST, PER_OCTAVE, LEVELS = 2.0**-6, 4, 81
"""The table's heights [m] start here. Within an octave they are evenly spaced, as a float's bits are."""
HEIGHTS = LOWEST * 2.0 ** (np.arange(LEVELS) // PER_OCTAVE) * (1 + np.arange(LEVELS) % PER_OCTAVE / PER_OCTAVE)

_C0, _B = 3.125, 1.25  # Kolmogorov's constant for an uncorrelated w; and σw / u* in neutral air
_SIDEWAYS = math.sqrt(3.6)  # σv / u*
LONGER = (_SIDEWAYS / _B) ** 2  # how much longer sideways eddies live than upward ones, by the same law
_SHARED = 0.5  # the share of their variance that is in the scene's gusts, which all particles feel at once
_CALM_FRICTION, _CALM_SIDEWAYS = 0.04, 0.2  # m/s
_SURFACE_LAYER = 0.1  # of the mixing height; the turbulence is even above it
_SMALLEST_EDDY = 0.1  # m; and below this


@dataclass(frozen=True)
class Air:
    table: NDArray[np.float32]  # at `HEIGHTS`: the wind's x and y; σw, its time scale and its change with height
    along: Vector  # the mean wind's unit vector
    level: float  # the z that heights are counted from
    ceiling: float  # the height at which particles turn back
    sideways: float  # σu and σv of the eddies that the wind's shear makes [m/s]
    meander: float  # and of slow ones
    memory: float  # the slow ones' time scale [s]
    wind_at_source: float
    stability: float  # g / T × the rise of potential temperature with height [1/s²]

    @classmethod
    def of(cls, world: World, source: Vector, time: float) -> "Air":
        wind, level = world.scene.blowing, world.ground_level(source)
        gustiness, inverse, ceiling = float(at(wind.gustiness, time)), wind.inverse_obukhov, wind.mixing_height
        strength = gustiness if wind.profile == "uniform" else max(gustiness, 1)
        friction = max(world.wind.friction(time), _CALM_FRICTION)
        z = np.clip(HEIGHTS, max(_SMALLEST_EDDY, 2 * wind.roughness), max(_SURFACE_LAYER * ceiling, _SMALLEST_EDDY))
        stirred, shear = np.ones_like(z), 1 + 5 * z * inverse
        if inverse < 0:
            stirred = np.cbrt(1 - 3 * z * inverse)
            shear = ((_B * stirred) ** 4 + 1) / ((_B**4 + 1) * stirred * (1 - 6 * z * inverse) ** 0.25)
        upward = _B * friction * stirred
        memory = 2 * upward**2 / (_C0 * friction**3 * shear / (KARMAN * z))
        winds = [world.wind.velocity(HEIGHTS, time, gusts) for gusts in (False, True)]
        columns = [*(winds[0] + math.sqrt(_SHARED) * (winds[1] - winds[0])).T[:2], strength * upward, memory]
        table = np.stack(
            [*columns, strength * np.diff(upward, append=upward[-1]) / np.diff(HEIGHTS, append=math.inf)], -1
        )
        convective = friction * max(-ceiling * inverse / KARMAN, 0) ** (1 / 3)
        sideways = _SIDEWAYS * friction * math.sqrt(1 - _SHARED * min(gustiness, 1) ** 2)
        meander = math.sqrt(max(0.35 * convective**2, _CALM_SIDEWAYS**2 - (_SIDEWAYS * friction) ** 2, 1e-12))
        speed, direction = world.wind.mean(max(source[2] - level, 2), time)
        lapse = 0.035 if inverse > 0.05 else 0.02 * (inverse > 0.002)  # K/m, as in classes F and E
        stability = GRAVITY * lapse / (world.elements.temperature(time) + ZERO_CELSIUS)
        scales = (
            ceiling if strength else 1e9,
            strength * sideways,
            strength * meander,
            0.15 * ceiling / meander,
            speed,
            stability,
        )
        return cls(table.astype(np.float32), -compass(direction)[:2], level, *scales)


def rise(flux: float, age: Any, width: float, air: Air) -> Any:
    """How far a plume of this buoyancy flux has risen [m] at an age [s]: the least of a calm's rise, Briggs's
    two-thirds law and his final rises. It starts as if from a point below a source of this `width`."""
    wind, stability, speed = air.wind_at_source + 1e-6, air.stability + 1e-18, 3.7 * flux ** (1 / 3)
    calm = (speed * age + (2 * width) ** (4 / 3)) ** 0.75 - 2 * width
    neutral = min(21.425 * flux**0.75, 38.71 * flux**0.6) / wind
    stable = min(2.6 * (flux / (wind * stability)) ** (1 / 3), 5 * flux**0.25 / stability**0.375)
    return np.minimum(np.minimum(calm, 1.6 * np.cbrt(flux * age**2 / wind)), min(neutral, stable))


def rise_table(flux: float, width: float, air: Air) -> NDArray[np.float32]:
    """The speed of that rise over the cube root of the flux, between each two of `HEIGHTS` taken as ages."""
    ages = np.r_[0, HEIGHTS[1:], 2 * HEIGHTS[-1]]
    return np.asarray(np.diff(rise(flux, ages, width, air)) / np.diff(ages) / (flux ** (1 / 3) or 1), np.float32)
