"""Any rays through a Frame: how far each goes, and what lies along it. They are integrated on the grids themselves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Int2, Int3, Vec2, Vec3, kernel, qd, row
from seasmoke.frame import Frame, Sea, Volume
from seasmoke.numerics.bodies import body_table, trace
from seasmoke.numerics.dense import blend
from seasmoke.numerics.layout import TILE
from seasmoke.numerics.tiles import cell_at
from seasmoke.numerics.triangles import FAR, reciprocal, slab
from seasmoke.numerics.waves import displacement
from seasmoke.rendering.puffs import stand_in
from seasmoke.scene.values import Vector

_PACE = 0.5  # cells in a step
_CREST, _STEEP, _MOST_STEPS = 1.5, 0.6, 400  # of Hs; a slope that no wave keeps up; and steps toward the sea


class Cast(NamedTuple):
    range: Vector  # to the first surface [m]; inf if there is none within reach
    optical_depth: Vector  # of all effects, up to there


class Sounding(NamedTuple):
    depth: Vector  # optical
    middle: Vector  # the mean distance at which light is first scattered [m]; 0 if it never is
    heat: Vector  # the most; see `Volume`


def cast(frame: Frame, origins: Vector, directions: Vector, reach: float) -> Cast:
    """`directions` are unit vectors."""
    centre = origins.mean(axis=0)
    ranges = np.full(len(origins), min(reach, FAR), np.float32)
    rays = np.c_[origins - centre, directions].astype(np.float32)
    _trace(body_table(frame.surfaces.bodies, centre), frame.surfaces.meshes, rays, ranges)
    ends = np.where(ranges < np.float32(min(reach, FAR)), ranges.astype(float), np.inf)
    if frame.surfaces.ground is not None:
        falling = (directions[:, 2] < 0) & (origins[:, 2] >= 0)
        ends[falling] = np.minimum(ends[falling], -origins[falling, 2] / directions[falling, 2])
    if frame.surfaces.sea:
        ends = np.minimum(ends, _to_sea(frame.surfaces.sea, origins, directions, np.minimum(ends, reach)))
    lengths = np.minimum(ends, reach)
    depth = sum((sound(volume, origins, directions, lengths).depth for volume in all_volumes(frame)), 0 * lengths)
    return Cast(np.where(ends <= reach, ends, np.inf), depth + frame.snow_haze * lengths)


def all_volumes(frame: Frame) -> list[Volume]:
    """Particles are laid on a grid."""
    return [*frame.volumes, *(stand_in(puffs) for puffs in frame.puffs if puffs.alive)]


def box_of(volume: Volume) -> NDArray[np.float32] | None:
    """The cells just below and above all that it holds."""
    tiles = np.argwhere(volume.tiles)
    return np.array([tiles.min(axis=0) * TILE - 1, (tiles.max(axis=0) + 1) * TILE], np.float32) if len(tiles) else None


def sound(volume: Volume, origins: Vector, directions: Vector, lengths: Vector) -> Sounding:
    found: NDArray[np.float32] = np.zeros((len(origins), 3), np.float32)
    if (box := box_of(volume)) is not None:
        rays = np.c_[(origins - volume.origin) / volume.cell - 0.5, directions, np.minimum(lengths / volume.cell, FAR)]
        grid = (volume.layout.stride_x, volume.layout.stride_y, volume.extinction * volume.cell, box)
        _sound(*grid, volume.density, volume.heat, rays.astype(np.float32), found)
    return Sounding(*(found * np.array([1, volume.cell, 1])).T)


def _to_sea(sea: Sea, origins: Vector, directions: Vector, ends: Vector) -> Vector:
    """From under water, the range is 0."""
    anchors = origins[:, :2].astype(np.int32, order="C")
    rays = np.c_[origins[:, :2] - anchors, origins[:, 2], directions].astype(np.float32)
    _wade(_CREST * sea.hs, sea.table, sea.shape, anchors, rays, ranges := ends.astype(np.float32))
    return np.where(ranges < FAR, ranges.astype(float), np.inf)


@kernel
def _wade(crest: float, table: Array, shape: Array, anchors: Array, rays: Array, ranges: Floats) -> None:
    """By steps that cannot pass far through a wave. Each also corrects, once, for the water's sideways motion."""
    for n in range(ranges.shape[0]):
        origin, direction = row(rays, n), qd.Vector([rays[n, 3], rays[n, 4], rays[n, 5]])
        fall, distance, found, moved = -direction.z, 0.0, FAR, Vec3(0.0)
        if origin.z > crest:
            distance = qd.select(fall > 1e-20, (origin.z - crest) / fall, FAR)
        closing = qd.max(fall, 0.0) + qd.select(crest > 0, _STEEP, 0.0) * direction.xy.norm() + 1e-9
        for step in range(_MOST_STEPS):
            point, shift = origin + distance * direction, moved.xy
            if distance >= ranges[n] or (point.z > crest and fall <= 0):
                break
            slack = 1e-3 * crest * (1 + step / 20) + 1e-6 * (1 + distance)
            moved = displacement(table, shape, Int2(anchors[n, 0], anchors[n, 1]), point.xy - shift, slack / 4)
            gap, doubt = point.z - moved.z, _STEEP * (moved.xy - shift).norm()
            if gap <= slack and doubt <= slack:
                found = qd.max(distance + gap / closing, 0.0)
                break
            distance += qd.max((gap - doubt) / closing, qd.select(gap > slack, 5e-7 * step**2 * distance, 0.0))
        ranges[n] = found


@kernel
def _trace(bodies: Array, meshes: Array, rays: Array, ranges: Floats) -> None:
    for n in range(ranges.shape[0]):
        ranges[n] = trace(bodies, meshes, row(rays, n), qd.Vector([rays[n, 3], rays[n, 4], rays[n, 5]]), ranges[n])[0]


@kernel
def _sound(
    stride_x: int, stride_y: int, per_kg: float, box: Array, density: Floats, heat: Floats, rays: Array, found: Array
) -> None:
    """In cells, of which whole numbers are the centres."""
    for n in range(rays.shape[0]):
        origin, direction = row(rays, n), qd.Vector([rays[n, 3], rays[n, 4], rays[n, 5]])
        enter, leave = slab(row(box, 0), row(box, 1), origin, reciprocal(direction))
        enter, leave = qd.max(enter, 0.0), qd.min(leave, rays[n, 6])
        count = int(qd.math.clamp(qd.ceil((leave - enter) / _PACE), 0, 1e5))
        depth, hottest, moments = 0.0, 0.0, Vec2(0.0)
        for k in range(count):
            distance = enter + (k + 0.5) * (leave - enter) / count
            place = qd.math.clamp(origin + distance * direction, row(box, 0), row(box, 1))
            first, part = cell_at(qd.floor(place, qd.i32), Int3(stride_x, stride_y, 1)).i, qd.math.fract(place)
            added = per_kg * qd.max(blend(density, first, stride_x, stride_y, part), 0.0) * (leave - enter) / count
            hottest = qd.max(hottest, blend(heat, first, stride_x, stride_y, part))
            if added > 0 and depth < 12:
                moments += Vec2(distance, 1) * qd.exp(-depth) * added / (1 + added)
            depth += added
        found[n, 0], found[n, 1], found[n, 2] = depth, moments.x / (moments.y + 1e-30), hottest
