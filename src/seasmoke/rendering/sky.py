"""The sky, its clouds and the haze, as kernels see them."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, qd, row
from seasmoke.rendering.daylight import AIR, AMBIENT, CLOUD, HAZE, SKY_COLUMNS, SKY_ROWS, SUN, SUNSHINE

_TEXELS = 256
_HAZE_HEIGHT = 250.0  # m of haze above the camera
_HAZE_TINT = (0.68, 1.0, 1.55)  # of its extinction
_SUN_RADIUS = math.radians(0.27)


@cache
def noise_texture() -> NDArray[np.float32]:
    """Noise of unit variance that tiles, with features some four texels wide, and its two slopes for each feature."""
    along, across = np.meshgrid(np.fft.fftfreq(_TEXELS), np.fft.fftfreq(_TEXELS), indexing="ij")
    waves = np.hypot(along, across)
    spectrum = np.fft.fft2(np.random.default_rng(1).normal(size=waves.shape))
    spectrum *= waves / (waves**2 + 0.04**2) * np.exp(-((waves / 0.2) ** 2))
    layers = np.fft.ifft2([spectrum, spectrum * 2j * math.pi * along, spectrum * 2j * math.pi * across]).real
    return np.ascontiguousarray(np.moveaxis(layers / layers.std(axis=(1, 2), keepdims=True), 0, -1), np.float32)


@qd.func
def _bilinear(table: Static, y: float, x: float, last: Static) -> Vec3:
    """Indices wrap beyond `last`, which is one less than a power of two."""
    down, right = y - qd.floor(y), x - qd.floor(x)
    top, left = qd.floor(y, qd.i32) & last, qd.floor(x, qd.i32) & last
    upper = qd.math.mix(table[top, left], table[top, (left + 1) & last], right)
    lower = qd.math.mix(table[(top + 1) & last, left], table[(top + 1) & last, (left + 1) & last], right)
    return qd.math.mix(upper, lower, down)


@qd.func
def texture(noise: Static, u: float, v: float) -> Vec3:
    return _bilinear(noise, u, v, _TEXELS - 1)


@qd.func
def _clear(light: Static, sky: Static, direction: Vec3) -> Vec3:
    bearing = direction.xy.normalized(1e-9).dot(row(light, SUN).xy.normalized(1e-9))
    y, x = qd.sqrt(qd.math.clamp(direction.z, 0, 1)), qd.sqrt(qd.math.clamp((1 - bearing) / 2, 0, 1))
    return _bilinear(sky, y * (SKY_ROWS - 1), x * (SKY_COLUMNS - 1), SKY_ROWS - 1)


@qd.func
def haze(light: Static, sky: Static, direction: Vec3) -> Vec3:
    """The radiance that distant things fade to: the horizon's, and greyer under cloud or in fog."""
    horizon = _clear(light, sky, Vec3(direction.x, direction.y, 0.015))
    overcast = qd.math.mix(horizon, 0.74 * row(light, CLOUD), light[AIR, 0])
    foggy = qd.math.mix(overcast, 0.5 * row(light, AMBIENT + 4), 1 - qd.exp(-600 * light[AIR, 1]))
    return qd.select(light[HAZE, 0] > 0, row(light, HAZE), foggy)


@qd.func
def haze_clearness(light: Static, distance: float) -> Vec3:
    """Thin haze is blue, and fog or snowfall grey."""
    return qd.exp(-light[AIR, 1] * distance * qd.math.mix(Vec3(_HAZE_TINT), 1.0, qd.min(1500 * light[AIR, 1], 1.0)))


@qd.func
def through_haze(light: Static, sky: Static, direction: Vec3, distance: float, radiance: Vec3) -> Vec3:
    return qd.math.mix(haze(light, sky, direction), radiance, haze_clearness(light, distance))


@qd.func
def ambient(light: Static, normal: Vec3) -> Vec3:
    """The mean radiance that an open surface sees."""
    total = Vec3(0.0)
    for axis in qd.static(range(3)):
        total += normal[axis] ** 2 * row(light, AMBIENT + 2 * axis + qd.select(normal[axis] < 0, 1, 0))
    return total


@qd.func
def out_of_haze(direction: Vec3) -> float:
    """How far it is to the top of the haze [m]."""
    return _HAZE_HEIGHT / qd.max(direction.z, 1e-9)


@qd.func
def hazy_sky(light: Static, sky: Static, direction: Vec3, beyond: Vec3) -> Vec3:
    """What lies `beyond` the haze, as seen through it."""
    return qd.math.mix(haze(light, sky, direction), beyond, qd.exp(-light[AIR, 1] * out_of_haze(direction)))


@qd.func
def clouded_sky(light: Static, sky: Static, noise: Static, direction: Vec3, sunny: float) -> Vec3:
    """What lies beyond the haze: clear sky, the sun's disc if it is `sunny`, and a layer of cloud."""
    cover, sun = light[AIR, 0], row(light, SUN)
    radiance = _clear(light, sky, direction)
    disc = 1 - qd.math.smoothstep(0.8, 1.2, (direction - sun).norm() / _SUN_RADIUS)
    # The disc is dimmed, or its bloom would fill the view.
    radiance += sunny * disc * row(light, SUNSHINE) / (math.pi * _SUN_RADIUS**2) / 400
    if cover > 0 and direction.z > 0:
        place, cloud, amplitude = 5 * direction.xy / (direction.z + 0.09) + 40, Vec3(0.0), 0.86
        for _ in range(4):
            cloud += amplitude * texture(noise, place.x, place.y)
            place, amplitude = 2.7 * place + 11, amplitude * 0.45
        depth = cloud.x + 4.6 * cover - 2.2
        shade = 1.15 - 0.17 * qd.math.clamp(depth, 0, 2.4 + cloud.x / 3) - 0.07 * cloud.yz.dot(sun.xy) * (1 - cover)
        lining = 1 + (1 - cover) * 1.5 * qd.max(direction.dot(sun), 0.0) ** 16
        opacity = qd.math.smoothstep(-0.3, 1.2, depth) * qd.min(20 * cover, 1.0)
        opacity = qd.math.mix(cover, opacity, qd.math.smoothstep(0, 0.12, direction.z))
        radiance = qd.math.mix(radiance, row(light, CLOUD) * shade * lining, opacity)
    return radiance
