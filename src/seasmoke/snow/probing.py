"""The snow on the first surface below any points."""

import numpy as np

from seasmoke.device import Array, Vec2, Vec3, kernel, qd, read, zeros
from seasmoke.numerics.bodies import trace
from seasmoke.numerics.sheets import OPEN, VOID, WATER, Sheets, cell_of, corner_of, depth_of, node_near, place_of
from seasmoke.numerics.triangles import FAR
from seasmoke.scene.values import Vector
from seasmoke.snow.surfaces import Surfaces


def snow_below(surfaces: Surfaces, packs: Array, points: Vector) -> Vector:
    """Rows of water [kg/m²] and depth [m]. A point without a z is above everything."""
    local = np.full((len(points) + 1, 3), surfaces.top + 1, np.float32)
    local[:-1, : points.shape[1]] = points - surfaces.plot.corner[: points.shape[1]]
    local[:, 2] = np.minimum(local[:, 2], surfaces.top + 1)
    found = zeros(len(local), Vec2)
    _probe(surfaces.grounded, surfaces.bodies, surfaces.meshes, surfaces.sheets, packs, local, found)
    return read(found)[:-1].astype(float)


@kernel
def _probe(
    grounded: int, bodies: Array, meshes: Array, sheets: Sheets, packs: Array, points: Array, found: Array
) -> None:
    """Between the nodes of that surface that no wall hides from the point. Beyond the area lies the open ground's."""
    for n in range(points.shape[0]):
        point, lift = Vec3(points[n, 0], points[n, 1], points[n, 2] + 1e-4), Vec3(0, 0, 0.6 * sheets.cell_x)
        distance, hit, _ = trace(bodies, meshes, point, Vec3(0, 0, -1), qd.select(grounded, point.z - 1e-5, FAR))
        total, weights, under = Vec2(0.0), 1e-30, point - Vec3(0, 0, distance)
        inside = under.xy.min() >= 0 and (under.xy <= cell_of(sheets) * Vec2(sheets.east, sheets.north)).all()
        for corner in range(qd.select(hit > 0 or (grounded and point.z > 0), qd.select(inside, 4, 1), 0)):
            square, weight = corner_of(sheets, under.xy, corner)
            node, way = OPEN, Vec3(0, 0, 1e6)
            if inside:
                node = node_near(sheets, square, under)
                way = place_of(sheets, qd.max(node, 0)) - under
            if node != VOID and trace(bodies, meshes, under + lift, way.normalized(1e-12), way.norm())[1] == 0:
                total, weights = total + weight * Vec2(packs[node][WATER], depth_of(packs[node])), weights + weight
        found[n] = total / weights
