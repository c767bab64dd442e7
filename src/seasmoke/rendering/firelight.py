"""Flames and glowing objects as a few round lamps, to light what is near them."""

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, qd
from seasmoke.numerics.bodies import Body, column
from seasmoke.rendering.media import BLOCK, LOW, Media
from seasmoke.scene.values import Vector

CENTRE, INTENSITY, RADIUS = range(3)
"""The columns of a lamp's row: m from the camera, cd, and its radius [m] followed by the gain on a flame, or 0."""

_SPLITS = 2


def gather_lamps(media: Media, bodies: list[Body], position: Vector, gain: float) -> NDArray[np.float32]:
    """A row for each lamp, and a last one that is none. The `gain` is on flames."""
    lamps = [_lamp_of(body, position) for body in bodies if body.glow > 0]
    for n, volume in enumerate(media.volumes):
        blocks = media.blocks(n).reshape(-1, 7).astype(float)
        blocks = blocks[blocks[:, 1] > 0]
        places = media.boxes[n, LOW] + blocks[:, 4:] * volume.cell
        for centre, light, (radius, _, _) in _cluster(places, blocks[:, 1:4], BLOCK * volume.cell / 3, _SPLITS):
            lamps.append(np.array([centre, gain * light, [radius, gain, 0]]))
    return np.array([*lamps, np.zeros((3, 3))], np.float32)


def _lamp_of(body: Body, position: Vector) -> Vector:
    """A convex body shows a quarter of its surface, on average."""
    radius = 1.05 * (body.half[0] if body.kind == "sphere" else np.linalg.norm(body.half))
    return np.array([body.bounds.mean(axis=0) - position, body.glow * body.area / 4 * body.color, [radius, 0, 0]])


def _cluster(places: Vector, lights: Vector, least: float, splits: int) -> list[Vector]:
    """Halve the light along its widest spread, `splits` times over."""
    if not len(places):
        return []
    centre = np.average(places, axis=0, weights=lights.sum(axis=1))
    spread = np.average((places - centre) ** 2, axis=0, weights=lights.sum(axis=1))
    if not splits:
        return [np.array([centre, lights.sum(axis=0), np.full(3, np.sqrt(spread.sum() + least**2))])]
    upper = (places > centre)[:, spread.argmax()]
    return [lamp for half in (upper, ~upper) for lamp in _cluster(places[half], lights[half], least, splits - 1)]


@qd.func
def lamplight(lamps: Static, n: int, point: Vec3) -> Static:
    """The illuminance from a lamp [lux], and the way to it, which shrinks to nothing inside the lamp."""
    way = column(lamps, n, CENTRE) - point
    squared = way.norm_sqr() + lamps[n, RADIUS, 0] ** 2
    return column(lamps, n, INTENSITY) / squared, way / qd.sqrt(squared)


@qd.func
def lamplight_on(lamps: Static, n: int, point: Vec3, normal: Vec3) -> Vec3:
    """The illuminance on a surface. A near lamp wraps around it."""
    light, way = lamplight(lamps, n, point)
    wrap = (1 - way.norm()) / 2
    return light * qd.max(way.dot(normal) + wrap, 0.0)
