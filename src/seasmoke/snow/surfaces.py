"""Finding the surfaces that snow can lie on, and how each point of them is linked to the next."""

import math

import numpy as np

from seasmoke.device import Array, Int2, Ints, Static, Vec2, Vec3, Vec4, kernel, qd, read, upload, write, zeros
from seasmoke.numerics.bodies import body_table, bounds_of, near, set_roots, trace
from seasmoke.numerics.rotations import from_angles, to_angles
from seasmoke.numerics.sheets import (
    JOINED,
    OPEN,
    VOID,
    Sheets,
    cell_of,
    centre_of,
    column_at,
    heading,
    place_of,
    square_of,
)
from seasmoke.scene.values import Vector
from seasmoke.snow.plan import Plot, plan_deck, solids_of
from seasmoke.world.geometry import Geometry
from seasmoke.world.poses import STILL, Pose
from seasmoke.world.world import World

HOLDS, SHEDS = math.tan(math.radians(39)), math.tan(math.radians(50))
"""The slopes up to which a surface holds all snow, and from which it holds none."""

_LAYERS, _MOST_CROSSINGS = 8, 64
_STEEPEST = 12.0  # slope
_CLEARANCE = 0.6  # cells above a surface at which its links run
_FAR_FROM_EDGE = 1.0  # m


class Surfaces:
    """The solids that stand still, and the ground, under one plot; or those that move with a `carrier`, in a frame that
    is level at `time`. It never changes. Arrays on the host have a row for each node."""

    def __init__(
        self, world: World, geometry: Geometry, plot: Plot, carrier: str | None = None, time: float = 0
    ) -> None:
        self.carrier, self.names, self.layout = carrier, solids_of(world, carrier), layout_of(world, carrier)
        if carrier is not None:
            level = (world.course if carrier in world.hulls else world.pose)(carrier, time).matrix
            self._turn = level.T @ from_angles(to_angles(level) * [0, 0, 1])
        parts = geometry.parts(world, self.names, time, frame=self.frame(world, time))
        parts = {key: body for key, body in parts.items() if key[1] != "ribs"}
        if carrier is not None:
            bounds = np.concatenate([body.bounds for body in parts.values()])
            plot = plan_deck(np.array([bounds.min(axis=0), bounds.max(axis=0)]), plot.cell.min())
        self.plot, self.parts, self.meshes = plot, list(parts), geometry.meshes
        self.grounded = world.scene.has_ground and carrier is None
        afloat = world.scene.ocean is not None and carrier is None
        self.bodies = body_table(list(parts.values()), plot.corner)
        self.floor = 0.0 if self.grounded or afloat or not parts else float(self.bodies[0, 0, 2])
        self.top = max(float(self.bodies[0, 1, 2]), self.floor)
        self.sheets = self._find_nodes(afloat and not self.grounded)
        self.sites, self.columns = read(self.sheets.sites), read(self.sheets.columns)
        self.exposed = np.r_[True, read(self.sheets.first)[self.columns[1:]] == np.arange(1, len(self.sites))]
        """Whether it is its column's highest."""
        _link(self.bodies, self.meshes, self.sheets)
        self._measure_edges()
        sinks = zeros(len(self.sites), qd.i32)
        _find_sinks(self.sheets, sinks)
        self.sinks = read(sinks).copy()
        """Where snow that slides off it comes to rest."""

    def __deepcopy__(self, memo: object) -> "Surfaces":
        return self

    def attach(self, geometry: Geometry) -> None:
        """Take its meshes from another geometry with the same shapes."""
        self.meshes = geometry.meshes
        set_roots(self.bodies, [geometry.root(name, part) for name, part in self.parts])

    def frame(self, world: World, time: float) -> Pose:
        """Where the frame of the plot is at a time."""
        if self.carrier is None:
            return STILL
        pose = world.pose(self.carrier, time)
        return Pose(pose.position, pose.matrix @ self._turn)

    def places(self, world: World, time: float) -> Vector:
        """Each node in the world."""
        squares = np.transpose(np.divmod(self.columns, self.plot.columns[1]))
        return self.frame(world, time).place(
            self.plot.corner + np.c_[(squares + 0.5) * self.plot.cell, self.sites[:, 0]]
        )

    def _find_nodes(self, afloat: bool) -> Sheets:
        (east, north), cell = self.plot.columns, self.plot.cell.tolist()
        none, layers = zeros(1, qd.i32), _LAYERS if self.parts else 1
        empty = Sheets(none, none, zeros(1, Vec4), none, none, none, east, north, *cell)
        found, counts = zeros((east * north, layers), Vec4), zeros(east * north, qd.i32)
        lowest = self.floor - (0 if self.grounded or afloat else 1)
        _probe(self.top + 1, lowest, self.grounded, self.bodies, self.meshes, empty, found, counts)
        held = read(counts)
        sites = np.r_[np.zeros((1, 4)), read(found)[np.arange(layers) < held[:, None]]]
        first, columns = np.cumsum(np.r_[1, held]), np.r_[0, np.repeat(np.arange(len(held)), held)]
        links, sills = upload(np.zeros(sites.shape, int), True), upload(np.full(sites.shape, JOINED), True)
        return Sheets(
            upload(first),
            upload(columns),
            upload(sites, True),
            links,
            sills,
            zeros(len(sites), Vec3),
            east,
            north,
            *cell,
        )

    def _measure_edges(self) -> None:
        links, sills, rims = read(self.sheets.links), read(self.sheets.sills), read(self.sheets.rims).copy()
        reach, raised = np.where((sills == 0).any(axis=1), 0, _FAR_FROM_EDGE), np.flatnonzero(self.sites[:, 3])
        steps = np.where(sills[raised] == JOINED, np.repeat(self.plot.cell, 2), np.inf)
        for _ in range(min(math.ceil(0.5 / self.plot.cell.min()), 24)):
            around = reach[links[raised]] + steps + np.hypot(*rims[links[raised], :2].transpose(2, 0, 1))
            reach[raised] = np.minimum(reach[raised], around.min(axis=1))
        rims[:, 2] = reach
        write(self.sheets.rims, rims)


def layout_of(world: World, carrier: str | None) -> list[object]:
    """What the surfaces follow from."""
    frame = STILL if carrier is None else world.pose(carrier, 0)
    poses = {name: world.pose(name, 0).seen_from(frame) for name in solids_of(world, carrier)}
    solids = [
        (name, world.shapes[name], np.c_[pose.matrix, pose.position].round(6).tolist()) for name, pose in poses.items()
    ]
    return [world.scene.has_ground, world.scene.ocean is None, *solids]


@kernel
def _probe(
    top: float, lowest: float, grounded: int, bodies: Array, meshes: Array, sheets: Sheets, found: Array, counts: Ints
) -> None:
    """Down each column, the surfaces that are not inside a primitive. The ground always has the last place."""
    for column in range(counts.shape[0]):
        place, z, count = centre_of(sheets, square_of(sheets, column)), top, 0
        gap = 1e-4 * sheets.cell_x + 4e-6 * (top - lowest)
        for _ in range(_MOST_CROSSINGS):
            distance, hit, normal = trace(bodies, meshes, Vec3(place, z), Vec3(0, 0, -1), z - lowest - gap)
            if count == found.shape[1] - 1:
                hit = 0
            z = qd.select(hit > 0, z - distance, lowest)
            free = hit > 0 or grounded
            for n in range(1, bodies.shape[0]):
                free = free and not near(bodies, meshes, n, Vec3(place, z + 2 * gap), 0.0)
            if free:
                slope = qd.select(hit > 0, -normal.xy * qd.select(normal.z < 0, -1, 1), 0.0)
                found[column, count] = Vec4(z, slope / qd.max(abs(normal.z), slope.norm() / _STEEPEST), hit)
                count += 1
            if hit == 0:
                break
            z -= gap
        counts[column] = count


@qd.func
def _continuation(sheets: Sheets, node: int, column: int, step: Vec2) -> int:
    """The node of the next column that is on the same surface, or `VOID`."""
    site, found, least = sheets.sites[node], VOID, _CLEARANCE * sheets.cell_x
    for other in range(sheets.first[column], sheets.first[column + 1]):
        there = sheets.sites[other]
        rise, own, theirs = there.x - site.x, site.yz.dot(step), there.yz.dot(step)
        miss = qd.max(rise - qd.max(own, theirs), qd.min(own, theirs) - rise, 0.0)
        miss += 0.1 * abs(rise - (own + theirs) / 2) / (1 + abs(own - theirs) / sheets.cell_x)
        if miss < least:
            found, least = other, miss
    return found


@qd.func
def _edge(bodies: Static, meshes: Static, start: Vec3, step: Vec3, lift: float) -> float:
    """The share of a step along a surface at which it ends, by bisection."""
    reached, stride = 0.0, 0.5
    for _ in range(5):
        above = start + (reached + stride) * step + Vec3(0, 0, lift)
        reached += qd.select(trace(bodies, meshes, above, Vec3(0, 0, -1), 2 * lift)[1] > 0, stride, 0.0)
        stride /= 2
    return reached


@kernel
def _link(bodies: Array, meshes: Array, sheets: Sheets) -> None:
    for node in range(1, sheets.sites.shape[0]):
        site, start, square = sheets.sites[node], place_of(sheets, node), square_of(sheets, sheets.columns[node])
        lift, rim, ends = _CLEARANCE * sheets.cell_x, Vec2(0.0), Vec2(0.0)
        for way in range(4):
            step, column = heading(way) * cell_of(sheets), column_at(sheets, square + heading(way))
            link, sill, share = OPEN, JOINED, 0.5
            if column < 0 and node != sheets.first[sheets.columns[node]]:
                link, sill = VOID, 1e9
            if column >= 0:
                link = _continuation(sheets, node, column, step)
                path = Vec3(step, qd.select(link == VOID, site.yz.dot(step), sheets.sites[qd.max(link, 0)].x - site.x))
                distance, hit, _ = trace(bodies, meshes, start + Vec3(0, 0, lift), path.normalized(), path.norm())
                if hit > 0 or link == VOID:
                    link, sill, share = VOID, 0.0, distance / path.norm()
                    for other in range(sheets.first[column], sheets.first[column + 1]):
                        if link == VOID and (hit > 0 or sheets.sites[other].x < site.x + qd.max(path.z, 0.0) + lift):
                            link = other
                    if hit > 0:
                        sill = qd.max(bounds_of(bodies, hit)[1].z - site.x, lift)
                    elif site.w > 0:
                        share = _edge(bodies, meshes, start, path, lift)
                    else:  # the ground runs on under something low
                        sill, share = lift, 0.5
            sheets.links[node][way], sheets.sills[node][way] = link, sill
            if sill != JOINED or column < 0:
                rim, ends = rim + share * step, ends + abs(heading(way))
        # On a slanting edge, two ways end at once, and the edge passes between their ends.
        slanting = ends.min() > 0 and site.w > 0 and (sheets.sills[node] == 0).any()
        sheets.rims[node] = Vec3(rim / qd.max(ends, 1.0) * qd.select(slanting, 0.5, 1.0), 0)


@kernel
def _find_sinks(sheets: Sheets, sinks: Ints) -> None:
    for node in range(sinks.shape[0]):
        here, owed = node, Vec2(0.0)
        for _ in range(sheets.east + sheets.north):
            if here <= OPEN or sheets.sites[here].yz.norm() <= HOLDS:
                break
            slope = sheets.sites[here].yz
            owed -= slope / abs(slope).sum()
            way = qd.select(abs(owed.x) >= abs(owed.y), qd.select(owed.x > 0, 0, 1), qd.select(owed.y > 0, 2, 3))
            if sheets.sills[here][way] > 0:
                break
            here, owed = sheets.links[here][way], owed - Int2(heading(way))
        sinks[node] = here
