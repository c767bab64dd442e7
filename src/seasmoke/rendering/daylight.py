"""The light of a Frame, worked out on the host: sun, sky, clouds, haze and exposure."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.frame import Frame, Weather
from seasmoke.numerics.constants import CONTRAST, SNOW_COLOR
from seasmoke.rendering.atmosphere import SUNLIGHT, sky_radiance, sun_transmittance
from seasmoke.rendering.camera import View
from seasmoke.scene.values import Vector

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
SKY_ROWS, SKY_COLUMNS = 32, 32

# The rows of `Daylight.table`.
SUN = 0  # the unit vector toward it
SUNSHINE = 1  # lux, square to its rays
CLOUD = 2  # a cloud's radiance
AIR = 3  # cloud cover, haze's extinction [1/m], and whether there is ground
GROUND = 4  # its colour
PLACE = 5  # the camera's position, with x and y wrapped to keep their precision
SCENERY = 6  # how far off its wood is [m] or 0, and how snowy it is
HAZE = 7  # its radiance, where that is not left to the sky
AMBIENT = 8  # six rows: the mean radiance seen by a surface that faces +x, −x, +y, −y, +z and −z

DUSTING = 0.004  # m of snow that hide all but 1/e of what is under them

_NIGHT = np.array([0.012, 0.02, 0.04])  # cd/m², a moonlit sky
_OVERCAST = np.array([0.92, 1.01, 1.13])  # the tint of light that has come through thick cloud
_DUSK = np.array([-0.36, 0.0, 0.95])  # and what is added to it when only the sky lights the cloud
_WRAP = 4096.0  # m
_HORIZON_GLARE = 0.33  # at dusk the low sky is far brighter than the land, and the exposure adapts to this share of it
_FIRELIGHT = 10.0  # a plain camera would burn a flame out by this much to show what it lights
_WOODS = (520.0, 90.0)  # m to the scenery's wood; and with snow, which would hide that
_STUDIO = 1000.0  # cd/m²
_MOST_GAIN = 12.0
_FLAME_GLARE = 0.002  # the luminance that the exposure adapts to [cd/m²], for each W/m² of `Flame.blaze`


@dataclass(frozen=True)
class Daylight:
    table: NDArray[np.float32]
    sky: NDArray[np.float32]  # clear radiance, by √(sine of elevation) and by the sine of half the angle from the sun
    exposure: float  # 1 / (cd/m²)
    flame_gain: float
    firelight_gain: float  # on top of that, for what flames shine on


def daylight(frame: Frame, view: View) -> Daylight:
    if frame.weather.studio:
        return _studio(frame)
    weather, ground, position = frame.weather, frame.surfaces.ground, view.position
    sky, sunshine, cloud, ambient = _illumination(weather)
    falling = sunshine * max(weather.sun[2], 0) / math.pi + ambient[4]
    lying = frame.surfaces.snow[0].open_depth if frame.surfaces.snow and not frame.surfaces.sea else 0
    snowy = -math.expm1(-lying / DUSTING)
    below = (1 - snowy) * (sky[0].mean(axis=0) * 0.5 if ground is None else ground * falling)
    below = below + snowy * np.array(SNOW_COLOR) * falling
    table = np.zeros((AMBIENT + 6, 3), np.float32)
    table[SUN], table[SUNSHINE], table[CLOUD] = weather.sun, sunshine, cloud
    table[AIR] = weather.cloud_cover, CONTRAST / weather.visibility, ground is not None
    table[GROUND] = 0 if ground is None else ground
    table[SCENERY] = frame.surfaces.scenery * _WOODS[bool(frame.surfaces.snow)], snowy, 0
    table[PLACE] = *((position[:2] + _WRAP / 2) % _WRAP - _WRAP / 2), position[2]
    table[AMBIENT:] = ambient + np.outer([0.5, 0.5, 0.5, 0.5, 0, 1], below)
    day = LUMINANCE @ (0.19 * falling + 0.25 * ambient[4] + 0.025 * sunshine / math.pi)
    day += (
        _HORIZON_GLARE
        * (1 - weather.cloud_cover**2)
        * math.exp(-max(weather.sun[2], 0) / 0.1)
        * LUMINANCE
        @ sky[8].mean(axis=0)
    )
    day *= 1 - 0.44 * snowy * (LUMINANCE @ ambient[4] / (LUMINANCE @ falling)) ** 4  # shadowless snow should be white
    glare = _FLAME_GLARE * max((volume.flame.blaze for volume in frame.volumes if volume.flame), default=0)
    return Daylight(table, sky, *_adapt(float(day), glare, view.adaptation), _FIRELIGHT**view.adaptation)


def _studio(frame: Frame) -> Daylight:
    """A thick white cloud that faces the light comes out near 1."""
    table = np.zeros((AMBIENT + 6, 3), np.float32)
    table[SUN], table[SUNSHINE] = frame.weather.sun, 3.2 * _STUDIO
    return Daylight(table, np.zeros((SKY_ROWS, SKY_COLUMNS, 3), np.float32), 1 / _STUDIO, 0, 1)


def _adapt(day: float, glare: float, apart: float) -> tuple[float, float]:
    """The exposure and the gain on flames, from the luminances that daylight and flames would each call for.

    Both are steady, so the exposure cannot pump. Like the eye, it adapts only in part to the dark.
    """
    gain = min((day / glare) ** apart, _MOST_GAIN) if glare else 1.0
    adapted = day + gain * glare * glare / (glare + 3 * day)
    return 0.3 * min(max((day + glare) / 4000, 1e-4), 1) ** 0.13 / adapted, gain


@lru_cache(maxsize=4)
def _illumination(weather: Weather) -> tuple[NDArray[np.float32], Vector, Vector, Vector]:
    """The clear sky, the sunshine, the clouds' radiance, and the six ambient radiances without the ground's."""
    sun, cover = np.array(weather.sun), weather.cloud_cover
    rise, turn = np.meshgrid(
        np.linspace(0, 1, SKY_ROWS) ** 2, 2 * np.arcsin(np.linspace(0, 1, SKY_COLUMNS)), indexing="ij"
    )
    bearing, level = math.atan2(sun[1], sun[0]), np.sqrt(1 - rise**2)
    left, right = (np.stack([level * np.cos(a), level * np.sin(a), rise], -1) for a in (bearing + turn, bearing - turn))
    sky = sky_radiance(left, sun) + _NIGHT * (1.5 - rise[..., None])
    solid_angle = np.gradient(rise, axis=0) * np.gradient(turn, axis=1)
    solid_angle *= math.pi / solid_angle.sum()
    normals = np.repeat(np.eye(3), 2, axis=0) * np.tile([1, -1], 3)[:, None]
    facing = sum(np.maximum(half @ normals.T, 0) for half in (left, right)) * solid_angle[..., None] / math.pi
    clear = np.einsum("ijn,ijc->nc", facing, sky)
    aloft = SUNLIGHT * sun_transmittance(2500, sun[2]) * (max(sun[2], 0) + 0.12 * (1 - cover))
    cloud = (0.62 - 0.3 * cover) * (aloft / math.pi + 1.6 * clear[4])
    cloud += cover**2 * (LUMINANCE @ cloud * (_OVERCAST + _DUSK * np.clip(0.4 - 12 * sun[2], 0, 1)) - cloud)
    ambient = (1 - cover) * clear + cover * np.outer(facing.sum(axis=(0, 1)), cloud)
    murk = math.exp(-200 * CONTRAST / weather.visibility / max(sun[2], 0.2) / 2)  # through the lowest 200 m
    beam = SUNLIGHT * sun_transmittance(0, sun[2]) * (1 - cover**3)
    ambient += np.outer(facing.sum(axis=(0, 1)), _OVERCAST * beam * (1 - murk) * max(sun[2], 0) * 0.6 / math.pi)
    return sky.astype(np.float32), beam * murk, cloud, ambient
