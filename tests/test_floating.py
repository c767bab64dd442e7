"""Objects that float."""

import math

import numpy as np
import pytest
import trimesh
from helpers import ball, centroid, ocean, path, refusal, run

import seasmoke as ss

WATER = 1025


def raft(**keys):
    return {"raft": {"type": "box", "size": [3, 2, 0.4], "floats": True} | keys}


@pytest.mark.parametrize(
    ("item", "z"),
    [
        ({"type": "box", "size": [3, 2, 1], "mass": 6 * 0.3 * WATER}, 0.2),
        (
            {"type": "box", "size": [1, 1, 1], "mass": 0.9 * WATER, "position": [4, 5, 60], "rotation": [30, 0, 45]},
            -0.4,
        ),
        ({"type": "box", "size": [3, 2, 0.4]}, 0),
        ({"type": "cylinder", "radius": 0.3, "height": 4, "mass": math.pi * 0.09 * 3 * WATER}, -1),
        ({"type": "sphere", "radius": 1, "mass": math.pi * 0.25 * (3 - 0.5) / 3 * WATER}, 0.5),
    ],
)
def test_the_draught_is_what_the_mass_gives(item, z):
    sim = run(ocean(0, {"it": item | {"floats": True}}), 0.5)
    assert sim["it"].position == pytest.approx([*item.get("position", [0, 0])[:2], z], abs=0.003)
    assert sim["it"].rotation == pytest.approx([0, 0, item.get("rotation", [0] * 3)[2]], abs=1e-6)


@pytest.mark.parametrize("lid", [True, False])
def test_a_mesh_floats_whether_it_has_a_deck_or_not(lid, tmp_path):
    mesh = trimesh.creation.box(bounds=[[1, 0, 0], [4, 2, 1]])
    mesh.update_faces(lid | (mesh.face_normals[:, 2] < 0.5))
    mesh.export(tmp_path / "boat.stl")
    boat = {"type": "mesh", "file": tmp_path / "boat.stl", "floats": True, "mass": 6 * 0.7 * WATER}
    assert run(ocean(0, {"boat": boat}), 0.2)["boat"].position[2] == pytest.approx(-0.7, abs=1e-3)


def test_a_heavier_load_settles_it_smoothly():
    sim, levels = ss.Simulation(ocean(0, raft())), [0.0]
    sim.update({"objects.raft.mass": 6 * 0.35 * WATER})
    for _ in range(150):
        sim.advance(1 / 30)
        levels.append(sim["raft"].position[2])
    assert np.abs(np.diff(levels)).max() < 0.015
    assert levels[-1] == pytest.approx(-0.15, abs=0.002)


def test_a_raft_follows_long_waves_and_a_ship_ignores_short_ones():
    sim, rows = ss.Simulation(ocean(0, raft(rotation=[0, 0, 30]), hs=0, swell={"hs": 2, "tp": 8, "direction": 200})), []
    along, across = (np.array([math.cos(turn), math.sin(turn)]) for turn in np.radians([30, 120]))
    for _ in range(150):
        sim.advance(0.1)
        here, bow, stern, port, starboard = sim["sea"].height([0 * along, along, -along, across, -across])
        water = [here, *np.degrees(np.arctan([(port - starboard) / 2, (stern - bow) / 2]))]
        rows.append([water, [sim["raft"].position[2], *sim["raft"].rotation[:2]]])
    water, lie = np.array(rows).transpose(1, 0, 2)
    assert ((lie - water).std(axis=0) < 0.08 * water.std(axis=0)).all()
    assert sim["raft"].rotation[2] == pytest.approx(30)
    ship = run(ocean(0, raft(size=[120, 20, 10]), hs=1, tp=4), 3)["raft"]
    assert abs(ship.position[2]) < 0.05
    assert np.abs(ship.rotation).max() < 0.2


def test_the_ride_is_the_same_at_any_frame_rate():
    slow, fast = (run(ocean(8, raft(position=path([0, 0, 0], [9, 0, 0], 3))), 3, fps)["raft"] for fps in (10, 120))
    assert slow.position == pytest.approx(fast.position, abs=0.01)
    assert slow.rotation == pytest.approx(fast.rotation, abs=0.5)


def test_it_is_steered_and_carries_its_fire():
    objects = raft() | {"pan": ball(parent="raft", position=[1, 0, 0.6])}
    scene = ocean(0, objects, hs=2, tp=6)
    scene["effects"]["fire"] = {"type": "fire", "source": "pan", "power": 20e3, "domain": {"cell": 0.06}}
    sim, levels = ss.Simulation(scene), []
    for n in range(1, 21):
        sim.update({"objects.raft.position": [0.05 * n, 0, 0], "objects.raft.rotation": [0, 0, 4.5 * n]})
        sim.advance(0.1)
        levels.append(sim["pan"].position[2])
    assert sim["raft"].position[:2] == pytest.approx([1, 0])
    assert sim["raft"].velocity[:2] == pytest.approx([0.5, 0], abs=1e-4)
    assert sim["pan"].position[:2] == pytest.approx([1, 1], abs=0.2)
    assert np.ptp(levels) > 0.3
    assert centroid(sim["fire"].flame) == pytest.approx(sim["pan"].position, abs=0.45)


def test_it_leaves_foam_that_fades_but_none_when_it_jumps():
    above = {
        "camera": {"position": [0, 0, 50], "heading": 0, "pitch": -90, "orthographic": 8},
        "sun": {"elevation": 40},
    }
    sim = ss.Simulation(ocean(0, raft(position=[-15, 0, 0]), above))

    def brightness():
        return sim.render((16, 16)).rgb[7:9].mean()

    clear = brightness()
    sim.advance(0.1)
    sim.update({"objects.raft.position": [15, 0, 0]}, teleport=True)
    sim.advance(0.5)
    assert brightness() == pytest.approx(clear, abs=1)
    sim.update({"objects.raft.position": [-15, 0, 0]})
    sim.advance(5)
    fresh = brightness()
    sim.advance(4)
    assert fresh - 15 > brightness() > clear + 10
    sim.advance(15)
    assert brightness() == pytest.approx(clear, abs=1)


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"objects": raft()}, "objects.raft.floats: there is no sea"),
        (ocean(0, raft(mass=3000)), "objects.raft.mass: 3000 kg would sink it: it displaces at most 2460 kg"),
        (ocean(0, raft(size=[1, 1, 0])), "objects.raft.floats: the object has no volume"),
        (ocean(0, raft(parent="b") | {"b": ball()}), 'objects.raft.floats: contradicts "parent"'),
    ],
)
def test_what_cannot_float_is_named(scene, message):
    assert message in refusal(scene)
