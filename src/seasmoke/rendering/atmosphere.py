"""The clear sky, by scattering in a spherical atmosphere. Multiple scattering follows Hillaire (2020)."""

import math
from functools import cache
from typing import Any

import numpy as np

from seasmoke.scene.values import Vector

SUNLIGHT = 128_000.0  # lux, above the atmosphere
_GROUND, _TOP = 6360e3, 6440e3  # m from the Earth's centre
_RAYLEIGH = np.array([6.6, 12.3, 29.4]) * 1e-6  # 1/m at sea level, averaged over the bands of sRGB
_MIE, _MIE_ASYMMETRY = 7e-6, 0.76
_OZONE = np.array([2.55, 1.85, 0.0]) * 1e-6  # it is what makes dusk blue
_HEIGHTS = np.linspace(0, 1, 24) ** 2 * (_TOP - _GROUND)
_COSINES = np.linspace(-1, 1, 96) ** 3  # of the sun's angle from the zenith; dense at the horizon


def sun_transmittance(height: float, cosine: float) -> Vector:
    """The share of sunlight that reaches a height [m], given the cosine of the sun's angle from the zenith."""
    return _look_up(_transmittances(), np.array(height), np.array(cosine))


def sky_radiance(directions: Vector, sun: Vector) -> Vector:
    """The clear sky from the ground [cd/m²], in linear sRGB."""
    return SUNLIGHT * _scattered(np.array(10.0), directions, sun, _diffuse())[0]


def _medium(heights: Vector) -> tuple[Vector, Vector, Vector]:
    """Scattering by air, scattering by aerosol, and all extinction [1/m]."""
    h = heights[..., None]
    air, aerosol = _RAYLEIGH * np.exp(-h / 8e3), _MIE * np.exp(-h / 1.2e3)
    return air, aerosol, air + 1.11 * aerosol + _OZONE * np.maximum(0, 1 - np.abs(h - 25e3) / 15e3)


def _path(height: Vector, cosine: Vector, count: int) -> tuple[Vector, Vector, Vector, Any]:
    """Distances, heights and lengths of the steps of a ray; and whether it ends on the ground."""
    radius = _GROUND + height
    below = radius**2 * (cosine**2 - 1)
    grounded = (cosine < 0) & (below + _GROUND**2 > 0)
    chord = np.where(grounded, -np.sqrt(np.abs(below + _GROUND**2)), np.sqrt(np.abs(below + _TOP**2)))
    edges = (chord - radius * cosine)[..., None] * np.linspace(0, 1, count + 1) ** 2
    distances = (edges[..., 1:] + edges[..., :-1]) / 2
    radii = np.sqrt(radius[..., None] ** 2 + distances**2 + 2 * (radius * cosine)[..., None] * distances)
    return distances, np.maximum(radii - _GROUND, 0), np.diff(edges), grounded


def _look_up(table: Vector, heights: Vector, cosines: Vector) -> Vector:
    """Bilinear values of a table over heights and cosines, whose rows and columns are spaced like this module's."""
    rows, columns = table.shape[:2]
    y = np.clip(np.sqrt(heights / _HEIGHTS[-1]), 0, 0.999999) * (rows - 1)
    x = np.clip((np.cbrt(cosines) + 1) / 2, 0, 0.999999) * (columns - 1)
    row, column, v, u = y.astype(int), x.astype(int), (y % 1)[..., None], (x % 1)[..., None]
    low, high = ((1 - u) * table[r, column] + u * table[r, column + 1] for r in (row, row + 1))
    values: Vector = (1 - v) * low + v * high
    return values


@cache
def _transmittances() -> Vector:
    _, heights, lengths, grounded = _path(*np.meshgrid(_HEIGHTS, _COSINES, indexing="ij"), 24)
    return np.where(grounded[..., None], 0, np.exp(-(_medium(heights)[2] * lengths[..., None]).sum(axis=-2)))


def _scattered(height: Vector, directions: Vector, sun: Vector, diffuse: Vector | None) -> tuple[Vector, Vector]:
    """Radiance for unit sunlight, and for unit radiance from all around. Without `diffuse`, scattering is isotropic."""
    distances, heights, lengths, _ = _path(height + 0 * directions[..., 2], directions[..., 2], 14)
    angle = (directions * sun).sum(axis=-1)[..., None]
    cosines = (((_GROUND + height) * sun[..., 2])[..., None] + distances * angle) / (_GROUND + heights)
    air, aerosol, extinction = _medium(heights)
    depth = extinction * lengths[..., None]
    seen = np.exp(depth - depth.cumsum(axis=-2)) * -np.expm1(-depth) / extinction
    light = _look_up(_transmittances(), heights, cosines) / (4 * math.pi)
    if diffuse is None:
        source = (air + aerosol) * light
    else:
        g, angle = _MIE_ASYMMETRY, angle[..., None]
        single = air * 0.75 * (1 + angle**2) + aerosol * (1 - g * g) / (1 + g * g - 2 * g * angle) ** 1.5
        source = single * light + (air + aerosol) * _look_up(diffuse, heights, cosines)
    return (seen * source).sum(axis=-2), (seen * (air + aerosol)).sum(axis=-2)


@cache
def _diffuse() -> Vector:
    """Light that has scattered more than once, over heights and cosines."""
    heights, cosines = np.meshgrid(
        np.linspace(0.02, 0.98, 6) ** 2 * _HEIGHTS[-1], np.linspace(-1, 1, 32) ** 3, indexing="ij"
    )
    z, turn = np.linspace(-0.96, 0.96, 24), np.arange(24) * math.pi * (3 - math.sqrt(5))
    directions = np.stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z], axis=-1)
    suns = np.stack([np.sqrt(1 - cosines**2), 0 * cosines, cosines], axis=-1)[:, :, None]
    once, returned = _scattered(heights[..., None], directions, suns, None)
    bounced = 0.2 / math.pi / 2 * np.maximum(cosines, 0)[..., None] * _look_up(_transmittances(), 0 * heights, cosines)
    light: Vector = (once.mean(axis=2) + bounced) / (1 - returned.mean(axis=2))
    return light
