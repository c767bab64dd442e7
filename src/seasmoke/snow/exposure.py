"""What changes from step to step at each node: the shelter of things that move, and the glare of fires."""

import math

import numpy as np

from seasmoke.device import Array, Floats, Vec3, kernel, qd, read, row, zeros
from seasmoke.numerics.bodies import body_table, trace
from seasmoke.numerics.sheets import Sheets, place_of
from seasmoke.numerics.triangles import FAR
from seasmoke.scene.values import Vector
from seasmoke.snow.surfaces import Surfaces
from seasmoke.world.geometry import Geometry
from seasmoke.world.world import World

_FAINT = 5.0  # W/m² of glare that are left out


class Exposure:
    """Keeps its buffers."""

    def __init__(self, surfaces: Surfaces) -> None:
        self._surfaces, self._none = surfaces, zeros(1)
        self._landing, self._glare = zeros(len(surfaces.sites)), zeros(len(surfaces.sites))

    def landing(
        self, world: World, geometry: Geometry, time: float, landing: Floats, total: float
    ) -> tuple[Floats, float]:
        """A map of where snow lands, and its sum, less what other things catch and what a tilt turns away."""
        surfaces = self._surfaces
        others = [name for name, item in world.scene.objects.items() if item.solid and name not in surfaces.names]
        if not others and surfaces.carrier is None:
            return landing, total
        frame = surfaces.frame(world, time)
        bodies = body_table(geometry.bodies(world, others, time, frame=frame), surfaces.plot.corner)
        _shelter(*frame.matrix[2], bodies, geometry.meshes, surfaces.sheets, landing, self._landing)
        return self._landing, float(read(self._landing)[1:].sum(dtype=float))

    def glare(self, world: World, time: float, hearths: Vector) -> Floats:
        """On each square metre of plan [W]; or a single 0. See `Plume` for a row of `hearths`."""
        surfaces, hearths = self._surfaces, hearths[hearths[:, 4] > 0]
        if not len(hearths):
            return self._none
        places = surfaces.frame(world, time).local(hearths[:, :3]) - surfaces.plot.corner
        table = np.c_[places, hearths[:, 3:]].astype(np.float32)
        _shine(table, surfaces.bodies, surfaces.meshes, surfaces.sheets, self._glare)
        return self._glare


@kernel
def _shelter(
    x: float, y: float, z: float, bodies: Array, meshes: Array, sheets: Sheets, landing: Floats, left: Floats
) -> None:
    """x, y and z point up."""
    for node in range(landing.shape[0]):
        start = place_of(sheets, node) + Vec3(0, 0, 0.01 * sheets.cell_x)
        covered = node > 0 and trace(bodies, meshes, start, Vec3(x, y, z), FAR)[1] > 0
        left[node] = qd.select(covered, 0.0, qd.max(z, 0.0) * landing[node])


@kernel
def _shine(hearths: Array, bodies: Array, meshes: Array, sheets: Sheets, glare: Floats) -> None:
    for node in range(glare.shape[0]):
        total, start = 0.0, place_of(sheets, node) + Vec3(0, 0, 0.1 * sheets.cell_x)
        for n in range(qd.select(node > 0, hearths.shape[0], 0)):
            way, radius = row(hearths, n) - start, hearths[n, 3]
            slant = qd.max(Vec3(-sheets.sites[node].yz, 1).dot(way), 0.0) + 0.1 * radius
            flux = hearths[n, 4] / (4 * math.pi) * slant / (way.norm_sqr() + radius**2 / 4) ** 1.5
            if flux > _FAINT and trace(bodies, meshes, start, way.normalized(1e-12), way.norm() - radius)[1] == 0:
                total += flux
        glare[node] = total
