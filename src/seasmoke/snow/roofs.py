"""What the snow does to each object: its load, and the sunlight that it keeps out."""

from dataclasses import dataclass

import numpy as np

from seasmoke.device import Array, Ints, Vec2, Vec3, kernel, qd, read, upload, zeros
from seasmoke.numerics.bodies import bounds_of, trace
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.sheets import DENSITY, WATER, Sheets, place_of
from seasmoke.numerics.triangles import FAR
from seasmoke.scene.values import Vector
from seasmoke.snow.forcing import Forcing
from seasmoke.snow.laws import transmittance
from seasmoke.snow.surfaces import Surfaces
from seasmoke.world.world import World

_RAYS = 192  # along each side of a body, to find its plan area


@dataclass(frozen=True)
class _Roof:
    nodes: Array  # those of one object that are open to the sky
    glazed: Array  # the ones that light can pass, if any can
    device_glazed: Ints
    area: Vector  # of plan, for each of those [m²]


class Roofs:
    def __init__(self, surfaces: Surfaces) -> None:
        self.surfaces, owners = surfaces, surfaces.sites[:, 3].astype(int)
        hits = zeros(len(surfaces.bodies), qd.i32)
        _cover_plan(*surfaces.plot.size.tolist(), surfaces.bodies, surfaces.meshes, hits)
        low, high = (np.clip(surfaces.bodies[:, side, :2], 0, surfaces.plot.size) for side in (0, 1))
        each = (
            read(hits)
            / _RAYS**2
            * (high - low).prod(axis=1)
            / np.maximum(np.bincount(owners[surfaces.exposed], minlength=len(low)), 1)
        )
        self._roofs = {}
        for name in dict.fromkeys(name for name, _ in surfaces.parts):
            rows = {n: part for n, (owner, part) in enumerate(surfaces.parts, 1) if owner == name}
            nodes = np.flatnonzero(np.isin(owners, list(rows)) & surfaces.exposed)
            glazed = nodes[np.isin(owners[nodes], [n for n, part in rows.items() if part in ("", "film")])]
            self._roofs[name] = _Roof(nodes, glazed, upload(np.r_[glazed, 0]), each[owners[glazed]])

    def figures(self, world: World, packs: Array, step: Forcing, ground: float) -> dict[str, dict[str, float]]:
        """The sky is taken to be even and unobstructed. Only the sun's beam is shaded by other objects. `ground`
        is the albedo around."""
        figures, values = {}, read(packs)
        for name, roof in self._roofs.items():
            loads, clear = GRAVITY * values[roof.nodes, WATER], world.scene.objects[name].light_transmittance
            passed, through, bare = 0.0, 0.0, 0.0
            if clear and roof.area.any():
                water, density = values[roof.glazed, WATER], values[roof.glazed, DENSITY]
                passed = clear * np.average(transmittance(water, density, "par"), weights=roof.area)
                if step.beam + step.diffuse > 0:
                    power = clear * roof.area * self._irradiance(roof, step, ground)
                    through, bare = (power * transmittance(water, density, "solar")).sum(), power.sum()
            numbers = (loads.mean(dtype=float) if len(loads) else 0, loads.max(initial=0), passed, through, bare)
            figures[name] = dict(
                zip(("mean_load_pa", "peak_load_pa", "transmittance", "solar_w", "solar_bare_w"), map(float, numbers))
            )
        return figures

    def _irradiance(self, roof: _Roof, step: Forcing, ground: float) -> Vector:
        """For each m² of plan [W]."""
        surfaces, slopes = self.surfaces, self.surfaces.sites[roof.glazed, 1:3]
        stretch, beam = np.sqrt(1 + slopes[:, 0] ** 2 + slopes[:, 1] ** 2), 0.0
        if step.beam > 0 and step.sun[2] > 0:
            sunny = zeros(len(slopes) + 1, qd.i32)
            _find_sunny(
                *step.sun.tolist(), surfaces.bodies, surfaces.meshes, surfaces.sheets, roof.device_glazed, sunny
            )
            beam = step.beam * read(sunny)[:-1] * np.maximum(step.sun[2] - slopes @ step.sun[:2], 0)
        reflected = ground * (step.diffuse + step.beam * max(step.sun[2], 0))
        irradiance: Vector = beam + step.diffuse * (stretch + 1) / 2 + reflected * (stretch - 1) / 2
        return irradiance


@kernel
def _cover_plan(east: float, north: float, bodies: Array, meshes: Array, hits: Ints) -> None:
    """How many of a lattice of rays down each body's part of the area meet it first."""
    for n, x, y in qd.ndrange((1, bodies.shape[0]), _RAYS, _RAYS):
        low, high = bounds_of(bodies, n)
        place = qd.math.mix(
            qd.math.clamp(low.xy, 0, Vec2(east, north)),
            qd.math.clamp(high.xy, 0, Vec2(east, north)),
            (Vec2(x, y) + 0.5) / _RAYS,
        )
        if trace(bodies, meshes, Vec3(place, bounds_of(bodies, 0)[1].z + 1), Vec3(0, 0, -1), FAR)[1] == n:
            qd.atomic_add(hits[n], 1)


@kernel
def _find_sunny(
    x: float, y: float, z: float, bodies: Array, meshes: Array, sheets: Sheets, nodes: Ints, sunny: Ints
) -> None:
    for n in range(nodes.shape[0] - 1):
        start = place_of(sheets, nodes[n]) + 0.1 * sheets.cell_x * Vec3(-sheets.sites[nodes[n]].yz, 1).normalized()
        sunny[n] = qd.select(trace(bodies, meshes, start, Vec3(x, y, z), FAR)[1] == 0, 1, 0)
