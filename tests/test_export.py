"""Exported files, read back by their formats' own libraries."""

import errno
import json
import os
import subprocess
from pathlib import Path

import av
import numpy as np
import OpenEXR
import pytest
import trimesh
from helpers import ball, ocean, path, plume, slab
from PIL import Image
from pxr import Usd, UsdGeom, UsdValidation, UsdVol

import seasmoke as ss

READ_VDB = """
import json, sys, pyopenvdb
grids = {}
for grid in pyopenvdb.readAll(sys.argv[1])[0]:
    voxels = [(*grid.transform.indexToWorld(one.min), *([one.value] if isinstance(one.value, float) else one.value))
              for one in grid.citerOnValues()]
    grids[grid.name] = {"voxels": voxels, "zero": grid.transform.indexToWorld((0, 0, 0)), "class": grid.gridClass,
                        "type": grid.vectorType}
print(json.dumps(grids))
"""
FIRE = {"type": "fire", "rate": None, "power": 4e4}
BOX = {"size": [1, 1, 1.5], "cell": 0.0625, "offset": [0, 0, 0.5]}
EVIL = "=cmd|/a\\b"


def read_vdb(file):
    """With OpenVDB itself, which Debian packages for its own Python."""
    python = Path("/usr/bin/python3")
    if not python.exists() or subprocess.run([python, "-c", "import pyopenvdb"], capture_output=True).returncode:
        pytest.skip("python3-openvdb is not installed")
    return json.loads(subprocess.run([python, "-c", READ_VDB, file], capture_output=True, check=True).stdout)


def at_frame(scene, n, fps=30, **options):
    sim = ss.Simulation(scene, **options)
    for k in range(1, n + 1):
        sim.advance(k / fps - sim.time)
    return sim


def everything():
    objects = {"raft": slab([2, 2, 0.6], [0, 0, 0], floats=True), "vent": ball(0.15, (0, 0, 0.6), parent="raft")}
    scene = ocean(2, objects, {"camera": {"position": [0, -6, 2], "look_at": "raft"}}, hs=0.4, resolution=64)
    scene["effects"] |= {
        EVIL: {"type": "fire", "source": "vent", "power": 4e4, "domain": BOX},
        "puffs": {"type": "particle_smoke", "source": "vent"},
        "snow": {"type": "snow", "initial_depth": 0.1, "flakes": 300, "cell": 0.25},
    }
    return scene


@pytest.mark.parametrize(
    ("target", "follow", "axes"),
    [
        ("blender", "scroll", np.eye(3)),
        ("houdini", "carry", np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])),
        ("unreal", "scroll", np.diag([100, -100, 100])),
    ],
)
def test_openvdb_reads_every_value_and_place_of_a_moving_domain(tmp_path, target, follow, axes):
    vent = ball(position=path([0.3, 0.4, 0.4], [-5, -3, 0.4], 1))  # across the planes where the tree's roots meet
    scene = plume(vent, domain=BOX | {"follow": follow}, effect=FIRE | {"start": 0.05}, wind={"speed": 0.5})
    files = ss.export(scene, tmp_path, format="vdb", target=target, frames=6)
    assert [file.name for file in files] == [*(f"frame_000{n}.vdb" for n in range(1, 7)), "export.json"]
    assert sorted(tmp_path.iterdir()) == sorted(files)
    units = json.loads(files[-1].read_text("utf-8"))["effects"]["gas"]
    empty, earlier, grids = (read_vdb(files[n]) for n in (0, 3, 5))
    assert list(empty) == list(grids) and not any(empty[name]["voxels"] for name in ("density", "flame"))
    assert follow == "carry" or earlier["density"]["zero"] == grids["density"]["zero"]
    gas = at_frame(scene, 6)["gas"]
    for name in ("density", "temperature", "flame", "velocity"):
        grid = grids["vel" if (name, target) == ("velocity", "houdini") else name]
        voxels, own = np.array(grid["voxels"]), getattr(gas, name)
        places, stored = voxels[:, :3] @ np.linalg.inv(axes).T, voxels[:, 3:] * units[name]["one_is"]
        if name == "velocity":
            assert grid["type"] == "contravariant relative"
            assert voxels[:, 3:] @ np.linalg.inv(axes).T == pytest.approx(own.sample(places), abs=1e-3)
            continue
        expected = {"density": own.values * 8700, "temperature": own.values + 273.15, "flame": own.values}[name]
        cells = (places - own.origin) / own.cell
        assert cells == pytest.approx(cells.round(), abs=1e-4)
        assert stored[:, 0] == pytest.approx(expected[*cells.round().astype(int).T], rel=1e-5, abs=1e-30)
        assert len(voxels) >= (expected > (288.16 if name == "temperature" else 1e-30)).sum() > 50
        assert grid["class"] == "fog volume" and (target != "unreal" or stored.max() <= units[name]["one_is"])


def test_usd_passes_its_validators_and_holds_the_scene(tmp_path):
    ss.export(everything(), tmp_path, format="usd", frames=3, quality="draft")
    stage, sim = Usd.Stage.Open(str(tmp_path / "scene.usdc")), at_frame(everything(), 3, quality="draft")
    errors = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators()).Validate(
        stage
    )
    assert [error.GetMessage() for error in errors] == []
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage), stage.GetEndTimeCode()) == ("Z", 1, 3)
    prims = {prim.GetDisplayName(): prim for prim in stage.GetDefaultPrim().GetChildren()}
    placed = np.array(UsdGeom.Xformable(prims["raft"]).ComputeLocalToWorldTransform(3))
    assert placed[3, :3] == pytest.approx(sim["raft"].position)
    points = np.array(UsdGeom.Mesh(prims["sea"]).GetPointsAttr().Get(3))
    assert points[:, 2] == pytest.approx(sim["sea"].height(points), abs=1e-4)
    assert np.array(UsdGeom.Points(prims["puffs"]).GetPointsAttr().Get(3)) == pytest.approx(sim["puffs"].positions)
    field = UsdVol.OpenVDBAsset(stage.GetPrimAtPath(UsdVol.Volume(prims[EVIL]).GetFieldPath("density")))
    assert Path(field.GetFilePathAttr().Get(2).resolvedPath) == tmp_path / "frame_0002.vdb"
    frustum = UsdGeom.Camera(prims["Camera"]).GetCamera(3).frustum
    way = sim["raft"].position - [0, -6, 2]
    assert np.array(frustum.ComputeViewDirection()) == pytest.approx(way / np.linalg.norm(way), abs=1e-5)
    assert frustum.GetFOV(True) == pytest.approx(35, abs=0.01) and frustum.ComputeUpVector()[2] > 0.9


def test_meshes_are_the_surfaces_and_gltf_has_y_up(tmp_path):
    ss.export(everything(), tmp_path / "ply", format="ply", frames=2, extent=12, quality="draft")
    ss.export(everything(), tmp_path / "gltf", format="gltf", frames=2, extent=12, quality="draft")
    sim = at_frame(everything(), 2, quality="draft")
    sea, snow, puffs = (
        trimesh.load(tmp_path / f"ply/{name}/frame_0002.ply", process=False) for name in ("sea", "snow", "puffs")
    )
    assert sea.vertices[:, 2] == pytest.approx(sim["sea"].height(sea.vertices), abs=1e-5)
    assert (
        sea.extents[:2] == pytest.approx([12, 12])
        and min(sea.face_normals[:, 2].min(), snow.face_normals[:, 2].min()) > 0
    )
    assert snow.area == pytest.approx(4, rel=0.12)
    assert snow.vertices[:, 2].mean() == pytest.approx(sim["raft"].position[2] + 0.4, abs=0.02)
    assert puffs.vertices == pytest.approx(sim["puffs"].positions, abs=1e-6)
    scene = trimesh.load(tmp_path / "gltf/frame_0002.glb", process=False)
    assert scene.geometry["sea"].vertices == pytest.approx(sea.vertices[:, [0, 2, 1]] * [1, 1, -1], abs=1e-5)
    assert len(scene.geometry["snow.flakes"].vertices) == 300


def deep_png(file):
    with av.open(file) as png:
        return next(png.decode()).to_ndarray(format="rgb48le") / 65_535


def test_maps_tile_and_loop(tmp_path):
    ss.export(ocean(12, resolution=256, cascades=None, fetch=20e3), tmp_path, format="maps", frames=12, fps=3)
    (size,) = json.loads((tmp_path / "export.json").read_text("utf-8"))["tiles_m"]
    moved = np.array(
        [OpenEXR.File(str(file)).channels()["RGB"].pixels for file in sorted(tmp_path.glob("displacement/*"))]
    )
    for axis in range(3):  # time, and both sides
        steps = np.abs(moved - np.roll(moved, 1, axis)).mean(axis=tuple({0, 1, 2, 3} - {axis}))
        assert steps[0] < 1.3 * steps[1:].mean()
    assert 4 * moved[..., 2].std() == pytest.approx(
        ss.Simulation(ocean(12, fetch=20e3)).stats()["sea"]["hs_m"], rel=0.1
    )
    normal, (south, east) = (
        2 * deep_png(tmp_path / "normal/frame_0001.png") - 1,
        np.gradient(moved[0, ..., 2], size / 256),
    )
    assert np.abs(normal[..., :2] / normal[..., 2:] - np.dstack([-east, south])).mean() < 0.15 * east.std()
    foam = np.asarray(Image.open(tmp_path / "foam/frame_0001.png")) / 255
    assert foam.mean() == pytest.approx(3.84e-6 * 12**3.41, rel=0.5)


def test_a_flipbook_loops_with_one_exposure_and_is_lit_from_six_ways(tmp_path):
    scene = plume(domain=BOX, effect=FIRE | {"soot_yield": 0.1}, warmup=1)
    ss.export(scene, tmp_path, format="flipbook", frames=16, size=(48, 48))

    def cells(name):
        sheet = deep_png(tmp_path / name) if name == "motion.png" else np.asarray(Image.open(tmp_path / name), float)
        return sheet.reshape(4, 48, 4, 48, -1).swapaxes(1, 2).reshape(16, 48, 48, -1)

    book, positive, negative = map(cells, ("flipbook.png", "six_way_positive.png", "six_way_negative.png"))
    steps = np.abs(book - np.roll(book, 1, axis=0)).mean(axis=(1, 2, 3))
    assert 0 < steps[0] <= steps[1:].min()
    assert np.ptp(book[..., 0].max(axis=(1, 2))) < 15 and not book[:, [0, -1]].any()
    thick = book[..., 3] > 128
    side = (np.indices(thick.shape)[2] - 23.5)[thick]
    assert np.corrcoef(side, (positive - negative)[..., 0][thick])[0, 1] > 0.4
    assert np.median(cells("motion.png")[..., 1][thick]) > 0.55
    assert cells("smoke.png")[book[..., 3] == 0, :3].mean() > 5  # its colour is bled out
    assert cells("emission.png")[..., 0].max() > 200


def test_exr_and_npz_hold_the_picture_and_its_truth(tmp_path):
    for kind in ("exr", "npz"):
        ss.export(everything(), tmp_path / kind, format=kind, frames=2, size=(48, 27), quality="draft", fps=24)
    sim = at_frame(everything(), 2, 24, quality="draft")
    picture, file = sim.render((48, 27), passes=["layer"]), OpenEXR.File(str(tmp_path / "exr/frame_0002.exr"))
    channels = {name: channel.pixels for name, channel in file.channels().items()}
    assert np.array_equal(channels["Z"], picture.depth) and file.header()["framesPerSecond"] == 24
    assert channels["RGBA"] == pytest.approx(picture.layer, rel=2e-3, abs=1e-4)
    assert {"beauty", "clean", "motion.U", "smoke.Z", "temperature.Y", "opacity_sea.Y"} < channels.keys()
    arrays = np.load(tmp_path / "npz/frame_0002.npz")
    assert np.array_equal(arrays["rgb"], picture.rgb)
    assert np.array_equal(arrays["=cmd%7C%2Fa%5Cb.density"], sim[EVIL].density.values)


def test_names_stay_inside_the_folder(tmp_path):
    scene = plume(domain=BOX)
    scene["effects"] = dict.fromkeys(["/tmp/x", "C:\\a", "nul"], scene["effects"]["gas"])
    ss.export(scene, tmp_path / "out", frames=1)
    assert sorted(file.parent.name for file in tmp_path.rglob("*.vdb")) == ["%2Ftmp%2Fx", "%6Eul", "C%3A%5Ca"]


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"format": "vbd"}, 'Did you mean "vdb"'),
        ({"format": "maps"}, "holds ocean"),
        ({"target": "unity"}, "there is no target"),
        ({"format": "exr", "target": "unreal"}, "target: does not apply"),
        ({"format": "flipbook", "frames": 9000}, "size: .* in a sheet are past the limit"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(tmp_path, keys, problem):
    with pytest.raises(ss.SceneError, match=problem):
        ss.export(plume(), tmp_path, **keys)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["vdb", "exr", "checkpoint"])
def test_a_full_disk_leaves_no_half_written_file(tmp_path, monkeypatch, kind):
    def filling(descriptor):
        if kind == "checkpoint" or len(list(tmp_path.glob("frame_*"))) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", filling)
    with pytest.raises(ss.SceneError, match="No space left"):
        if kind == "checkpoint":
            ss.Simulation(plume(domain=BOX)).save(tmp_path / "state")
        ss.export(plume(domain=BOX), tmp_path, format=kind, frames=5)
    assert sorted(file.stem for file in tmp_path.glob("[!.]*")) == ["frame_0001", "frame_0002"] * (kind != "checkpoint")
