"""The renderer against closed forms."""

import numpy as np
import pytest
from helpers import plume, run
from PIL import Image
from scipy.spatial.transform import Rotation

import seasmoke as ss
from seasmoke import device
from seasmoke.frame import Frame, Volume
from seasmoke.numerics.layout import Layout
from seasmoke.rendering.blackbody import soot_light
from seasmoke.rendering.camera import place_camera
from seasmoke.rendering.renderer import Renderer
from seasmoke.scene import built_in
from seasmoke.scene.quality import QUALITIES


def slab(name, extinction, y=0.0, cell=0.1, cells=10, color=0.5):
    """Uniform smoke, 4 m square, from `y` on."""
    device.start()
    side, low = round(4 / cell), np.array([-2, y, -2])
    layout = Layout((side // 4, 8, 8))
    flat = np.zeros(layout.size)
    layout.view(flat)[:side, :cells, :side] = 1
    bounds, tiles = np.array([low, [2, y + cells * cell, 2]]), np.ones(layout.tiles, bool)
    density, heat = device.upload(flat), device.upload(0 * flat)
    return Volume(name, layout, tiles, low, cell, bounds, density, extinction, np.full(3, color), heat)


def draw(volumes, quality="standard", **camera):
    frame = Frame(volumes=volumes)
    view = ss.Camera(**({"position": (0, -5, 0), "look_at": (0, 0, 0)} | (camera or {"fov": 25})))
    return Renderer(QUALITIES[quality]).draw(frame, place_camera(view, None, frame, 33, 33))


@pytest.mark.parametrize("quality", ["draft", "standard", "high"])
@pytest.mark.parametrize("extinction", [0.05, 1, 3])
def test_beer_lambert_through_a_slab(quality, extinction):
    offsets = (np.arange(33) - 16) * np.tan(np.radians(12.5)) / 16.5
    lengths = np.sqrt(1 + offsets**2 + offsets[:, None] ** 2)
    picture = draw([slab("smoke", extinction)], quality)
    assert picture.transmittance == pytest.approx(np.exp(-extinction * lengths), rel=0.01)


def test_overlapping_volumes_multiply_in_any_order():
    volumes = [slab("a", 1), slab("b", 0.5, y=0.53, cell=0.04, cells=30, color=0.1)]
    one, other = draw(volumes, orthographic=2), draw(volumes[::-1], orthographic=2)
    assert one.transmittance == pytest.approx(np.exp(-1.6), rel=0.01)
    assert one.opacity["b"] == pytest.approx(1 - np.exp(-0.6), rel=0.01)
    assert np.abs(one.rgb.astype(int) - other.rgb).max() <= 1


def test_a_camera_inside_smoke_sees_only_what_is_ahead():
    assert draw([slab("smoke", 1, y=-5.5)], orthographic=1).transmittance == pytest.approx(np.exp(-0.5), rel=0.01)


def test_transmittance_is_that_of_the_density_grid():
    sim = run(plume(effect={"rate": 2e-5}), 1.5)
    density = sim["gas"].density
    camera = ss.Camera(position=(0, -5, 1.5), look_at=(0, 0, 1.5), orthographic=3)
    expected = 8700 * density.cell * density.values.sum(axis=1).T[::-1]
    depth = -np.log(sim.render((32, 48), camera).transmittance)
    assert depth.sum() == pytest.approx(expected.sum(), rel=0.01)
    assert np.abs(depth - expected).max() < 0.01 * expected.max()


def test_depth_is_along_the_line_of_sight_in_opencvs_convention():
    objects = {
        "ball": ss.Sphere(radius=0.5, position=(1, 5, 1.5)),
        "box": ss.Box(position=(-1.5, 5, 1), rotation=(0, 0, 45)),
        "can": ss.Cylinder(radius=0.3, position=(0, 5, 1), rotation=(90, 0, 0)),
    }
    camera = ss.Camera(position=(0, 0, 1), heading=0, pitch=0, intrinsics=(100, 100, 60, 40))
    depth = ss.Simulation(ss.Scene(objects=objects)).render((121, 81), camera).depth
    assert depth[30, 80] == pytest.approx(5 * (1 - 0.5 / np.sqrt(26.25)), rel=1e-4)
    assert depth[40, 60] == pytest.approx(4.5, rel=1e-4)
    assert depth[40, 30] == pytest.approx((6.5 - 0.5**0.5) / 1.3, rel=1e-4)
    assert depth[80, [0, 120]] == pytest.approx(2.5, rel=1e-4)
    assert np.isinf(depth[0]).all()


@pytest.mark.parametrize("turn", [(1.9, 0.4, -0.3), (np.pi, 0, 0), (0, 0, 1), (-1, 2, 0.5)])
def test_a_camera_from_opencv_sees_a_point_where_opencv_would(turn, tmp_path):
    matrix, rotation = np.array([[90, 0, 50], [0, 110, 30], [0, 0, 1]]), Rotation.from_rotvec(turn).as_matrix()
    ball, seen = np.array([3.0, -2, 40]), np.array([1.0, 0.5, 5])
    camera = ss.Camera.from_opencv(matrix, rotation, seen - rotation @ ball, exposure=1)
    picture = ss.Simulation({"objects": {"ball": ss.Sphere(radius=0.2, position=ball)}}).render((101, 81), camera)
    assert np.argwhere(picture.depth < 6).mean(axis=0)[::-1] == pytest.approx((matrix @ seen)[:2] / 5, abs=0.3)
    picture.save(tmp_path / "new" / "a.png")
    assert np.array_equal(Image.open(tmp_path / "new" / "a.png"), picture.rgb)
    for bad in ((matrix.T, rotation, seen), (matrix, -rotation, seen), (matrix, turn, seen), (matrix, rotation, "t")):
        with pytest.raises(ss.SceneError):
            ss.Camera.from_opencv(*bad)


def test_a_wall_hides_smoke_and_masks_follow():
    wall = {"type": "box", "size": [4, 0.1, 9], "position": [2, -1.5, 0], "solid": False}
    sim = run(plume(objects={"wall": wall}, camera={"position": [0, -6, 1], "look_at": [0, 0, 1]}), 1)
    picture = sim.render((64, 64))
    assert picture.mask("gas", 0.5)[:, :32].any()
    assert picture.box("gas", 0.01)[2] == 32
    assert (picture.transmittance[:, 32:] == 1).all()


def ground_brightness(scene, seconds):
    """Of a patch 1.5 m north of the origin, seen from above."""
    camera = ss.Camera(position=(0, 1.5, 0.1), look_at=(0, 1.5, 0), orthographic=0.1)
    return run(scene, seconds).render((16, 16), camera).rgb.mean(axis=(0, 1))


def test_objects_and_smoke_cast_shadows():
    sun = {"elevation": 15, "azimuth": 180}
    lit = ground_brightness({"sun": sun}, 0)
    ball = {"type": "sphere", "radius": 0.2, "position": [0, 0, 0.4]}
    assert (ground_brightness({"sun": sun, "objects": {"ball": ball}}, 0) < 0.8 * lit).all()
    assert (ground_brightness(plume(effect={"power": 0}, sun=sun), 0.5) < 0.8 * lit).all()


def test_flame_lights_the_ground_in_its_own_colour():
    scene = plume(
        effect={"type": "fire", "rate": None, "power": 50e3, "start": 0.2},
        ground_color="#c0c0c0",
        sun={"elevation": -20},
    )
    dark, lit = ground_brightness(scene, 0.1), ground_brightness(scene, 1)
    assert dark[0] < dark[2] < 25
    assert lit[0] > 2 * lit[2] + 4 and lit[0] > dark[0] + 30


def test_hotter_soot_is_brighter_and_less_red():
    light, black = soot_light(np.arange(1000.0, 2401, 100))
    assert black[10] @ [0.2126, 0.7152, 0.0722] == pytest.approx(4.6e5, rel=0.05)  # a black body at 2,000 K
    assert (np.diff(light[:, 1]) >= 0).all()
    assert (np.diff(light[:, 1] / light[:, 0]) >= 0).all()


def test_the_sky_is_blue_by_day_and_warm_toward_the_setting_sun():
    def sky(elevation, pitch):
        scene = ss.Scene(sun=ss.Sun(elevation=elevation, azimuth=20), sky=ss.Sky(cloud_cover=0))
        return (
            ss.Simulation(scene).render((8, 8), ss.Camera(position=(0, 0, 2), pitch=pitch, fov=2)).rgb.mean(axis=(0, 1))
        )

    assert (np.diff(sky(60, 25)) > 10).all()
    assert (np.diff(sky(0, 2)) < -5).all()


@pytest.mark.parametrize("name", built_in())
def test_built_in_scenes_show_their_effects(name):
    sim = ss.Simulation(name, quality="draft")
    sim.advance(0.3)
    picture = sim.render((160, 90))
    red, _, blue = picture.rgb.astype(int).T
    for effect, keys in sim.scene.effects.items():
        if (name, effect) == ("wildfire", "flames"):  # two kilometres off, they are smaller than these pixels
            continue
        shown = (red > 200) & (red > blue + 80) if keys.type == "fire" else picture.mask(effect, 0.3)
        assert 0.003 < shown.mean() < (0.95 if keys.type in ("ocean", "snow") else 0.3)


def test_beer_lambert_through_a_slab_that_a_box_emits():
    box = {"type": "box", "size": [1.5, 0.4, 1.5], "position": [0, 0, 1.5], "solid": False, "visible": False}
    sim = run(plume(box, domain={"offset": [0, 0, 0]}, effect={"power": 0, "rate": 4e-3, "stop": 0.1}), 0.1)
    picture = sim.render((24, 24), ss.Camera(position=(0, -5, 1.5), look_at="vent", orthographic=1))
    assert picture.transmittance == pytest.approx(np.exp(-8700 * 4e-4 / 1.5**2), rel=0.01)
