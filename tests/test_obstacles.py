"""Smoke goes around solids, however thin, open or fast."""

import numpy as np
import pytest
from helpers import assert_ledger_closes, ball, coordinates, mass, path, plume, reference_data, run

import seasmoke as ss
from seasmoke.numerics.rotations import from_angles

SHEET = "v -4 -4 0\nv 4 -4 0\nv 4 4 0\nv -4 4 0\nf 1 2 3 4\n"


def share_beyond(density, point, normal):
    beyond = np.einsum("a...,a", coordinates(density), normal) > np.dot(point, normal)
    return density.values[beyond].sum() / density.values.sum()


@pytest.mark.parametrize("kind", ["mesh", "box"])
@pytest.mark.parametrize(("height", "rotation"), [(1.0, [0, 0, 0]), (1.0625, [0, 0, 0]), (1.03, [17, -28, 0])])
def test_no_smoke_crosses_a_wall_of_no_thickness(tmp_path, kind, height, rotation):
    (tmp_path / "sheet.obj").write_text(SHEET)
    form = {"file": tmp_path / "sheet.obj"} if kind == "mesh" else {"size": [8, 8, 0]}
    wall = {"type": kind, "position": [0, 0, height], "rotation": rotation} | form
    sim = run(plume(objects={"wall": wall}, effect={"power": 15e3, "diffusivity": 1e-3}), 2.5)
    normal = from_angles(np.array(rotation))[:, 2]
    assert share_beyond(sim["gas"].density, [0, 0, height], normal) == 0
    assert share_beyond(sim["gas"].density, [0, 0, height - 0.4], normal) > 0.3
    assert_ledger_closes(sim)


@pytest.mark.parametrize("speed", [1, 15])
def test_a_moving_wall_sweeps_smoke_ahead_of_it(speed):
    position = {"times": [0.5, 0.5 + 1.4 / speed], "values": [[-0.7, 0, 1], [0.7, 0, 1]]}
    wall = {"type": "box", "size": [0, 9, 9], "position": position}
    domain = {"size": [6, 2, 2], "offset": [1, 0, 0]}
    sim = run(plume(ball(0.3, (0, 0, 1)), {"wall": wall}, domain, {"power": 0, "stop": 0.4}), 0.6 + 1.4 / speed)
    assert share_beyond(sim["gas"].density, [0.7, 0, 0], [-1, 0, 0]) < 1e-3
    assert mass(sim["gas"].density) > 3e-5
    assert_ledger_closes(sim)


@pytest.mark.parametrize(
    ("obstacle", "top_speed"),
    [
        ({"type": "box", "size": [1.2, 0.05, 0.4], "position": [0, 0, 1], "spin": [0, 0, 1800]}, 19),
        ({"type": "box", "size": [1.6, 0.5, 0], "position": [0.2, 0, 0.7], "spin": [0, 720, 0]}, 10),
        ({"type": "sphere", "radius": 0.3, "position": {"times": [0.6, 1], "values": [[-8, 0, 0.8], [8, 0, 0.8]]}}, 40),
        ({"type": "box", "size": [1, 1, 0.5], "position": path([0.7, 0, 2], [0.7, 0, 0], 1)}, 2),
    ],
)
def test_fast_obstacles_do_not_break_the_solve(obstacle, top_speed):
    sim, fastest = ss.Simulation(plume(objects={"thing": obstacle})), 0
    for _ in range(45):
        sim.advance(1 / 30)
        fastest = max(fastest, np.abs(sim["gas"].velocity.values).max())
    assert 0.5 * top_speed < fastest < 5 * top_speed
    assert sim["gas"].density.values.min() >= 0
    assert_ledger_closes(sim)


def test_a_sealed_room_keeps_the_smoke_of_its_fire(tmp_path):
    import trimesh

    trimesh.creation.box([1.2, 1.2, 1.2]).export(tmp_path / "room.stl")
    room = {"type": "mesh", "file": tmp_path / "room.stl", "position": [0, 0, 0.7]}
    sim = run(plume(objects={"room": room}, effect={"type": "fire", "rate": None, "power": 20e3}), 3)
    density = sim["gas"].density
    assert not density.values[(np.abs(coordinates(density).T - [0, 0, 0.7]).T > 0.6).any(axis=0)].any()
    assert mass(density) == pytest.approx(sim.stats()["gas"]["emitted_kg"], rel=1e-3)
    assert np.abs(sim["gas"].velocity.values).max() < 8


@pytest.mark.parametrize("solid", [False, True])
def test_a_mesh_emits_from_its_volume_or_from_the_air_around_it(tmp_path, solid):
    import trimesh

    trimesh.creation.icosphere(2, 0.5).export(tmp_path / "ball.ply")
    vent = {"type": "mesh", "file": tmp_path / "ball.ply", "position": [0, 0, 1], "solid": solid}
    density = run(plume(vent, domain={"offset": [0, 0, 0.5]}, effect={"power": 0}), 0.1)["gas"].density
    radius = np.linalg.norm(coordinates(density).T - [0, 0, 1], axis=-1).T
    assert mass(density) == pytest.approx(1e-5, rel=1e-3)
    assert np.average(radius, weights=density.values) == pytest.approx(0.65 if solid else 0.39, abs=0.05)


@pytest.mark.parametrize("name", ["monkey.glb", "suzanne.ply", "teapot.stl", "featuretype.STL", "wallhole.obj"])
def test_smoke_flows_around_real_meshes(name):
    from seasmoke.readers.meshes import read_mesh

    file = reference_data("meshes") / name
    corners = read_mesh(str(file), None)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    scale = 0.8 / (high - low).max()
    position = [0, 0, 1.2] - scale * (low + high) / 2
    mesh = {"type": "mesh", "file": file, "scale": scale, "position": position}
    sim = run(plume(objects={"mesh": mesh}, domain={"cell": 0.04}, effect={"power": 15e3}), 4)
    density = sim["gas"].density
    nearest = np.rint((position + scale * corners.mean(axis=1) - density.origin) / density.cell).astype(int)
    assert np.median(density.values[tuple(nearest.T)]) == 0
    assert share_beyond(density, [0, 0, 1.7], [0, 0, 1]) > 0.05
    assert_ledger_closes(sim)
