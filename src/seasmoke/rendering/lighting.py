"""The pass that lights the volumes. It leaves in each cell the light that the cell sends toward the camera.

Light that scatters once is traced. Light that scatters many times is taken to diffuse: it builds up where the smoke
is thick on all sides, fades slowly with depth, and takes the colour of thick smoke.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Int3, Static, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import column, trace
from seasmoke.numerics.dense import blend, flatten
from seasmoke.numerics.tiles import octant
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.camera import DIRECTION, ORIGIN
from seasmoke.rendering.daylight import AIR, AMBIENT, SUN, SUNSHINE
from seasmoke.rendering.firelight import CENTRE, RADIUS, lamplight
from seasmoke.rendering.flames import flame_in_cell
from seasmoke.rendering.media import (
    CELLS,
    COLOR,
    LOW,
    SCALE,
    STEP,
    USUAL,
    Atlas,
    Media,
    fields_of,
    index,
    interpolate,
    optical_depth,
    source_index,
    whole,
)
from seasmoke.rendering.sky import haze

Table = NDArray[np.float32]

FORWARD, BACKWARD, FORWARD_SHARE = 0.6, -0.2, 0.7  # Henyey and Greenstein's asymmetry, for two lobes
# Fitted to a path tracer: the gains on sunlight and skylight that have scattered many times, the optical depth at which
# half of that has built up, and how fast it fades by leaking out and by absorption.
_SUN_GAIN, _SKY_GAIN, _THICK, _LEAKING, _ABSORBING = 5.0, 1.85, 7.0, 0.11, 1.05


def light_volumes(
    media: Media, rays: Table, light: Table, sky: Array, lamps: Table, bodies: Table, meshes: Array
) -> None:
    for n, volume in enumerate(media.volumes):
        if len(blocks := media.busy_blocks(n)):
            _illuminate(n, blocks, media.boxes, media.sizes, light, lamps, bodies, meshes, media.atlas)
            _scatter(n, blocks, media.boxes, media.sizes, rays, light, sky, *fields_of(volume), media.atlas)


@qd.func
def _coarse_cell(blocks: Static, k: int) -> Int3:
    """The kth coarse cell to be done. Blocks are taken in turns, so that threads share the busy ones."""
    block = qd.raw_mod(k >> 4, blocks.shape[0])
    within = Int3(qd.raw_div(k >> 4, blocks.shape[0]), (k >> 2) & 3, k & 3)
    return 4 * Int3(blocks[block, 0], blocks[block, 1], blocks[block, 2]) + within


@qd.func
def _albedo(color: Vec3) -> Vec3:
    """The albedo of one scattering that gives thick smoke this colour (Chiang et al. 2016)."""
    return 1 - qd.exp(color * (-5.09406 + color * (2.61188 - 4.31805 * color)))


@qd.func
def _diffused(depth: float, albedo: Vec3) -> Vec3:
    """The share of light that reaches an optical depth by many scatterings."""
    return qd.exp(-depth * (_LEAKING + _ABSORBING * qd.sqrt(1 - albedo)))


@qd.func
def _lobe(cosine: float, asymmetry: float) -> float:
    spread = 1 + asymmetry**2 - 2 * asymmetry * cosine
    return (1 - asymmetry**2) / (spread * qd.sqrt(spread))


@kernel
def _illuminate(
    n: int,
    blocks: Array,
    boxes: Array,
    sizes: Array,
    light: Array,
    lamps: Array,
    bodies: Array,
    meshes: Array,
    atlas: Atlas,
) -> None:
    """For coarse cells: the light of sky and flames, the root of the sun's optical depth, and its openness; how
    thick the smoke is on all sides; and how much of the space next to it is filled with soot."""
    for k in range(64 * blocks.shape[0]):
        place, cell, color = _coarse_cell(blocks, k), boxes[n, SCALE, 0], column(boxes, n, COLOR)
        enclosed, opaque = 0.0, 0.3 * boxes[n, USUAL, 2] * boxes[n, SCALE, 1] + 1e-10
        if atlas.room[index(sizes, n, 1, place)] <= 1:
            shape = whole(sizes, n, CELLS) >> 1
            middle = index(sizes, n, 1, qd.math.clamp(place, 1, shape - 2))
            for x, y, z in qd.static(qd.ndrange((-1, 2), (-1, 2), (-1, 2))):
                enclosed += qd.min(atlas.coarse[middle + flatten(Int3(x, y, z), shape)] * (1 / opaque), 1.0) / 27
        if enclosed > 0:
            point, sun = column(boxes, n, LOW) + (2 * place + 1) * cell, row(light, SUN)
            flames, way, reach = Vec3(0.0), Vec3(0, 0, 1e-30), 0.0
            for lamp in range(lamps.shape[0] - 1):
                lux, toward = lamplight(lamps, lamp, point)
                flames, way = flames + lux, way + lux.sum() * toward
                reach += lux.sum() * qd.max((column(lamps, lamp, CENTRE) - point).norm() - lamps[lamp, RADIUS, 0], 0.0)
            received, sun_depth, thickness, albedo = Vec3(0.0), 0.0, 0.0, _albedo(color)
            for source in range(qd.select(flames.sum() > 0, 8, 7)):  # six sides of the sky, the sun, and the flames
                direction = qd.select(Int3(0, 1, 2) == source >> 1, 1.0 - 2 * (source & 1), 0.0)
                start, far, growth, radiance = point, 60 * cell, 2.0, row(light, AMBIENT + qd.min(source, 5)) / 6
                if source == 6:  # the first two cells toward the sun are left to the fine pass
                    start, direction, far, growth = (
                        point + 2 * cell * sun,
                        sun,
                        qd.select(row(light, SUNSHINE).sum() > 0, FAR, 0.0),
                        1.08,
                    )
                if source == 7:
                    direction, far, growth = way.normalized(1e-30), reach / flames.sum(), 1.5
                    radiance = flames / (4 * math.pi)
                depth = optical_depth(boxes, sizes, atlas.coarse, start, direction, far, growth, 0.5)
                if source == 6:
                    sun_depth = qd.sqrt(depth)
                else:
                    direct = qd.exp(-depth)
                    many = _SKY_GAIN * albedo**2 * qd.sqrt(albedo) * (1 - direct) * _diffused(depth / 2, albedo)
                    received += radiance * (albedo * direct + many)
                    thickness += qd.select(source < 6, depth / (depth + _THICK) / 6, 0.0)
            sunny = qd.select(trace(bodies, meshes, point, sun, FAR)[1] == 0, 1.0, 0.0)
            atlas.lit[index(sizes, n, 1, place)] = qd.Vector(
                [received.x, received.y, received.z, sun_depth, sunny, thickness, enclosed]
            )


@kernel
def _scatter(
    n: int,
    blocks: Array,
    boxes: Array,
    sizes: Array,
    rays: Array,
    light: Array,
    sky: Array,
    density: Floats,
    heat: Floats,
    flame: Floats,
    atlas: Atlas,
) -> None:
    for k in range(64 * blocks.shape[0]):
        parent = _coarse_cell(blocks, k)
        for child in qd.static(range(8)):
            atlas.fine[index(sizes, n, 0, 2 * parent + octant(child))] = qd.Vector([0.0, 0.0, 0.0, 0.0])
            atlas.vigour[index(sizes, n, 0, 2 * parent + octant(child))] = 0.0
        if atlas.coarse[index(sizes, n, 1, parent)] > 0:
            cell, per_kg, _ = column(boxes, n, SCALE)
            color, sun, step = column(boxes, n, COLOR), row(light, SUN), whole(sizes, n, STEP)
            point = column(boxes, n, LOW) + (2 * parent + 1) * cell
            sight = qd.select(row(rays, ORIGIN + 1).any(), row(rays, DIRECTION), point.normalized(1e-9))
            lobes = qd.math.mix(_lobe(sight.dot(sun), BACKWARD), _lobe(sight.dot(sun), FORWARD), FORWARD_SHARE)
            albedo = _albedo(color)
            once, many, sunshine = albedo * lobes, _SUN_GAIN * albedo**3, row(light, SUNSHINE) / (4 * math.pi)
            clearness, veil = qd.exp(-light[AIR, 1] * point.norm()), haze(light, sky, sight)
            for child in range(8):
                place = 2 * parent + octant(child)
                i = source_index(sizes, n, place)
                lit = interpolate(atlas.lit, sizes, n, 1, place + 0.5)
                ahead = i + qd.floor(sun, qd.i32).dot(step)
                depth = lit[3] ** 2 + 2 * cell * per_kg * qd.max(
                    blend(density, ahead, step.x, step.y, qd.math.fract(sun)), 0.0
                )
                sunlit = once * qd.exp(-depth) + many * lit[5] * _diffused(depth, albedo)
                extinction = per_kg * qd.max(density[i], 0.0)
                sent = extinction * (Vec3(lit[0], lit[1], lit[2]) + lit[4] * sunshine * sunlit)
                if boxes[n, USUAL, 0] > 0:
                    level, glow = flame_in_cell(boxes, n, atlas.glow, density, heat, flame, i, step, lit[6])
                    atlas.vigour[index(sizes, n, 0, place)], sent = level, sent + glow
                atlas.fine[index(sizes, n, 0, place)] = qd.math.vec4(
                    qd.math.mix(extinction * veil, sent, clearness), extinction
                )
