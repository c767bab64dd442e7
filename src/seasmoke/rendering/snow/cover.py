"""The lying snow. Where it is deep it is a rasterised mesh over the nodes; a dusting only whitens its surface."""

import numpy as np

from seasmoke.device import Array, Int3, Static, Vec2, Vec3, Vec4, kernel, qd, row, zeros
from seasmoke.frame import SnowCover
from seasmoke.numerics.bodies import clearness
from seasmoke.numerics.sheets import JOINED, OPEN, Sheets, cell_of, centre_of, column_at, corner_of, depth_of, place_of
from seasmoke.rendering.camera import View
from seasmoke.rendering.daylight import DUSTING
from seasmoke.rendering.screen import SEA, SKY, SNOW, Screen, paint, pixel, project, ray, sight, snow_depth

_DEEP = 0.015  # m, from which snow has a shape of its own
_ROUNDEST = 0.4  # m, the largest radius of an edge
_WALL = 1.8  # a slope
_HEM = 0.08  # the share of the area's side over which its ground goes over into the open ground
_NEAREST, _HORIZON = 0.01, 1e6  # m
# The rows of a `setting`: the area's corner from the camera; its sides, and the open ground's depth; the sun, in the
# cover's frame; and that frame's three axes.
_CORNER, _SIZE, _SUN, _AXES = range(4)
_SHADOW_STEPS = 18


class CoverPass:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._buffers: dict[int, tuple[Array, Array, Array]] = {}

    def find(
        self,
        covers: list[SnowCover],
        grounded: bool,
        sun: tuple[float, float, float],
        bodies: Array,
        view: View,
        screen: Screen,
    ) -> None:
        """The first cover is the one that the open ground belongs to."""
        settings = [_setting(snow, sun, view) for snow in covers]
        _open_ground(grounded, covers[0].sheets.cell_x, settings[0], view.rays, screen)
        shown = [(n, snow.sheets, settings[n]) for n, snow in enumerate(covers) if not (n and snow.bare)]
        for n, sheets, setting in shown:
            packs = covers[n].packs
            if n not in self._buffers or self._buffers[n][0].shape != packs.shape:
                self._buffers[n] = zeros(packs.shape, Vec4), zeros(packs.shape, Vec3), zeros(packs.shape, Vec4)
            _shape(setting, view.projection, sheets, packs, *self._buffers[n])
            _rasterise(view.projection, sheets, *self._buffers[n][:2], screen)
        for n, sheets, setting in shown:
            _resolve(n == 0, setting, view.rays, bodies, sheets, *self._buffers[n][::2], screen)


def _setting(snow: SnowCover, sun: tuple[float, float, float], view: View) -> Array:
    size = [snow.sheets.east * snow.sheets.cell_x, snow.sheets.north * snow.sheets.cell_y, snow.open_depth]
    return np.array([snow.corner - view.position, size, sun @ snow.matrix, *snow.matrix.T], np.float32)


@qd.func
def _turn(setting: Static) -> Static:
    """From the cover's frame to the world's."""
    return qd.Matrix.cols([row(setting, _AXES + axis) for axis in qd.static(range(3))])


@qd.func
def _next(sheets: Sheets, node: int, way: Static) -> int:
    """The next node along the same surface, or 0."""
    return qd.select(node > OPEN and sheets.sills[node][way] == JOINED, sheets.links[node][way], OPEN)


@qd.func
def _sunlit(sheets: Sheets, tops: Static, start: Vec3, sun: Vec3) -> float:
    """The share of the sun that other snow does not hide."""
    lit, distance = 1.0, 1.5 * sheets.cell_x
    for _ in range(_SHADOW_STEPS):
        point = start + distance * sun
        column = column_at(sheets, qd.floor(point.xy / cell_of(sheets), qd.i32))
        for node in range(sheets.first[qd.max(column, 0)], sheets.first[column + 1]):
            top = tops[node].z + sheets.sites[node].yz.dot(point.xy - tops[node].xy)
            if point.z > top - tops[node].w:
                lit = qd.min(lit, 1 + (point.z - top + 0.1 * sheets.cell_x) / (0.06 * distance + 0.2 * sheets.cell_x))
        distance = 1.17 * distance + 0.7 * sheets.cell_x
    return qd.max(lit, 0.0)


@kernel
def _shape(
    setting: Array, projection: Array, sheets: Sheets, packs: Array, tops: Array, shown: Array, normals: Array
) -> None:
    """Each node's point on the snow with the depth there; where that is in the picture; its normal and sunshine."""
    for node in range(1, tops.shape[0]):
        depth, rim, place = 2 * depth_of(packs[node]), sheets.rims[node], place_of(sheets, node)
        for way in qd.static(range(4)):
            other = _next(sheets, node, way)
            depth += depth_of(packs[qd.select(other > OPEN, other, node)])
        depth /= 6
        if sheets.sites[node].w == 0 and node == sheets.first[sheets.columns[node]]:
            inward = qd.min(place.xy + rim.xy, row(setting, _SIZE).xy - place.xy - rim.xy) / row(setting, _SIZE).xy
            depth = qd.math.mix(setting[_SIZE, 2], depth, qd.math.smoothstep(0, _HEM, inward.min()))
        outward = 1 - qd.min(rim.z / qd.math.clamp(depth, 1e-6, _ROUNDEST), 1.0)
        place += Vec3(rim.xy, sheets.sites[node].yz.dot(rim.xy) + depth * qd.sqrt(1 - outward**2))
        for way in qd.static(range(4)):  # an edge that is buried meets the snow beside it
            other = sheets.links[node][way]
            if sheets.sills[node][way] == 0 and other > OPEN and sheets.sites[other].x < sheets.sites[node].x:
                buried = qd.max(sheets.sites[other].x + depth_of(packs[other]) - place.z, 0.0)
                place.z, depth = place.z + buried, qd.max(depth, buried)
        if sheets.sites[node].yz.norm() > _WALL and depth_of(packs[node]) < _DEEP:  # the snow at its foot runs into it
            depth = 0.0
            for way in qd.static(range(4)):
                other = _next(sheets, node, way)
                if other > OPEN and depth_of(packs[other]) > _DEEP:
                    place.z = qd.min(place.z, sheets.sites[other].x + depth_of(packs[other]))
        tops[node], shown[node] = (
            Vec4(place, depth),
            project(projection, _turn(setting) @ place + row(setting, _CORNER)),
        )
    for node in range(1, tops.shape[0]):
        ends = qd.Matrix.zero(qd.f32, 4, 3)
        for way in qd.static(range(4)):
            other = _next(sheets, node, way)
            ends[way, :] = tops[qd.select(other > OPEN, other, node)].xyz
        east, north = ends[0, :] - ends[1, :], ends[2, :] - ends[3, :]
        normal = (east + Vec3(0.01 * sheets.cell_x, 0, 0)).cross(north + Vec3(0, 0.01 * sheets.cell_y, 0))
        sunlit = 1.0
        if setting[_SUN, 2] > 0 and tops[node].w > _DEEP:
            sunlit = _sunlit(sheets, tops, tops[node].xyz, row(setting, _SUN))
        normals[node] = Vec4(normal.normalized(1e-30), sunlit)


@qd.func
def _triangle(sheets: Sheets, node: int, slot: int) -> Int3:
    """A node draws the square to its north-east, and the half of that to its south-west which lacks a far corner."""
    east, north, west, south = (
        _next(sheets, node, 0),
        _next(sheets, node, 2),
        _next(sheets, node, 1),
        _next(sheets, node, 3),
    )
    far = qd.max(_next(sheets, east, 2), _next(sheets, north, 0))
    corners = Int3(node, east, qd.select(far > OPEN, far, north))
    if slot == 1:
        corners = Int3(node, far, north)
    if slot == 2:
        corners = Int3(
            node, west, qd.select(qd.max(_next(sheets, west, 3), _next(sheets, south, 1)) > OPEN, OPEN, south)
        )
    return corners


@qd.func
def _snowy(sheets: Sheets, tops: Static, nodes: Int3) -> int:
    """Whether a triangle has deep snow, and does not run up a wall."""
    a, b, c = tops[nodes.x].zw, tops[nodes.y].zw, tops[nodes.z].zw
    rise, deepest = qd.max(a, b, c).x - qd.min(a, b, c).x, qd.max(a, b, c).y
    return deepest > _DEEP and rise < deepest + _WALL * 1.5 * sheets.cell_x


@qd.func
def _beyond(v: int, u: int, grounded: int, cell: float, setting: Static, rays: Static) -> int:
    """The nearness of the open ground, beyond the area."""
    corner, size = row(setting, _CORNER), row(setting, _SIZE)
    origin, way = sight(rays, (v - 1) / 2, (u - 1) / 2)
    height = origin.z - corner.z - size.z
    nearness = -way.z / qd.max(height, 1e-20)
    place = (origin + way / qd.max(nearness, 1 / _HORIZON) - corner).xy
    outside = qd.min(place, size.xy - place).min() < 0.5 * cell
    seen = (grounded != 0) & (size.z > _DEEP) & (height > 0) & (nearness > 1 / _HORIZON) & outside
    return qd.bit_cast(qd.select(seen, nearness, 0.0), qd.i32)


@kernel
def _open_ground(grounded: int, cell: float, setting: Array, rays: Array, screen: Screen) -> None:
    paint(screen.nearness, _beyond, (grounded, cell, setting, rays))


@kernel
def _rasterise(projection: Array, sheets: Sheets, tops: Array, shown: Array, screen: Screen) -> None:
    for n in range(3, 3 * tops.shape[0]):
        nodes = _triangle(sheets, qd.raw_div(n, 3), qd.raw_mod(n, 3))
        if nodes.min() > OPEN and _snowy(sheets, tops, nodes):
            depths = Vec3(shown[nodes.x].z, shown[nodes.y].z, shown[nodes.z].z)
            a, b, c = 2 * shown[nodes.x].xy + 1, 2 * shown[nodes.y].xy + 1, 2 * shown[nodes.z].xy + 1
            last, area = Vec2(screen.nearness.shape[1], screen.nearness.shape[0]) - 1, (b - a).cross(c - a)
            low, high = (
                qd.ceil(qd.math.clamp(qd.min(a, b, c), 0, last + 1), qd.i32),
                qd.floor(qd.math.clamp(qd.max(a, b, c), -1, last), qd.i32),
            )
            if depths.min() > _NEAREST and abs(area) > 1e-9:
                for v in range(low.y, high.y + 1):
                    for u in range(low.x, high.x + 1):
                        second, third = (Vec2(u, v) - a).cross(c - a) / area, (b - a).cross(Vec2(u, v) - a) / area
                        weights = Vec3(1 - second - third, second, third)
                        if weights.min() > -1e-4:
                            nearness = qd.select(projection[4, 0] > 0, weights.dot(1 / depths), 1 / weights.dot(depths))
                            qd.atomic_max(screen.nearness[v, u], qd.bit_cast(nearness, qd.i32))


@qd.func
def _walled(sheets: Sheets, node: int, away: Vec2) -> int:
    """Whether a wall stands between a node and a place this far from it."""
    sills = qd.select(away > 0, sheets.sills[node].xz, sheets.sills[node].yw)
    return ((sills > 0) & (abs(away) > abs(sheets.rims[node].xy) + 0.1 * sheets.cell_x)).any()


@kernel
def _resolve(
    first: int, setting: Array, rays: Array, bodies: Array, sheets: Sheets, tops: Array, normals: Array, screen: Screen
) -> None:
    """Each pixel takes its depth of snow and its normal from the nodes around it whose snow reaches it."""
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        if snow_depth(screen, y, x) < screen.depth[y, x]:
            screen.depth[y, x], screen.shows[y, x], screen.normal[y, x] = snow_depth(screen, y, x), SNOW, Vec3(0, 0, 1)
        shows, facing = screen.shows[y, x], screen.normal[y, x]
        whiteness, shaded = qd.select(first, 0.0, screen.snow[y, x])
        if shows != SKY and shows != SEA:
            origin, direction, stretch = ray(rays, y, x)
            point, size = origin + screen.depth[y, x] * stretch * direction - row(setting, _CORNER), row(setting, _SIZE)
            point = _turn(setting).transpose() @ point
            inside = qd.min(point.xy, size.xy - point.xy).min() > 0
            total, depths, weights = Vec4(0.0), 0.0, 1e-9
            for corner in range(qd.select(inside, 4, 0)):
                square, weight = corner_of(sheets, point.xy, corner)
                column, found, least = column_at(sheets, square), OPEN, sheets.cell_x
                for node in range(sheets.first[qd.max(column, 0)], sheets.first[column + 1]):
                    site, away = sheets.sites[node], point.xy - centre_of(sheets, square)
                    above = point.z - site.x - site.yz.dot(away)
                    miss = qd.max(-above, above - tops[node].w, 0.0) / qd.sqrt(1 + site.yz.norm_sqr()) + 1e-3 * abs(
                        above
                    )
                    if miss < least and not _walled(sheets, node, away):
                        found, least = node, miss
                if found > OPEN:
                    total, depths = total + weight * normals[found], depths + weight * tops[found].w
                    weights += weight
            if clearness(bodies, qd.max(shows, 0)) > 0:  # its snow shows from below too
                facing.z = abs(facing.z)
            depth = qd.select(inside, depths / weights, size.z) * qd.math.smoothstep(0.3, 0.6, facing.z)
            whiteness = qd.select(shows == SNOW, 1.0, qd.max(1 - qd.exp(-depth / DUSTING), whiteness))
            if shows == SNOW and total.xyz.norm() > 0:
                screen.normal[y, x], shaded = _turn(setting) @ total.xyz.normalized(), 1 - total.w / weights
        screen.snow[y, x] = Vec2(whiteness, shaded)
