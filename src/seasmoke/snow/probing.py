"""The snow on the first surface below any points."""

import numpy as np

from seasmoke.device import Array, Vec2, Vec3, kernel, qd, read, row, zeros
from seasmoke.numerics.bodies import trace
from seasmoke.numerics.sheets import OPEN, VOID, WATER, Sheets, cell_of, corner_of, depth_of, node_near, place_of
from seasmoke.numerics.triangles import FAR
from seasmoke.scene.values import Vector
from seasmoke.snow.surfaces import Surfaces
from seasmoke.world.poses import Pose


def snow_below(surfaces: Surfaces, frame: Pose, packs: Array, points: Vector) -> Vector:
    """Rows of water [kg/m²], depth [m], and how far down that surface is [m]."""
    local = np.r_[frame.local(points) - surfaces.plot.corner, np.zeros((1, 3))].astype(np.float32)
    found, solids = zeros(len(local), Vec3), (surfaces.bodies, surfaces.meshes)
    _probe(surfaces.grounded, (-frame.matrix[2:]).astype(np.float32), *solids, surfaces.sheets, packs, local, found)
    return read(found)[:-1].astype(float)


@kernel
def _probe(
    grounded: int, down: Array, bodies: Array, meshes: Array, sheets: Sheets, packs: Array, points: Array, found: Array
) -> None:
    """Between the nodes of that surface that no wall hides from the point. Beyond the area lies the open ground's."""
    for n in range(points.shape[0]):
        point, lift = row(points, n) - 1e-4 * row(down, 0), Vec3(0, 0, 0.6 * sheets.cell_x)
        distance, hit, _ = trace(bodies, meshes, point, row(down, 0), qd.select(grounded, point.z - 1e-5, FAR))
        total, weights, under = Vec2(0.0), 1e-30, point + distance * row(down, 0)
        inside = under.xy.min() >= 0 and (under.xy <= cell_of(sheets) * Vec2(sheets.east, sheets.north)).all()
        for corner in range(qd.select(hit > 0 or (grounded and point.z > 0), qd.select(inside, 4, 1), 0)):
            square, weight = corner_of(sheets, under.xy, corner)
            node, way = OPEN, Vec3(0, 0, 1e6)
            if inside:
                node = node_near(sheets, square, under)
                way = place_of(sheets, qd.max(node, 0)) - under
            if node != VOID and trace(bodies, meshes, under + lift, way.normalized(1e-12), way.norm())[1] == 0:
                total, weights = total + weight * Vec2(packs[node][WATER], depth_of(packs[node])), weights + weight
        found[n] = Vec3(total / weights, distance)
