"""Scene files, and the one message that each mistake gets."""

import numpy as np
import pytest
import trimesh
from helpers import in_new_process, plume
from pydantic import ValidationError

import seasmoke as ss
from seasmoke.api import check
from seasmoke.readers.meshes import read_mesh
from seasmoke.scene import built_in

MISTAKES = [
    ({"wind": {"sped": 3}}, 'wind.sped: unknown key. Did you mean "speed" (m/s)?'),
    ({"wind": {"speed": "fast"}}, "wind.speed: must be a number (m/s)"),
    ({"wind": {"speed": True}}, "wind.speed: must be a number"),
    ({"wind": {"speed": float("nan")}}, "wind.speed: must be a finite number"),
    ({"wind": {"speed": {"times": [0, 1], "values": [1, -1]}}}, "wind.speed.values[1]: must be greater than or equal"),
    ({"wind": {"speed": {"times": [1, 1], "values": [1, 2]}}}, "wind.speed.times: must rise"),
    ({"wind": 3}, "wind: must be a table"),
    ({"seed": 1.5}, "seed: must be a whole number"),
    ({"sun": {"time": "2024-06-21T12:00:00"}}, "site.latitude: missing"),
    ({"camera": {"look_at": "nothing"}}, 'camera.look_at: there is no object "nothing"'),
    ({"camera": {"fov": 40, "orthographic": 3}}, 'camera.orthographic: contradicts "fov"'),
    ({"objects": {"a": {"type": "spere"}}}, 'objects.a.type: unknown type "spere". Did you mean "sphere"?'),
    ({"objects": {"a": {"radius": 1}}}, "objects.a.type: missing"),
    ({"objects": {"a": {"type": "box", "position": [0, 1]}}}, "objects.a.position: must be three numbers"),
    ({"objects": {"a": {"type": "box", "position": [0, 1, np.inf]}}}, "objects.a.position[2]: must be a finite"),
    ({"objects": {"a": {"type": "box", "color": "red"}}}, 'objects.a.color: must be "#rrggbb"'),
    ({"objects": {"a": {"type": "mesh", "file": "lost.obj"}}}, 'objects.a.file: there is no file "lost.obj"'),
    ({"objects": {"a": {"type": "box", "parent": "b"}, "b": {"type": "box", "parent": "a"}}},
     "objects.b.parent: makes a cycle, a → b → a"),
    (plume(effect={"source": "vant"}), 'effects.gas.source: there is no object "vant". Did you mean "vent"?'),
    (plume(effect={"start": 2, "stop": 1}), "effects.gas.stop: is before the start"),
    (plume(effect={"type": "fire"}), "effects.gas.rate: unknown key"),
    (plume(domain={"cell": 1e-4}), "effects.gas.domain.cell: With their margin, 20,000 × 20,000 × 30,000 cells"),
    (plume(domain={"cell": 5}), "effects.gas.domain.cell: 1 × 1 × 1 cells of 5 m are too few"),
    (plume(domain={"offset": [9, 0, 0]}), 'effects.gas.domain: does not reach the source "vent"'),
]  # fmt: skip


@pytest.mark.parametrize(("scene", "message"), MISTAKES)
def test_a_mistake_gets_its_path_and_remedy(scene, message):
    for attempt in (check, ss.Simulation):
        with pytest.raises(ss.SceneError) as caught:
            attempt(scene)
        assert str(caught.value).startswith(message)
        assert "\n" not in str(caught.value)


def test_checking_does_not_load_the_compiler():
    code = (
        "import sys, seasmoke.cli, seasmoke.api as api; api.check('campfire'); print(int('quadrants' in sys.modules))"
    )
    assert in_new_process(code) == 0


def test_python_and_files_share_one_vocabulary():
    built = ss.Scene(
        wind=ss.Wind(speed=np.float32(2)),
        objects={"pan": ss.Box(position=ss.Keyframes(times=np.arange(2), values=np.eye(3)[:2]), color="#ff0000")},
        effects={"blaze": ss.Fire(source="pan", domain=ss.Domain(cell=0.1))},
    )
    pan = {"type": "box", "position": {"times": [0, 1], "values": [[1, 0, 0], [0, 1, 0]]}, "color": [1, 0, 0]}
    blaze = {"type": "fire", "source": ["pan"], "domain": {"cell": 0.1}}
    assert built == ss.load({"wind": {"speed": 2}, "objects": {"pan": pan}, "effects": {"blaze": blaze}})
    with pytest.raises(ss.SceneError, match="radius"):
        ss.Sphere(radius=-1)
    with pytest.raises(ValidationError, match="frozen"):
        built.seed = 1


@pytest.mark.parametrize("name", built_in())
def test_a_scene_survives_a_round_trip_through_notepad(name, tmp_path):
    scene = ss.load(name)
    (tmp_path / "copy.toml").write_text(ss.to_toml(scene), encoding="utf-8-sig", newline="\r\n")
    assert ss.load(tmp_path / "copy.toml") == scene


@pytest.mark.parametrize(("data", "message"), [(b"a = ", "not valid TOML"), ("seed = 1".encode("utf-16"), "not UTF-8")])
def test_an_unreadable_scene_file_is_named(tmp_path, data, message):
    (tmp_path / "bad.toml").write_bytes(data)
    with pytest.raises(ss.SceneError, match=rf"bad\.toml: is {message}"):
        ss.load(tmp_path / "bad.toml")


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply", "glb", "gltf"])
def test_meshes_stand_upright_beside_their_scene(tmp_path, suffix):
    box = trimesh.creation.box([1, 2, 3]).apply_translation([0, 0, 5])
    if suffix.startswith("gl"):
        box.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0]))
    box.export(tmp_path / f"箱 1.{suffix}")
    (tmp_path / "scene.toml").write_text(f'objects.box = {{ type = "mesh", file = "箱 1.{suffix}" }}', "utf-8")
    corners = read_mesh(ss.load(tmp_path / "scene.toml").objects["box"].file, None)
    assert [*corners.min(axis=(0, 1)), *corners.max(axis=(0, 1))] == pytest.approx([-0.5, -1, 3.5, 0.5, 1, 6.5])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_an_obj_file_may_come_from_windows(tmp_path, encoding):
    (tmp_path / "a.obj").write_text("v 0 0 0\n# café\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", encoding, newline="\r\n")
    assert read_mesh(str(tmp_path / "a.obj"), None).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


@pytest.mark.parametrize("name", ["a.obj", "a.stl", "a.ply", "a.glb", "a.fbx"])
@pytest.mark.parametrize("data", [b"", b"\x00\xff not a mesh" * 20, b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"])
def test_a_damaged_mesh_is_named(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ss.SceneError, match=rf'objects.thing.file: "{name}"'):
        check({"objects": {"thing": {"type": "mesh", "file": tmp_path / name}}})


def test_the_default_domain_leans_downwind_and_scales_with_power():
    def domain(power, speed):
        scene = {"wind": {"speed": speed, "direction": 0}, "effects": {"fire": {"type": "fire", "power": power}}}
        grid = ss.Simulation(scene, quality="draft")["fire"].flame
        return grid.origin - grid.cell / 2, grid.origin + grid.cell * (np.array(grid.values.shape) - 0.5)

    assert domain(1e6, 0)[1] == pytest.approx(100**0.4 * domain(1e4, 0)[1], rel=0.05)
    low, high = domain(1e4, 5)
    assert low[1] < -3 * high[1] < 0
    assert low[2] == pytest.approx(0)


def test_a_ply_comment_may_be_in_any_encoding(tmp_path):
    (tmp_path / "a.ply").write_bytes(
        trimesh.creation.box().export(file_type="ply").replace(b"comment", b"comment \xe9")
    )
    assert read_mesh(str(tmp_path / "a.ply"), None).shape == (12, 3, 3)
