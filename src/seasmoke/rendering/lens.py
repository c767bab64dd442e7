"""Motion blur and depth of field. Surfaces and volumes are blurred as two layers, so either can be sharp.

A tap is one moment of the shutter and one point of the lens. It moves each pixel of the layer by a known offset, and
the pass looks for the pixel that lands here: near this one, and where the most blurred thing around would come from.
"""

import math

import numpy as np

from seasmoke.device import Array, Int2, Static, Vec2, Vec3, Vec4, greater, kernel, qd, read, zeros
from seasmoke.numerics.bodies import body_velocity, trace
from seasmoke.numerics.constants import GOLDEN_ANGLE
from seasmoke.rendering.camera import LENS, View
from seasmoke.rendering.draughts import air_at
from seasmoke.rendering.media import Atlas, Media
from seasmoke.rendering.screen import SNOW, Screen, defocus, dither, pixel, project_earlier, ray

_TILE = 8  # pixels
_WIDEST, _LONGEST = 0.03, 0.12  # of the picture's height: a disc's radius, and a streak
_SHARP, _ALIKE = 0.3, 0.2  # pixels: a spread that is none, and a difference of two that is none
_DEEPEST_SNOW = 1.0  # m above a body with which it moves


class Lens:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._spread, self._tiles, self._spare = zeros((1, 1), Vec4), zeros((2, 1, 1), Vec4), zeros((1, 1), Vec4)

    def blur(self, taps: int, view: View, solids: tuple[Array, Array], media: Media | None, screen: Screen) -> None:
        """The veil too, if there are `media`."""
        self._fit(view)
        _spread_surfaces(view.rays, view.projection, *solids, screen, self._spread)
        _smear(taps, self._spread, self._tiles, screen, screen.spare, screen.radiance)
        if media:
            _spread_veil(view.rays, view.projection, media.boxes, media.sizes, media.atlas, screen, self._spread)
            _smear(taps, self._spread, self._tiles, screen, self._spare, screen.veil)

    def motion(self, view: View, solids: tuple[Array, Array], media: Media, exposure: float, screen: Screen) -> Array:
        """[pixels/s] to the right and down: of the volumes where they are most of what is seen, or else the surface."""
        self._fit(view)
        _spread_surfaces(view.rays, view.projection, *solids, screen, self._spread)
        motion = read(self._spread)[..., :2] / np.float32(view.shutter)
        if media.volumes:
            _spread_veil(view.rays, view.projection, media.boxes, media.sizes, media.atlas, screen, self._spread)
            veiled = read(screen.veil) @ [exposure, 0, 0, 1] > 0.5
            motion[veiled] = read(self._spread)[veiled, :2] / view.shutter
        return motion

    def _fit(self, view: View) -> None:
        if self._spread.shape != (shape := (view.height, view.width)):
            self._spread, self._spare = zeros(shape, Vec4), zeros(shape, Vec4)
            self._tiles = zeros((2, *(math.ceil(side / _TILE) for side in shape)), Vec4)


@qd.func
def _spread(projection: Static, screen: Screen, y: int, x: int, point: Vec3, velocity: Vec3, depth: float) -> Vec4:
    """A pixel's streak and the radius of its disc [pixels], and its depth."""
    streak, widest = Vec2(0.0), _WIDEST * screen.height
    if projection[LENS, 2] > 0:
        streak = Vec2(x, y) - project_earlier(projection, point - projection[LENS, 2] * velocity).xy
        streak *= qd.min(_LONGEST * screen.height / (streak.norm() + 1e-9), 1.0)
    return Vec4(streak, qd.math.clamp(defocus(projection, depth), -widest, widest), depth)


@kernel
def _spread_surfaces(
    rays: Array, projection: Array, bodies: Array, meshes: Array, screen: Screen, spread: Array
) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        origin, direction, stretch = ray(rays, y, x)
        depth, body = qd.min(screen.depth[y, x], 1e7), screen.shows[y, x]
        point = origin + depth * stretch * direction
        if body == SNOW and projection[LENS, 2] > 0:
            body = trace(bodies, meshes, point, Vec3(0, 0, -1), _DEEPEST_SNOW)[1]
        spread[y, x] = _spread(projection, screen, y, x, point, body_velocity(bodies, qd.max(body, 0), point), depth)


@kernel
def _spread_veil(
    rays: Array, projection: Array, boxes: Array, sizes: Array, atlas: Atlas, screen: Screen, spread: Array
) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        depth, found = screen.veil_depth[y, x], Vec4(0, 0, 0, 1e7)
        if depth > 0:
            origin, direction, stretch = ray(rays, y, x)
            point = origin + depth * stretch * direction
            draught, _, wind = air_at(boxes, sizes, atlas.air, point)
            found = _spread(projection, screen, y, x, point, draught + wind, depth)
        spread[y, x] = found


@qd.func
def _reach(spread: Vec4) -> float:
    return spread.xy.norm() / 2 + abs(spread.z)


@qd.func
def _stronger(one: Vec4, strength: float, other: Vec4) -> Static:
    """The one that can spread further over other things, and how far. Beyond the focus, it is mostly by its streak."""
    further = other.xy.norm() / 2 + qd.max(-other.z, 0.3 * other.z)
    return qd.select(further > strength, other, one), greater(further, strength)


@qd.func
def _origin(spread: Static, place: Vec2, guess: Vec4, moment: float, disc: Vec2) -> Static:
    """The column and row that a tap brings to a place, if it is spread like the `guess`; and by how much it misses."""
    source = qd.cast(place - moment * guess.xy - guess.z * disc + 0.5, qd.i32)
    source = qd.math.clamp(source, 0, Int2(spread.shape[1], spread.shape[0]) - 1)
    found = spread[source.y, source.x]
    miss = (moment * (found.xy - guess.xy) + (found.z - guess.z) * disc).norm_sqr()
    return source, found.w, miss < (0.6 + 0.25 * _reach(guess)) ** 2


@kernel
def _smear(taps: int, spread: Array, tiles: Array, screen: Screen, spare: Array, layer: Array) -> None:
    rows, columns = tiles.shape[1], tiles.shape[2]
    for y, x in qd.ndrange(rows, columns):
        most, strength = Vec4(0.0), 0.0
        for v, u in qd.ndrange(_TILE, _TILE):
            most, strength = _stronger(
                most,
                strength,
                spread[qd.min(_TILE * y + v, screen.height - 1), qd.min(_TILE * x + u, screen.width - 1)],
            )
        tiles[0, y, x] = most
    for y, x in qd.ndrange(rows, columns):
        most, strength, around = Vec4(0.0), 0.0, int(_LONGEST / 2 * screen.height / _TILE) + 1
        for v, u in qd.ndrange((-around, around + 1), (-around, around + 1)):
            other = tiles[0, qd.math.clamp(y + v, 0, rows - 1), qd.math.clamp(x + u, 0, columns - 1)]
            if _reach(other) > _TILE * (qd.max(abs(v), abs(u)) - 1):
                most, strength = _stronger(most, strength, other)
        tiles[1, y, x] = most
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        own, most, chance = spread[y, x], tiles[1, qd.raw_div(y, _TILE), qd.raw_div(x, _TILE)], dither(y, x)
        reach = qd.max(_reach(own), _reach(most))
        total, weights = layer[y, x], 1.0
        if reach > _SHARP:
            count, rival = qd.min(int(3 + 4 * reach), taps), _reach(most - own) > _ALIKE
            total, weights, turn = 1e-3 * total, 1e-3, Vec2(qd.cos(40 * chance), qd.sin(40 * chance))
            for tap in range(count):
                turn = qd.math.cmul(turn, Vec2(qd.cos(GOLDEN_ANGLE), qd.sin(GOLDEN_ANGLE)))
                moment, disc = (tap + chance) / count - 0.5, qd.sqrt(qd.math.fract(0.7549 * tap + 7 * chance)) * turn
                source, depth, lands = _origin(spread, Vec2(x, y), own, moment, disc)
                seen = lands or depth > own.w  # what is behind stands in for what this pixel hid
                if rival:
                    other, nearer, covers = _origin(spread, Vec2(x, y), most, moment, disc)
                    if covers and (nearer < 0.99 * depth or not seen) and nearer < 1.01 * qd.max(own.w, depth):
                        source, seen = other, True
                if seen:
                    total, weights = total + layer[source.y, source.x], weights + 1
        spare[y, x] = total / weights
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        layer[y, x] = spare[y, x]
