"""Foam as it is drawn. The simulation says what share of the water is white, and a lace says which parts."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec2, Vec3, Vec4, qd
from seasmoke.numerics.waves import wrapped

_TEXELS, _HOLES = 256, 420
_WEIGHTS = (0.07, 0.2, 0.26, 0.2)  # shares of the variance: of three round octaves, and of each of two streaked ones
_SOFTNESS = 1 - sum(_WEIGHTS) - _WEIGHTS[3]
_DRAWN_OUT = 7.0


@cache
def lace_texture() -> NDArray[np.float32]:
    """Values of a standard normal distribution that tile, and are highest on the walls between round holes."""
    from scipy.spatial import KDTree
    from scipy.special import ndtri

    random, places = np.random.default_rng(2), np.indices((_TEXELS, _TEXELS)).reshape(2, -1).T / _TEXELS
    waves = np.hypot(*np.meshgrid(*[np.fft.fftfreq(_TEXELS, 1 / _TEXELS)] * 2))
    bends = np.fft.ifft2(np.fft.fft2(random.normal(size=(2, _TEXELS, _TEXELS))) / (150 + waves**2) ** 1.3).real
    places = (places + 0.011 * bends.reshape(2, -1).T / bends.std()) % 1
    near, second = KDTree(random.random((_HOLES, 2)), boxsize=1).query(places, 2)[0].T
    ranks = (near / second).argsort().argsort()
    return np.asarray(ndtri((ranks + 0.5) / len(ranks)), np.float32)


@qd.func
def whiteness(lace: Static, place: Vec2, width: float, downwind: float, cover: float) -> float:
    """The share of a pixel of this `width` [m] that is foam. Its mean is `cover`, at any distance.

    The lace is a sum of octaves, and is white where it is above the level that gives this cover. Thin foam is
    wider and translucent. Octaves too fine for
    the pixel soften that edge instead. The coarse ones are drawn out along the wind, between two fixed directions.
    """
    opacity = qd.min(0.1 + 1.05 * qd.sqrt(cover), 1.0)
    level, unseen = qd.log(qd.max(cover, 1e-6) / qd.max(opacity - cover, 1e-6)) / 1.702, _SOFTNESS
    turn = downwind * (8 / math.pi)
    one = Vec2(qd.cos(qd.floor(turn) * (math.pi / 8)), qd.sin(qd.floor(turn) * (math.pi / 8)))
    other = qd.math.cmul(one, Vec2(qd.cos(math.pi / 8), qd.sin(math.pi / 8)))
    for octave in range(7):
        texel, along, weight = (1 << 2 * octave) / 256, Vec2(1, 0), qd.sqrt(Vec3(_WEIGHTS[:3]))[qd.min(octave, 2)]
        if octave >= 3:
            texel, side = (1 << octave + (octave & 1)) / 128, octave & 1
            along, weight = qd.select(side, other, one), qd.sqrt(_WEIGHTS[3] * abs(1 - side - qd.math.fract(turn)))
        seen = qd.math.clamp(1.3 - width / (5 * texel), 0, 1)
        if seen * weight > 0:
            within = Vec2(place.dot(along) / qd.select(octave >= 3, _DRAWN_OUT, 1.0), along.cross(place)) / texel
            level += weight * seen * wrapped(lace, 0, _TEXELS, within - _TEXELS * qd.floor(within / _TEXELS))
        unseen += weight**2 * (1 - seen**2)
    return opacity / (1 + qd.exp(qd.min(-1.702 * level / qd.sqrt(unseen), 60.0)))


@qd.func
def _four(table: Static, n: int) -> Vec4:
    return Vec4(table[n, 0], table[n, 1], table[n, 2], table[n, 3])


@qd.func
def churned(churns: Static, place: Vec2) -> float:
    """The cover that floating objects leave at a place."""
    cover, n = 0.0, 0
    while n < churns.shape[0] - 1:
        bounds, marks = _four(churns, n), int(churns[n + 3, 0])
        if (place > bounds.xy).all() and (place < bounds.zw).all():
            pose, hull = _four(churns, n + 1), _four(churns, n + 2)
            local = abs(Vec2((place - pose.xy).dot(pose.zw), pose.zw.cross(place - pose.xy)))
            oval = local.norm() * (1 - 1 / qd.max((local / hull.xy).norm(), 1e-3))
            outside = qd.math.mix(qd.max(local - hull.xy, 0.0).norm(), qd.max(oval, 0.0), hull.z)
            cover = qd.max(cover, hull.w * qd.max(1 - outside / (0.6 * hull.xy.min()), 0.0) ** 2)
            for mark in range(n + 4, n + 3 + marks):
                older, newer = _four(churns, mark), _four(churns, mark + 1)
                way = newer.xy - older.xy
                here = qd.math.mix(
                    older, newer, qd.math.clamp((place - older.xy).dot(way) / (way.norm_sqr() + 1e-12), 0, 1)
                )
                cover = qd.max(cover, here.w * qd.min(1.2 - 0.6 * (place - here.xy).norm_sqr() / here.z**2, 0.95))
        n += 4 + marks
    return cover
