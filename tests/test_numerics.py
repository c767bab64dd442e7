"""Fast kernels against a few lines of NumPy."""

import numpy as np
import pytest
import trimesh
from helpers import plume, run
from scipy import ndimage

from seasmoke import device
from seasmoke.device import Array, kernel, qd, read, upload, write
from seasmoke.numerics import rotations
from seasmoke.numerics.bvh import build_bvh
from seasmoke.numerics.layout import Layout
from seasmoke.numerics.multigrid import Poisson
from seasmoke.numerics.tiles import SparseGrid
from seasmoke.numerics.triangles import FAR, near_mesh, trace_mesh


@pytest.fixture(autouse=True)
def _runtime():
    device.start()


def put(layout, field, values):
    flat = np.zeros(layout.size, np.float32)
    layout.view(flat)[tuple(map(slice, values.shape))] = values
    write(field, flat)


def get(layout, field):
    return layout.view(read(field))[tuple(map(slice, layout.shape))].astype(float)


@pytest.mark.parametrize("tiles", [(4, 4, 1), (16, 12, 4)])
def test_multigrid_takes_few_iterations_at_any_size(tiles):
    layout = Layout(tiles)
    poisson, right = Poisson(layout), np.random.default_rng(0).normal(size=layout.shape)
    poisson.activate(np.ones(tiles, bool))
    neighbours = ndimage.generate_binary_structure(3, 1).astype(float)
    for axis, field in enumerate(poisson.finest.fields[:3]):
        put(layout, field, np.indices(layout.shape)[axis] > 0)
    put(layout, poisson.finest.leak, 7 - ndimage.convolve(np.ones(layout.shape), neighbours, mode="constant"))
    put(layout, poisson.finest.right, right)
    solution = SparseGrid(layout).field()
    assert poisson.solve(solution, 0, 1e-4) <= 1e-4
    assert poisson.iterations <= 9
    assert -ndimage.laplace(get(layout, solution), mode="constant") == pytest.approx(right, abs=2e-4)


def test_smoke_cells_inherit_their_parents_divergence():
    solver = run(plume(effect={"power": 30e3}, wind={"speed": 1}), 0.5)._solvers["gas"]
    smoke = solver.space.smoke.layout
    faces = [get(smoke, field) for field in solver.space.courant.fields]
    divergence = sum(np.roll(face, -1, axis) - face for axis, face in enumerate(faces))
    open_cells = np.all([(face != 0) & (np.roll(face, -1, axis) != 0) for axis, face in enumerate(faces)], axis=0)
    shape = [n for side in smoke.shape for n in (side // 2, 2)]
    whole = open_cells.reshape(shape).all(axis=(1, 3, 5))
    assert whole.sum() > 200
    assert np.ptp(divergence.reshape(shape), axis=(1, 3, 5))[whole].max() < 1e-5
    assert np.median(np.abs(divergence[open_cells])) < 1e-3 * np.abs(faces).max()


def test_a_uniform_wind_carries_a_puff_without_smearing_it():
    from helpers import centroid

    wind = {"speed": 2, "direction": 240, "profile": "uniform", "gustiness": 0}
    vent = {"type": "sphere", "radius": 0.3, "position": [0, 0, 2], "solid": False}
    domain = {"size": [6, 6, 2], "offset": [1.5, 1, 0]}
    sim = run(plume(vent, domain=domain, effect={"power": 0, "rate": 1e-6, "stop": 0.02}, wind=wind), 0.1)
    before = sim["gas"].density
    sim.advance(1)
    after = sim["gas"].density
    assert centroid(after) - centroid(before) == pytest.approx([3**0.5, 1, 0], abs=0.01)
    assert 0.9 < (after.values**2).sum() / (before.values**2).sum() < 1.05


@kernel
def _query(meshes: Array, origins: Array, directions: Array, distances: Array, near: Array):
    for n in range(origins.shape[0]):
        distances[n] = trace_mesh(meshes, 0, origins[n], directions[n], FAR)[0]
        near[n] = qd.cast(near_mesh(meshes, 0, origins[n], 0.2), qd.f32)


@pytest.mark.parametrize("count", [1, 5, 9, 60, 333, 700])
def test_the_hierarchy_finds_what_brute_force_finds(count):
    random = np.random.default_rng(count)
    triangles = random.uniform(-1, 1, (count, 1, 3)) + random.normal(0, 1 / count**0.35, (count, 3, 3))
    origins, directions = random.uniform(-1, 1, (300, 3)), random.normal(size=(300, 3))
    distances, near = upload(np.full(300, np.nan)), upload(np.full(300, np.nan))
    _query(upload(build_bvh(triangles)), upload(origins, True), upload(directions, True), distances, near)
    for n, (origin, direction) in enumerate(zip(origins, directions)):
        system = np.stack([*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1), np.tile(-direction, (count, 1))], -1)
        u, v, t = np.linalg.solve(system, (origin - triangles[:, 0])[..., None])[..., 0].T
        assert read(distances)[n] == pytest.approx(t[(u > 0) & (v > 0) & (u + v < 1) & (t > 0)].min(initial=FAR), 1e-3)
        closest = trimesh.triangles.closest_point(triangles, np.tile(origin, (count, 1)))
        assert read(near)[n] == (np.linalg.norm(closest - origin, axis=1).min() <= 0.2)


@pytest.mark.parametrize("angles", [(10, 20, 30), (170, -80, -120), (25, 90, 0), (0, 0, 180)])
def test_rotations_agree_with_scipy(angles):
    from scipy.spatial.transform import Rotation

    matrix = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    assert rotations.from_angles(np.array(angles)) == pytest.approx(matrix)
    assert rotations.from_angles(rotations.to_angles(matrix)) == pytest.approx(matrix)
    assert rotations.from_turn(rotations.to_turn(matrix)) == pytest.approx(matrix)
